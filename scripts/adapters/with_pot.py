"""POT under test: exactgen conform w1-points -- python with_pot.py (also w1-line, w2, costs and plans).

Give a number, as in `with_pot.py 0.01`, to test ot.sinkhorn with that regularisation in place of ot.emd.
"""

import json
import sys

import numpy as np
import ot

METRICS = {"l2": "euclidean", "l1": "cityblock", "linf": "chebyshev", None: "sqeuclidean"}


def reply(case):
    if "cost" in case:
        weights, cost = (case["a"], case["b"]), np.array(case["cost"], dtype=float)
    elif case["suite"] != "tv" and all("points" in case.get(side, {}) for side in "ab"):
        weights, (x, y) = (
            [case[side]["weights"] for side in "ab"],
            (np.array(case[side]["points"], float) for side in "ab"),
        )
        cost = ot.dist(x, y, metric=METRICS[case.get("ground")])
    else:
        return {"declined": "POT transports point sets only"}
    a, b = (np.array(masses) / sum(masses) for masses in weights)
    if case["suite"] == "w1-line":
        return {"answer": float(ot.wasserstein_1d(x[:, 0], y[:, 0], a, b))}
    if sys.argv[1:]:
        plan = ot.sinkhorn(a, b, cost, float(sys.argv[1]))
        return {"answer": plan.tolist() if case["suite"] == "plans" else float((plan * cost).sum())}
    return {"answer": ot.emd(a, b, cost).tolist() if case["suite"] == "plans" else float(ot.emd2(a, b, cost))}


for line in sys.stdin:
    print(json.dumps(reply(json.loads(line))))
