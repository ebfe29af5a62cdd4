"""The snake map of the paper's section 5, repaired: the curve visits the cells row by row, turning at the ends."""

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.networks.network import Network
from exactgen.statements.builder import Builder, on_ramps


def _last_column(row: int, columns: int) -> int:
    return 0 if row % 2 else columns - 1


def snake_strips(target: Histogram, s: int) -> list[int]:
    """The sweeps across each cell: 2^s, and one more that climbs to the next row where the curve turns."""
    columns, rows = target.shape
    return [2**s + (i == _last_column(j, columns)) for i in range(columns) for j in range(rows)]


def snake(target: Histogram, s: int) -> Network:
    (columns, rows), (across, heights) = target.shape, target.edges
    if heights != equal_edges(rows, heights[0], heights[-1]):
        raise BadInput("the snake needs rows of equal height")
    vertices = [(ZERO, ZERO, ZERO, ZERO)]  # time, x, the zigzag that is folded, rows climbed
    for row in range(rows):
        for column in range(columns)[:: -1 if row % 2 else 1]:
            time, x, zigzag, climbed = vertices[-1]
            mass, leave = Q(int(target.weights[column, row]), target.total), across[column + 1 - row % 2]
            leave, zigzag = leave - across[0], 1 - zigzag
            if column == _last_column(row, columns):
                share = Q(2**s, 2**s + 1)
                vertices.append((time + share * mass, x + share * (leave - x), zigzag, climbed))
                climbed += 1
            vertices.append((time + mass, leave, zigzag, climbed))
    times, *tracks = zip(*vertices, strict=True)
    net = Builder()
    ramps = net.ramps(net.inputs[0], times[:-1])
    place, sweep, floor = (on_ramps(Polyline(times, track), ramps) for track in tracks)
    net.next_layer()
    for _ in range(s):
        place, sweep, floor = net.relu(place), net.fold(sweep), net.relu(floor)
        net.next_layer()
    return net.finish([place + across[0], (floor + sweep) * (heights[1] - heights[0]) + heights[0]])
