import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.matrix import Matrix
from exactgen.kernel.networks import noise
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.terms.formula import Formula
from exactgen.search.costs import coupling_fact
from exactgen.search.w2.nearby import flattened, near

SQUARED = {"cost": "squared"}


def facts():
    rows, columns = Points(np.array([[0], [1]])), Points(np.array([[0], [1], [2]]), weights=np.array([1, 0, 3]))
    matrix = Matrix(Points(np.array([[1, -2, 5], [0, 4, 3]]), 2))
    yield "coupling", coupling_fact([rows, columns, matrix], {"cost": "matrix", "total": "3"})
    yield "arcs", coupling_fact([rows, columns], {"cost": "arc", "period": "5/2"})
    dots, others = Points(np.array([[0, 1], [2, 3]])), Points(np.array([[1, 1], [4, 0], [2, 2]]), 3)
    yield "root", (w2 := derive("root", [dots, others], premises=[coupling_fact([dots, others], SQUARED)]))
    yield "square", derive("square", [dots, others], SQUARED, [w2])
    yield "w2-part", derive("w2-part", [Mixture([dots, dots]), Mixture([dots, others])], premises=[w2])

    bars, square = Histogram(np.array([1, 3])), Histogram(np.array([[1]]))
    yield "quantiles", derive("quantiles", [bars, columns], SQUARED)
    yield "quantile-levels", derive("quantile-levels", [bars, columns], SQUARED | {"knots": ["0", "1/3", "1"]})
    yield "spreads", derive("spreads", [square, dots], SQUARED)
    yield "from-w1", derive("from-w1", [bars, rows], premises=[derive("line", [bars, rows], {"ground": "l2"})])
    bells = [Normal([ZERO], [[ONE]]), Normal([ONE], [[Q(5)]])]
    yield "w2-normals", derive("w2-normals", bells, SQUARED | {"map": [["2"]]})

    pieces = {"size": 1024, "cell": 1}
    frame = {"origin": ["0", "0"], "unit": "1/1024", "parts": 8, "first": pieces, "second": pieces}
    yield "sketch-prices", derive("sketches", [square, dots], frame | {"prices": ["0", "8000000"]})
    yield (
        "sketch-plan",
        derive("sketches", [square, dots], frame | {"from": [0, 0], "to": [0, 1], "masses": ["1", "1"]}),
    )
    bell = Normal([ZERO, ZERO], [[ONE, ZERO], [ZERO, ONE]])
    halves = frame | {"first": {"size": 1, "cell": 1, "splits": [1]}, "from": [0], "to": [0], "masses": ["1"]}
    yield "sketch-envelopes", derive("sketches", [bell, dots], halves)
    yield "flattened", flattened(Density(Formula("x") + 1), 4)
    yield "w2-stand-in", near(Pushforward(Network([Layer(1, [(0, 0, ONE)], [ZERO])]), [noise.Normal(ZERO, ONE)]), None)
    diagonal = Pushforward(Network([Layer(1, [(0, 0, ONE), (1, 0, ONE)], [ZERO, ZERO])]), [(ZERO, ONE)])
    yield "swept", derive("swept", [diagonal, square], {"strips": ["1"]})
