"""The result of `certify` in words, beside what the paper promises."""

from exactgen.api.certifying import Certified
from exactgen.formats.labels import fingerprint_in_words
from exactgen.generators.plans import Generator
from exactgen.generators.promises import promise
from exactgen.kernel.arithmetic.decimals import decimal, in_words
from exactgen.kernel.networks.network import ROUNDINGS
from exactgen.kernel.networks.noise import all_described
from exactgen.kernel.objects import Law
from exactgen.kernel.words import counted


def _printed(generator: Generator, target: Law) -> str | None:
    """The paper's bounds for this histogram, if it is one of those that the paper treats."""
    histogram, s, d = generator.histogram, generator.s, target.dimension
    if d == 1 or not histogram.is_standard:
        return None
    theorem, error, connectivity, depth = promise(generator.construction, histogram.shape, s)
    scope = "" if histogram is target else " to the histogram that it is built for"
    covered = histogram.weights.all() and (len(set(histogram.shape)) == 1 or theorem == "4.3")
    return (
        f"Theorem {theorem} promises W1 ≤ {decimal(error, upward=True)}{scope}, depth {depth} and connectivity "
        f"≤ {connectivity:,}" + ("" if covered else " (stated for square grids with no empty cell)")
    )


def certified_lines(found: Certified) -> list[str]:
    network, generator = found.law.network, found.generator
    origin = "yours"
    if not generator:
        origin += f", fed {all_described(found.law.latent)}" + (
            f", ending in {network.squash.describe()}" if network.squash else ""
        )
    else:
        shape = generator.histogram.shape
        cells = counted(shape[0], "cell") if len(shape) == 1 else f"{'×'.join(map(str, shape))} cells"
        origin = f"{generator.construction}, {cells}" + f", s = {generator.s}" * (network.outputs > 1)
    lines = [
        f"Target:    {found.target.describe()}{found.reading.remark()}; {fingerprint_in_words(found.target)}",
        f"Network:   {origin}; "
        + ", ".join(f"{size} {found.sizes[size]:,}" for size in ("depth", "width", "connectivity"))
        + f"; {fingerprint_in_words(network)}",
        f"Certified: {found.metric.upper()} from the network's output to the target is {in_words(found.w1)}",
    ]
    if network.rounded:
        lines.insert(2, f"Rounded:   the claim is about the network with {ROUNDINGS[network.rounded]}")
    if generator and found.metric == "w1" and (promise := _printed(generator, found.target)):
        lines.append(f"Paper:     {promise}")
    return lines
