"""Normal laws, families, mixtures and densities on a box, through SciPy's own distributions."""

from fractions import Fraction

import numpy as np
from scipy import stats

from oracles.claims.formulas import on_grid, wobble
from oracles.claims.ranges import OutOfReach, at_most

KINDS = ("normal", "family", "mixture", "stretched")
_NAMES = {"exponential": "expon", "lognormal": "lognorm"}


def _floats(value):
    return np.array([_floats(entry) for entry in value]) if isinstance(value, list) else float(Fraction(value))


def parts(record):
    weights = [Fraction(weight) for weight in record["weights"]]
    return [(float(weight / sum(weights)), law) for weight, law in zip(weights, record["laws"], strict=True) if weight]


def frozen(record):
    """A tame law on a line."""
    if record["kind"] == "normal":
        at_most(len(record["mean"]), 1)
        return stats.norm(_floats(record["mean"])[0], _floats(record["covariance"])[0, 0] ** 0.5)
    given = {key: _floats(value) for key, value in record.items() if key not in ("kind", "name")}
    at_most(
        max(
            given.get("s", 0), 2.5 / given.get("df", 9), *(max(1 / given[k], given[k] / 50) for k in "ab" if k in given)
        ),
        1,
    )
    return getattr(stats, _NAMES.get(record["name"], record["name"]))(**given)


def _stretched(record, count):
    box = _floats(record["box"])
    at_most(len(box), 2)
    cells = round(count ** (1 / len(box)))
    axes = np.meshgrid(*(low + (high - low) * (np.arange(cells) + 0.5) / cells for low, high in box), indexing="ij")
    try:
        values = np.maximum(on_grid(record["formula"], dict(zip("xy", axes, strict=False))), 0) + 0 * axes[0]
    except KeyError:
        raise OutOfReach from None
    if not (values.mean() > 1e-6 and wobble(values) < values.max() / 2):
        raise OutOfReach
    moved = np.ptp(box, axis=1).sum() * (1 + wobble(values / values.mean())) / cells
    return np.stack(axes, axis=-1).reshape(-1, len(box)), values.ravel() / values.sum(), moved


def target_cloud(record, count, cloud):
    """Points, masses, and an estimate from above of their W1 distance to the law."""
    if record["kind"] == "mixture":
        found = [(share, *cloud(law, max(count // len(record["laws"]), 16))) for share, law in parts(record)]
        points, masses = np.concatenate([x for _, x, _, _ in found]), np.concatenate([w * a for w, _, a, _ in found])
        return points, masses, sum(share * moved for share, _, _, moved in found)
    if record["kind"] == "stretched":
        return _stretched(record, count)
    d = len(record.get("mean", "x"))
    at_most(d, 2)
    cells = round(count ** (1 / d))
    fine = (
        (frozen(record) if d == 1 else stats.norm).ppf((np.arange(cells * 16) + 0.5) / (cells * 16)).reshape(cells, 16)
    )
    places = fine.mean(axis=1)
    moved = 1.5 * np.abs(fine - places[:, None]).mean()
    if d == 1:
        return places[:, None], np.full(cells, 1 / cells), moved
    values, vectors = np.linalg.eigh(_floats(record["covariance"]))
    factor = vectors * np.sqrt(np.abs(values))
    points = _floats(record["mean"]) + np.stack(np.meshgrid(places, places), axis=-1).reshape(-1, 2) @ factor.T
    return points, np.full(len(points), 1 / len(points)), moved * np.abs(factor).sum()


def line_density(record, places):
    if record["kind"] == "mixture":
        return sum(share * line_density(law, places) for share, law in parts(record))
    if record["kind"] not in ("normal", "family"):
        raise OutOfReach
    return frozen(record).pdf(places)


def shared_mass(first, second, cloud, count):
    """E min(1, g/f) under f, and how far that average may be off."""
    places = cloud(first, count)[0][:, 0]
    masses, ours = cloud(first, count)[1], line_density(first, places)
    if not ours.min() > 0:
        raise OutOfReach
    shares = np.minimum(1, line_density(second, places) / ours)
    return masses @ shares, 4 * masses.max() * (1 + np.abs(np.diff(shares)).sum())
