"""POT under test: exactgen conform w1-points -- python with_pot.py (also w1-line, with --allow-declined)."""

import json
import sys

import numpy as np
import ot

METRICS = {"l2": "euclidean", "l1": "cityblock", "linf": "chebyshev"}

for line in sys.stdin:
    case = json.loads(line)
    laws = case.get("a", {}), case.get("b", {})
    if case["suite"] == "tv" or any("points" not in law for law in laws):
        print(json.dumps({"declined": "POT has W1 between point sets only"}))
        continue
    x, y = (np.array(law["points"], dtype=float) for law in laws)
    a, b = (np.array(law["weights"]) / sum(law["weights"]) for law in laws)
    if case["suite"] == "w1-line":
        answer = ot.wasserstein_1d(x[:, 0], y[:, 0], a, b)
    else:
        answer = ot.emd2(a, b, ot.dist(x, y, metric=METRICS[case["ground"]]))
    print(json.dumps({"answer": float(answer)}))
