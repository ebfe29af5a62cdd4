"""Faults against the quantities about networks, their laws, and classes of them."""

from faults import GONE, TINY, Fault, certificate, changed, claim, nudged


def network(*layers, **fields):
    """From pairs of a matrix and a bias."""
    records = [
        {
            "shape": [len(rows), len(rows[0])],
            "entries": [[i, j, str(value)] for i, row in enumerate(rows) for j, value in enumerate(row) if value],
            "bias": list(map(str, bias)),
        }
        for rows, bias in layers
    ]
    return {"kind": "network", "layers": records, **fields}


def about_law(generator, latent, *claims, witnesses=None, **others):
    law = {"kind": "pushforward", "network": "f", "latent": latent}
    return certificate({"f": generator, "law": law, **others}, list(claims), witnesses or {})


UNIT, NORMAL = ["0", "1"], {"mean": "0", "deviation": "1"}
TANH = {"function": "tanh", "scale": ["1"], "shift": ["0"]}
X, RELU, ZERO = network(([[1]], [0])), network(([[1]], [0]), ([[1]], [0])), network(([[0]], [0]))
TENT = [([[1], [1]], [0, "-1/2"]), *[([[2, -4], [2, -4]], [0, "-1/2"])] * 19]
CLASS = {"d": 1, "L": 1, "p": 1, "kappa": "1", "B": "1"}
COIN = {"kind": "points", "points": [["0"], ["1"]]}

VALID = {
    # relu(x − y), from two coincident neurons and a zero one; their line runs through two corners.
    "plane": about_law(
        network(([[1, -1], [2, -2], [0, 0]], [0, 0, 0]), ([[-1, 1, 5]], [0])),
        [UNIT, UNIT],
        claim("mass", "law", "1/2", box=[["0", "0"]]),
        claim("mean", "law", "1/6", axis=0),
        claim("covariance", "law", "1/18", axes=[0, 0]),
    ),
    "folded": about_law(network(*TENT, ([[2, -4]], [0])), [UNIT], claim("mass", "law", "1/3", box=[[None, "1/3"]])),
    # −tanh(relu(z)) for z uniform on [−1, 1].
    "squash": about_law(
        RELU | {"squash": TANH | {"scale": ["-1"]}},
        [["-1", "1"]],
        claim("mass", "law", "1/2", box=[["0", None]]),
        claim("mass", "law", "0", box=[[None, "-1"]]),
        claim("mean", "law", "-217/1000", "-216/1000", axis=0),
    ),
    "normal": about_law(
        RELU,
        [NORMAL],
        claim("mass", "law", "0", f"1/{10**30}", box=[["17", None]]),
        claim("mean", "law", "3989/10000", "399/1000", axis=0),
    ),
    # W1 from N(0, 1) to the origin is √(2/π) = 0.7978...
    "stand-in": about_law(
        X,
        [NORMAL],
        claim("w1", "law origin", "79/100", "81/100", ground="l2", witness="w"),
        witnesses={"w": [{"rule": "stand-in", "side": 0, "noise": 32, "squash": 2, "then": [{"rule": "line"}]}]},
        origin={"kind": "points", "points": [["0"]]},
    ),
    "graph": certificate(
        {"f": network(([[1], [1]], [0, -1]), ([[3, -3], [4, -4]], [0, 0])), "g": network(([[0], [0]], [0, 0]))},
        [claim("slope", "f", "5", ground="l2"), claim("highest", "f", "4"), claim("difference", "f g", "4")],
        {},
    ),
    "critic": certificate(
        {
            "f": RELU,
            "square": {"kind": "formula", "text": "x^2"},
            "coin": COIN,
            "even": {"kind": "histogram", "weights": [1]},
        },
        [
            claim("sup-norm", "f", "1", box=[UNIT]),
            claim("formula-error", "f square", "1/4", box=[UNIT]),
            claim("ipm", "coin even f", "0"),
            claim("rademacher", "coin f", "1/2", n=1),
        ],
        {},
    ),
    "class": certificate(
        {},
        [claim("covering-number", "", "2", "6", **CLASS, K=1, R="1", delta="4/5", witness="w")],
        {"w": [{"packing": [X, network(([[-1]], [0]))], "points": [["1"]], "steps": "3"}]},
    ),
}
LOWER, UPPER = "the lower bound is not proved", "the upper bound is not proved"
F, WITNESS, BUILT = "objects.f", "witnesses.w.0", "too many weights in a network that is built from others"


def fault(base, name, words, path, value, status, reason):
    return Fault(f"{base}-{name}", words, changed(VALID[base], path, value), status, reason)


def bent_at(place):
    """relu(x − place)."""
    return network(([[1]], [-place]), ([[1]], [0]))


def fan(size):
    """One input to many outputs."""
    return network(([[1]] * size, [0] * size))


FAULTS = [
    fault("plane", "open-box", "a box that misses the atom", "claims.0.box.0", [str(TINY), "1"], 1, LOWER),
    fault("plane", "moved-atom", "the atom is 10^-100 off the box", f"{F}.layers.1.bias.0", nudged(TINY), 1, LOWER),
    fault("plane", "mean", "10^-100 above the mean", "claims.1.lower", nudged(TINY), 1, LOWER),
    fault("plane", "covariance", "10^-100 below the variance", "claims.2.upper", nudged(-TINY), 1, UPPER),
    fault("plane", "zero-neuron", "the zero neuron is just active", f"{F}.layers.0.bias.2", nudged(TINY), 1, LOWER),
    fault("plane", "reversed-box", "a side from high to low", "claims.0.box.0", ["1", "0"], 2, "low to high"),
    fault("plane", "axis", "an output that is not there", "claims.1.axis", 1, 2, "from 0 to 0"),
    fault("plane", "not-a-float", "1/3 as a float32", F, network(([["1/3", 1]], [0]), rounded="float32"), 2, "marked"),
    fault("folded", "face", "the box is 10^-100 longer", "claims.0.box.0.1", nudged(TINY), 1, UPPER),
    fault("squash", "sign", "the scale's sign is dropped", f"{F}.squash.scale", ["1"], 1, UPPER),
    fault("squash", "zero-scale", "a scale of zero", f"{F}.squash.scale", ["0"], 2, "non-zero scale"),
    fault(
        "squash", "forgotten", "the mean before the tanh", "claims.2", claim("mean", "law", "-1/4", axis=0), 1, UPPER
    ),
    fault("squash", "within-range", "the tanh does reach the box", f"{F}.squash.scale", ["-2"], 1, UPPER),
    fault("squash", "atom-outside", "the atom is 10^-100 outside", f"{F}.squash.shift.0", nudged(-TINY), 1, LOWER),
    fault("squash", "atoms", "a quantity for curves", "claims.0", claim("atoms", "law", "1/2"), 1, "does not apply"),
    fault("normal", "no-tail", "no mass past 17 deviations", "claims.0.upper", "0", 1, UPPER),
    fault("normal", "no-deviation", "a deviation of zero", "objects.law.latent.0.deviation", "0", 2, "positive"),
    Fault(
        "normal-far-bend",
        "the network is zero within 16 deviations, and its mean is not",
        about_law(bent_at(17), [NORMAL], claim("mean", "law", "-1", "0", axis=0)),
        1,
        UPPER,
    ),
    fault("stand-in", "coarse", "too few pieces for these bounds", f"{WITNESS}.noise", 2, 1, LOWER),
    fault("stand-in", "own-error", "the witness states the error", f"{WITNESS}.error", "0", 2, "unknown field"),
    fault("stand-in", "side", "a stand-in for a point set", f"{WITNESS}.side", 1, 1, "only a network's law"),
    fault("stand-in", "skipped", "normal noise taken as uniform", WITNESS, {"rule": "line"}, 1, "piecewise-affine"),
    Fault(
        "stand-in-long-deviation",
        "a long number that would be copied into 400,000 weights",
        about_law(
            fan(200),
            [NORMAL | {"deviation": "7" * 10_000}],
            claim("w1", "law law", "0", ground="l2", witness="w"),
            witnesses={
                "w": [{"rule": "stand-in", "side": 0, "noise": 1024, "squash": 2, "then": [{"rule": "moments"}]}]
            },
        ),
        2,
        BUILT,
    ),
    fault("graph", "norm", "the l2 slope under l1", "claims.0.ground", "l1", 1, UPPER),
    fault(
        "graph", "unbounded", "a slope of 10^-100 far out", f"{F}.layers.1.entries.1.2", nudged(TINY), 1, "unbounded"
    ),
    fault("graph", "squashed", "the network ends in tanh", F, RELU | {"squash": TANH}, 1, "piecewise-linear"),
    Fault(
        "graph-far-bend",
        "two networks that agree only up to 10^100",
        certificate({"f": bent_at(10**100), "g": ZERO}, [claim("difference", "f g", "0")], {}),
        1,
        "unbounded",
    ),
    fault("critic", "squashed", "the critic ends in tanh", f"{F}.squash", TANH, 1, "ReLUs alone"),
    fault("critic", "sup-norm", "the box is 10^-100 longer", "claims.0.box.0.1", nudged(TINY), 1, UPPER),
    fault("critic", "error", "10^-100 below the gap at 1/2", "claims.1.upper", nudged(-TINY), 1, UPPER),
    fault("critic", "ipm", "an atom is moved by 10^-100", "objects.coin.points.0.0", nudged(TINY), 1, UPPER),
    fault("critic", "draws", "the value for one draw, claimed for two", "claims.3.n", 2, 1, LOWER),
    fault("class", "near", "two members only 2δ apart", f"{WITNESS}.points", [["4/5"]], 1, "not more than 8/5 apart"),
    fault("class", "outside", "a point outside the cube", f"{WITNESS}.points.0.0", nudged(TINY), 1, "outside the cube"),
    fault(
        "class", "heavy", "a weight above κ", f"{WITNESS}.packing.0.layers.0.entries.0.2", nudged(TINY), 1, "above 1"
    ),
    fault("class", "too-large", "members that exceed R", "claims.0.R", nudged(-TINY), 1, "not shown to stay within"),
    fault("class", "squashed", "a member that ends in tanh", f"{WITNESS}.packing.0.squash", TANH, 1, "ReLUs alone"),
    fault("class", "coarse", "a grid that does not cover", f"{WITNESS}.steps", "2", 1, "too coarse"),
    fault("class", "no-cover", "no grid", f"{WITNESS}.steps", GONE, 2, "is missing"),
]
