"""A density formula on any box: the image of a density on the unit cube, which is its core."""

from collections.abc import Callable, Sequence

from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.density import Density, axis_names
from exactgen.kernel.objects import Bounds, Box, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record, rationals
from exactgen.kernel.terms.formula import Formula, read_formula
from exactgen.kernel.views import BoxMasses, Continuous, Covariances, Limits, Recipe, Stretch


class Stretched(Law):
    """It is no `Density`, so that nothing which is said of densities on the unit cube can be said of it."""

    def __init__(self, formula: Formula, box: Box) -> None:
        self.formula, self.box, self.sides = formula, box, [high - low for low, high in box]
        if min(self.sides, default=0) <= 0:
            raise BadInput("each side of a density's box must run from low to high")
        axes = zip(axis_names(formula, len(box)), box, strict=True)
        moved = {name: Formula(low) + Formula(high - low) * Formula(name) for name, (low, high) in axes}
        self.core = Density(formula.substitute(**moved), len(box), dict(zip(moved, box, strict=True)))

    @property
    def dimension(self) -> int:
        return len(self.box)

    def in_cube(self, places: Sequence[Sequence[Q]]) -> list[list[Q]]:
        """Where these places on each axis come from."""
        return [[(x - low) / (high - low) for x in row] for row, (low, high) in zip(places, self.box, strict=True)]

    def _source(self, limits: Limits) -> Limits:
        def moved(x: Q | None, low: Q, high: Q) -> Q | None:
            return None if x is None else (x - low) / (high - low)

        return [(moved(a, *side), moved(b, *side)) for (a, b), side in zip(limits, self.box, strict=True)]

    def views(self) -> Views:
        return {
            Recipe: lambda: Recipe("stretched", (self.box, self.core.names, self.formula)),
            Bounds: lambda: Bounds(self.box),
            Continuous: Continuous,
            Stretch: lambda: Stretch(self.core, self._source),
            **self.guided(Record({}, "a density")),
        }

    def guided(self, witness: Record) -> Views:
        def means() -> Means:
            axes = zip(self.core.view(Means, witness).values, self.box, strict=True)
            return Means([mean * (high - low) + low for mean, (low, high) in axes])

        core, sides = self.core, self.sides
        return {
            Means: means,
            BoxMasses: lambda: BoxMasses(lambda box: core.view(BoxMasses, witness).of(self._source(box))),
            Covariances: lambda: Covariances(
                lambda a, b: core.view(Covariances, witness).of(a, b) * sides[a] * sides[b]
            ),
        }

    def describe(self) -> str:
        box = "×".join(f"[{spelled(low)}, {spelled(high)}]" for low, high in self.box)
        return f"the law on {box} with density proportional to {self.formula}{self.core.caveat}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return {"kind": "stretched", "formula": str(self.formula), "box": [list(map(str, side)) for side in self.box]}


def read(record: Record, known: Known) -> Stretched:
    sides = [rationals(side, record.at("box"), 2) for side in record.sequence("box")]
    return Stretched(read_formula(record, "formula"), tuple((low, high) for low, high in sides))
