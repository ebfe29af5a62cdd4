"""Which panels make the picture of a law, of a generator and of a distance."""

from collections.abc import Sequence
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
from exactgen.show.latents import latent_panels
from exactgen.show.lines import line_panels
from exactgen.show.pictures import Panel, Picture, drawing
from exactgen.show.planes import MAX_AXES, is_curve, is_thin, marginal_panels, plane_panels
from exactgen.show.rasters import SAMPLES
from exactgen.show.transport import excess_panel, transport_panels


def _law_panels(laws: Sequence[Law], names: Sequence[str], grid: Law | None = None) -> list[Panel]:
    if laws[0].dimension == 1:
        return line_panels(laws, names)
    return (plane_panels if laws[0].dimension == 2 else marginal_panels)(laws, names, grid)


def _picture(title: str, law: Law, panels: Sequence[Panel]) -> Picture:
    if law.dimension > 2:
        title += ". Marginals on pairs of " + (f"the first {MAX_AXES} axes" if law.dimension > MAX_AXES else "axes")
    columns = 2 if len(panels) == 4 else 3
    return Picture(title, panels, columns, (4.1 if len(panels) > 1 else 4.8, 3.4))


def _bounds_in_words(name: str, bounds: Enclosure) -> str:
    low, high = decimal(bounds.lower, upward=False, digits=4), decimal(bounds.upper, upward=True, digits=4)
    if bounds.is_exact and bits(bounds.lower) <= 40:
        return f"{name} = {bounds.lower}"
    return f"{name} ≤ {high}" if bounds.lower == 0 else f"{low} ≤ {name} ≤ {high}"


@drawing()
def law_picture(law: Law) -> Picture:
    words = law.describe()
    panels = _law_panels([law], ["Output" if isinstance(law, Pushforward) else "Law"])
    return _picture(
        words[0].upper() + words[1:], law, panels + (latent_panels(law) if isinstance(law, Pushforward) else [])
    )


@drawing()
def preview_picture(law: Pushforward) -> Picture:
    """From running the network in floats, so that the exact law is never computed."""
    count = min(SAMPLES, 20 * SAMPLES // law.dimension)
    points = Points(runner(law.network, law.latent)(count, np.random.default_rng(0)))
    return _picture(f"{count:,} samples of {law.describe()}", law, _law_panels([points], ["Samples"]))


@drawing()
def generator_picture(target: Law, law: Pushforward, w1: Enclosure, generator: Generator | None) -> Picture:
    network = law.network
    panels = _law_panels([target, law], ["Target", "Generated"], generator.histogram if generator else None)
    if len(panels) < 3:
        panels += latent_panels(law)
    size = f"depth {network.depth:,} and connectivity {network.connectivity:,}"
    title = f"Certified: {_bounds_in_words('W1', w1)}, for a network of {size}"
    return _picture(title, law, panels + (bound_panels(generator) if generator else []))


@drawing()
def distance_picture(laws: Sequence[Law], names: Sequence[str], metric: str, fact: Fact | None) -> Picture:
    """Without `fact`, the two laws alone."""
    first, second = laws
    panels = _law_panels(laws, names)
    if first.dimension == 2:
        moves = transport_panels(first, second, fact, names) if fact and metric.startswith("W1") else []
        has_densities = not any(is_thin(law) or is_curve(law) for law in laws)
        panels += moves or [partial(excess_panel, laws=laws, names=names)] * has_densities
    title = f"Certified: {_bounds_in_words(metric, fact.enclosure)}" if fact else " and ".join(names)
    return _picture(title, first, panels)


@drawing()
def thumbnail(law: Law) -> Picture:
    return Picture("", _law_panels([law], ["Law"])[:1], size=(3.4, 2.6))
