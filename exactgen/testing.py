"""For testing your own code against exactgen: Hypothesis strategies, and an assertion on enclosures."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np

from exactgen.api.laws import Histogram, Points
from exactgen.api.networks import Network
from exactgen.conformance.grading import agrees, distance_to, is_vague
from exactgen.formats.values import array, exact
from exactgen.kernel.arithmetic.decimals import decimal, in_words
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import BadInput
from exactgen.runtime.extras import require

require("hypothesis", extra="testing")
from hypothesis import strategies as st  # noqa: E402

# Short binary fractions: floats hold them exactly, and they tie often.
numbers = st.integers(-32, 32).map(lambda sixteenths: Fraction(sixteenths, 16))


def _table(draw: st.DrawFn, shape: Sequence[int], entries: st.SearchStrategy[Any]) -> Any:
    return np.array(draw(st.lists(entries, min_size=prod(shape), max_size=prod(shape))), dtype=object).reshape(shape)


def _masses(draw: st.DrawFn, shape: Sequence[int], least: int) -> Any:
    masses = _table(draw, shape, st.integers(least, 20))
    masses.flat[draw(st.integers(0, masses.size - 1))] += not masses.any()
    return masses


@st.composite
def networks(draw: st.DrawFn, *, inputs: int = 1, outputs: int = 1, max_width: int = 4, max_depth: int = 4) -> Network:
    """ReLU networks of at most `max_depth` affine layers."""
    widths = [inputs, *draw(st.lists(st.integers(1, max_width), max_size=max_depth - 1)), outputs]
    return Network([(_table(draw, (b, a), numbers), _table(draw, (b,), numbers)) for a, b in pairwise(widths)])


@st.composite
def histograms(draw: st.DrawFn, *, dimension: int = 1, max_cells: int = 5, empty_cells: bool = True) -> Histogram:
    """Histograms of equal cells on the unit cube, with at most `max_cells` per side."""
    return Histogram(_masses(draw, [draw(st.integers(1, max_cells)) for _ in range(dimension)], int(not empty_cells)))


@st.composite
def point_sets(draw: st.DrawFn, *, dimension: int = 1, max_points: int = 8, weighted: bool = True) -> Points:
    """Point sets whose `coordinates` are float64; points may repeat, and weights may be zero."""
    size = draw(st.integers(1, max_points))
    return Points(
        _table(draw, (size, dimension), numbers).astype(float), _masses(draw, (size,), 0) if weighted else None
    )


def _entries(truth: Any) -> Any:
    """An array of the truths; a result stays whole."""
    if isinstance(truth, list | tuple):
        return np.array([_entries(entry).tolist() for entry in truth], dtype=object)
    return np.array(truth, dtype=object) if hasattr(truth, "upper") else array(truth, "the truth")


def assert_agrees(value: Any, truth: Any, *, tolerance: Any = 1e-9) -> None:
    """Fail unless `value` is within tolerance·max(1, |truth|) of `truth`. NaN and infinity always fail.

    `truth` is anything with `lower` and `upper`, such as the result of `w1`, or an exact number. A result
    that missed its gap passes no value; bounds that name no gap must be within 1% or the tolerance.
    Lists, arrays and tensors are compared entry by entry. Their shapes must be equal, but for axes of length 1.

    >>> assert_agrees([0.1 + 0.2, 1.0], ["3/10", 1])
    """
    found, truths = array(value, "the value"), _entries(truth)
    if found.squeeze().shape != truths.squeeze().shape or not found.size:
        raise AssertionError(f"the value has the shape {found.shape}, and the truth has {truths.shape}")
    for index, one, own in zip(np.ndindex(found.shape), found.ravel().tolist(), truths.ravel().tolist(), strict=True):
        try:
            _assert_one(one, own, tolerance)
        except AssertionError as error:
            raise AssertionError(f"at {list(index)}: " * bool(index) + str(error)) from None


def _assert_one(value: Any, truth: Any, tolerance: Any) -> None:
    ends = (truth.lower, truth.upper) if hasattr(truth, "upper") and not isinstance(truth, str) else (truth, truth)
    enclosure, allowed = Enclosure(*(exact(end, "the truth") for end in ends)), exact(tolerance, "the tolerance")
    try:
        number = exact(value, "the value")
    except BadInput as error:
        raise AssertionError(f"{error}; the truth is {in_words(enclosure)}") from None
    if not agrees(number, enclosure, allowed):
        error_text = decimal(distance_to(number, enclosure), upward=False, digits=3)
        raise AssertionError(f"{value} is off by {error_text}: the truth is {in_words(enclosure)}")
    if not getattr(truth, "meets_gap", not is_vague(enclosure, allowed)):
        raise AssertionError(f"the reference missed its gap, so it cannot confirm {value}: it is {in_words(enclosure)}")
