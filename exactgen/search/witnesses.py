"""Witnesses for the quantities that have one rule, of their own name."""

from collections.abc import Callable, Mapping, Sequence

from exactgen.halving.trees import USUAL_EFFORT, Effort
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.records import Json, Record
from exactgen.kernel.rules.statistics import box_to_json, read_limits
from exactgen.kernel.views import CellBounds, Mixed, Stretch


def _on_formulas(quantity: str, about: Sequence[Object], claim: Record, effort: Effort) -> Witness:
    from exactgen.search.formulas import formula_witness

    return formula_witness(quantity, about, claim, effort)


def _on_laws(quantity: str, about: Sequence[Object], claim: Record, effort: Effort) -> Witness:
    """Only a density formula and a final tanh or sigmoid need any."""
    if quantity != "ipm" and about and isinstance(first := about[0], Law) and not first.offers(CellBounds):
        if first.offers(Mixed):
            asked = {"parts": quantity} | ({"means": "mean"} if quantity == "covariance" else {})
            parts = [part for _, part in first.view(Mixed).parts]
            found = {key: [_on_laws(name, [part], claim, effort) for part in parts] for key, name in asked.items()}
            return {key: witnesses for key, witnesses in found.items() if any(witnesses)}
        if first.offers(Stretch):
            core, in_cube = first.view(Stretch)
            if quantity == "mass":
                claim = Record({"box": box_to_json(in_cube(read_limits(claim, core.dimension)))}, claim.place)
            return _on_laws(quantity, [core], claim, effort)
    if any(isinstance(law, Law) and law.offers(CellBounds) for law in about):
        from exactgen.search.formulas import density_witness

        return density_witness(quantity, about, claim)
    if quantity in ("mean", "covariance") and about and isinstance(law := about[0], Pushforward) and law.network.squash:
        from exactgen.search.standins import moment_witness

        return moment_witness(law, quantity)
    return {}


_PROPOSERS: dict[str, Callable[..., Witness]] = {
    **dict.fromkeys(("minimum", "maximum", "integral", "lipschitz", "formula-error"), _on_formulas),
    **dict.fromkeys(("mass", "mean", "covariance", "ipm"), _on_laws),
}


def proposed(
    quantity: str, about: Sequence[Object], options: Mapping[str, Json], effort: Effort = USUAL_EFFORT, place: str = ""
) -> Witness:
    if quantity not in _PROPOSERS:
        return {}
    return _PROPOSERS[quantity](quantity, about, Record(dict(options), place or quantity), effort)


def found_fact(
    quantity: str, about: Sequence[Object], options: Mapping[str, Json], effort: Effort = USUAL_EFFORT, place: str = ""
) -> Fact:
    with work_budget():
        return derive(quantity, about, proposed(quantity, about, options, effort, place) | dict(options), place=place)
