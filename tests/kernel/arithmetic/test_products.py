"""Integer matrices: their products in limbs, and a layer's weights over one denominator."""

from fractions import Fraction
from math import lcm

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.arrays import MAX_LIMBS, MAX_TERMS, masked_product, over_one_denominator
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.networks.network import Layer

import inner as eg

powers = st.sampled_from([0, 1, 15, 16, 17, 31, 32, 47, 48, 53, 61, 62, 63, 64, 127, 16 * MAX_LIMBS - 1, 600])
edges = st.builds(lambda k, sign, by: sign * 2**k + by, powers, st.sampled_from([1, -1]), st.integers(-1, 1))
wholes = edges | st.integers(-(2**70), 2**70)


def matrix(data, entries, rows, columns):
    return [[data.draw(entries) for _ in range(columns)] for _ in range(rows)]


def narrowest(rows):
    return np.array(rows, dtype=np.int64 if all(-(2**63) < x < 2**63 for row in rows for x in row) else object)


@settings(max_examples=150)
@given(st.data(), *[st.integers(1, 3)] * 3)
def test_products_near_the_ends_of_limbs(data, rows, terms, columns):
    left, mask = matrix(data, wholes, rows, terms), matrix(data, st.booleans(), rows, terms)
    right = matrix(data, wholes, terms, columns)
    found = masked_product(np.array(left, dtype=object), np.array(mask), narrowest(right))
    assert set(map(type, found.flat)) == {int}
    assert found.tolist() == [
        [sum(left[i][k] * right[k][j] for k in range(terms) if mask[i][k]) for j in range(columns)] for i in range(rows)
    ]


@pytest.mark.parametrize(
    ("terms", "limbs", "sign"),
    [(MAX_TERMS, MAX_LIMBS, 1), (MAX_TERMS, 2, -1), (4 * MAX_TERMS, 1, 1), (MAX_TERMS, 2 * MAX_LIMBS + 1, 1)],
)
def test_the_largest_sums_are_not_rounded(terms, limbs, sign):
    full = 2 ** (16 * limbs - 1) - 1
    left, right = np.full((1, terms), sign * full, dtype=object), np.full((terms, 1), full, dtype=object)
    left[0, 0] = 1  # makes the sums odd
    assert masked_product(left, np.ones((1, terms), bool), right).tolist() == [[full + sign * (terms - 1) * full**2]]


@settings(max_examples=150)
@given(st.lists(st.builds(Fraction, wholes, wholes.filter(bool)) | edges.map(Fraction), max_size=3))
def test_one_denominator_near_the_ends_of_int64(numbers):
    numerators, denominator = over_one_denominator(list(map(Q, numbers)))
    assert denominator == lcm(*(x.denominator for x in numbers))
    assert [Fraction(x, denominator) for x in numerators.tolist()] == numbers
    assert (numerators.dtype == np.int64) == all(abs(x) * denominator < 2**62 for x in numbers)


@given(st.data(), st.sampled_from([16, 32, 64]))
def test_a_layer_of_floats_gives_the_integers_of_its_rationals(data, width):
    floats = st.floats(allow_nan=False, allow_infinity=False, width=width)
    weight, bias = np.array(matrix(data, floats, 2, 3), f"float{width}"), np.array(matrix(data, floats, 1, 2)[0])
    (layer,), columns = eg.Network([(weight, bias)]).layers, np.array(matrix(data, st.booleans(), 1, 3)[0])
    wanted = [[*map(Fraction, row), Fraction(b)] for row, b in zip(weight[:, columns].tolist(), bias, strict=True)]
    weight[:] = 1  # the layer must have its own copy
    for each in (layer, Layer(3, layer.entries, layer.bias)):
        numerators, denominator = each.integers(columns)
        assert [[Fraction(x, denominator) for x in row] for row in numerators.tolist()] == wanted
