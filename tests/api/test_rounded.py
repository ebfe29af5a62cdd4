"""A network that is marked as rounded says so beside every claim about it."""

import json

import pytest
from faults.networks import X


@pytest.mark.parametrize("command", [("push",), ("distance", "uniform:1"), ("certify", "uniform:1", "--network")])
def test_a_rounded_network_says_so(cli, tmp_path, command):
    for name, fields in (("plain.json", {}), ("marked.json", {"rounded": "batchnorm"})):
        (tmp_path / name).write_text(json.dumps(X | fields))
        assert ("BatchNorm" in cli(*command, name).out) == bool(fields)
        assert cli(*command, name, "--json").json.get("rounded") in (
            ("batchnorm", [None, "batchnorm"]) if fields else (None,)
        )
