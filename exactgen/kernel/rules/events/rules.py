"""The rules: a witness names its method in `by`."""

from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, summed, total
from exactgen.kernel.errors import BadInput, LimitExceeded, Malformed
from exactgen.kernel.facts import Measured
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.geometry.edges import read_edges, shape_of, widths
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.lemmas.polynomials import Condition
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.envelopes import CellCubes
from exactgen.kernel.objects import Law, Object, expect_law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.events.conditions import in_box, read_event
from exactgen.kernel.rules.events.line import by_line
from exactgen.kernel.rules.events.pieces import by_pieces
from exactgen.kernel.rules.events.shares import Event, by_envelopes
from exactgen.kernel.rules.statistics import box_in_words, read_limits
from exactgen.kernel.views import CellBounds, Enveloped, Mixed


def _by_cells(law: Law, condition: Condition, witness: Record) -> Enclosure:
    """A part of a cell weighs at least its volume times the least density, and the cell less the most of the rest."""
    edges = read_edges(witness, law.dimension)
    spend(60 * (count := prod(shape_of(edges))))
    cubes = CellCubes(np.ones(shape_of(edges), dtype=np.int64), count, edges)
    low, high = (map(Q, x.tolist()) for x in Event(condition, law.dimension).on(cubes, Boxes.whole(count, len(edges))))
    holds, fails = list[Q](), list[Q]()
    with Trees(witness) as trees:
        cells = zip(law.view(CellBounds).on(edges, trees.take()), product(*map(widths, edges)), low, high, strict=True)
        for (mass, _, thinnest, thickest), sides, least, most in cells:
            for found, share in ((holds, least), (fails, 1 - most)):
                if share:
                    found.append(max(thinnest * prod(sides) * share, mass - thickest * prod(sides) * (1 - share), ZERO))
    return Enclosure(total(holds).lower, 1 - total(fails).lower)


def _chance(law: Law, condition: Condition, witness: Record) -> Enclosure:
    match witness.choice("by", ("pieces", "envelopes", "cells", "line", "parts")):
        case "pieces":
            return by_pieces(law, condition)
        case "envelopes":
            cubes = law.view(Enveloped).cubes
            return by_envelopes(cubes, condition, cubes.leaves(witness))
        case "cells":
            return _by_cells(law, condition, witness)
        case "line":
            return by_line(law, condition, witness.rationals("knots"))
    parts, found = law.view(Mixed).parts, []
    witness.sequence("parts", len(parts))
    for (weight, part), inner in zip(parts, witness.records("parts"), strict=True):
        with inner:
            found.append(_chance(part, condition, inner) * weight)
    return summed(found).meet(Enclosure(ZERO, ONE))


def event(about: Sequence[Object], fields: Record) -> Measured:
    law, text = expect_law(exactly_these(about, 1, fields)[0], fields.at("of")), fields.text("condition")
    try:
        condition = read_event(text, law.dimension)
    except LimitExceeded:
        raise
    except BadInput as error:
        raise Malformed(f"{fields.at('condition')}: {error}") from None
    return Measured(_chance(law, condition, fields), f"the chance of {text} under {{0}}")


def mass(about: Sequence[Object], fields: Record) -> Measured:
    law = expect_law(exactly_these(about, 1, fields)[0], fields.at("of"))
    box = read_limits(fields, law.dimension)
    return Measured(_chance(law, in_box(box), fields), f"the mass of {box_in_words(box)} under {{0}}")
