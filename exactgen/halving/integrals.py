"""Trees for integrals, and for a density on a grid: the patches with the widest bounds are halved first."""

from functools import lru_cache
from heapq import heapify, heappop
from itertools import count
from math import prod

from exactgen.halving.trees import USUAL_EFFORT, Codes, Effort, written
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.laws.density import Density
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.cells import Cells
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.integrals import Edges, Tile, Tiles, tiles
from exactgen.kernel.terms.intervals import Region
from exactgen.kernel.terms.patches import Patch
from exactgen.kernel.terms.polynomials import coefficients

_SPARE_BOXES = 6000
_MOMENTS = Effort(2000, Q(1, 10**8))


def _axis(patch: Patch) -> int:
    """That along which the formula may change most."""

    def change(axis: int) -> tuple[bool, Q]:
        (low, high), slope = patch.box[axis], patch.slopes[axis]
        return slope is None, (high - low) * (1 if slope is None else slope)

    return max(range(len(patch.box)), key=change)


def _grown(known: Tiles, effort: Effort) -> Codes:
    """The tolerance is relative to Σ|integral|."""
    found, cuts = list(enumerate(known.roots, len(known.roots))), dict[int, int]()
    heap: list[tuple[Q, int, Q, int, Tile]] = []
    order, width, size = count(), ZERO, ZERO
    while found:
        worst = []
        for node, tile in found:
            if (part := tile[1].integral) is None:
                worst.append((node, tile))
            else:
                slack, bulk = part.width, max(part.lower, -part.upper, ZERO)
                width, size = width + slack, size + bulk
                heap.append((-slack, next(order), bulk, node, tile))
        if worst and 2 * len(cuts) >= effort.boxes:
            break
        if not worst and width > effort.tolerance * size:
            spend(len(heap))
            heapify(heap)
            goal = width / 3
            while heap and width > goal and 2 * (len(cuts) + len(worst)) < effort.boxes:
                negated, _, bulk, node, tile = heappop(heap)
                width, size = width + negated, size - bulk
                worst.append((node, tile))
        cuts |= {node: _axis(patch) for node, (_, patch) in worst}
        halves = known.halves([tile for _, tile in worst], [cuts[node] for node, _ in worst])
        found = list(zip((2 * node + side for node, _ in worst for side in (0, 1)), halves, strict=True))
    return written(cuts, len(known.roots))


def integral_tree(formula: Formula, box: Region, effort: Effort = USUAL_EFFORT, *, clip: bool = False) -> Codes:
    if not box or (not clip and coefficients(formula, list(box)) is not None):
        return []
    return _grown(tiles(formula, tuple(box), tuple(box.values()), clip), effort)


@lru_cache(maxsize=16)
def moment_tree(density: Density, axes: tuple[int, ...] = ()) -> Codes:
    """For the density's total, or for its moment along these axes."""
    return integral_tree(density.integrand(axes), density.cube, _MOMENTS, clip=not density.is_non_negative)


def mass_tree(density: Density, box: Region) -> Codes:
    return integral_tree(density.function, box, _MOMENTS, clip=density.coefficients is None)


@lru_cache(maxsize=4)
def total_of(density: Density) -> Enclosure:
    return density.moment((), Tree(moment_tree(density)))


@lru_cache(maxsize=32)
def _cell_tree(density: Density, edges: Edges, tolerance: Q) -> Codes:
    if density.coefficients is not None:
        return []
    return _grown(density.tiles(edges), Effort(_SPARE_BOXES + prod(map(len, edges)), tolerance))


def cell_tree(density: Density, edges: Edges, tolerance: Q) -> Codes:
    """`tolerance` is the total width to aim at for the bounds on the cells' masses."""
    return list(_cell_tree(density, tuple(map(tuple, edges)), tolerance))


def cells_of(density: Density, edges: Edges, tolerance: Q) -> Cells:
    return density.cells(edges, Tree(cell_tree(density, edges, tolerance)))
