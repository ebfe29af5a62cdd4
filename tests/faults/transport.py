"""Faults against the rules plan, pieces, flux, potential and raster."""

from faults import TINY, Fault, certificate, changed, claim, nudged

UNIT, HALVES = ["0", "1"], [["0", "1/2", "1"]] * 2
SQUARE = {"kind": "histogram", "weights": [[1]]}
IDENTITY = {"kind": "network", "layers": [{"shape": [2, 2], "entries": [[0, 0, "1"], [1, 1, "1"]], "bias": ["0", "0"]}]}
SHEET = {"kind": "pushforward", "network": "network", "latent": [UNIT, UNIT]}


def points(*rows):
    return {"kind": "points", "points": [list(map(str, row)) for row in rows]}


def between(first, second, lower, upper, *witnesses, **objects):
    claims = [claim("w1", "a b", lower, upper, ground="l1", witness="w")]
    return certificate(objects | {"a": first, "b": second}, claims, {"w": list(witnesses)})


PLAN = {"rule": "plan", "precision": 0, "from": [0, 2], "to": [1, 3], "masses": ["1", "1"]}
PLAN |= {"apexes": [1, 3], "heights": ["0", "0"]}
PIECES = {"rule": "pieces", "rounds": [{"halve": [0]}], "from": [0, 1], "to": [0, 0], "masses": [str(2**59)] * 2}
PIECES |= {"apexes": [0], "heights": ["0"]}
FLUX = {"rule": "flux", "edges": HALVES, "exponent": 28, "flux": [2**27, 2**27, 0, 0]}
POTENTIAL = {"rule": "potential", "edges": HALVES, "potential": [2**20 * (node // 3) for node in range(9)]}
RASTER = {"rule": "raster", "box": [["0", "1"], ["0", "1"]], "cells": [32, 32], "rest": [{"rule": "columns"}]}
LEFT, RIGHT = (SQUARE | {"weights": weights} for weights in ([[1], [0]], [[0], [1]]))
VALID = {
    "plan": between(points([0, 0], [10, 0]), points([1, 0], [11, 0]), "1", "1", PLAN),
    "pieces": between(SQUARE, points([2, 2]), "299/100", "301/100", PIECES),
    "flux": between(LEFT, RIGHT, "49/100", "51/100", FLUX, POTENTIAL),
    "raster": between(SHEET, SQUARE, "0", "1/50", RASTER, network=IDENTITY),
}
LOWER, UPPER = "the lower bound is not proved", "the upper bound is not proved"
W, V, CLAIM = "witnesses.w.0", "witnesses.w.1", "claims.0"


def fault(base, name, words, path, value, status, reason):
    return Fault(f"{base}-{name}", words, changed(VALID[base], path, value), status, reason)


FAULTS = [
    fault("plan", "upper", "10^-100 below the truth", f"{CLAIM}.upper", nudged(-TINY), 1, UPPER),
    fault("plan", "lower", "10^-100 above the truth", f"{CLAIM}.lower", nudged(TINY), 1, LOWER),
    fault("plan", "crossed", "a dearer plan", f"{W}.to", [3, 1], 1, UPPER),
    fault("plan", "short", "half the mass stays behind", f"{W}.masses", ["1", "0"], 1, UPPER),
    fault("plan", "negative-mass", "a shipment that earns", f"{W}.masses", ["3", "-1"], 2, "none of them negative"),
    fault("plan", "negative-index", "an index from the end", f"{W}.from.0", -4, 2, "indices from 0 to 3"),
    fault("plan", "steep", "heights that no 1-Lipschitz function takes", f"{W}.heights.1", "20", 1, LOWER),
    fault("plan", "precision", "a lattice past the limit", f"{W}.precision", 4097, 2, "from 0 to 4096"),
    fault("plan", "apexes", "more apexes than points", f"{W}.apexes", [1] * 5, 2, "at most as many apexes"),
    fault("pieces", "upper", "10^-100 below the truth", f"{CLAIM}.upper", str(3 - TINY), 1, UPPER),
    fault("pieces", "lower", "10^-100 above the truth", f"{CLAIM}.lower", str(3 + TINY), 1, LOWER),
    fault("pieces", "one-piece", "the nearer piece is shipped twice", f"{W}.from", [1, 1], 1, UPPER),
    fault("pieces", "other-norm", "bounds that hold under l1 only", f"{CLAIM}.ground", "l2", 1, LOWER),
    fault("pieces", "halved-twice", "one piece twice in a round", f"{W}.rounds.0.halve", [0, 0], 1, "increasing order"),
    fault("pieces", "no-such-piece", "a piece that was never cut", f"{W}.rounds", [], 2, "indices from 0 to 0"),
    fault("flux", "upper", "10^-100 below the truth", f"{CLAIM}.upper", str((1 - 2 * TINY) / 2), 1, UPPER),
    fault("flux", "lower", "10^-100 above the truth", f"{CLAIM}.lower", str((1 + 2 * TINY) / 2), 1, LOWER),
    fault("flux", "astray", "one row flows the wrong way", f"{W}.flux.0", -(2**27), 1, UPPER),
    fault("flux", "overflow", "the least int64", f"{W}.flux.0", -(2**63), 2, "size at most"),
    fault("flux", "outer-faces", "entries for the boundary", f"{W}.flux", [0] * 12, 2, "expected 4 entries"),
    fault("flux", "uncovered", "the grid is 10^-100 short", f"{W}.edges.0.2", nudged(-TINY), 1, "does not cover"),
    fault("flux", "exponent", "a unit below the rounding", f"{W}.exponent", 2**62, 1, "only held to"),
    fault("flux", "steep-potential", "one node is raised", f"{V}.potential.8", 2**30, 1, LOWER),
    fault("flux", "potential-overflow", "a value past 2^30", f"{V}.potential.8", 2**62, 2, "size at most"),
    fault("raster", "outside", "the box is 10^-100 short", f"{W}.box.0.1", nudged(-TINY), 1, "leaves the box"),
    fault("raster", "coarse", "one cell, whose drawing is not free", f"{W}.cells", [1, 1], 1, UPPER),
    fault("raster", "no-rest", "nothing bounds the raster's distance", f"{W}.rest", [], 1, "no witness gives"),
    fault("raster", "too-fine", "a side past the limit", f"{W}.cells.0", 4097, 2, "from 1 to 4096"),
]
