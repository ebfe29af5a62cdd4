"""Does a target meet Assumption 2: a density that is bounded away from 0, with an α-Hölder constant of at most 1?"""

from contextlib import suppress
from fractions import Fraction

from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, root
from exactgen.kernel.errors import LimitExceeded, Rejected, Undecided
from exactgen.kernel.laws.density import Density
from exactgen.kernel.records import Json
from exactgen.papers.rates.scoring import target_law
from exactgen.search.witnesses import found_fact


def _scaled(density: Density, quantity: str, **options: Json) -> Enclosure | None:
    """That quantity of the density, which is its formula over the formula's integral; None if the kernel finds none."""
    box = {"box": {name: ["0", "1"] for name in density.names}}
    with suppress(Rejected, LimitExceeded, Undecided):
        mass = found_fact("integral", [density.function], box).enclosure
        if density.is_non_negative and mass.lower > 0:
            return found_fact(quantity, [density.function], box | options).enclosure / mass
    return None


def _holder_constant(density: Density, alpha: Fraction, least: Enclosure | None) -> tuple[Q, Q | None]:
    """Bounds on it, for α = 1 or 1/2. None stands for no upper bound."""
    slope, most = _scaled(density, "lipschitz", ground="l2"), _scaled(density, "maximum")
    if alpha == 1 and slope is not None:
        return slope.lower, slope.upper
    if least is None or most is None:
        return ZERO, None
    # The density's whole swing fits within the cube's diagonal; and min(swing, slope·t) ≤ √(swing·slope·t).
    swing, diagonal = most - least, root(density.dimension)
    lower = max(swing.lower, ZERO) / (diagonal if alpha == 1 else root(diagonal)).upper
    return lower, None if slope is None else root(swing.upper * slope.upper).upper


def _short(value: Q, *, upward: bool) -> str:
    return decimal(value, upward=upward, digits=3)


def assumptions(source: str, alpha: Fraction) -> dict[str, Json]:
    """`meets` is true or false where the kernel's bounds decide it, and otherwise null."""
    density = target_law(source)
    least = _scaled(density, "minimum")
    lower, upper = _holder_constant(density, alpha, least)
    constant = "its Lipschitz constant" if alpha == 1 else f"its {alpha}-Hölder constant"
    faults = ["it comes down to 0"] * (least is not None and least.upper <= 0)
    faults += [f"{constant} is at least {_short(lower, upward=False)}, and the paper allows 1"] * (lower > 1)
    meets: bool | None
    if faults:
        meets, words = False, f"does not meet Assumption 2: {'; '.join(faults)}."
    elif least is not None and least.lower > 0 and upper is not None and upper <= 1:
        floor, ceiling = _short(least.lower, upward=False), _short(upper, upward=True)
        meets, words = True, f"meets Assumption 2: it stays at or above {floor}, and {constant} is at most {ceiling}."
    else:
        meets, words = None, "was shown neither to meet Assumption 2 nor to break it."
    return {
        "target": source,
        "alpha": str(alpha),
        "meets": meets,
        "least_density": None if least is None else [str(least.lower), str(least.upper)],
        "holder_constant": [str(lower), None if upper is None else str(upper)],
        "in_words": words,
    }
