"""The polylines of a stand-in are the witness's choice, and the kernel bounds the error of any."""

from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import erf

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import read_polylines, stand_in
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.networks.polylines import read_polyline
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.records import Record

SAME = [Layer(1, [(0, 0, ONE)], [ZERO])]
LAW = Pushforward(Network(SAME, Squash("tanh", (ONE,), (ZERO,))), [Normal(ZERO, ONE)])
GOOD = {"knots": ["1", "5/2"], "heights": ["7/10", "1"], "steps": 4}
BOTH = {"quantile": GOOD, "tanh": GOOD}
RISES = st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9)), min_size=1, max_size=4)


def near(witness):
    law = stand_in(LAW, *read_polylines(LAW, Record(witness, "witness"))).law
    return Pushforward(law.network, law.latent)


@given(RISES, st.integers(1, 8))
def test_the_error_of_any_polyline_is_bounded(rises, steps):
    runs, climbs = (list(accumulate(part)) for part in zip(*rises, strict=True))
    knots, heights = [Q(x, 7) for x in runs], [Q(y, climbs[-1]) for y in climbs]
    line = {"knots": list(map(str, knots)), "heights": list(map(str, heights)), "steps": steps}
    x = np.linspace(0, 12, 24001)
    y = np.interp(x, [0, *map(float, knots)], [0, *map(float, heights)])
    tanh, quantile = (read_polyline(Record({key: line}, "witness"), key).error for key in ("tanh", "quantile"))
    assert abs(np.tanh(x) - y).max() <= float(tanh) + 1e-12
    assert abs(erf(x / 2**0.5) - y).sum() * x[1] <= float(quantile) + 1e-6


def test_polylines_that_no_search_proposes_serve():
    assert 0 < derive("stand-in", [LAW, near(BOTH)], {"ground": "l2", **BOTH}).enclosure.upper < Q(1, 3)
    mean = derive("mean", [LAW], {"axis": 0, "quantile": GOOD}).enclosure
    assert -Q(1, 4) < mean.lower < 0 < mean.upper < Q(1, 4)
    variance = derive("covariance", [LAW], {"axes": [0, 0], **BOTH}).enclosure
    assert variance.lower < Q(3942, 10000) < Q(3943, 10000) < variance.upper


@pytest.mark.parametrize(
    ("key", "change", "error", "reason"),
    [
        ("tanh", {"knots": ["1", "1"]}, Rejected, "does not increase"),
        ("tanh", {"knots": ["-1", "1"]}, Rejected, "does not increase"),
        ("tanh", {"knots": [], "heights": []}, Rejected, "does not increase"),
        ("quantile", {"heights": ["2", "1"]}, Rejected, "does not increase"),
        ("quantile", {"heights": ["0", "1"]}, Rejected, "does not increase"),
        ("quantile", {"heights": ["7/10", "99/100"]}, Rejected, "end at height 1"),
        ("quantile", {"heights": ["7/10", "101/100"]}, Rejected, "end at height 1"),
        ("quantile", {"knots": ["1", "1601/100"]}, Rejected, "within 16 deviations"),
        ("tanh", {"heights": ["1"]}, Malformed, "expected 2 entries"),
        ("tanh", {"knots": [1, 2]}, Malformed, "expected a rational"),
        ("tanh", {"steps": 0}, Malformed, "from 1 to 64"),
        ("tanh", {"error": "0"}, Malformed, "unknown field"),
        ("tanh", {"knots": ["1", str(2**300)]}, LimitExceeded, "bits in a stand-in's knot"),
        ("tanh", {"knots": ["1"] * 1025}, LimitExceeded, "pieces in a stand-in"),
        ("tanh", {"knots": ["1", "3"]}, Rejected, "not the stand-in"),
    ],
)
def test_bad_polylines(key, change, error, reason):
    with pytest.raises(error, match=reason):
        derive("stand-in", [LAW, near(BOTH)], {"ground": "l2", **BOTH, key: GOOD | change})


@pytest.mark.parametrize(
    ("rule", "fields"),
    [
        ("mean", {"axis": 0}),
        ("mean", {"axis": 0, "tanh": GOOD}),
        ("covariance", {"axes": [0, 0], "tanh": GOOD}),
        ("covariance", {"axes": [0, 0], "quantile": GOOD}),
    ],
)
def test_a_moment_without_its_polylines(rule, fields):
    with pytest.raises(Rejected, match="polyline that this moment needs"):
        derive(rule, [LAW], fields)
