"""Panels for how one law in the plane becomes another, drawn from the witnesses of their distance."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from exactgen.estimates.forward import Floats
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.facts import Fact, Witness
from exactgen.kernel.geometry.edges import read_edges, shape_of
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.transport.atoms import difference
from exactgen.kernel.rules.transport.semidiscrete import cut, law_and_atoms
from exactgen.search.evidence import far_end
from exactgen.show.pictures import BLUE, GREY, INK, ORANGE, Panel, colour_bar
from exactgen.show.planes import MAX_DOTS, dots, frame, show_table
from exactgen.show.rasters import Raster, float_masses, float_points, raster

MAX_SHIPMENTS = 1500  # that are drawn
ARROWS = 16  # per side


class Leg(NamedTuple):
    """A step's two laws, and its witness with the name of its rule."""

    first: Law
    second: Law
    witness: Witness


def _legs(fact: Fact, first: Law, second: Law) -> Iterator[Leg]:
    """Each with its laws in the order from `first` to `second`."""
    yield Leg(first, second, {"rule": fact.rule, **fact.witness})
    if fact.rule == "via":
        before, after = fact.premises if fact.subject.objects[0] is first else fact.premises[::-1]
        yield from _legs(before, first, middle := far_end(before, first))
        yield from _legs(after, middle, second)
    else:
        yield from (leg for premise in fact.premises for leg in _legs(premise, first, second))


def _excess(first: Law, second: Law, edges: Sequence[Floats]) -> Raster:
    a, b = (raster(law, (0, 1)).on(edges).masses for law in (first, second))
    return Raster(edges, a - b)


def _grid(leg: Leg) -> tuple[list[Floats], tuple[int, ...], Floats]:
    """The witness's edges and shape, and the first law's excess there, which settles the witness's free sign."""
    exact = read_edges(Record(leg.witness, "witness"), 2)
    edges = [np.array(cuts, dtype=float) for cuts in exact]
    return edges, shape_of(exact), _excess(leg.first, leg.second, edges).masses


def flux_field(leg: Leg) -> tuple[list[Floats], list[Floats]]:
    """The edges, and on each cell the mean of both components of the flux from the first law to the second."""
    edges, (n, m), excess = _grid(leg)
    crossings = np.ldexp(np.array(leg.witness["flux"], dtype=float), -leg.witness["exponent"])
    across = np.pad(crossings[: (n - 1) * m].reshape(n - 1, m), ((1, 1), (0, 0)))
    along = np.pad(crossings[(n - 1) * m :].reshape(n, m - 1), ((0, 0), (1, 1)))
    sign = np.copysign(0.5, np.vdot(np.diff(across, axis=0) + np.diff(along, axis=1), excess))
    return edges, [
        sign * (across[1:] + across[:-1]) / np.diff(edges[1]),
        sign * (along[:, 1:] + along[:, :-1]) / np.diff(edges[0])[:, None],
    ]


def _flux(axes: Axes, leg: Leg, names: Sequence[str]) -> None:
    edges, field = flux_field(leg)
    colour_bar(axes, show_table(axes, edges, np.hypot(*field), cmap="Blues", vmin=0, alpha=0.75), "size of the flux")
    coarse = [np.linspace(cuts[0], cuts[-1], ARROWS + 1) for cuts in edges]
    areas = np.outer(*map(np.diff, edges))
    u, v = (
        Raster(edges, part * areas).on(coarse).masses.T / np.ptp(cuts) for part, cuts in zip(field, edges, strict=True)
    )
    centres = [(cuts[1:] + cuts[:-1]) / 2 for cuts in coarse]
    axes.quiver(*centres, u, v, color=INK, pivot="mid", scale=ARROWS * np.hypot(u, v).max() or 1)
    frame(axes, f"Flux from {names[0]} to {names[1]} (upper bound)")


def potential_field(leg: Leg) -> tuple[list[Floats], Floats]:
    """The edges, and the potential at their nodes: steepest slope 1, least value 0, and higher on the first law."""
    edges, (n, m), excess = _grid(leg)
    is_spline = leg.witness["rule"] == "spline"
    values = np.array(leg.witness["potential"], dtype=float).reshape(n + 1 + is_spline, m + 1 + is_spline)
    for cuts in edges if is_spline else []:
        sides = np.pad(np.diff(cuts), 1, "edge")
        values = (values.T[:, :-1] * sides[1:] + values.T[:, 1:] * sides[:-1]) / (sides[1:] + sides[:-1])
    steepest = max(
        np.abs(np.diff(rows) / np.diff(cuts)).max() for rows, cuts in zip((values.T, values), edges, strict=True)
    )
    on_cells = values[1:, 1:] + values[1:, :-1] + values[:-1, 1:] + values[:-1, :-1]
    values /= np.copysign(steepest or 1, np.vdot(on_cells, excess))
    return edges, values - values.min()


def _potential(axes: Axes, leg: Leg, names: Sequence[str]) -> None:
    edges, values = potential_field(leg)
    colour_bar(axes, axes.contourf(*edges, values.T, 16, cmap="viridis"), "mass moves downhill")
    frame(axes, "Potential (lower bound)")


def shipments(leg: Leg) -> tuple[Floats, Floats]:
    """The two ends of each shipment of a plan, and its share of the mass that moves."""
    first, second, witness = leg
    if witness["rule"] == "plan":
        laws = first.view(Points), second.view(Points)
        found = difference(*laws)
        origin = np.minimum(*(float_points(law).min(axis=0) for law in laws))
        tails = heads = (found.points / found.denominator).astype(float) + origin
    elif witness["rule"] == "envelope-plan":
        unit = float(Q(witness["unit"]))
        tails, heads = (
            np.array(witness[side]["anchors"], dtype=float).reshape(-1, 2) * unit for side in ("first", "second")
        )
    else:
        fields = Record(witness, "witness")
        law, atoms = law_and_atoms(first, second, fields)
        (lattice, pieces), heads = cut(law, atoms, fields), float_points(atoms)
        tails = (pieces.centres - lattice.points[0]) * float(lattice.unit) + heads[0]
    masses = [Q(mass) for mass in np.asarray(witness["masses"], dtype=object)]
    whole = sum(masses, ZERO) or ONE
    ends = np.stack([tails[witness["from"]], heads[witness["to"]]], axis=1)
    return ends, np.array([mass / whole for mass in masses], dtype=float)


def _cost(leg: Leg) -> float:
    ends, masses = shipments(leg)
    return float(masses @ np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1))


def _plan(axes: Axes, leg: Leg, names: Sequence[str]) -> None:
    ends, masses = shipments(leg)
    title = "Transport plan"
    if len(masses) > MAX_SHIPMENTS:
        chosen = np.unique(np.random.default_rng(0).choice(len(masses), MAX_SHIPMENTS, p=masses))
        title += f": {len(chosen):,} of {len(masses):,} moves"
        ends, masses = ends[chosen], masses[chosen]
    thickness = 0.3 + min(2, 20 / len(masses) ** 0.6) * masses / masses.max()
    axes.add_collection(LineCollection(list(ends), colors=GREY, linewidths=thickness))
    for law, name, colour in zip(leg[:2], names, (BLUE, ORANGE), strict=True):
        if isinstance(law, Points) and len(law.weights) <= MAX_DOTS and not isinstance(law, Grid):
            dots(axes, float_points(law), float_masses(law), colour, name)
            axes.legend()
    axes.autoscale_view()
    frame(axes, title)


def excess_panel(axes: Axes, laws: Sequence[Law], names: Sequence[str]) -> None:
    rasters = [raster(law, (0, 1)) for law in laws]
    edges = [np.union1d(*cuts) for cuts in zip(*(found.edges for found in rasters), strict=True)]
    edges = [cuts[np.diff(cuts, prepend=-np.inf) > 1e-9 * np.ptp(cuts)] for cuts in edges]
    excess = rasters[0].on(edges).density - rasters[1].on(edges).density
    top = np.quantile(np.abs(excess), 0.995) or 1
    colour_bar(axes, show_table(axes, edges, excess, cmap="RdBu", vmin=-top, vmax=top), "density")
    frame(axes, f"{names[0]} − {names[1]}")


def transport_panels(first: Law, second: Law, fact: Fact, names: Sequence[str]) -> list[Panel]:
    """A flux and a potential, or else a plan. Bounds from strips or moments have nothing of the kind to draw."""
    legs = list(_legs(fact, first, second))
    fluxes, potentials, plans = (
        [leg for leg in legs if len(leg.witness.get(key, ()))] for key in ("flux", "potential", "from")
    )
    chosen = [(_flux, leg) for leg in fluxes[:1]] + [(_potential, leg) for leg in potentials if "edges" in leg.witness][
        :1
    ]
    if plans and not fluxes:  # of several plans in a row, the dearest carries the distance
        chosen.append((_plan, max(plans, key=_cost) if len(plans) > 1 else plans[0]))
    return [partial(panel, leg=leg, names=names) for panel, leg in chosen]
