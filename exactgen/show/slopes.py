"""The picture of a rate experiment: mean error against sample size, on logarithmic axes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from exactgen.papers.rates.sizes import rate
from exactgen.show.captions import NO_CAPTIONS, Captions
from exactgen.show.pictures import BLUE, GREY, INK, ORANGE, Picture
from exactgen.show.rate_results import JudgedRates, JudgedRow

_LEAST_SHOWN = 1e-12


def _row(axes: Axes, sizes: Sequence[int], found: JudgedRow) -> None:
    """The fitted line and its fan turn about the middle of the data; the two reference slopes start at its left."""
    n, errors = np.array(sizes, dtype=float), np.maximum(found.errors, _LEAST_SHOWN)
    (lower, upper), (slope, (low, high)) = errors.mean(axis=1).T, found.judgement.whole
    margin = 1.96 * errors.mean(axis=2).std(axis=1, ddof=1) / errors.shape[1] ** 0.5
    means = (lower + upper) / 2
    relative, level = n / np.exp(np.log(n).mean()), np.exp(np.log(means).mean())
    fine = np.geomspace(relative[0], relative[-1], 41)
    axes.fill_between(fine * n[0] / relative[0], level * fine**low, level * fine**high, color=BLUE, alpha=0.2, lw=0)
    fitted = level * relative**slope
    axes.plot(n, fitted, color=BLUE, lw=1.2, label=f"fit: {slope:.3f}".replace("-", "−"))
    bars = [np.minimum(means - lower + margin, 0.9 * means), upper - means + margin]
    axes.errorbar(n, means, bars, fmt="o", color=BLUE, lw=1, capsize=2)
    is_printed = not found.row.control and found.row.exponent == -rate(
        found.row.setting.dimension, found.row.setting.beta
    )
    references = [
        ("theorem" if is_printed else "to beat", found.row.exponent, "--", ORANGE),
        ("minimax", found.minimax, ":", INK),
    ]
    for name, exponent, dashes, colour in references:
        label = f"{name}: {exponent}".replace("-", "−")
        axes.plot(n, fitted[0] * (n / n[0]) ** float(exponent), dashes, color=colour, lw=1.3, label=label)
    interval = f"95% in [{low:.3f}, {high:.3f}]".replace("-", "−")
    title = f"{found.row.name}{' (control)' * found.row.control}\n{found.judgement.verdict}; {interval}"
    axes.set(xscale="log", yscale="log", title=title, xlabel="sample size n", ylabel="mean error")
    axes.set_xticks(n, [f"{size:,}" for size in sizes])
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())
    axes.tick_params(axis="x", which="minor", bottom=False)
    axes.grid(color=GREY, alpha=0.2)
    axes.legend(loc="lower left")


def rates_picture(results: Sequence[JudgedRates], captions: Captions = NO_CAPTIONS) -> Picture:
    panels = [partial(_row, sizes=result.experiment.sizes, found=row) for result in results for row in result.rows]
    summaries = "; ".join(result.experiment.summary for result in results)
    title = f"Monte Carlo, which proves nothing: {summaries}"
    return Picture(title, panels, 2 if len(panels) == 4 else 3, (4.1, 3.2), captions)
