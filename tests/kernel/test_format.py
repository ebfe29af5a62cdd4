"""Every place in one small certificate, damaged in turn."""

import json
import os
import re
from collections import OrderedDict
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from faults import GONE, TINY, as_bytes, changed, nudged
from faults.format import LINE, NETWORK, PLANE

import inner as eg
from oracles import line


def places(value, path=""):
    """(path, value) of everything below the top."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield f"{path}{key}", child
        yield from places(child, f"{path}{key}.")


def refusal(certificate):
    with pytest.raises(eg.Rejected) as caught:
        eg.verify(certificate)
    return caught.value


PLACES = dict(places(LINE))


def test_the_claims_of_the_sound_certificate_are_true():
    law = [(F(1, 2), [0, F(1, 4)]), (F(1, 2), [F(1, 4), 1])]
    target = [(F(1, 4), [0, F(1, 2)]), (F(3, 4), [F(1, 2), 1])]
    atoms = [(F(1, 4), [F(-1)]), (F(3, 4), [F(3)])]
    values = [line.w1(law, target), line.tv(law, target), line.w1(target, atoms), 2, 2, 5]
    assert [(claim.bounds.lower, claim.bounds.upper) for claim in eg.verify(LINE).claims] == [(x, x) for x in values]


@pytest.mark.parametrize("index", range(len(LINE["claims"])))
def test_each_end_tightened_alone(index):
    for end, amount in (("lower", TINY), ("upper", -TINY)):
        error = refusal(changed(LINE, f"claims.{index}.{end}", nudged(amount)))
        assert error.status == 1 and f"claims[{index}]: the {end} bound is not proved" in str(error)
        assert eg.verify(changed(LINE, f"claims.{index}.{end}", nudged(-amount))).claims


def test_each_number_of_each_object_matters():
    for path, value in PLACES.items():
        if path.startswith("objects") and type(value) is str and value[-1].isdigit():
            assert "bound is not proved" in str(refusal(changed(LINE, path, nudged(TINY)))), path
        elif type(value) is int:
            reasons = ("not proved", "is outside", "given twice", "entries, found", "input", "'steps' is missing")
            assert any(reason in str(refusal(changed(LINE, path, value + 1))) for reason in reasons), path


class Text(str):
    __slots__ = ()


ODD = [True, False, None, 1.0, float("nan"), F(1), Decimal(1), np.int64(1), np.array([1, 3]), (1, 3), b"1", Text("1")]


@pytest.mark.parametrize("odd", ODD, ids=repr)
def test_a_value_of_another_type_in_each_slot(odd):
    for path in PLACES:
        error = refusal(changed(LINE, path, odd))
        assert isinstance(error, eg.Malformed) and re.search(
            "unknown ground|expected|must be|no object named", str(error)
        ), path


@pytest.mark.parametrize("wrong", [-1, "", {}, [[]], "\x1b[2J"], ids=repr)
def test_a_senseless_value_in_each_slot(wrong):
    for path in PLACES:
        error = refusal(changed(LINE, path, wrong))
        assert isinstance(error, eg.Malformed) and str(error).isprintable(), path


def test_each_list_emptied():
    reasons = {
        "claims": "makes no claim",
        "layers": "at least one layer",
        "entries": "bound is not proved",
        "latent": "the noise has 0",
        "weights": "masses|0 weights",
        "edges": "edges for 0 axes",
        "points": "at least one point",
        "of": "objects?, found 0",
        "line": "no witness gives an upper bound",
        "parts": "lower bound is not proved",
    }
    for path, value in PLACES.items():
        if isinstance(value, list):
            with pytest.raises(eg.Rejected, match=reasons.get(path.split(".")[-1], r"found \d|edges, not 0")):
                eg.verify(changed(LINE, path, []))


def test_each_field_removed_and_one_added_everywhere():
    optional = {"objects.target.edges", "objects.atoms.weights"}
    for path, value in PLACES.items():
        if isinstance(value, dict) and path not in ("objects", "witnesses"):
            assert "unknown field 'note'" in str(refusal(changed(LINE, f"{path}.note", "1"))), path
        if not path[-1].isdigit() and path not in optional:
            with pytest.raises(eg.Rejected, match="is missing|no object named|no witness gives|lower bound is not"):
                eg.verify(changed(LINE, path, GONE))


def test_each_truncation(tmp_path):
    data, file = as_bytes(PLANE).strip(), tmp_path / "cut.json"
    for end in range(len(data)):
        file.write_bytes(data[:end])
        assert "not valid JSON" in str(refusal(file))


@pytest.mark.parametrize("key", [1, None, ("a",), b"a"], ids=repr)
def test_keys_that_are_not_text(key):
    assert "unknown field" in str(refusal(LINE | {key: 1}))
    for table in ("objects", "witnesses"):
        assert "is not a letter" in str(refusal(LINE | {table: LINE[table] | {key: NETWORK}}))


def test_the_order_of_fields_and_of_the_two_laws_is_free():
    swapped = changed(LINE, "claims", lambda claims: [claim | {"of": claim["of"][::-1]} for claim in claims])
    assert len(eg.verify(OrderedDict(reversed(swapped.items()))).claims) == 6


@pytest.mark.parametrize("digits", [4299, 4300, 4301, 99_000])
def test_long_rationals_are_read_exactly_and_printed(digits, cli, tmp_path):
    far = changed(PLANE, "objects.b.points.0", ["1" + "0" * digits, "0"])
    far = changed(far, "claims.0", lambda claim: claim | {"lower": "9" * digits, "upper": "1" + "0" * digits})
    (tmp_path / "far.json").write_text(json.dumps(far))
    assert f"e{digits}" in cli("verify", "far.json").out
    assert "upper bound is not proved" in str(refusal(changed(far, "claims.0.upper", "9" * digits)))


def test_a_huge_integer_in_memory_gets_a_reason():
    for path, value in PLACES.items():
        if type(value) is int:
            for huge in (10**5000, -(10**5000), (10**5000,)):
                reason = str(refusal(changed(LINE, path, huge)))
                assert re.search("huge number|type tuple|must be integers|negative|not proved", reason), path


def test_a_file_name_cannot_drive_the_terminal(cli, tmp_path):
    for name, content in ((b"\x1b[2J\n.json", as_bytes(PLANE)), (b"\x9b\xff.json", b"{")):
        (tmp_path / os.fsdecode(name)).write_bytes(content)
    for run in (cli("verify", "."), cli("verify", ".", "--json")):
        assert run.status == 2 and (run.out + run.err).replace("\n", "").isprintable()
    assert cli("verify", ".").out.startswith("\\x1b[2J\\n.json: valid")


def test_a_law_names_its_network(cli, tmp_path):
    # Otherwise the small size of a decoy would read as that of the generator.
    decoy = changed(LINE, "objects", lambda objects: {"other": NETWORK} | objects)
    (tmp_path / "decoy.json").write_bytes(as_bytes(changed(decoy, "objects.law.network", "other")))
    assert "that network is 'other'" in cli("verify", "decoy.json").out


def test_changing_an_array_afterwards_changes_nothing():
    masses, points = np.array([1, 3]), np.array([[-1.0], [3.0]])
    laws = eg.Histogram(masses), eg.Points(points, masses)
    masses[0], points[0] = 100, 0
    assert eg.w1(*laws).upper == 2


@pytest.mark.parametrize("reverse", [False, True])
def test_the_order_of_keys_does_not_matter(reverse):
    def reordered(pairs):
        return dict(sorted(pairs, reverse=reverse))

    paths = sorted(Path(__file__).parents[2].glob("certificates/*.json"))
    texts = [path.read_text() for path in paths if path.stat().st_size < 8000]
    assert len(texts) > 30
    for text in [json.dumps(eg.certify("uniform:2", s=3)), *texts]:
        before, after = (eg.verify(json.loads(text, object_pairs_hook=hook)) for hook in (dict, reordered))
        assert [claim.bounds for claim in after.claims] == [claim.bounds for claim in before.claims]
        assert getattr(after.judgement, "verdict", None) == getattr(before.judgement, "verdict", None)
