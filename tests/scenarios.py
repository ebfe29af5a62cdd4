"""Small commands that between them reach every part of the search. Each writes its certificate into out/."""

import json
import shlex
from pathlib import Path

import numpy as np

import exactgen as eg

_COMMANDS = """
distance hist:bars.csv samples:dots.csv
distance hist:bars.csv samples:dots.csv --metric tv
distance density:exp(x) hist:bars.csv --metric tv --gap 1/10
distance density:1+x^2 density:2-x^3
distance density:exp(x) hist:bars.csv --gap 1/4
distance density:1+x*y samples:few.csv --gap 1/2
distance samples:few.csv samples:others.csv
distance samples:many.csv samples:more.csv --gap 1/10
distance samples:wide.csv samples:wider.csv
distance grid:tiles.csv grid:large.csv --ground l1
distance grid:large.csv grid:turned.csv --ground l1
distance hist:tiles.csv hist:large.csv --gap 1/10
distance hist:tiles.csv samples:few.csv --gap 1/10
distance uniform:2 samples:more.csv
distance folded.json samples:few.csv --gap 1/4
distance folded.json hist:tiles.csv --gap 1/2
distance folded.json uniform:2 --gap 1/4
distance sheet.json hist:tiles.csv --gap 1/10
distance sheet.json twin.json --gap 1/2
distance curve.json hist:tiles.csv --gap 1/8
distance stairs.json uniform:1 --gap 1/4
distance tanh.json hist:bars.csv --latent normal --gap 1/10
distance bells.json samples:dots.csv
distance bells.json hist:bars.csv --metric tv --gap 1/10
certify bells.json --eps 1/10
distance samples:many.csv samples:more.csv --metric w2
distance samples:long.csv samples:dots.csv --period 1
distance hist:bars.csv samples:dots.csv --metric w2
distance density:1+x*y samples:few.csv --metric w2 --gap 1/2
distance bell-1.json bell-2.json --metric w2
distance bells.json samples:dots.csv --metric w2 --gap 1/4
certify hist:tiles.csv --s 3 --metric w2
certify hist:tiles.csv --s 3
certify hist:tiles.csv --s 1 --n 2
certify density:1+x*y --s 2 --n 2
distance three.json samples:few.csv --gap 1/2
distance three.json three-twin.json --gap 9/10
push three.json --event 'y1 + y2 <= 1' --gap 1/4
push curve.json --event 'y1*y1 <= y2'
push three.json --cdf 0.5,0.5 --gap 1/4
distance density:1+x density:2+2*x --metric tv
distance curve.json curve.json
distance faulty.json uniform:2 --gap 1/5
distance curve.json sheet.json --gap 1/4
distance three.json samples:few.csv --metric w2 --gap 1/2
distance hist:tiles.csv hist:large.csv --atol 1/10
distance samples:dots.csv samples:long.csv --metric w2
prove --claim 'x*x + y*y >= 2*x*y'
prove some.lemma halves
prove some.lemma squares
prove some.lemma parity
prove some.lemma same
prove some.lemma too_small
prove some.lemma folds
prove --claim 'abs(x) <= 2*relu(x) - x'
prove --claim 'relu(x) + relu(y) <= relu(x + y)'
push sheet.json --cdf 0.5,0.5
push tanh.json --latent normal --mass 0:
check relu/thm-4.4 --set s=2
check gan/lem-4-example
check gan/lem-3 --set 'f=sin(x)' --set eps=1/4
check gan/lem-8-corrected
check gan/perturbation
"""
_LEMMAS = """
sheet = network("sheet.json")
twin = network("twin.json")
stairs = network("stairs.json")

def halved(n: Nat, x):
    return x if n == 0 else relu(halved(n - 1, x)) / 2

@lemma
def halves(n: Nat, x):
    assume(x >= 0)
    assert halved(n, x) <= x

@lemma
def squares(x, y):
    assume(x * y == 1)
    assert x * x * y == x

@lemma
def parity(k: Int, m: Int):
    assert 2 * k != 2 * m + 1

@lemma
def same(x, y):
    assert sheet(x, y)[0] == twin(x, y)[0]

@lemma
def folds(x):
    assume(0 <= x <= 1)
    assert stairs(x) <= 2

@lemma
def too_small(n: Nat, x):
    assert halved(n, x) <= 1
"""
_OUTPUT = {"push": ["--certificate", "out/c.json"], "check": ["-o", "out"]}
COMMANDS = [
    [*words, *_OUTPUT.get(words[0], ["-o", "out/c.json"])] for words in map(shlex.split, _COMMANDS.strip().splitlines())
]


def _plan():
    """No command asks for a plan."""
    result = eg.w2("samples:few.csv", "samples:others.csv")
    assert all(found.plan and found.potentials for found in (result, eg.w1("samples:few.csv", "samples:others.csv")))
    result.certificate.save("out/c.json")
    print(json.dumps({"w2": {"lower": str(result.lower), "upper": str(result.upper)}}))


def _holder_ipm():
    """No command asks for this metric."""
    result = eg.holder_ipm("hist:bars.csv", "density:exp(x)", beta=2, gap="1/2")
    result.certificate.save("out/c.json")
    print(json.dumps({"ipm": {"lower": str(result.lower), "upper": str(result.upper)}}))


COMMANDS += [_holder_ipm, _plan]


def write_inputs():
    rng = np.random.default_rng(0)
    large = rng.integers(1, 9, (12, 12))
    tables = {"bars": [1, 0, 3], "dots": [0.25, 0.5, 2], "tiles": [[1, 2, 3], [4, 1, 2], [2, 5, 1]]}
    tables |= {"large": large, "turned": large.T}
    tables |= {
        name: rng.integers(0, 1000, (n, 2)) / 1000
        for name, n in (("few", 7), ("others", 5), ("many", 300), ("more", 200))
    }
    tables["long"] = np.arange(1, 151) / 200
    for sd in (1, 2):
        Path(f"bell-{sd}.json").write_text(json.dumps({"kind": "normal", "mean": [0], "sd": sd}))
    tables |= {name: rng.integers(0, 1000, (210, 8)) for name in ("wide", "wider")}
    for name, table in tables.items():
        np.savetxt(f"{name}.csv", table, "%g", ",")
    crease, fold = ([[1, 0], [0, 1], [1, -1]], [0, 0, 0]), ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])
    ramps, faulty = ([[1], [1], [1]], [0, "-1/2", 0]), [[2, "-3.99", 0], [2, "-3.99", 0], [0, 0, 1]]
    networks = {
        "folded": eg.build("hist:tiles.csv", s=16),
        "sheet": eg.Network([crease, ([["1/2", 0, "1/4"], [0, "3/4", 0]], ["1/8", "1/8"])]),
        "twin": eg.Network([crease, ([["1/2", 0, "1/4"], [0, "3/4", "1/1000"]], ["1/8", "1/8"])]),
        "curve": eg.Network([([[1], [1]], [0, "-1/2"]), ([[1, 0], [2, -4]], [0, 0])]),
        "stairs": eg.Network([ramps, *[fold] * 24, ([[2, -4, 1]], [0])]),
        "three": eg.Network([([[1, 1, -1], [1, -1, 1]], [0, 0]), ([[1, 0], [1, -1]], [0, 0])]),
        "faulty": eg.Network([ramps, (faulty, fold[1]), *[fold] * 5, ([[0, 0, 1], [2, -4, 0]], [0, 0])]),
        "three-twin": eg.Network([([[1, 1, -1], [1, -1, 1]], [0, 0]), ([[1, 0], [1, -1]], [0, "1/8"])]),
        "tanh": eg.Network([([[1]], [0]), ([[2]], [-1])], final="tanh"),
    }
    bells = [{"kind": "normal", "mean": [mean], "sd": "1/2"} for mean in (0, 2)]
    Path("bells.json").write_text(json.dumps({"kind": "mixture", "laws": bells}), encoding="utf-8")
    Path("some.lemma").write_text(_LEMMAS, encoding="utf-8")
    for name, network in networks.items():
        network.save(Path(f"{name}.json"))
