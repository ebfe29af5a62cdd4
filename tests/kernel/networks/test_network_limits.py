"""Small certificates about networks that ask for much time or memory, and checks that are cut short."""

import contextlib
import sys
import time
from fractions import Fraction

import pytest
from faults import certificate, claim
from faults.networks import NORMAL, TANH, UNIT, about_law, fan, network

from exactgen.kernel import limits
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks import gaussian
from exactgen.kernel.networks.wiring import affine
from exactgen.kernel.rules.classes import approximation
from exactgen.kernel.terms.formula import Formula
from exactgen.runtime import watchdog

import inner as eg
from claims import enclosed

STAND_IN = {"w": [{"rule": "stand-in", "side": 0, "noise": 1024, "squash": 1024, "then": [{"rule": "moments"}]}]}
SELF = claim("w1", "law law", "0", ground="l2", witness="w")
STEP = ([[1]], [0])


def many_outputs(size, scale="1"):
    return fan(size) | {"squash": TANH | {"scale": [scale] + ["1"] * (size - 1), "shift": ["0"] * size}}


@pytest.mark.parametrize(
    "forged",
    [
        about_law(many_outputs(2000), [UNIT], SELF, witnesses=STAND_IN),
        about_law(many_outputs(50, "7" * 20_000), [UNIT], SELF, witnesses=STAND_IN),
        about_law(fan(3000), [NORMAL], SELF, witnesses=STAND_IN),
        about_law(
            network(([[1]] * 3000, [0] * 3000), ([[1] * 3000], [0])),
            [UNIT],
            claim("ipm", "law law f", "0"),
        ),
        certificate(
            {"f": network(*[STEP] * 1000, ([[1]] * 5000, [0] * 5000)), "g": fan(5000)},
            [claim("difference", "f g", "0", on=UNIT)],
            {},
        ),
    ],
    ids=["squash", "long scale", "noise", "composed", "compared"],
)
def test_networks_that_would_be_built_too_large(forged):
    with pytest.raises(eg.LimitExceeded, match="built from others"):
        eg.verify(forged)


def test_roots_that_nearly_coincide_are_not_isolated(monkeypatch):
    """The derivative is Mignotte's polynomial, with two roots about 2^−4000 apart."""
    monkeypatch.setattr(approximation, "_at_real_roots", None)
    a = 2**512 + 1
    formula = Formula.parse(f"x^16/16 - 2*({a}*x - 1)^3/(3*{a})")
    found = enclosed("formula-error", [affine([[0]]), formula], box=[UNIT])
    at_one = Fraction(2 * (a - 1) ** 3, 3 * a) - Fraction(1, 16)
    assert found.lower <= at_one <= found.upper < at_one * Fraction(101, 100)


def test_every_output_of_a_region_is_paid_for(monkeypatch):
    law = Pushforward(affine([[1, 1], [1, 7**20_000]]), [(Q(0), Q(1))] * 2)
    (region,) = law.regions
    monkeypatch.setattr(limits, "MAX_STEPS", 2000)
    with pytest.raises(eg.LimitExceeded, match="too much work"):
        _ = region.images


def test_the_regions_must_fit_as_rationals(monkeypatch):
    monkeypatch.setattr("exactgen.kernel.networks.splitting.MAX_TABLE_BYTES", 200_000)
    with pytest.raises(eg.LimitExceeded, match="bytes"):
        eg.pushforward(eg.Network([([[1, 1]] * 1000, [0] * 1000)]))


HALF_PLANE = about_law(network(([[1, 2]], [0])), [NORMAL] * 2, claim("mass", "law", "0", "1", box=[[None, "0"]]))


@pytest.mark.parametrize("at", [1, 20, 90])
@pytest.mark.parametrize(("name", "error"), [("_density", KeyboardInterrupt), ("integrand", eg.Undecided)])
def test_an_interrupted_integral_gives_no_result(name, error, at):
    """The interrupt comes inside the integrand, or before its first line."""
    calls = []

    def interrupt(frame, event, _):
        if event == "call" and (frame.f_code.co_name, frame.f_code.co_filename) == (name, gaussian.__file__):
            calls.append(None)
            if len(calls) == (2 * at - 1 if name == "integrand" else at):  # two functions have that name
                raise KeyboardInterrupt

    before = sys.getprofile()
    sys.setprofile(interrupt)
    try:
        with pytest.raises(error):
            eg.verify(HALF_PLANE)
    finally:
        sys.setprofile(before)


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_task_that_loses_the_signal_to_stop_is_still_refused(monkeypatch, goes_on):
    def forgetful():
        with contextlib.suppress(BaseException):
            while True:
                time.sleep(0.001)
        while goes_on:
            time.sleep(0.001)

    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0)
    monkeypatch.setattr(watchdog, "TICK", 0.05)
    with pytest.raises(eg.LimitExceeded, match="processor time"):
        watchdog.watched(forgetful)
