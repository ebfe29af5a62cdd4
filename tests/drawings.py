"""Rasters of simplices that come from no network."""

from exactgen.kernel.laws.histogram import Histogram
from exactgen.search.grids.drawing import histogram_of, painted


def rasterised(simplices, box, shape, ground):
    """The histogram that the kernel draws of some simplices, and its bound on the distance."""
    canvas, _ = painted(simplices, box, shape, ground)
    histogram = histogram_of(canvas)
    return Histogram(histogram.weights, histogram.edges), canvas.bound(canvas.mismatch(histogram))
