"""The main job: from a target to a network, its exact law, and a certificate of their distance."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from exactgen.api.certificates import Certificate, written
from exactgen.api.goals import aimed
from exactgen.api.networks import Network
from exactgen.api.objects import Source, public
from exactgen.api.results import Named, Result
from exactgen.formats import sources, values
from exactgen.formats.files import Location, check_writable, keeping_inputs, write_files
from exactgen.formats.latent import as_law, noises
from exactgen.formats.networks.rounding import Rounded
from exactgen.formats.networks.saving import Collapse, Saved, float_type, prepare
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.generators.plans import Generator, generator_for
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Fact, Subject
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks import network as kernel_network
from exactgen.kernel.objects import Law
from exactgen.kernel.records import shown
from exactgen.runtime.goals import was_cut
from exactgen.runtime.watchdog import watched
from exactgen.search.anytime import best_in_time, is_close
from exactgen.search.claims import claimed, meets
from exactgen.search.distances import best_w1
from exactgen.search.evidence import check_dimensions
from exactgen.search.generators import generator_evidence, planned
from exactgen.search.w1 import DEFAULT_GAP

SIZES = ("depth", "connectivity", "width")


@dataclass(frozen=True)
class Certified:
    """What `certify` finds, before it is written down."""

    target: Law
    law: Pushforward
    generator: Generator | None  # None for the user's own network
    w1: Enclosure  # or W2, if that is the metric
    sizes: dict[str, int]  # of the network
    facts: list[Fact]
    named: Named
    saved: Saved | None
    saved_w1: Enclosure  # of the network as the saved file holds it
    reading: Reading  # of the target
    gap: Q | None  # asked for; a network that we build has the bounds that its construction gives
    metric: str
    square: Enclosure | None  # of W2

    @property
    def meets_gap(self) -> bool:
        return self.gap is None or all(meets(w, self.gap) or is_close(w) for w in (self.w1, self.saved_w1))

    def certificate(self) -> Certificate:
        return written(self.facts, self.named)


def accuracy(eps: Any) -> Q | None:
    return None if eps is None else values.positive(eps, "eps")


def build(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    **options: Unpack[Options],
) -> Network:
    """A network that turns one uniform number into `target`, up to a small W1 distance.

    Give the sawtooth order `s` or the distance `eps`. With n cells across, a 2-D histogram is matched to within
    1/(3·n·2^s) (after Perekrestenko, Müller and Bölcskei, Theorem 4.4).

    >>> build("uniform:2", s=10).depth
    15
    """
    generator = planned(as_law(sources.load(target, **options)), s, accuracy(eps), n, construction)
    return cast(Network, public(generator.network))


def _largest_order(generator: Generator, construction: str | None, dtype: str) -> int:
    """An order at which the same construction still runs in `dtype`, found by bisection; 0 if none was found."""

    def collapses(s: int) -> bool:
        return bool(Rounded(generator_for(generator.histogram, s, None, None, construction).network, dtype).collapse)

    return bisect_left(range(1, min(generator.s, np.finfo(dtype).nmant + 1)), True, key=collapses)


def _prepared(
    network: kernel_network.Network,
    latent: Any,
    generator: Generator | None,
    name: str | None,
    path: Location,
    dtype: str | None,
) -> Saved:
    try:
        return prepare(network, path, dtype, noises(network, latent))
    except Collapse as error:
        if generator and network.outputs > 1 and (s := _largest_order(generator, name, error.dtype)):
            raise Collapse(f"{error}; in {error.dtype}, --s {s} would work", error.dtype) from None
        raise


def _w1(law: Pushforward, generator: Generator | None, goal: Law, gap: Q, pair: Named) -> list[Result]:
    if generator:
        subject = Subject.of("w1", [law, goal], {"ground": "l2"})
        fact = best_in_time(subject, "W1", lambda: generator_evidence(law, generator, goal).fact)
    else:
        fact = best_w1(law, goal, "l2", gap)
    return [Result(claimed(fact, [law, goal]), "w1", pair, ground="l2")]


def _planned(metric: str, target: Law, *choices: Any) -> tuple[Generator, Fact | None]:
    if metric == "w1":
        return planned(target, *choices), None
    from exactgen.search.w2.choosing import check_second_moments
    from exactgen.search.w2.generators import planned_for_w2

    check_second_moments(target)
    return planned_for_w2(target, *choices)


def _w2(
    law: Pushforward, generator: Generator | None, goal: Law, move: Fact | None, gap: Q, pair: Named
) -> list[Result]:
    """W2 and its square."""
    from exactgen.search.w2.choosing import w2_facts
    from exactgen.search.w2.generators import generator_fact
    from exactgen.search.w2.steps import square_of

    if generator:
        fact = generator_fact(law, generator, goal, move, law.network is generator.network)
    else:
        fact = w2_facts(law, goal, gap)[0]
    square = square_of(fact, law, goal)
    return [Result(claimed(fact, [law, goal]), "w2", pair), Result(claimed(square), "transport", pair, cost="squared")]


def run_certify(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    network: Source | None = None,
    latent: Any = None,
    gap: Any = DEFAULT_GAP,
    metric: str = "w1",
    save_network: Location | None = None,
    dtype: str | None = None,
    **options: Unpack[Options],
) -> Certified:
    """Nothing is written: the contents of `save_network` are part of the result."""
    if metric not in ("w1", "w2"):
        raise BadInput(f"metric must be w1 or w2, not {shown(metric)}")
    if save_network is not None:
        float_type(save_network, dtype)
    elif dtype is not None:
        raise BadInput("dtype is the float type of the saved network: give the file to save it to")
    wanted, aim_at = values.positive(gap, "gap"), accuracy(eps)
    if network is None and latent is not None:
        raise BadInput("latent describes the noise of your own network: give the network too")
    if network is not None and any(choice is not None for choice in (s, n, construction)):
        raise BadInput("s, n and construction choose a network to build, so they cannot go with your own")
    reading, *own = (
        [sources.read(target, **options)] if network is None else sources.read_pair(target, network, **options)
    )
    goal = as_law(reading.numeric())
    if network is None:
        generator, move = _planned(metric, goal, s, aim_at, n, construction)
        exact = generator.network
    else:
        generator, move, exact = None, None, sources.load_network(own[0])
        check_dimensions(as_law(exact, latent), goal)
    saved = None if save_network is None else _prepared(exact, latent, generator, construction, save_network, dtype)
    networks = {"": exact} | ({f"saved-{saved.dtype}-": saved.network} if saved and saved.network is not exact else {})
    laws = {prefix: cast(Pushforward, as_law(found, latent)) for prefix, found in networks.items()}
    origin = own[0].source if own else None
    named = {f"{prefix}law": Reading(law, source=None if prefix else origin) for prefix, law in laws.items()}
    aim = {"target": replace(reading, found=goal)}
    distances, sizes = [], []  # for each network
    with work_budget() if len(laws) > 1 else nullcontext():  # `verify` has one budget for both networks
        for name, law in zip(named, laws.values(), strict=True):
            pair = {name: named[name]} | aim
            measure: Callable[..., list[Result]] = partial(_w2, move=move) if metric == "w2" else _w1
            task = partial(measure, law, generator, goal, gap=wanted, pair=pair)
            distances.append(watched(task) if generator else task())  # `verify` will do the same work again
            sizes.append({size: Result.stated(size, {"network": Reading(law.network)}) for size in SIZES})
    facts = [one.fact for w1, found in zip(distances, sizes, strict=True) for one in (*w1, *found.values())]
    counts = {size: int(found) for size, found in sizes[0].items()}
    ends = distances[0][0].fact.enclosure, distances[-1][0].fact.enclosure
    square = distances[0][1].fact.enclosure if metric == "w2" else None
    asked = None if generator and not was_cut() else wanted
    return Certified(
        goal, laws[""], generator, ends[0], counts, facts, named | aim, saved, ends[1], reading, asked, metric, square
    )


@aimed
@keeping_inputs()
def certify(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    network: Source | None = None,
    latent: Any = None,
    gap: Any = DEFAULT_GAP,
    metric: str = "w1",
    save_network: Location | None = None,
    dtype: str | None = None,
    atol: Any = None,
    time: Any = None,
    **options: Unpack[Options],
) -> Certificate:
    """Build a generator as `build` does, or take `network`, and certify its size and its W1 distance to `target`.

    With `metric="w2"` the distance, and `eps`, are W2.
    `gap` is the (upper − lower)/upper to aim for with your own network. `save_network` also writes the network;
    if rounding it to `dtype` changes it, the certificate makes the same claims about the saved one too.
    `atol` and `time` end the search as in `w1`.

    >>> certify("uniform:2", s=10).bounds("w1")[1]
    Fraction(1, 3072)
    """
    check_writable(save_network)
    rest = {"latent": latent, "gap": gap, "metric": metric, "save_network": save_network, "dtype": dtype}
    found = run_certify(target, s=s, eps=eps, n=n, construction=construction, network=network, **rest, **options)
    if save_network is not None and found.saved:
        write_files({save_network: found.saved.data})
    return found.certificate()
