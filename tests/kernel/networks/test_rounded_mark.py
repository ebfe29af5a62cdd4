"""A network may be marked as rounded to a float type only if that type holds every weight."""

from fractions import Fraction

import numpy as np
import pytest

import inner as eg

TWO = Fraction(2)


def certificate(dtype, weight=1, bias=0):
    found = eg.certify("uniform:1", network=eg.Network([([[weight]], [bias])]), latent="0")
    found["objects"]["network"]["rounded"] = dtype
    return found


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_ends_of_the_range(dtype):
    info = np.finfo(dtype)
    largest, least = Fraction(float(info.max)), Fraction(float(info.smallest_subnormal))
    for weight in (largest, -largest, least, -3 * least):
        assert eg.verify(certificate(dtype, weight)).claims
    for weight in (TWO**info.maxexp, -(TWO**2000), least / 2, -3 * least / 2, 1 + TWO ** -(info.nmant + 1)):
        for found in (certificate(dtype, weight), certificate(dtype, bias=weight)):
            with pytest.raises(eg.Rejected, match=f"marked as rounded to {dtype}"):
                eg.verify(found)
