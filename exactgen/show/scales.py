"""Logarithmic axes for exact numbers, which may be far too small for a float."""

from math import log10

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from exactgen.kernel.arithmetic.numbers import Q

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def decades(value: Q) -> float:
    """log₁₀ of a positive number, and not-a-number for 0, which leaves a gap in a line."""
    return log10(int(value.numerator)) - log10(int(value.denominator)) if value > 0 else float("nan")


def show_powers(axis: Axis) -> None:
    """Label an axis that holds `decades`."""
    low, high = axis.get_view_interval()
    axis.set_view_interval(min(low, high // 1 - 1), high)
    axis.set_major_locator(MaxNLocator(6, integer=True))
    axis.set_major_formatter(FuncFormatter(lambda power, _: "10" + str(round(power)).translate(_RAISED)))
