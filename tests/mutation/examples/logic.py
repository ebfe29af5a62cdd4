import numpy as np

from exactgen.kernel.facts import derive
from exactgen.kernel.laws.histogram import Histogram


def facts():
    a, b, c = (Histogram(np.array(weights)) for weights in ([1, 3], [2, 1, 1], [1]))
    before, after = (derive("line", laws, {"ground": "l2"}) for laws in ([a, b], [c, b]))
    wide = derive("loosen", [b, a], {"lower": "0", "upper": "1/2"}, [before])
    yield "loosen", derive("via", [a, c], premises=[wide, after])
    yield "below-w1", derive("below-w1", [a, b], premises=[before])
