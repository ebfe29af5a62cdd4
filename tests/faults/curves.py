"""Faults against the rules strips, tube, columns, via, moments, line and same."""

from faults import TINY, Fault, certificate, changed, claim, nudged

# t ↦ (t, a zigzag that crosses the unit square four times).
ZIGZAG = {
    "kind": "network",
    "layers": [
        {"shape": [4, 1], "entries": [[i, 0, "1"] for i in range(4)], "bias": ["0", "-1/4", "-1/2", "-3/4"]},
        {
            "shape": [2, 4],
            "entries": [[0, 0, "1"], [1, 0, "4"], [1, 1, "-8"], [1, 2, "8"], [1, 3, "-8"]],
            "bias": ["0", "0"],
        },
    ],
}
SQUARE = {"kind": "histogram", "weights": [[1]]}
STRIPS = {"rule": "strips", "strips": ["4"]}


def against(target, lower, upper, *witnesses):
    law = {"kind": "pushforward", "network": "network", "latent": [["0", "1"]]}
    claims = [claim("w1", "law target", lower, upper, ground="l1", witness="w")]
    return certificate({"network": ZIGZAG, "law": law, "target": target}, claims, {"w": list(witnesses)})


VIA = {"rule": "via", "law": SQUARE, "first": [STRIPS], "second": [{"rule": "columns"}]}
VALID = {
    "strips": against(SQUARE, "1/25", "1/12", STRIPS),
    "tube": against(SQUARE, "1/25", "2", {"rule": "tube", "level": "1", "radius": "1/12"}, {"rule": "moments"}),
    "via": against({"kind": "histogram", "weights": [[1, 1], [1, 1]]}, "1/25", "1/12", VIA),
}
LOWER, UPPER = "the lower bound is not proved", "the upper bound is not proved"
WITNESS, LAST = "witnesses.w.0", "objects.network.layers.1"
TANH = {"function": "tanh", "scale": ["1", "1"], "shift": ["0", "0"]}
NORMAL = {"mean": "1/2", "deviation": "1/32"}  # 16 deviations on each side are exactly [0, 1]


def fault(base, name, words, path, value, status, reason):
    return Fault(f"{base}-{name}", words, changed(VALID[base], path, value), status, reason)


FAULTS = [
    fault("strips", "upper", "10^-100 below what the rule gives", "claims.0.upper", nudged(-TINY), 1, UPPER),
    fault("strips", "shifted", "the curve is 10^-100 to the right", f"{LAST}.bias.0", nudged(TINY), 1, UPPER),
    fault("strips", "raised", "the curve is 10^-100 too high", f"{LAST}.bias.1", nudged(TINY), 1, UPPER),
    fault("strips", "other-target", "a target heavier on top", "objects.target.weights", [[1, 2]], 1, UPPER),
    fault("strips", "too-narrow", "twice as many strips as sweeps", f"{WITNESS}.strips", ["8"], 1, LOWER),
    fault("strips", "none", "no count", f"{WITNESS}.strips", [], 2, "one positive whole number"),
    fault("strips", "zero", "no strips", f"{WITNESS}.strips", ["0"], 2, "one positive whole number"),
    fault("strips", "fraction", "half a strip", f"{WITNESS}.strips", ["9/2"], 2, "one positive whole number"),
    fault("strips", "squashed", "the network ends in tanh", "objects.network.squash", TANH, 1, "about a curve"),
    fault("strips", "normal", "the noise is normal", "objects.law.latent.0", NORMAL, 1, "about a curve"),
    fault("strips", "line-rule", "the rule for a line", WITNESS, {"rule": "line"}, 1, "laws on a line"),
    fault("strips", "same-rule", "a curve said to be a square", WITNESS, {"rule": "same"}, 1, "not shown to be"),
    fault("strips", "columns-rule", "a curve as a histogram", WITNESS, {"rule": "columns"}, 1, "and a histogram"),
    fault("tube", "low-level", "a level below the density", f"{WITNESS}.level", "1/100", 1, LOWER),
    fault("tube", "negative-level", "a negative level", f"{WITNESS}.level", "-1", 2, "must not be negative"),
    fault("tube", "negative-radius", "a negative radius", f"{WITNESS}.radius", "-1", 2, "must not be negative"),
    fault("tube", "squashed", "the network ends in tanh", "objects.network.squash", TANH, 1, "about a curve"),
    fault("tube", "normal", "the noise is normal", "objects.law.latent.0", NORMAL, 1, "about a curve"),
    fault("via", "second-leg", "the second leg is not zero", "objects.target.weights.1", [1, 9], 1, LOWER),
    fault("via", "no-first-leg", "an empty first list", f"{WITNESS}.first", [], 1, "no witness gives an upper bound"),
    fault("via", "no-second-leg", "an empty second list", f"{WITNESS}.second", [], 1, "no witness gives an upper"),
    fault("via", "dimension", "a middle law on a line", f"{WITNESS}.law.weights", [1], 1, "dimensions 2 and 1"),
    fault("via", "not-a-law", "a network in the middle", f"{WITNESS}.law", ZIGZAG, 2, "expected a law"),
]
