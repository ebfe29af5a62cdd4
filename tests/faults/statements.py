"""Faults against statements: most claims are true, but they do not give the verdict that the file is after."""

import json
from pathlib import Path

from faults import GONE, TINY, Fault, certificate, changed, claim, nudged

STORED = Path(__file__).parents[1] / "released" / "format-1" / "statements"
IDENTIFIERS = {
    "atom": "relu-thm-3.2",
    "clip": "gan-clip",
    "threshold": "gan-threshold",
    "doubling": "relu-sawtooth-doubling",
    "inverse": "relu-lem-3.1-identity",
}
VALID = {name: json.loads((STORED / f"{file}.json").read_bytes()) for name, file in IDENTIFIERS.items()}
ID, INSTANCE = "statement.id", "statement.instances.0"
MISSING, OPEN, BROKEN = "needs a claim that is missing", "do not establish", "breaks the hypothesis"


def fault(base, name, words, path, value, status, reason):
    return Fault(f"{base}-{name}", words, changed(VALID[base], path, value), status, reason)


def with_a_poor_exhibit():
    """f(x) = x has a histogram for its law, but not the one that the file offers."""
    line = {"kind": "network", "layers": [{"shape": [1, 1], "entries": [[0, 0, "1"]], "bias": ["0"]}]}
    objects = {"f": line, "law": VALID["atom"]["objects"]["law"], "p": {"kind": "histogram", "weights": [1, 3]}}
    claims = [
        *VALID["atom"]["claims"][:4],
        claim("atoms", "law", "0"),
        claim("least-density", "p", "1/2"),
        claim("w1", "law p", "1/8", ground="l2", witness="w"),
    ]
    statement = {"id": "relu/thm-3.2", "instances": [{"f": "f", "histogram": "p"}]}
    return certificate(objects, claims, {"w": [{"rule": "line"}]}) | {"statement": statement}


def with_an_inverse_defined_nowhere():
    """Every identity about such a formula is true, as there is no point at which it could fail."""
    objects = {"inverse": {"kind": "formula", "text": "(y - s)/m + 0*log(-1)"}}
    statement = VALID["inverse"]["statement"]
    return certificate(objects, [claim("identity", "inverse inverse", "1")], {}) | {"statement": statement}


FAULTS = [
    Fault("atom-poor-exhibit", "one bad exhibit refutes nothing", with_a_poor_exhibit(), 1, OPEN),
    fault("atom", "corrected", "the counterexample has a flat piece", ID, "relu/thm-3.2-corrected", 1, BROKEN),
    fault("atom", "maybe", "the claim allows that there is no atom", "claims.4.lower", "0", 1, "needs the exhibit"),
    fault("atom", "open-hypothesis", "f(1) may be 1 + 10^-100", "claims.1.upper", nudged(TINY), 1, "too wide"),
    fault("atom", "unchecked-hypothesis", "nothing shows that f <= 1", "claims.3", GONE, 1, MISSING),
    fault("atom", "law-for-network", "a parameter of the wrong kind", f"{INSTANCE}.f", "law", 2, "expected a network"),
    fault("clip", "corrected", "the printed layer stands for the right one", ID, "gan/clip-corrected", 1, MISSING),
    fault("clip", "other-radius", "the networks are those of R = 1", f"{INSTANCE}.R", nudged(TINY), 1, MISSING),
    fault("clip", "negative-radius", "R = -1", f"{INSTANCE}.R", "-1", 1, BROKEN),
    fault("clip", "huge-radius", "R has 2,000 digits", f"{INSTANCE}.R", "9" * 2000, 2, "too many bits"),
    fault("clip", "own-layer", "the file names the object", f"{INSTANCE}.layer", "layer", 2, "unknown field"),
    fault("clip", "no-instance", "nothing is checked", "statement.instances", [], 1, "no instance"),
    fault(
        "clip",
        "asymptotic",
        "no certificate can decide it",
        "statement",
        {"id": "gan/thm-2", "instances": [{}]},
        1,
        "no certificate decides",
    ),
    fault("threshold", "rough", "beta is below 1", f"{INSTANCE}.beta", "1/2", 1, BROKEN),
    fault("threshold", "other-point", "the values are for another k", f"{INSTANCE}.k", "1", 1, MISSING),
    fault(
        "threshold", "for-all", "one instance of a statement for all", ID, "gan/threshold-corrected", 2, "unknown field"
    ),
    fault("doubling", "interval", "shown on [0, 1], not on the line", "claims.0.on", ["0", "1"], 1, MISSING),
    fault("doubling", "nearly", "equal within 10^-100", "claims.0.upper", nudged(TINY), 1, OPEN),
    fault("doubling", "itself", "one side is compared with itself", "claims.0.of.1", "twice", 1, MISSING),
    fault("inverse", "partial", "the last identity is left out", "claims.4", GONE, 1, MISSING),
    fault("inverse", "either", "an identity is claimed true or false", "claims.2.lower", "0", 1, OPEN),
    Fault("inverse-nowhere", "the exhibit is never defined", with_an_inverse_defined_nowhere(), 1, BROKEN),
]
