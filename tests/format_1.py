"""Small objects, witnesses and certificates, written by hand in format 1."""

import struct
from base64 import b64encode

from mutation.trials import reset_bounds

HEAD = {"format": "exactgen-certificate", "version": 1}
UNIT, HALVES, WHOLE = ["0", "1"], ["0", "1/2", "1"], 2**60
NORMAL = {"mean": "1/2", "deviation": "1/4"}


def network(*layers, **fields):
    records = [
        {
            "shape": [len(rows), len(rows[0])],
            "entries": [[i, j, str(x)] for i, row in enumerate(rows) for j, x in enumerate(row) if x],
            "bias": list(map(str, bias)),
        }
        for rows, bias in layers
    ]
    return {"kind": "network", "layers": records, **fields}


def law(record, *latent):
    return {"kind": "pushforward", "network": record, "latent": list(latent)}


def histogram(weights, *edges):
    return {"kind": "histogram", "weights": weights} | ({"edges": list(edges)} if edges else {})


def points(*rows, **fields):
    return {"kind": "points", "points": [list(map(str, row)) for row in rows], **fields}


def packed(name, code, *numbers):
    data = b64encode(struct.pack(f"<{len(numbers)}{code}", *numbers)).decode()
    return {"kind": "points", "dimension": 1, "denominator": "3", name: data}


def density(text):
    return {"kind": "density", "formula": text}


def formula(text):
    return {"kind": "formula", "text": text}


def shipped(tails, heads, masses, apexes, heights):
    fields = {"from": tails, "to": heads, "apexes": apexes}
    return fields | {"masses": list(map(str, masses)), "heights": list(map(str, heights))}


def certificate(quantity, about, *witnesses, **fields):
    """With one claim, whose bounds are the kernel's."""
    objects = {}
    for name, record in zip("abcd", about, strict=False):
        if "network" in record:
            objects[f"{name}-network"] = record["network"]
        objects[name] = record | ({"network": f"{name}-network"} if "network" in record else {})
    claim = {"quantity": quantity, "of": list("abcd"[: len(about)]), **fields, "lower": "0", "upper": "0"}
    claim |= {"witness": "w"} if witnesses else {}
    found = HEAD | {"objects": objects, "claims": [claim], "witnesses": {"w": list(witnesses)} if witnesses else {}}
    reset_bounds(found)
    return found


FOLD = ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])
SPLIT = ([[1], [1], [1]], [0, "-1/2", 0])
ZIGZAG = law(network(SPLIT, FOLD, ([[0, 0, 1], [2, -4, 0]], [0, 0])), UNIT)
TENT = law(network(SPLIT, ([[0, 0, 1], [2, -4, 0]], [0, 0]), rounded="float32"), UNIT)
RAMP = law(network(([[1], [1]], ["-1/4", "-1/2"]), ([[1, 2]], ["1/8"])), UNIT)
CREASE = ([[1, 0], [0, 1], [1, -1]], [0, 0, 0])
SHEET = law(network(CREASE, ([["1/2", 0, "1/4"], [0, "3/4", 0]], ["1/8", "1/8"])), UNIT, UNIT)
HEAP = law(network(CREASE, ([[1, "1/2", -1]], [0])), UNIT, ["-1/2", "1"])
BELL = law(network(([[1]], [0]), ([[1]], [0])), NORMAL)
SQUASHED = law(network(([[2]], [-1]), squash={"function": "sigmoid", "scale": ["2"], "shift": ["-1/2"]}), UNIT)
BARS, SQUARE, TILES = histogram([1, 0, 3], ["0", "1/4", "1/2", "1"]), histogram([[1]]), histogram([[1, 2], [3, 4]])
LEFT, RIGHT = histogram([[1, 2], [0, 0]]), histogram([[0, 0], [1, 2]], HALVES, HALVES)
PAIR, GRID = points(["1/4", "1/2"], ["3/4", "1/2"], weights=[1, "1"]), {"kind": "grid", "weights": [[1, 0], [2, 1]]}
DOTS = {"kind": "points", "dimension": 1, "denominator": "4", "numerators": ["1", "3", "3"], "weights": [2, 1, 1]}
CRITIC = network(([[1, -1], [1, 1]], [0, -1]), ([[1, -2]], [0]))

MOMENTS, LINE, COLUMNS = {"rule": "moments"}, {"rule": "line"}, {"rule": "columns"}
PLAN = {"rule": "plan", "precision": 2} | shipped([0, 2], [1, 3], [1, 1], [1, 3], [0, 2])
PIECES = {"rule": "pieces", "rounds": [{"halve": [0]}, {"halve": [0, 1]}]}
PIECES |= shipped([0, 1, 2, 3], [0, 1, 0, 1], [WHOLE // 4] * 4, [0, 1], [0, 0])
FAR = {"rule": "pieces", "rounds": []} | shipped([0, 1], [0, 0], [WHOLE // 2] * 2, [0], [0])
FLUX = {"rule": "flux", "edges": [HALVES] * 2, "exponent": 20, "flux": [2**20 // 3, 2**21 // 3, 0, 0]}
POTENTIAL = {"rule": "potential", "edges": [HALVES] * 2, "potential": [2**20 * (i // 3) for i in range(9)]}
RASTER = {"rule": "raster", "box": [UNIT] * 2, "cells": [12, 12], "rest": [MOMENTS, COLUMNS]}
STAND_IN = {"rule": "stand-in", "side": 0, "noise": 3, "squash": 3, "then": [LINE]}

DISTANCES = {
    "bernstein": (density("1 + x^2"), BARS, {"rule": "bernstein", "halvings": 6}),
    "columns": (TILES, histogram([[1, 0, 2]]), COLUMNS),
    "density": (density("1 + x"), histogram([5, 7]), {"rule": "density", "tolerance": "1/1000"}),
    "flux": (LEFT, RIGHT, FLUX, POTENTIAL),
    "flux-on-a-line": (
        BARS,
        histogram([1]),
        FLUX | {"edges": [HALVES], "flux": [2**18]},
        POTENTIAL | {"edges": [HALVES], "potential": [0, 2**29, 2**30]},
    ),
    "line": (RAMP, BARS, LINE),
    "line-packed": (packed("float64", "d", 0.1, 2.5), packed("int64", "q", 1, -2, 4), LINE),
    "line-spaced": (HEAP, DOTS, LINE | {"bits": 32, "spacing": "1/64"}),
    "moments": (SHEET, GRID, MOMENTS),
    "pieces": (SQUARE, PAIR, PIECES),
    "pieces-of-a-sheet": (SHEET, points([3, 2]), FAR),
    "pieces-on-a-line": (histogram([1]), DOTS, PIECES),
    "plan": (points([0, 0], [10, 1]), points([1, 2], [11, "1/2"]), PLAN),
    "plan-on-a-grid": (GRID, PAIR, PLAN),
    "proportional": (density("1 + x"), density("2*x + 2"), {"rule": "proportional"}),
    "raster": (SHEET, TILES, RASTER | {"cells": [5, 4]}),
    "raster-on-a-line": (HEAP, BARS, RASTER | {"box": [["-1", "2"]], "cells": [16], "rest": [LINE]}),
    "same": (histogram([1, 1]), law(network(SPLIT, ([[2, -4, 0]], [0])), UNIT), {"rule": "same"}),
    "shared-noise": (ZIGZAG, TENT, {"rule": "shared-noise"}),
    "stand-in-noise": (BELL, BARS, STAND_IN),
    "stand-in-squash": (DOTS, SQUASHED, STAND_IN | {"side": 1}),
    "strips": (ZIGZAG, SQUARE, {"rule": "strips", "strips": ["4"]}),
    "tube": (TENT, TILES, {"rule": "tube", "level": "8/5", "radius": "1/16"}, MOMENTS),
    "via": (RAMP, DOTS, {"rule": "via", "law": BARS, "first": [LINE], "second": [LINE]}),
}
PARTS, EFFORT = {"method": "parts"}, {"boxes": 20, "tolerance": "1/100"}
WAVE, SIDES = formula("sin(3*x) + abs(x - y)/2"), {"x": UNIT, "y": ["-1", "1"]}
SQUARES = {"squares": [{"weight": "1", "root": "x - y"}]}
