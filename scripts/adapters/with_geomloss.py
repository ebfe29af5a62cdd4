"""GeomLoss under test: exactgen conform w2 --tolerance 1/100 -- python with_geomloss.py [BLUR [SCALING]].

Its Sinkhorn divergence for p = 2 has the cost ‖x − y‖²/2, so the answer is twice the loss.
"""

import json
import sys

import torch
from geomloss import SamplesLoss

options = dict(zip(("blur", "scaling"), map(float, sys.argv[1:]), strict=False))
loss = SamplesLoss("sinkhorn", p=2, backend="tensorized", **options)

for line in sys.stdin:
    case = json.loads(line)
    if case["suite"] != "w2":
        print(json.dumps({"declined": "this adapter has W2 only"}))
        continue
    (x, a), (y, b) = (
        [torch.tensor(case[side][key], dtype=torch.float64) for key in ("points", "weights")] for side in "ab"
    )
    try:
        answer = 2 * loss(a / a.sum(), x, b / b.sum(), y).item()
    except (ValueError, ZeroDivisionError) as error:
        answer = f"it raised {error!r}"
    print(json.dumps({"answer": answer}))
