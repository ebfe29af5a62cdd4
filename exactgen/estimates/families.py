"""Normal laws and the other families, in floats."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactgen.estimates.forward import Draw, Floats
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.objects import Law

_DRAWS: dict[str, Callable[..., Any]] = {  # of the generator and the shapes, with the keyword `size`
    "exponential": np.random.Generator.standard_exponential,
    "laplace": np.random.Generator.laplace,
    "lognormal": lambda rng, s, size: rng.lognormal(0, s, size),
    "gamma": np.random.Generator.standard_gamma,
    "beta": np.random.Generator.beta,
    "t": np.random.Generator.standard_t,
}


def _factor(law: Normal) -> Floats:
    """A with A·Aᵀ the covariance. It is taken from the correlations, so that axes may differ much in scale."""
    scales = np.array([line.scale.upper for line in law.marginals])
    correlations = (np.array(law.covariance) / np.outer(scales, scales)).astype(float)
    values, vectors = np.linalg.eigh(correlations)
    return np.asarray(scales.astype(float)[:, None] * vectors * np.sqrt(np.maximum(values, 0)))


def family_sampler(law: Law) -> Draw:
    if law.offers(Normal):
        centre, factor = np.array(law.view(Normal).centre, dtype=float), _factor(law.view(Normal))
        return lambda count, rng: centre + rng.standard_normal((count, law.dimension)) @ factor.T
    family = law.view(Family)
    loc, scale, shapes = float(family.loc), float(family.scale), list(map(float, family.shapes.values()))
    return lambda count, rng: loc + scale * _DRAWS[family.name](rng, *shapes, size=(count, 1))
