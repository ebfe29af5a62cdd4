"""Definition 5.2: the snake ordering of the cells."""

from itertools import combinations

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.limits import spend
from exactgen.statements.builder import interpolant
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement, Whole

Cell = tuple[int, int]


def precedes(k: Cell, other: Cell) -> bool:
    if k[1] != other[1]:
        return k[1] < other[1]
    return k[0] > other[0] if k[1] % 2 else k[0] < other[0]


def in_snake_order(n: int) -> list[Cell]:
    return [(n - 1 - i if j % 2 else i, j) for j in range(n) for i in range(n)]


def wording(case: Case, n: int) -> None:
    cells = in_snake_order(n)
    spend(n**4)
    is_total = all(precedes(k, later) and not precedes(later, k) for k, later in combinations(cells, 2))
    case.conclude("it is a strict total order", is_total)
    times = [Q(m) for m in range(n * n)]
    path = case.named("path", interpolant(times, *([Q(cell[axis]) for cell in cells] for axis in (0, 1))))
    longest_step = case.measure("slope", path, on=(times[0], times[-1]), ground="l1")
    case.conclude("each cell shares a side with the next", longest_step.equals(1))


STATEMENT = Statement(
    title="Definition 5.2",
    says="The snake ordering is a total order of the n×n cells, in which each cell is a neighbour of the next.",
    formula="‖kₘ₊₁ − kₘ‖₁ = 1",
    verdict="certified",
    wording=wording,
    parameters={"n": Whole(2, 32)},
)
