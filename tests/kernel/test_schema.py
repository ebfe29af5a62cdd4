"""The JSON Schema accepts whatever `verify` accepts, and refuses what is plainly malformed."""

import json
import random
import runpy
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import pytest
from faults import GONE, changed
from jsonschema import Draft202012Validator
from mutation.edits import edit
from mutation.seeds import seeds

from exactgen.kernel.objects import KINDS
from exactgen.kernel.table import QUANTITIES, RULES

import inner as eg

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((files("exactgen") / "certificate.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
TABLES = {"kind": KINDS, "quantity": QUANTITIES, "rule": RULES}


def records(value, path=""):
    """(path, record) of every JSON object within a value."""
    if isinstance(value, dict):
        yield path, value
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from records(child, f"{path}{key}.")


@pytest.fixture(scope="module")
def small():
    """Fresh certificates of one claim each."""
    found = (json.loads(seed.text) for seed in seeds().values())
    return [certificate for certificate in found if "statement" not in certificate and "steps" in certificate]


def test_the_schema_is_current_and_well_formed():
    assert runpy.run_path(ROOT / "scripts" / "write_schema.py")["schema"]() == SCHEMA, "run scripts/write_schema.py"
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("tag", TABLES)
def test_every_module_is_in_the_schema_and_is_tried(tag, small):
    tried = {record[tag] for _, record in records(small) if tag in record}
    assert set(SCHEMA["$defs"][tag]["properties"][tag]["enum"]) == set(TABLES[tag]) == tried


def test_the_committed_certificates_pass():
    for path in [*ROOT.glob("certificates/*.json"), *ROOT.glob("tests/released/format-1/rules/*-1.json")]:
        VALIDATOR.validate(json.loads(path.read_text(encoding="utf-8")))


def test_fresh_certificates_pass(small):
    for certificate in small:
        VALIDATOR.validate(certificate)


@pytest.mark.parametrize(
    "make",
    [
        lambda: eg.certify(eg.Histogram([[1, 0], [3, 2**60]], edges=[[0, "1/3", 1], [-1, 0, 2]]), s=3),
        lambda: eg.w1(eg.Points([i / 7 for i in range(1001)]), "uniform:1").certificate,
        lambda: eg.w1(eg.Points([[0, 0], [1, 2]]), eg.Grid([[1, 2], [3, 4]])).certificate,
        lambda: eg.w1(eg.Points([[0, 0], [1, 2]]), "uniform:2", gap="1/4").certificate,
        lambda: eg.w1(eg.Histogram([[1, 2], [3, 4]]), "uniform:2", gap="1/2").certificate,
        lambda: (
            eg.holder_ipm(eg.Network([([[1]], [0])], final="tanh"), "density:exp(x)", beta=2, gap="1/2").certificate
        ),
    ],
)
def test_what_the_searches_write_passes(make):
    VALIDATOR.validate(json.loads(json.dumps(make())))


def test_no_mutant_that_verifies_is_refused(small):
    chance, refused = random.Random(0), 0
    for original in small:
        mutant = json.loads(json.dumps(original))
        edit(chance, mutant, [list(mutant["objects"])])
        if not VALIDATOR.is_valid(mutant):
            refused += 1
            with suppress(eg.ExactgenError):
                eg.verify(mutant)
                pytest.fail(f"the schema refuses a valid certificate: {mutant}")
    assert refused > len(small) / 10


def test_an_unknown_field_is_refused_in_every_sort_of_record(small):
    statement, seen = dict(eg.check("relu/thm-4.4", n=1, s=2, target="uniform:2").certificate), set()
    for certificate in [*small, statement]:
        for path, record in records(certificate):
            if (sort := (frozenset(record), *map(record.get, TABLES))) not in seen:
                seen.add(sort)
                assert not VALIDATOR.is_valid(changed(certificate, f"{path}extra", {})), path


@pytest.fixture(scope="module")
def generator():
    return eg.check("relu/thm-4.4", n=1, s=2, target="uniform:2").certificate


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("format", "certificate"),
        ("version", 1),
        ("version", 3),
        ("claims", []),
        ("steps", GONE),
        ("claims.0.step", GONE),
        ("claims.0.step", -1),
        ("claims.0.quantity", "w9"),
        ("claims.0.upper", GONE),
        ("claims.0.upper", 1),
        ("claims.0.upper", "0.5"),
        ("claims.0.upper", "1/0"),
        ("claims.0.of.0", "no spaces"),
        ("objects.target.kind", "table"),
        ("objects.target.weights", [[-1]]),
        ("objects.target.weights", [[0.5]]),
        ("objects.target.weights", [1, [1]]),
        ("objects.network.layers", []),
        ("objects.network.layers.0.shape", [0, 1]),
        ("objects.network.layers.0.entries.0", [0, 0]),
        ("objects.network.layers.0.entries.0", [0, 0, "1", "1"]),
        ("steps.0.rule", "trust-me"),
        ("steps.0.rule", GONE),
        ("steps.0.premises", [0]),
        ("steps.0", {"rule": "tube", "of": ["law", "target"], "ground": "l2", "level": "-1", "radius": "1"}),
        ("steps.0", {"rule": "via", "of": ["law", "target"]}),
        ("steps.0", {}),
        ("statement.id", "relu/thm-9.9"),
        ("statement.id", "relu/optimality"),
        ("statement.instances", []),
        ("statement.instances.0.s", 0),
        ("statement.instances.0.s", GONE),
    ],
)
def test_malformed_certificates_fail_both(generator, path, value):
    assert VALIDATOR.is_valid(generator)
    damaged = changed(generator, path, value)
    assert not VALIDATOR.is_valid(damaged)
    with pytest.raises(eg.Rejected):
        eg.verify(damaged)
