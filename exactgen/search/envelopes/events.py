"""Witnesses for the chance of an event, and for the masses and means of a law that has no exact pieces."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, distinct
from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.errors import LimitExceeded, Undecided
from exactgen.kernel.facts import Fact, Subject, Witness, derive
from exactgen.kernel.laws.histogram import equal_edges
from exactgen.kernel.lemmas.polynomials import FALSE, TRUE, Condition
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.events.conditions import in_box, polynomials, read_event
from exactgen.kernel.rules.events.line import Span, on_span
from exactgen.kernel.rules.events.pieces import has_pieces
from exactgen.kernel.rules.events.shares import Event
from exactgen.kernel.rules.statistics import box_to_json
from exactgen.kernel.views import CellBounds, Continuous, Enveloped, Levels, Limits, Mixed
from exactgen.runtime.goals import is_late
from exactgen.search.anytime import best_in_time, meanwhile, offer, tolerance
from exactgen.search.envelopes.trees import Cover, Tree, Watched

NEGLIGIBLE = Q(1, 1 << 60)  # bounds this close meet every gap: else a chance of zero could meet none
MOST_CELLS = 1 << 16
_MARGIN = 0.99  # of the gap; the rest is left for rounding
_ROOT_BITS = 100


def is_narrow(found: Enclosure, gap: Q, scale: Q = ZERO) -> bool:
    return found.width <= max(gap * max(abs(found).upper, scale), NEGLIGIBLE, tolerance.get())


def _tree(cubes: Cubes, condition: Condition, gap: Q, enough: Q, preview: Callable[[Tree], Fact]) -> Tree:
    event = Event(condition, len(cubes.drift))

    def assess(values: Watched) -> Sequence[Floats]:
        above, below = event.sides(values)
        weights = (1 - above - below) / (values.reach() + 1e-200)
        return values.scores(weights, 0.05), *event.joined(above, below)

    tree = Tree(cubes, assess, event.width)
    while True:
        low, high = tree.found
        width, allowed = tree.masses @ (high - low), _MARGIN * max(float(gap) * (tree.masses @ high), float(enough))
        if width <= allowed or tree.is_hopeless(width / allowed) or not tree.grow(high - low, 1 - allowed / width):
            return tree
        meanwhile(lambda: [preview(tree)])


def _knots(condition: Condition) -> list[Q]:
    """The rational roots, close bounds on the others, and more knots until Descartes' rule settles the rest."""
    from exactgen.kernel.arithmetic.balls import enclosed, precise

    knots, near = [ZERO], list[Enclosure]()
    for polynomial in polynomials(condition):
        weights = (polynomial.terms.get((0,) * k, ZERO) for k in range(max(map(len, polynomial.terms)) + 1))
        whole = fmpq_poly([fmpq(int(x.numerator), int(x.denominator)) for x in weights])
        knots += [Q(int(root.p), int(root.q)) for root, _ in whole.roots()]
        with precise():
            roots: list[Any] = whole.complex_roots()
            near += [enclosed(root.real, _ROOT_BITS) for root, _ in roots if root.imag == 0]
    near = [bounds for bounds in near if not any(bounds.lower <= knot <= bounds.upper for knot in knots[1:])]
    knots += [end for bounds in near for end in (bounds.lower, bounds.upper)]
    spans: list[Span] = list(pairwise([None, *distinct(knots), None]))
    while spans and len(knots) < 4096:
        low, high = span = spans.pop()
        if low is not None and high is not None:
            cut = (low + high) / 2 if high - low > Q(4, 1 << _ROOT_BITS) else None
        else:
            cut = 2 * low + 1 if low is not None else 2 * (high or ZERO) - 1
        if cut is not None and on_span(condition, span) not in (TRUE, FALSE):
            knots.append(cut)
            spans += [(low, cut), (cut, high)]
    return distinct(knots)


def _cells(law: Law, gap: Q) -> Iterator[Witness]:
    from exactgen.halving.integrals import cell_tree
    from exactgen.kernel.laws.density import Density

    side = 1 << max(1, 6 // law.dimension)
    while side**law.dimension <= MOST_CELLS:
        edges = [equal_edges(side, *ends) for ends in law.bounding_box()]
        trees = [cell_tree(law.view(Density), edges, min(gap, Q(1, side)) / (4 * side))] if law.offers(Density) else []
        yield {"by": "cells", "edges": [list(map(str, cuts)) for cuts in edges], "trees": trees}
        side *= 4 if law.dimension == 1 else 2


def _by_envelopes(tree: Tree | None) -> Witness:
    return {"by": "envelopes", "splits": tree.written()[0] if tree else []}


class _Question(NamedTuple):
    rule: str
    options: Witness
    condition: Condition
    gap: Q

    def _witnesses(self, law: Law, enough: Q) -> Iterator[Witness]:
        """The likeliest first."""
        if has_pieces(law, self.condition):
            yield {"by": "pieces"}
        if law.dimension == 1 and law.offers(Levels):
            yield {"by": "line", "knots": list(map(str, _knots(self.condition)))}
        is_whole = law.offers(Continuous) and law.offers(Enveloped) and law.dimension > 1
        if law.offers(Mixed) and (not is_whole or has_pieces(law, self.condition)):
            parts = [self.answer(part, max(enough, self.gap / (1 << 20))).witness for _, part in law.view(Mixed).parts]
            yield {"by": "parts", "parts": [{k: x for k, x in part.items() if k not in self.options} for part in parts]}
        elif law.offers(Enveloped):
            cubes = law.view(Enveloped).cubes
            tree = _tree(cubes, self.condition, self.gap, enough, lambda tree: self._fact(law, _by_envelopes(tree)))
            yield _by_envelopes(tree)
        elif law.offers(CellBounds):
            yield from _cells(law, self.gap)

    def _fact(self, law: Law, witness: Witness) -> Fact:
        return derive(self.rule, [law], self.options | witness)

    def rough(self, law: Law) -> Fact:
        return self._fact(law, _by_envelopes(None) if law.offers(Enveloped) else next(self._witnesses(law, ONE)))

    def in_time(self, law: Law) -> Fact:
        subject = Subject.of("event" if self.rule == "event" else "mass", [law], self.options)
        enough = max(NEGLIGIBLE, tolerance.get() * Q(999, 1000))
        return best_in_time(subject, "the chance", lambda: self.answer(law, enough), lambda: self.rough(law))

    def answer(self, law: Law, enough: Q = NEGLIGIBLE) -> Fact:
        """The narrowest fact that was found. A width of `enough` ends the search, whatever the gap."""
        facts = list[Fact]()
        failure: Exception = Undecided(f"no method bounds this chance under {law.describe()}")
        for witness in self._witnesses(law, enough):
            try:
                facts.append(fact := self._fact(law, witness))
            except LimitExceeded as error:
                failure = error
                continue
            offer(fact)
            if is_narrow(fact.enclosure, self.gap * Q(999, 1000)) or fact.enclosure.width <= enough:
                break
        if not facts:
            raise failure
        return min(facts, key=lambda fact: fact.enclosure.width)


def event_fact(law: Law, text: str, gap: Q) -> Fact:
    return _Question("event", {"condition": text}, read_event(text, law.dimension), gap).in_time(law)


def mass_fact(law: Law, box: Limits, gap: Q) -> Fact:
    return _Question("mass-as-event", {"box": box_to_json(box)}, in_box(box), gap).in_time(law)


def rough_mass(law: Law, box: Limits) -> Fact:
    return _Question("mass-as-event", {"box": box_to_json(box)}, in_box(box), ONE).rough(law)


def mean_facts(law: Law, gap: Q) -> list[tuple[Fact, Q]]:
    """Each with about that coordinate's deviation: a mean may be zero, so its gap may be a share of that instead."""
    cover, began = Cover(law.view(Enveloped).cubes, "l1", 0.02), monotonic()
    enough = float(min(max(NEGLIGIBLE, Q(_MARGIN) * tolerance.get()), Q(10**300)))
    while True:
        masses, (centres, variances, errors) = cover.masses, cover.found
        means = masses @ centres
        deviations = np.sqrt(masses @ (np.square(centres - means) + variances))
        allowed = np.maximum(_MARGIN * float(gap) * np.maximum(abs(means), deviations), enough) / 2
        excess = (masses @ errors) / allowed
        costs = errors @ ((excess > 1) / allowed)
        reserve = (monotonic() - began) / 2  # for the kernel
        if excess.max() <= 1 or is_late(reserve) or cover.is_hopeless(excess.max()) or not cover.grow(costs):
            break
    splits = cover.written()[0]
    facts = [derive("envelope-mean", [law], {"axis": axis, "splits": splits}) for axis in range(law.dimension)]
    return list(zip(facts, map(Q, deviations.tolist()), strict=True))
