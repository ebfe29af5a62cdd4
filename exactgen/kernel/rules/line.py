"""On a line, W1 is ∫|F − G|."""

from exactgen.kernel.columns import histogram_columns
from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.kernel.profiles import Profile, area, combined
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds


def _profiles(law: Law, place: str) -> list[Profile]:
    if law.dimension == 1 and isinstance(law, Histogram):
        return [histogram_columns(law)[0].profile]
    if law.dimension == 1 and isinstance(law, Pushforward):
        runs = (run for strand in law.strands for part in strand.unfolded() for run in part.monotone_runs())
        return [Profile(run.coordinates[0], run.times).scaled(run.mass) for run in runs]
    raise Rejected(f"{place}: this rule does not apply to {law.describe()}")


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    negated = [profile.scaled(-1) for profile in _profiles(second, witness.place)]
    distance = area(combined(_profiles(first, witness.place) + negated))
    return Bounds(distance.lower, distance.upper)
