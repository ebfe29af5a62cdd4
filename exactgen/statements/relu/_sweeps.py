"""From lemmas to W1: the rule for a curve that sweeps boxes. Its argument is in docs/kernel/statements.md.

The target is the sum of mass·Uniform(box) over finitely many boxes, whose masses add up to 1. Give each box an interval
of time in [0, 1] that is as long as its mass, with no overlap. If the curve stays in the box during that time, and its
last coordinate crosses the box at constant speed, then W1 is at most the largest diameter across the other coordinates.
"""

import re
from typing import NamedTuple

from exactgen.statements.cases import Case
from exactgen.statements.lemmas import conclude_lemmas

SAWTOOTH = """
def g(x):
    return 2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1)

def sawtooth(s: Nat, x):
    return x if s == 0 else sawtooth(s - 1, g(x))
"""


class Sweeps(NamedTuple):
    """`definitions` must define mass(FAMILY, BOX). The rest are names of natural numbers, or conditions on them."""

    definitions: str
    family: str  # the parameters of the theorem
    admitted: str  # its hypothesis
    box: str  # the indices of a box
    listed: str  # those that name one
    crossing: str  # at `time`, the curve is in the box, and the share v of the way up
    distinct: str = (
        ""  # for some `axis`, the indices name another box than those that end in 2; by default, they differ
    )

    def wording(self) -> str:
        def second(text: str) -> str:
            return re.sub(rf"\b({'|'.join(self.box.split())})\b", r"\g<1>2", text)

        def declared(*names: str) -> str:
            return ", ".join(f"{name}: Nat" for name in " ".join(names).split())

        own, axis = f"{self.family} {self.box}", "axis" * bool(self.distinct)
        one = ", ".join(own.split())
        return f"""{self.definitions}
def start({declared(own)}): ...

def way({declared(own)}): ...

@lemma
def inside({declared(own)}):
    assume({self.admitted})
    assume({self.listed})
    assert 0 <= start({one}) and start({one}) + mass({one}) <= 1

@lemma
def apart({declared(own, second(self.box), axis)}):
    assume({self.admitted})
    assume({self.listed})
    assume({second(self.listed)})
    assume({self.distinct or " or ".join(f"{index} != {index}2" for index in self.box.split())})
    one = start({one})
    other = start({second(one)})
    assert one + mass({one}) <= other or other + mass({second(one)}) <= one

@lemma
def crossed({declared(own, axis)}, v, time):
    assume({self.admitted})
    assume({self.listed})
    assume(0 <= v <= 1)
    assume(time == start({one}) + mass({one}) * (v if way({one}) > 0 else 1 - v))
    assert {self.crossing}
"""


def conclude_swept(case: Case, sweeps: Sweeps, bound: str) -> None:
    case.conclude(f"by the rule of sweeps, {bound}", conclude_lemmas(case, sweeps.wording(), free=("start", "way")))
