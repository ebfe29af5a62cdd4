"""Faults against the quantities on formulas, the object density, and the rules density, bernstein and proportional."""

from faults import TINY, Fault, certificate, changed, claim, nudged

UNIT = {"x": ["0", "1"]}
LOWER, UPPER = "the lower bound is not proved", "the upper bound is not proved"
UNDEFINED = "not shown to be defined"


def about(quantity, texts, lower, upper=None, witness=None, **fields):
    objects = {name: {"kind": "formula", "text": text} for name, text in zip("fg", texts, strict=False)}
    named = {"witness": "w"} if witness else {}
    claims = [claim(quantity, " ".join(objects), lower, upper, **fields, **named)]
    return certificate(objects, claims, {"w": [witness]} if witness else {})


def density(text):
    return {"kind": "density", "formula": text}


def against(text, other, lower, upper, witness):
    claims = [claim("w1", "p q", lower, upper, ground="l2", witness="w")]
    return certificate({"p": density(text), "q": other}, claims, {"w": [witness]})


HALVES = {"kind": "histogram", "weights": [1, 3]}
SQUARES = {"squares": [{"weight": "1", "root": "x - 1"}]}
VALID = {
    "identity": about("identity", ["sqrt(x)^2", "x"], "1"),
    "inequality": about("inequality", ["2*x", "x^2 + 1"], "1", "1", SQUARES, box={"x": [None, None]}, strict="no"),
    "counterexample": about("inequality", ["x", "x^2"], "0", "0", {"point": {"x": "1/2"}}, box=UNIT, strict="no"),
    "value": about("value", ["x/x"], "1", at={"x": "2"}),
    "minimum": about("minimum", ["sqrt(x)"], "0", box=UNIT),
    "integral": about("integral", ["abs(x - 1/2)"], "24/100", "26/100", box=UNIT),
    "lipschitz": about("lipschitz", ["abs(x - 1/3)"], "1", box=UNIT, ground="l2"),
    "density": against("x", HALVES, "0", "1/23", {"rule": "density", "tolerance": "1/1000"}),
    "bernstein": against("x", HALVES, "1/24", "1/24", {"rule": "bernstein", "halvings": 4}),
    "proportional": against("exp(x)", density("3*exp(x)"), "0", "0", {"rule": "proportional"}),
}
F, G, BOX, WITNESS = "objects.f.text", "objects.g.text", "claims.0.box", "witnesses.w.0"
WIDE = "(a + b + 1e100)^16*(c + d + 3e100)^16" + "*1" * 500


def fault(base, name, words, path, value, status, reason):
    return Fault(f"{base}-{name}", words, changed(VALID[base], path, value), status, reason)


FAULTS = [
    fault("identity", "sign-lost", "sqrt(x^2) is |x|", F, "sqrt(x^2)", 1, LOWER),
    fault("identity", "nearly", "false by 10^-100", G, "x + 1e-100", 1, LOWER),
    fault("identity", "nowhere", "a side that is never defined", F, "1/(x - x)", 1, "always zero"),
    fault("identity", "look-alike", "a Cyrillic letter for x", G, "\u0445", 2, "cannot hold the character"),
    fault("identity", "tower", "a tower of powers", G, "9^9^9^9", 2, "factors in a power"),
    fault("identity", "copies", "500 copies of a polynomial of 20 MB", G, WIDE, 2, "bits in an expanded formula"),
    fault("identity", "unprintable", "too long once written out", G, "x" + "+1e999*x" * 30, 2, "characters in a"),
    fault("inequality", "nearly", "false by 10^-100 at x = 1", F, "2*x + 1e-100", 1, LOWER),
    fault("inequality", "strict", "the sides meet at x = 1", "claims.0.strict", "yes", 1, LOWER),
    fault(
        "inequality", "negative-weight", "a square is added", f"{WITNESS}.squares.0.weight", "-1", 1, "weight is not"
    ),
    fault("inequality", "free-variable", "the box omits y", F, "2*x + y", 2, "y is missing"),
    fault("counterexample", "outside", "the point is outside the box", BOX, {"x": ["1", "2"]}, 1, "not inside"),
    fault("counterexample", "undefined", "a side has no value there", G, "1/(2*x - 1)", 1, UPPER),
    fault("value", "undefined", "x/x at 0", "claims.0.at.x", "0", 1, UNDEFINED),
    fault("value", "pi", "a value is given for pi", "claims.0.at", {"x": "2", "pi": "3"}, 2, "not the name of"),
    fault("minimum", "outside-domain", "the box starts at -10^-100", f"{BOX}.x.0", str(-TINY), 1, UNDEFINED),
    fault("minimum", "hidden-pole", "a pole times zero", F, "x + 0/(x - 1/3)", 1, UNDEFINED),
    fault("minimum", "narrow-dip", "a dip 10^-100 wide", F, "x - max(0, 1 - 1e100*abs(x - 1/3))", 1, LOWER),
    fault("minimum", "unbounded", "a half-line", f"{BOX}.x.1", None, 2, "bounded box"),
    fault(
        "integral",
        "narrow-peak",
        "mass in a width of 10^-50",
        F,
        "1/4 + max(0, 1e50 - 1e100*abs(x - 1/3))",
        1,
        "bound is not proved",
    ),
    fault("integral", "hidden-log", "log of a negative number, times zero", F, "1/4 + 0*log(x - 2)", 1, UNDEFINED),
    fault("lipschitz", "narrow-step", "a step 10^-100 wide", F, "x + min(1, max(0, 1e100*(x - 1/3)))", 1, UPPER),
    fault("lipschitz", "root", "the slope is infinite at 0", F, "sqrt(x)", 1, UNDEFINED),
    fault("lipschitz", "undefined", "the derivative is defined, the formula is not", F, "log(x - 2)", 1, UNDEFINED),
    fault("density", "below-truth", "10^-100 below 1/24", "claims.0.upper", f"{10**100 - 24}/{24 * 10**100}", 1, UPPER),
    fault("density", "other-cube", "a histogram on [0, 2]", "objects.q.edges", [["0", "1", "2"]], 1, "must fill"),
    fault("density", "negative", "negative near 0", "objects.p.formula", "x - 1e-100", 2, "is negative"),
    fault("density", "zero", "no mass", "objects.p.formula", "0*x", 2, "not found to be positive"),
    fault("bernstein", "lower", "10^-100 above the truth", "claims.0.lower", nudged(TINY), 1, LOWER),
    fault("bernstein", "upper", "10^-100 below the truth", "claims.0.upper", nudged(-TINY), 1, UPPER),
    fault("bernstein", "no-polynomial", "a square root", "objects.p.formula", "sqrt(x)", 1, "polynomial density"),
    fault("proportional", "nearly", "off by 10^-100", "objects.q.formula", "3*exp(x) + 1e-100", 1, "proportional"),
]
