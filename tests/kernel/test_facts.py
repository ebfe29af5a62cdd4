"""Only `derive` makes a fact, and the general rules join only facts that belong together."""

import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from faults import GONE, changed
from hypothesis import given
from hypothesis import strategies as st

import exactgen as eg
from exactgen.formats.certificates import certificate_of
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.points import Points
from exactgen.search.claims import padded

A, B, C, D = (Points(np.array([[x, x]])) for x in (0, 1, 3, 7))


def w1(first, second, ground="l1"):
    return derive("moments", [first, second], {"ground": ground})


def mean(law, axis=0):
    return derive("mean", [law], {"axis": axis})


def ends(fact):
    return fact.enclosure.lower, fact.enclosure.upper


def test_a_fact_cannot_be_made_or_changed():
    with pytest.raises(TypeError, match="only `derive`"):
        Fact()
    with pytest.raises(TypeError, match="cannot be changed"):
        w1(A, B).enclosure = Enclosure.exactly(0)
    fact = mean(B)
    fact.subject.options["axis"] = 1
    assert fact.subject.options == {"axis": 0}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda fact: pickle.loads(pickle.dumps(fact))])  # noqa: S301
def test_a_copy_is_derived_again(duplicate):
    assert ends(duplicate(derive("via", [A, C], premises=[w1(A, B), w1(B, C)]))) == (2, 6)


def test_the_general_rules():
    assert ends(derive("via", [A, B], premises=[w1(C, A), w1(B, C)])) == (2, 10)
    assert ends(derive("via", [A, A], premises=[w1(A, B), w1(A, B)])) == (0, 4)
    low, high = (derive("loosen", [A, B], {"lower": a, "upper": b}, [w1(B, A)]) for a, b in (("0", "3"), ("1", "9")))
    assert ends(derive("meet", [B, A], premises=[low, high])) == (1, 3)


WIDE = {"lower": "0", "upper": "99"}
FORGED = SimpleNamespace(subject=w1(A, B).subject, enclosure=Enclosure.exactly(0), wording="")
BAD = {
    "unknown rule": ("trust", [A, B], {}, [], "unknown rule"),
    "forged premise": ("loosen", [A, B], WIDE, [FORGED], "facts as premises"),
    "no premise": ("loosen", [A, B], WIDE, [], "facts as premises"),
    "needless premise": ("moments", [A, B], {"ground": "l1"}, [w1(A, B)], "facts as premises"),
    "stray field": ("moments", [A, B], {"ground": "l1", "upper": "0"}, [], "unknown field"),
    "loosen: other laws": ("loosen", [A, C], WIDE, [w1(A, B)], "another number"),
    "loosen: a third law": ("loosen", [A, B, C], WIDE, [w1(A, B)], "another number"),
    "loosen: other norm": ("loosen", [A, B], WIDE | {"ground": "l2"}, [w1(A, B)], "unknown field"),
    "loosen: lower": ("loosen", [A, B], WIDE | {"lower": f"{2 * 10**100 + 1}/{10**100}"}, [w1(A, B)], "lower bound"),
    "loosen: upper": ("loosen", [A, B], WIDE | {"upper": f"{2 * 10**100 - 1}/{10**100}"}, [w1(A, B)], "upper bound"),
    "meet: first": ("meet", [A, B], {}, [w1(A, C), w1(A, B)], "another number"),
    "meet: second": ("meet", [A, B], {}, [w1(A, B), w1(A, C)], "another number"),
    "meet: norms": ("meet", [A, B], {}, [w1(A, B), w1(A, B, "linf")], "another number"),
    "meet: axes": ("meet", [B], {}, [mean(B), mean(B, 1)], "another number"),
    "meet: quantities": ("meet", [A, B], {}, [w1(A, B), derive("tv-range", [A, B])], "another number"),
    "via: no metric": ("via", [A, B], {}, [mean(A), mean(B)], "not a metric"),
    "via: a gap": ("via", [A, D], {}, [w1(A, B), w1(C, D)], "do not join"),
    "via: other start": ("via", [D, C], {}, [w1(A, B), w1(B, C)], "another number"),
    "via: other end": ("via", [A, D], {}, [w1(A, B), w1(B, C)], "do not join"),
    "via: legs swapped": ("via", [A, C], {}, [w1(B, C), w1(A, B)], "another number"),
    "via: norms": ("via", [A, C], {}, [w1(A, B), w1(B, C, "linf")], "do not join"),
    "via: metrics": ("via", [A, C], {}, [w1(A, B), derive("tv-range", [B, C])], "do not join"),
    "via: one law": ("via", [A], {}, [w1(A, B), w1(B, A)], "expected 2"),
    "same: not tv": ("same", [A, A], {"ground": "l1"}, [mean(A)], "not about tv"),
    "same: other laws": ("same", [A, B], {"ground": "l1"}, [derive("tv-range", [A, A])], "not about tv"),
    "same: not zero": ("same", [A, B], {"ground": "l1"}, [derive("tv-range", [A, B])], "not shown to be the same"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_steps(name):
    *step, reason = BAD[name]
    with pytest.raises(eg.Rejected, match=reason):
        derive(*step)


def test_a_fact_says_what_it_is_about():
    assert w1(A, B).about("w1", B, A, ground="l1")
    for quantity, laws, options in (
        ("w1", (A, C), {"ground": "l1"}),
        ("w1", (A, B), {"ground": "l2"}),
        ("tv", (A, B), {}),
    ):
        with pytest.raises(eg.Rejected, match="not about this"):
            w1(A, B).about(quantity, *laws, **options)


CHAIN = certificate_of([derive("via", [A, C], premises=[w1(A, B), w1(B, C)]), mean(B, 1)], {"a": A, "b": B, "c": C})


@pytest.mark.parametrize(
    ("path", "value", "status", "reason"),
    [
        ("claims.0.step", 0, 1, "another number"),
        ("claims.0.step", 3, 1, "another number"),
        ("claims.0.of.1", "b", 1, "another number"),
        ("claims.0.ground", "l2", 1, "another number"),
        ("claims.0.ground", GONE, 1, "another number"),
        ("claims.1.axis", True, 1, "another number"),
        ("claims.1.axis", 0, 1, "another number"),
        ("claims.0.upper", "5", 1, "upper bound is not proved: W1 .l1. between 'a' and 'c'"),
        ("claims.0.step", 4, 2, "expected an integer"),
        ("claims.0.step", -1, 2, "expected an integer"),
        ("claims.0.step", True, 2, "expected an integer"),
        ("claims.0.step", GONE, 2, "missing"),
        ("claims.0.witness", "w", 2, "unknown field"),
        ("claims.1", GONE, 2, "nothing uses this step"),
        ("steps.2.premises", [0, 2], 2, "expected an integer"),
        ("steps.2.premises", [0, 3], 2, "expected an integer"),
        ("steps.2.premises", [0], 2, "takes 2 facts"),
        ("steps.2.premises", [0, 0], 1, "do not join"),
        ("steps.0.ground", "l2", 1, "do not join"),
        ("steps.0.lower", "2", 2, "unknown field"),
        ("steps", [], 2, "expected an integer"),
        ("witnesses", {}, 2, "unknown field"),
        ("version", 1, 2, "'witnesses' is missing"),
    ],
)
def test_damaged_steps_and_claims(path, value, status, reason):
    assert len(eg.verify(CHAIN).claims) == 2
    with pytest.raises(eg.Rejected, match=reason) as caught:
        eg.verify(changed(CHAIN, path, value))
    assert caught.value.status == status


@given(st.fractions(-3, 3), st.fractions(0, 2), st.sampled_from([1, 10**6, 10**40]))
def test_padding_is_outward_and_small(lower, width, scale):
    found = Enclosure(Q(lower), Q(lower + width / scale))
    claim = padded(found)
    assert claim.lower <= found.lower and found.upper <= claim.upper
    assert claim.upper - claim.lower <= 2 * (found.upper - found.lower)
