import numpy as np

import exactgen as eg
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.rules.events.conditions import read_event
from exactgen.kernel.views import Enveloped
from exactgen.search.envelopes.distances import _add_plan
from exactgen.search.envelopes.events import _cells, _knots
from exactgen.search.envelopes.trees import Cover
from exactgen.search.evidence import Evidence

LAYERS = [([[1, 2], [-1, 1]], [0, "1/2"]), ([[1, "1/2"], [0, 1]], [0, 0])]
SPLITS = [1, 2, 2, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2]


def found(law):
    return law.reading.found


def facts():
    bent, near, flat = (
        found(eg.pushforward(eg.Network(LAYERS, activation=name), "0:1")) for name in ("silu", "gelu", "relu")
    )
    points, cells = found(eg.Points([[0, 0], [1, 2], [3, 1]])), found(eg.Histogram([[1, 2], [3, 0]]))
    tree = {"splits": SPLITS}
    yield "envelope-mean", derive("envelope-mean", [bent], {"axis": 0} | tree)
    yield "envelope-pair", derive("envelope-pair", [bent, near], {"ground": "l2"} | tree)
    for ground, other in (("l2", points), ("l1", cells)):
        evidence = Evidence(bent, other, ground)
        _add_plan(evidence, [Cover(law.view(Enveloped).cubes, ground) for law in (bent, other)], 3, Q(1, 10))
        yield "envelope-plan", evidence.fact
    box = [["1", None], [None, "1/2"]]
    yield "mass-as-event", derive("mass-as-event", [bent], {"box": box, "by": "envelopes"} | tree)
    for law, condition, witness in (
        (flat, "y1 + y2 <= 2 or y2 == 0", {"by": "pieces"}),
        (points, "y1**2 + y2**2 < 5", {"by": "pieces"}),
        (cells, "abs(y1 - y2) > 1/3", {"by": "pieces"}),
        (bent, "y1*y2 < 1 and y1 > 1/2", {"by": "envelopes"} | tree),
        (density := found(eg.Density("1 + x*y")), "y1 < y2**2", next(_cells(density, Q(1)))),
        (line := found(eg.Histogram(np.array([1, 3]))), "y**2 < 1/2", {"by": "envelopes", "splits": [0, 1, 1]}),
        (
            found(eg.Normal([0], sd=1)),
            "y**2 < 2",
            {"by": "line", "knots": list(map(str, _knots(read_event("y**2 < 2", 1))))},
        ),
        (found(eg.Mixture([line, eg.Points([2])])), "y >= 1/2", {"by": "parts", "parts": [{"by": "pieces"}] * 2}),
    ):
        yield "event", derive("event", [law], {"condition": condition} | witness)
