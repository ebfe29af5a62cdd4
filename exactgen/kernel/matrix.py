"""A matrix of costs."""

from collections.abc import Callable

from exactgen.kernel.errors import Malformed
from exactgen.kernel.laws import points
from exactgen.kernel.objects import Known, Object
from exactgen.kernel.records import Json, Record


class Matrix(Object):
    """Its rows are held, and written, as the points of a point set are."""

    def __init__(self, rows: points.Points) -> None:
        self.rows = rows

    def describe(self) -> str:
        return f"a {'×'.join(map(str, self.rows.coordinates.shape))} matrix of costs"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return self.rows.to_json(name_of) | {"kind": "matrix"}


def read(record: Record, known: Known) -> Matrix:
    if "weights" in record:
        raise Malformed(f"{record.place}: a matrix has no weights")
    return Matrix(points.read(record, known))
