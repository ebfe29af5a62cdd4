"""How to read a source. Entry points take these as keywords, and hand them to `sources.read` unopened."""

from collections.abc import Sequence
from typing import TypedDict

Choice = str | int  # a column's name, or its number from 1


class Options(TypedDict, total=False):
    """None stands for an option that was not given."""

    activation: str | None  # of a file that holds only weights
    columns: Choice | Sequence[Choice] | None  # a table's coordinates; several may be joined by commas
    inputs: int | Sequence[int] | None  # the width or the shape of a live module's input
    weights: Choice | None  # the column that holds masses
