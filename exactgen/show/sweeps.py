"""The picture of a sweep: the certified value, and the paper's bound, against the last parameter."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from exactgen.kernel.errors import BadInput
from exactgen.papers.sweeps import Row
from exactgen.show.pictures import GREY, Picture

MOST_IN_A_LEGEND = 10


def _curves(axes: Axes, rows: Sequence[Row], name: str) -> None:
    *others, last = rows[0].settings
    groups = [list(group) for _, group in groupby(rows, lambda row: [row.settings[key] for key in others])]
    for group in groups:
        sides = [(clause.left, clause.right) for row in group if (clause := row.bound)]
        (lower, upper), (_, bound) = np.array(
            [[(x.lower, x.upper) for x in pair if x] for pair in sides], float
        ).transpose(1, 2, 0)
        places = [row.settings[last] for row in group]
        label = ", ".join(f"{key} = {group[0].settings[key]}" for key in others) or "certified upper bound"
        (line,) = axes.plot(places, upper, "o-", label=label if len(groups) <= MOST_IN_A_LEGEND else None)
        axes.vlines(places, lower, upper, color=line.get_color())
        axes.plot(places, bound, "--", color=line.get_color(), lw=1)
    axes.plot([], [], "--", color=GREY, label="printed bound")
    if all(np.min(line.get_ydata(), initial=1) > 0 for line in axes.lines):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=last, title=name)
    axes.legend()


def sweep_picture(identifier: str, rows: Sequence[Row]) -> Picture:
    shown = {row.bound.name for row in rows if row.bound}
    if not shown:
        raise BadInput(f"{identifier} compares no numbers, so its sweep has no picture")
    panels = [
        partial(_curves, rows=[row for row in rows if row.bound and row.bound.name == name], name=name)
        for name in sorted(shown)[:6]
    ]
    return Picture(identifier, panels, size=(5.5, 4))
