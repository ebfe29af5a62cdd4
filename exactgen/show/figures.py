"""Which panels make the picture of a law, of a generator and of a distance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from exactgen.estimates.forward import runner
from exactgen.generators.plans import Generator
from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.arithmetic.numbers import Enclosure, bits
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.show.bounds import bound_panels
from exactgen.show.captions import NO_CAPTIONS, Captions
from exactgen.show.latents import latent_panels
from exactgen.show.lines import line_panels
from exactgen.show.pictures import Panel, Picture, preparing
from exactgen.show.planes import MAX_AXES, is_curve, is_thin, marginal_panels, plane_panels, together
from exactgen.show.rasters import SAMPLES
from exactgen.show.transport import excess_panel, transport_panels


def _law_panels(laws: Sequence[Law], names: Sequence[str], grid: Law | None = None) -> list[Panel]:
    if laws[0].dimension == 1:
        return line_panels(laws, names)
    return (plane_panels if laws[0].dimension == 2 else marginal_panels)(laws, names, grid)


def _picture(title: str, law: Law, panels: Sequence[Panel], captions: Captions, heading: str = "") -> Picture:
    if law.dimension > 2:
        title += ". Marginals on pairs of " + (f"the first {MAX_AXES} axes" if law.dimension > MAX_AXES else "axes")
    columns = 2 if len(panels) == 4 else 3
    return Picture(title, panels, columns, (4.1 if len(panels) > 1 else 4.8, 3.4), captions, heading)


def _bounds_in_words(name: str, bounds: Enclosure) -> str:
    low, high = decimal(bounds.lower, upward=False, digits=4), decimal(bounds.upper, upward=True, digits=4)
    if bounds.is_exact and bits(bounds.lower) <= 40:
        return f"{name} = {bounds.lower}"
    return f"{name} ≤ {high}" if bounds.lower == 0 else f"{low} ≤ {name} ≤ {high}"


@preparing()
def law_picture(law: Law, captions: Captions = NO_CAPTIONS) -> Picture:
    words = law.describe()
    panels = _law_panels([law], captions.laws or ["Output" if isinstance(law, Pushforward) else "Law"])
    if isinstance(law, Pushforward) and len(captions.into) != 1:
        panels += latent_panels(law, captions)
    return _picture(words[0].upper() + words[1:], law, panels, captions)


@preparing()
def preview_picture(law: Pushforward, captions: Captions = NO_CAPTIONS) -> Picture:
    """From running the network in floats, so that the exact law is never computed."""
    count = min(SAMPLES, 20 * SAMPLES // law.dimension)
    points = Points(runner(law.network, law.latent)(count, np.random.default_rng(0)))
    panels = _law_panels([points], captions.laws or ["Samples"])
    return _picture(f"{count:,} samples of {law.describe()}", law, panels, captions)


@preparing()
def generator_picture(
    target: Law, law: Pushforward, w1: Enclosure, generator: Generator | None, captions: Captions = NO_CAPTIONS
) -> Picture:
    network = law.network
    panels = _law_panels([target, law], ["Target", "Generated"], generator.histogram if generator else None)
    if len(panels) < 3:
        panels += latent_panels(law, captions)
    size = f"depth {network.depth:,} and connectivity {network.connectivity:,}"
    title = f"Certified: {_bounds_in_words('W1', w1)}, for a network of {size}"
    return _picture(title, law, panels + (bound_panels(generator) if generator else []), captions)


@preparing()
def distance_picture(laws: Sequence[Law], captions: Captions, metric: str = "", fact: Fact | None = None) -> Picture:
    """Without `fact`, the two laws alone."""
    (first, second), names = laws, captions.laws or "AB"
    heading = f"Certified: {_bounds_in_words(metric, fact.enclosure)}" if fact else ""
    title = heading or " and ".join(names)
    if len(captions.into) == 1 and first.dimension > 1:
        return _picture(title, first, [partial(together, laws=laws, names=names)], captions, heading)
    panels = _law_panels(laws, names)
    if first.dimension == 2:
        moves = transport_panels(first, second, fact, names) if fact and metric.startswith("W1") else []
        has_densities = not any(is_thin(law) or is_curve(law) for law in laws)
        panels += moves or [partial(excess_panel, laws=laws, names=names)] * has_densities
    return _picture(title, first, panels, captions, heading)


def estimate_picture(laws: Sequence[Law], captions: Captions, metric: str, bounds: Enclosure, level: str) -> Picture:
    """For bounds from samples; `level` is their confidence, in words."""
    title = f"From samples, at {level}: {_bounds_in_words(metric, bounds)}"
    return distance_picture(laws, captions if captions.title is not None else replace(captions, title=title))


@preparing()
def thumbnail(law: Law) -> Picture:
    return Picture("", _law_panels([law], ["Law"])[:1], size=(3.4, 2.6))
