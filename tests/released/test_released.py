"""Files of format 1 open whole, with the claims and verdicts that they had."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import exactgen as eg

FOLDER = Path(__file__).with_name("format-1")
EXPECTED = json.loads(FOLDER.with_suffix(".json").read_text())


def files(*folders):
    return [name for name in EXPECTED if name.startswith(folders)]


def test_no_file_is_left_out():
    assert {path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*")} == set(EXPECTED)


@pytest.mark.parametrize("name", files("statements", "rules", "searched"))
def test_certificates(name, cli):
    run = cli("verify", FOLDER / name, "--json")
    assert run.status == 0, run.err
    (result,) = run.json["results"]
    assert result.get("statement", {"verdict": "valid"})["verdict"] == EXPECTED[name]
    for stored, shown in zip(json.loads((FOLDER / name).read_text())["claims"], result["claims"], strict=True):
        stored.pop("witness", None)
        assert {key: shown[key] for key in stored} == stored


@pytest.mark.parametrize("name", files("networks"))
def test_networks(name):
    network = eg.load(FOLDER / name)
    sizes = [network.inputs, network.outputs, network.depth, network.width, network.connectivity]
    assert sizes == EXPECTED[name]["sizes"]
    outputs = zip(network(["1/3"] * network.inputs), map(Fraction, EXPECTED[name]["at 1/3"]), strict=True)
    assert all(abs(found - stored) <= Fraction("tanh" in name, 10**30) for found, stored in outputs)
    assert eg.pushforward(FOLDER / name).dimension == network.outputs  # its noise need not be given


@pytest.mark.parametrize("name", files("laws"))
def test_laws(name):
    law, (lower, upper) = eg.load(FOLDER / name), map(Fraction, EXPECTED[name]["cdf at 1/3"])
    found, margin = law.cdf(["1/3"] * law.dimension), Fraction(lower != upper, 10**12)
    assert lower - margin <= found.lower <= found.upper <= upper + margin


@pytest.mark.parametrize("name", files("rates"))
def test_rate_results(name, tmp_path):
    (entry,) = eg.write_report(FOLDER / name, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert not entry.status and all(row.rpartition("/")[2] in page for row in EXPECTED[name])
    assert {row.row.name: row.judgement.verdict for row in entry.rates.rows} == EXPECTED[name]
