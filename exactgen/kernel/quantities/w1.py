"""The Wasserstein-1 distance between two laws, under a ground norm."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these
from exactgen.kernel.records import Record
from exactgen.kernel.rules import enclose


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    first, second = (expect_law(law, claim.at("of")) for law in exactly_these(about, 2, claim))
    ground = claim.choice("ground", GROUNDS)
    return Measured(enclose(first, second, ground, witnesses), f"W1 ({ground}) between {{0}} and {{1}}")
