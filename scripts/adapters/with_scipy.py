"""SciPy under test: exactgen conform w1-line --allow-declined -- python with_scipy.py (also w1-points)."""

import json
import sys

import numpy as np
from scipy import stats

for line in sys.stdin:
    case = json.loads(line)
    a, b = case.get("a", {}), case.get("b", {})
    if not case["suite"].startswith("w1") or "points" not in a or "points" not in b or case.get("ground", "l2") != "l2":
        print(json.dumps({"declined": "SciPy has W1 between point sets, under l2 only"}))
        continue
    x, y = np.array(a["points"], dtype=float), np.array(b["points"], dtype=float)
    if case["suite"] == "w1-line":
        answer = stats.wasserstein_distance(x[:, 0], y[:, 0], a["weights"], b["weights"])
    else:
        answer = stats.wasserstein_distance_nd(x, y, a["weights"], b["weights"])
    print(json.dumps({"answer": float(answer)}))
