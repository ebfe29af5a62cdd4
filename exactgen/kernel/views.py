"""The views that a law may offer. Each says something about the law exactly, and a rule may rely on all that it says.

Two kinds of law serve as views too: `Points` is the view as atoms, and `Histogram` as masses on a grid.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from exactgen.kernel.geometry.simplices import Simplex
    from exactgen.kernel.geometry.strands import Strand


class Curve(NamedTuple):
    """The law is the mixture of these strands, which together form one connected curve."""

    strands: Sequence[Strand]


class Simplices(NamedTuple):
    """The law is the mixture of these points, segments and triangles."""

    simplices: Sequence[Simplex]
