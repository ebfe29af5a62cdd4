from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.decimals import decimal, in_words
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, round_down, round_up, sqrt, total

import inner as eg

wide = st.builds(lambda x, shift: Q(x) * Q(10) ** shift, st.fractions(), st.integers(-400, 400))


@given(wide, st.integers(1, 100))
def test_rounding_is_outward_and_close(value, precision):
    low, high = round_down(value, precision), round_up(value, precision)
    assert low <= value <= high
    assert high - low <= abs(value) * Q(4, 2**precision)


@given(wide, st.integers(1, 100))
def test_roots_contain_the_truth(value, precision):
    root = sqrt(abs(value), precision)
    assert root.lower >= 0 and root.lower**2 <= abs(value) <= root.upper**2
    assert sqrt(value * value) == Enclosure.exactly(abs(value))


@given(wide, st.integers(1, 12))
def test_printed_decimals_round_outward(value, digits):
    low, high = (F(decimal(value, upward=upward, digits=digits)) for upward in (False, True))
    assert low <= value <= high
    assert Q(high - low) <= abs(value) * Q(10) ** (1 - digits)


@pytest.mark.parametrize(
    ("lower", "upper", "words"),
    [
        ("1/3", "1/3", "exactly 1/3, between 0.3333333 and 0.3333334"),
        ("-3/8", "-3/8", "exactly -3/8 = -0.375"),
        ("120", "120", "exactly 120"),
        ("0", "999999999/100000000", "between 0 and 10"),
        ("1/3000000000", "1/1000", "between 3.333333e-10 and 0.001"),
    ],
)
def test_words(lower, upper, words):
    assert in_words(Enclosure(Q(lower), Q(upper))) == words


@given(st.lists(st.fractions(), max_size=9))
def test_short_sums_are_exact(values):
    assert total(map(Q, values)) == Enclosure.exactly(Q(sum(values, F(0))))


def test_long_sums_are_enclosed():
    values = [Q((-1) ** k, 2**4000 + k) for k in range(41)]
    found = total(values)
    assert found.lower < sum(values) < found.upper < found.lower * (1 + Q(1, 2**300))


def test_an_enclosure_holds_no_float_and_is_not_empty():
    with pytest.raises(eg.Rejected, match="exact rationals"):
        Enclosure(Q(0), Q(1) + 0.5)
    with pytest.raises(eg.Rejected, match="above the upper"):
        Enclosure(Q(1, 10**100), Q(0))
