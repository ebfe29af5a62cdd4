"""A list that is worked out only where it is read behaves as the list itself."""

from hypothesis import given
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.rescaled import Rescaled

NUMBERS = st.builds(Q, st.integers(-2, 2), st.integers(1, 2))


@given(st.lists(NUMBERS, min_size=2, max_size=4), st.tuples(*[NUMBERS] * 4))
def test_it_reads_and_compares_as_its_entries(base, maps):
    a, b, c, d = maps
    once, twice = [a * x + b for x in base], [c * (a * x + b) + d for x in base]
    inner = Rescaled(base, a, b)
    outer = Rescaled(inner, c, d)
    assert list(outer) == twice and outer[-1] == twice[-1] and list(outer[:0:-1]) == twice[:0:-1]
    assert (outer == inner) == (outer == once) == (twice == inner) == (twice == once)
    assert outer != twice[:-1]
    rises = [abs(twice[i + 1] - twice[i]) for i in range(len(base) - 1)]
    assert Polyline([Q(2 * i) for i in range(len(base))], outer).steepest() == max(rises) / 2
