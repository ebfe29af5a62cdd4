"""From the lists of witnesses in format 1 to facts. There, a witness could hold further witnesses and laws."""

from collections.abc import Callable, Sequence
from functools import reduce
from importlib import import_module

from exactgen.kernel.certificate import check_names
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.objects import Law, Object, expect_law, read_object
from exactgen.kernel.records import Json, Record
from exactgen.kernel.rules.distances import two_laws
from exactgen.search.witnesses import found_fact, proposed

# The W1 rules of format 1, and the function here that derives each: (laws, ground, witness) -> Fact
W1_RULES = {
    "via": "witnesses.via",
    "moments": "witnesses.moments",
    "strips": "curves.strips",
    "tube": "curves.tube",
    "same": "variation.same",
    "columns": "witnesses.unchanged",
    "line": "witnesses.unchanged",
    "bernstein": "witnesses.unchanged",
    "plan": "witnesses.unchanged",
    "pieces": "plans.pieces",
    "flux": "witnesses.unchanged",
    "potential": "witnesses.unchanged",
    "raster": "grids.raster",
    "shared-noise": "witnesses.unchanged",
    "stand-in": "smooth.stand_in",
    "density": "formulas.density",
    "proportional": "variation.proportional",
}
# Likewise the quantities: (subject, witnesses, place) -> Fact. Any other takes no witness.
QUANTITIES = {
    "w1": "witnesses.w1",
    "tv": "variation.tv",
    "smooth-ipm": "smooth.smooth_ipm",
    "weight-sensitivity": "witnesses.pairs",
    **dict.fromkeys(("minimum", "maximum", "integral", "lipschitz"), "formulas.with_effort"),
    "inequality": "witnesses.at_most_one",
    "covering-number": "witnesses.at_most_one",
}


def _function(home: str) -> Callable[..., Fact]:
    module, _, name = home.partition(".")
    function: Callable[..., Fact] = getattr(import_module(f"exactgen.upgrade.{module}"), name)
    return function


def fields_of(witness: Record, *left_out: str, **options: Json) -> dict[str, Json]:
    """A witness with the options of its claim, which it must not name itself."""
    if repeated := options.keys() & set(witness):
        raise Malformed(f"{witness.place}: unknown field {min(repeated)!r}")
    return {key: witness.raw(key) for key in witness if key not in left_out} | options


def met(laws: Sequence[Object], facts: Sequence[Fact]) -> Fact:
    return reduce(lambda one, other: derive("meet", laws, premises=[one, other]), facts)


def w1_fact(laws: Sequence[Law], ground: str, witnesses: Sequence[Record]) -> Fact:
    facts = []
    for witness in witnesses:
        with witness:
            facts.append(
                _function(W1_RULES[witness.choice("rule", W1_RULES)])(two_laws(laws, witness), ground, witness)
            )
    if not facts:
        raise Rejected("no witness gives an upper bound on W1")
    return met(laws, facts)


def inline_law(record: Record) -> Law:
    return expect_law(read_object(record.record("law"), {}), record.at("law"))


def unchanged(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    return derive(witness.text("rule"), laws, fields_of(witness, "rule", ground=ground), place=witness.place)


def moments(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    first, second = (proposed("mean", [law], {}) for law in laws)
    return derive("moments", laws, {"ground": ground, "first": first, "second": second}, place=witness.place)


def via(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    middle = inline_law(witness)
    before = w1_fact([laws[0], middle], ground, witness.records("first"))
    return derive("via", laws, premises=[before, w1_fact([middle, laws[1]], ground, witness.records("second"))])


def w1(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    claim = Record(subject.options, place)
    return w1_fact(two_laws(subject.objects, claim), claim.choice("ground", ("l2", "l1", "linf")), witnesses)


def pairs(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    return derive(
        subject.quantity, subject.objects, subject.options | {"pairs": list(map(fields_of, witnesses))}, (), place
    )


def at_most_one(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    if len(witnesses) > 1:
        raise Malformed(f"{place}: this quantity takes at most one witness")
    fields = fields_of(witnesses[0], **subject.options) if witnesses else subject.options
    return derive(subject.quantity, subject.objects, fields, place=place)


def fact_from(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    if subject.quantity in QUANTITIES:
        return _function(QUANTITIES[subject.quantity])(subject, witnesses, place)
    if witnesses:
        raise Malformed(f"{place}: this quantity takes no witness")
    return found_fact(subject.quantity, subject.objects, subject.options, place=place)


class Witnesses:
    """The field `witnesses`: lists by name, each of which some claim must name."""

    def __init__(self, top: Record) -> None:
        self._lists = top.record("witnesses")
        check_names(self._lists)

    def fact_for(self, claim: Record, subject: Subject) -> Fact:
        return fact_from(subject, self._lists.records(claim.text("witness")) if "witness" in claim else [], claim.place)

    def close(self) -> None:
        with self._lists:
            pass
