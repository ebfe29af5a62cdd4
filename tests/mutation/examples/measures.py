import numpy as np

from exactgen.generators.plans import generator_for
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Layer, Network


def facts():
    hinge = Layer(1, [(0, 0, ONE)], [Q(-1, 4)])
    law = Pushforward(Network([hinge, Layer(1, [(0, 0, Q(2)), (1, 0, -ONE)], [ZERO, ONE])]), [(ZERO, ONE)])
    dots = Points(np.array([[0, 1], [2, 3]]))
    yield "tv-atoms", derive("tv-atoms", [law, dots], {"listed": "yes"})
    yield "tv-singular", derive("tv-singular", [law, Histogram(np.array([[1, 2]]))])
    yield "atom", derive("atom", [law], {"box": [["0", "0"], ["1", "1"]]})
    yield "last-layer", derive("last-layer", [law], {"axis": 1})
    table = Histogram(np.array([[1, 2], [3, 4]]))
    swept = Pushforward(generator_for(table, 2, None, 2, "lean").network, [(ZERO, ONE)])
    yield "strips", derive("strips", [swept, table], {"ground": "l2", "strips": ["4"] * 4})
    roof = Layer(1, [(0, 0, ONE), (1, 0, ONE)], [ZERO, Q(-1, 2)])
    tent = Network([roof, Layer(2, [(0, 0, ONE), (1, 0, Q(2)), (1, 1, Q(-4))], [ZERO, ZERO])])
    laws = [Pushforward(tent, [(ZERO, ONE)]), Histogram(np.array([[1]]))]
    mesh = {"ground": "l2", "heights": ["1/2"], "posts": []}
    yield "thread-flux", derive("thread-flux", laws, mesh | {"flows": [-(1 << 44), -(3 << 44)]})
    potential = {
        "crests": [32] * 9,
        "starts": ["0", "1/4", "1/2"],
        "slopes": [1, -1, 1, -1, 1, 1, -1, -1, 1, -1, 1, 1, -1, -1, 1, -1, 1, 1],
    }
    yield "thread-potential", derive("thread-potential", laws, mesh | potential)
    heights = [1000 * (i + 2 * j) + 100 * i * j for i in range(4) for j in range(3)]
    witness = {"ground": "l2", "edges": [["0", "1/3", "1"], ["0", "1"]], "potential": heights}
    yield "spline", derive("spline", [table, Histogram(np.array([[4, 1]]))], witness)
