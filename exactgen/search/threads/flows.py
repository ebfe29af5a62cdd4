"""A cheap flow for `thread-flux`, by reweighted least squares from the flow that is dual to a potential."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError

from exactgen.kernel.facts import Witness
from exactgen.kernel.progress import checkpoint
from exactgen.kernel.rules.curves.thread_flux import FLOW_UNIT
from exactgen.kernel.rules.curves.thread_potential import CREST_STEPS
from exactgen.search.threads.banded import Floats, solver
from exactgen.search.threads.potentials import Potential
from exactgen.search.threads.sketches import Sketch, resampled

_MOST_STEPS = 30
_TINY = 1e-150
# How the mean of α, half its fall across the gap, and the upward flows at the bottom and the top depend on `crossed`
# at a trapezoid's corners: bottom left, top left, bottom right, top right.
_FORMS = np.array([[-0.5, 0.5, -0.5, 0.5], [-0.5, 0.5, 0.5, -0.5], [1, 0, -1, 0], [0, 1, 0, -1]])


def _surplus(sketch: Sketch) -> Floats:
    """Below each line, the mass of each thread less the histogram's in the gap after it."""
    taken = sketch.densities * sketch.rows * (sketch.gaps[:-1] + sketch.gaps[1:]) / 2
    return np.pad(np.cumsum(sketch.masses[:, :-1] - taken, axis=0), [(1, 0), (0, 0)])


class Flow(NamedTuple):
    """Tables of edges are in the order [bottom or top, row, gap]."""

    sketch: Sketch
    crossed: Floats  # [line, thread]: the mass that reaches the thread from the left, below the line
    left: Floats  # α at the left end of each edge
    right: Floats
    rising: Floats
    widths: Floats  # as the kernel averages them

    @property
    def sizes(self) -> Floats:
        a, b = self.left, self.right
        return np.asarray(np.where(a * b < 0, (a * a + b * b) / (np.abs(a - b) + _TINY), np.abs(a + b)) / 2)

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(self.sizes * self.widths, self.rising * self.sketch.rows))

    @property
    def cost(self) -> float:
        """Without the kernel's small terms."""
        return float(self.lengths.sum() / 2)

    @property
    def small_terms(self) -> float:
        """About what the kernel adds for leaning threads, and for changes in how the upward flow is spread."""
        edges = (
            np.moveaxis(table, 0, 1).reshape(-1, table.shape[2])
            for table in (self.left, self.right, self.sizes, self.rising, self.widths)
        )
        left, right, sizes, rising, widths = edges
        shapes = np.array([left, right]) / (sizes + _TINY)
        apart = np.minimum(*(np.abs(shapes[:, 1:] + sign * shapes[:, :-1]).sum(axis=0) for sign in (1, -1))) / 8
        changes = np.abs(np.diff(rising, axis=0)) / 6 + np.abs(rising[1:]) * np.minimum(apart, 1 / 3)
        leans = np.abs(np.diff(self.sketch.xs, axis=0))[:, 1:]
        return float((changes * widths[1:]).sum() + (np.abs(self.rising) * leans).sum() / 2)

    def roots(self, heights: Floats) -> Floats:
        """At what share of each gap α vanishes, or the end at which it is nearest to doing so."""
        ends = np.maximum(self.left.sum(axis=0), _TINY), np.maximum(-self.right.sum(axis=0), _TINY)
        middles = self.sketch.heights[:-1] + self.sketch.rows[:, 0] / 2
        return resampled(middles, ends[0] / (ends[0] + ends[1]), heights)

    def losses(self, potential: Potential) -> Floats:
        """For each row, by how much the cost there exceeds what the flow gains in the potential."""
        sketch, values = self.sketch, potential.values
        shares, threads, crests = potential.crests / CREST_STEPS, values[:, ::2], values[:, 1::2]
        means = (crests + threads[:, :-1] * shares + threads[:, 1:] * (1 - shares)) / 2
        weighted = means * sketch.gaps
        taken = sketch.densities * sketch.rows / 6
        taken *= weighted[:-1] + weighted[1:] + (means[:-1] + means[1:]) * (sketch.gaps[:-1] + sketch.gaps[1:])
        given = sketch.masses * (threads[:-1] + threads[1:]) / 2
        gains = taken + self.rising[1] * means[1:] - self.rising[0] * means[:-1]
        return np.asarray(self.lengths.sum(axis=(0, 2)) / 2 - gains.sum(axis=1) + given.sum(axis=1))

    def witness(self) -> Witness:
        whole = np.rint(self.crossed[:-1, 1:-1] / float(FLOW_UNIT)).astype(np.int64)
        return {"flows": np.diff(whole, axis=0).ravel()}


def _flow(sketch: Sketch, crossed: Floats) -> Flow:
    gaps, arriving, rising = sketch.gaps, np.diff(crossed, axis=0), _surplus(sketch) - np.diff(crossed)
    tilts = np.pad(np.cumsum(sketch.densities * sketch.rows * np.diff(gaps, axis=0), axis=1), [(0, 0), (1, 0)]) / 2
    ends, near = arriving + np.array([tilts, -tilts]), np.array([gaps[:-1], gaps[1:]])
    widths = np.sqrt((2 * near**2 + near.sum(axis=0) ** 2) / 6)
    left = ends[..., :-1] + sketch.masses[:, :-1]
    return Flow(sketch, crossed, left, ends[..., 1:], np.array([rising[:-1], rising[1:]]), widths)


def _dual_flow(potential: Potential) -> Flow:
    sketch, surplus = potential.sketch, _surplus(potential.sketch)
    middles = (surplus[:-1] + surplus[1:]) / 2 + sketch.densities * sketch.rows * np.diff(sketch.gaps, axis=0) / 8
    kept = np.cumsum(np.vstack([surplus[0], middles - potential.rising, surplus[-1]]), axis=1)
    places = np.concatenate([[0], sketch.heights[:-1] + sketch.rows[:, 0] / 2, [1]])
    crossed = np.pad(resampled(places, kept, sketch.heights), [(0, 0), (1, 0)])
    crossed[:, -1] = -np.cumsum([0, *sketch.masses[:, -1]])
    return _flow(sketch, crossed)


def _direction(flow: Flow) -> Floats:
    """To the least point of a quadratic that has the cost's gradient."""
    sketch, mean, fall = flow.sketch, (flow.left + flow.right) / 2, (flow.left - flow.right) / 2
    areas = flow.widths * sketch.rows
    weights = 1 / (flow.lengths + 1e-3 * flow.cost * (areas / areas.sum() + 1e-3 / areas.size))
    ratio = np.minimum(np.abs(mean) / (np.abs(fall) + _TINY), 1) ** 2
    across = weights * (flow.widths**2 + 1e-10 * flow.widths.mean() ** 2)
    for_mean, for_fall, for_rising = across * (1 + ratio) / 2, across * (1 - ratio**2) / 4, weights * sketch.rows**2
    stiffness = np.array([for_mean.sum(axis=0), for_fall.sum(axis=0), *for_rising]).reshape(4, -1)
    pulls = np.array([(for_mean * mean).sum(axis=0), (for_fall * fall).sum(axis=0), *(for_rising * flow.rising)])
    numbers = np.arange(flow.crossed.size).reshape(flow.crossed.shape[::-1]).T
    corners = np.array([numbers[:-1, :-1], numbers[1:, :-1], numbers[:-1, 1:], numbers[1:, 1:]]).reshape(4, -1)
    held = np.pad(np.zeros_like(numbers[1:-1, 1:-1], bool), 1, constant_values=True).T.ravel()
    solve = solver(corners, lambda a, b: _FORMS[:, a] * _FORMS[:, b] @ stiffness, held)
    gradient = np.bincount(corners.ravel(), (_FORMS.T @ pulls.reshape(4, -1)).ravel())
    return np.asarray(solve(-gradient)[numbers])


def best_flow(potential: Potential, accuracy: float, coarser: Flow | None = None) -> Flow:
    """It ends when a step gains less than that share. A flow on fewer rows is a smoother start than the dual one."""
    flow = _dual_flow(potential)
    if coarser:
        flow.crossed[1:-1, 1:-1] = resampled(coarser.sketch.heights, coarser.crossed, flow.sketch.heights)[1:-1, 1:-1]
        flow = _flow(flow.sketch, flow.crossed)
    cost = flow.cost
    with suppress(LinAlgError):
        for _ in range(_MOST_STEPS):
            checkpoint()
            direction, before = _direction(flow), cost
            tried = (_flow(flow.sketch, flow.crossed + length * direction) for length in (1, 1.8))
            cost, flow = min([(cost, flow), *((one.cost, one) for one in tried)], key=lambda pair: pair[0])
            if before - cost <= accuracy * cost:
                break
    return flow
