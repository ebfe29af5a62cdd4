"""The theorems that promise a generator."""

from exactgen.checks import Check
from exactgen.checks.relu.targets import square
from exactgen.constructions.planar import lean

_LEAN = {"network": lambda target, s, **_: lean(target, s)}

CHECKS = {
    "relu/thm-4.4": Check(square, [{"s": 1}, {"n": 3, "s": 20}], _LEAN),
    "relu/thm-4.4-sharp": Check(square, [{"s": 4}, {"n": 3, "s": 20}], _LEAN),
}
