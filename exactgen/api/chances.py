"""Chances and means that are narrowed to a gap: those of events, and those of laws without exact pieces."""

from functools import partial
from typing import TYPE_CHECKING, Any

from exactgen.api.results import Result
from exactgen.formats import values
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Fact, Subject
from exactgen.kernel.objects import expect_law
from exactgen.kernel.records import Json, shown
from exactgen.kernel.rules.statistics import box_to_json
from exactgen.kernel.views import Limits
from exactgen.runtime.goals import goal
from exactgen.search.anytime import best_in_time
from exactgen.search.claims import claimed, with_room_for_floats
from exactgen.search.witnesses import found_fact

if TYPE_CHECKING:
    from exactgen.estimates.confidence.averages import Event
    from exactgen.kernel.lemmas.polynomials import Condition


class Narrowed(Result):
    """A `Result` whose `meets_gap` says if its bounds are as close as was asked. They are true either way."""

    def __init__(self, fact: Fact, law: Reading, gap: Q, scale: Q = ZERO, **options: Json) -> None:
        from exactgen.search.envelopes.events import is_narrow

        quantity = {"condition": "event", "box": "mass", "axis": "mean"}[next(iter(options))]
        if fact.witness.get("by") not in ("pieces", "line"):
            fact = with_room_for_floats(fact, scale)
        super().__init__(claimed(fact), quantity, {"law": law}, **options)
        self.meets_gap = is_narrow(self.fact.enclosure, gap, scale)


def read_event(text: Any, dimension: int) -> tuple[str, "Condition"]:
    """The text as a certificate holds it, and its meaning."""
    from exactgen.kernel.rules.events import conditions

    if not isinstance(text, str):
        raise BadInput(f'an event is a text, such as "y1 + y2 <= 1/2", not {shown(text)}')
    tidy = " ".join(text.replace("≤", "<=").replace("≥", ">=").replace("≠", "!=").replace("−", "-").split())
    try:
        return tidy, conditions.read_event(tidy, dimension)
    except BadInput as error:
        names = {1: "output is y", 2: "outputs are y1 and y2"}.get(dimension, f"outputs are y1 to y{dimension}")
        hint = f"; the {names}" * ("unknown name" in str(error))
        raise type(error)(f"the event {shown(text)}: {str(error).removeprefix('line 1, ')}{hint}") from None


def chance(law: Reading, condition: Any, gap: Any) -> Narrowed:
    from exactgen.search.envelopes.events import event_fact

    found, wanted = expect_law(law.numeric(), "a chance"), values.positive(gap, "gap")
    text = read_event(condition, found.dimension)[0]
    return Narrowed(event_fact(found, text, wanted), law, wanted, condition=text)


def box_mass(law: Reading, box: Limits, gap: Any) -> Narrowed:
    from exactgen.search.envelopes.events import mass_fact

    wanted = values.positive(gap, "gap")
    return Narrowed(mass_fact(expect_law(law.numeric(), "a chance"), box, wanted), law, wanted, box=box_to_json(box))


def direct_mass(law: Reading, box: Limits, gap: Any) -> Result:
    """By the law's own rule, unless that is stopped."""

    def rough() -> Fact:
        from exactgen.search.envelopes.events import rough_mass

        return rough_mass(expect_law(law.found, "a mass"), box)

    about, options = [law.found], {"box": box_to_json(box)}
    search = partial(found_fact, "mass", about, options)
    fact = best_in_time(Subject.of("mass", about, options), "the mass", search, rough) if goal.get() else search()
    if fact.rule == "mass":
        return Result(claimed(fact), "mass", {"law": law}, **options)
    return Narrowed(fact, law, values.positive(gap, "gap"), box=options["box"])


def means(law: Reading, gap: Any) -> list[Narrowed]:
    from exactgen.search.envelopes.events import mean_facts

    found = mean_facts(expect_law(law.numeric(), "a mean"), wanted := values.positive(gap, "gap"))
    return [Narrowed(fact, law, wanted, scale, axis=axis) for axis, (fact, scale) in enumerate(found)]


def sampled_event(condition: Any, dimension: int) -> "Event":
    from exactgen.estimates.confidence.averages import condition_event

    return condition_event(read_event(condition, dimension)[1], dimension)
