"""No rule and no quantity has a tolerance: a bound tighter than the kernel's by 10^-100 is rejected."""

import json

import pytest
from faults import TINY, changed, nudged
from mutation.seeds import seeds
from mutation.trials import reset_bounds

from exactgen.formats.certificates import certificate_of
from exactgen.kernel.facts import derive

import inner as eg

TEXTS = {name: seed.text for name, seed in seeds().items() if "statement" not in json.loads(seed.text)}

# Too wide for a seed: its envelopes keep the errors of the tanh as slack.
WIDE = eg.pushforward(eg.Network([([[1]] * 65, [0] * 65)], final="tanh"), "0:1")
TEXTS["wide-tanh"] = json.dumps(certificate_of([derive("envelope-mean", [WIDE], {"axis": 64, "splits": [1]})], {}))


@pytest.mark.parametrize("name", TEXTS)
def test_each_end_alone(name):
    certificate = json.loads(TEXTS[name])
    reset_bounds(certificate)
    eg.verify(certificate)
    for end, amount in (("lower", TINY), ("upper", -TINY)):
        with pytest.raises(eg.Rejected, match=f"the {end} bound is not proved"):
            eg.verify(changed(certificate, f"claims.0.{end}", nudged(amount)))
