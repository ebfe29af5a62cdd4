"""SciPy's laws as sources. SciPy only names the law and holds its parameters; it computes nothing that we use."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from scipy import stats

from exactgen.formats import targets, values
from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law

MAX_OUTCOMES, MAX_MASS_BITS = 1 << 20, 1 << 31  # the bits of all the exact masses together
FAMILIES = {
    "expon": "exponential",
    "laplace": "laplace",
    "lognorm": "lognormal",
    "gamma": "gamma",
    "beta": "beta",
    "t": "t",
}
Outcomes = tuple[int, Sequence[Any]]  # the first of some consecutive integers, and their masses up to scale


def _count(value: Q, least: int = 0) -> int:
    if value.denominator != 1 or value < least:
        raise BadInput(f"SciPy's law needs a whole number from {least} up where it has {value}")
    within(int(value), MAX_OUTCOMES, "outcomes")
    return int(value)


def _by_ratios(n: int, ratio: Callable[[int], Q]) -> list[Q]:
    """n + 1 masses, where mass k + 1 is ratio(k) times mass k."""
    longest = max((x.numerator.bit_length() + x.denominator.bit_length() for x in map(ratio, range(n))), default=0)
    within(n * n * longest, MAX_MASS_BITS, "bits in the exact masses (give them as floats to Points)")
    return list(accumulate(range(n), lambda mass, k: mass * ratio(k), initial=ONE))


def _binomial(n: Q, p: Q) -> Outcomes:
    if not 0 <= p <= 1:
        raise BadInput("SciPy's law needs a chance p from 0 to 1")
    count, hits, misses = _count(n), int(p.numerator), int(p.denominator - p.numerator)
    if not hits * misses:
        return count * hits, [1]
    within(
        count * count * (p.denominator.bit_length() + 1),
        MAX_MASS_BITS,
        "bits in the exact masses (give them as floats to Points)",
    )
    steps = accumulate(
        range(count), lambda mass, k: mass * (count - k) * hits // ((k + 1) * misses), initial=misses**count
    )
    return 0, list(steps)


def _beta_binomial(n: Q, a: Q, b: Q) -> Outcomes:
    if min(a, b) <= 0:
        raise BadInput("SciPy's betabinom needs positive a and b")
    return 0, _by_ratios(_count(n), lambda k: (n - k) * (a + k) / ((k + 1) * (b + n - k - 1)))


def _hypergeometric(whole: Q, marked: Q, drawn: Q, odds: Q = ONE) -> Outcomes:
    size, good, taken = _count(whole, 1), _count(marked), _count(drawn)
    if max(good, taken) > size or odds <= 0:
        raise BadInput("SciPy's law needs n and N of at most M, and positive odds")
    first = max(0, taken + good - size)

    def ratio(step: int) -> Q:
        k = first + step
        return odds * (good - k) * (taken - k) / ((k + 1) * (size - good - taken + k + 1))

    return first, _by_ratios(min(good, taken) - first, ratio)


def _negative_hypergeometric(whole: Q, marked: Q, stops: Q) -> Outcomes:
    size, good, r = _count(whole), _count(marked), _count(stops)
    if good + r > size:
        raise BadInput("SciPy's nhypergeom needs n + r of at most M")
    return _beta_binomial(marked, stops, Q(size - good - r + 1)) if r else (0, [1])


def _integers(low: Q, high: Q) -> Outcomes:
    if low.denominator != 1:
        raise BadInput("SciPy's randint needs whole numbers")
    return int(low), [1] * _count(high - low, 1)


def _zipfian(a: Q, n: Q) -> Outcomes:
    if a.denominator != 1:
        raise BadInput("the masses of SciPy's zipfian are irrational unless a is whole: give them as floats to Points")
    within(power := _count(a), 64, "powers in a Zipfian law")
    return 1, _by_ratios(_count(n, 1) - 1, lambda k: Q(k + 1, k + 2) ** power)


DISCRETE: dict[str, Callable[..., Outcomes]] = {
    "bernoulli": lambda p: _binomial(ONE, p),
    "binom": _binomial,
    "betabinom": _beta_binomial,
    "hypergeom": _hypergeometric,
    "nchypergeom_fisher": _hypergeometric,
    "nhypergeom": _negative_hypergeometric,
    "randint": _integers,
    "zipfian": _zipfian,
}
KNOWN = ("uniform", "norm", *FAMILIES, *DISCRETE)


def _number(value: Any, what: str) -> Q:
    if np.size(value) != 1:
        raise BadInput(f"{what} holds {np.size(value)} numbers, so this is an array of laws: give one law")
    return values.vector(np.ravel(value), what)[0]


def _atoms(places: Sequence[Q], masses: Any) -> Points:
    return Points(*values.coordinates(places), values.masses(masses))


def _outcomes(name: str, shapes: Sequence[Q], loc: Q) -> Points:
    first, masses = DISCRETE[name](*shapes)
    return _atoms([loc + first + k for k in range(len(masses))], masses)


def _uniform(low: Q, high: Q) -> Histogram:
    return Histogram(np.ones(1, dtype=np.int64), [(low, high)])


def _histogram(family: Any, loc: Q, scale: Q) -> Histogram:
    """Without `density`, SciPy takes the numbers as heights unless the bins are nearly equal."""
    counts, bins = family._histogram
    cuts, widths = values.vector(bins, "the bins"), np.diff(np.asarray(bins, dtype=float))
    are_heights = not np.allclose(widths, widths[0]) if family._density is None else family._density
    masses = np.array(values.vector(counts, "the histogram"), dtype=object)
    masses = masses * np.diff(np.array(cuts, dtype=object)) if are_heights else masses
    return Histogram(values.masses(masses), [[loc + scale * x for x in cuts]])


def _refusal(name: str) -> BadInput:
    return BadInput(
        f"SciPy's {name} is not among the laws that can be certified: {', '.join(KNOWN)}, "
        "rv_histogram, rv_discrete(values=...) and multivariate_normal"
    )


def _frozen(family: Any, args: Sequence[Any], keywords: dict[str, Any]) -> Law:
    """A law is known by its class: a subclass may have any name and any density."""
    name = next((name for name in KNOWN if type(family) is type(getattr(stats, name))), None)
    is_listed = type(family) is type(stats.rv_discrete(values=([0], [1])))
    if not (name or is_listed or type(family) is stats.rv_histogram):
        is_own = type(family).__module__.startswith("scipy.")
        raise _refusal(family.name if is_own else f"subclass {type(family).__name__}")
    if name and (family.a, family.b) != (getattr(stats, name).a, getattr(stats, name).b):
        raise _refusal(f"{name} with a support of its own")
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1} | dict(zip(names, args, strict=False)) | keywords
    if missing := [key for key in names if key not in given]:
        raise BadInput(f"give SciPy's {family.name} its parameters, as in {family.name}({', '.join(missing)})")
    *shapes, loc, scale = (_number(given[key], f"the {key} of SciPy's {family.name}") for key in names)
    if scale <= 0:
        raise BadInput(f"SciPy's {family.name} needs a positive scale")
    if name is None:
        return (
            _atoms([loc + x for x in values.vector(family.xk, "the values")], family.pk)
            if is_listed
            else _histogram(family, loc, scale)
        )
    if name in DISCRETE:
        return _outcomes(name, shapes, loc)
    if name in FAMILIES:
        return Family(FAMILIES[name], shapes, loc, scale)
    return _uniform(loc, loc + scale) if name == "uniform" else targets.normal([loc], [scale])


def scipy_law(source: Any) -> Law:
    kind = type(source).__name__
    if isinstance(source, stats.rv_continuous | stats.rv_discrete):
        return _frozen(source, (), {})
    if kind in ("rv_continuous_frozen", "rv_discrete_frozen", "rv_frozen"):
        return _frozen(source.dist, source.args, source.kwds)
    if not type(source).__module__.startswith("scipy."):
        raise _refusal(f"subclass {kind}")
    if kind == "multivariate_normal_frozen":
        return targets.normal(source.mean, covariance=source.cov)
    if kind in ("Normal", "StandardNormal"):
        return targets.normal([_number(source.mu, "mu")], [_number(source.sigma, "sigma")])
    if kind == "Uniform":
        return _uniform(_number(source.a, "a"), _number(source.b, "b"))
    if kind == "Binomial":
        return _outcomes("binom", [_number(source.n, "n"), _number(source.p, "p")], Q(0))
    if kind == "Mixture":
        return targets.mixture(list(map(scipy_law, source.components)), source.weights)
    raise _refusal(kind.removesuffix("_frozen").removesuffix("_gen"))
