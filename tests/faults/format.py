"""Faults of the file, the frame, the objects and the claims, whatever the rule."""

from faults import GONE, TINY, Fault, as_bytes, certificate, changed, claim, nudged

# The law has density 2 up to 1/4, and 2/3 from there to 1.
NETWORK = {
    "kind": "network",
    "layers": [
        {"shape": [2, 1], "entries": [[0, 0, "1"], [1, 0, "1"]], "bias": ["0", "-1/2"]},
        {"shape": [1, 2], "entries": [[0, 0, "1/2"], [0, 1, "1"]], "bias": ["0"]},
    ],
}
LINE = certificate(
    {
        "network": NETWORK,
        "law": {"kind": "pushforward", "network": "network", "latent": [["0", "1"]]},
        "target": {"kind": "histogram", "weights": [1, 3], "edges": [["0", "1/2", "1"]]},
        "atoms": {"kind": "points", "points": [["-1"], ["3"]], "weights": [1, 3]},
    },
    [
        claim("w1", "law target", "1/4", ground="l2", witness="line"),
        claim("tv", "law target", "5/12", witness="parts"),
        claim("w1", "target atoms", "2", ground="l1", witness="line"),
        claim("depth", "network", "2"),
        claim("width", "network", "2"),
        claim("connectivity", "network", "5"),
    ],
    {"line": [{"rule": "line"}], "parts": [{"method": "parts"}]},
)
PLANE = certificate(
    {"a": {"kind": "points", "points": [["0", "0"]]}, "b": {"kind": "points", "points": [["3", "4"]]}},
    [claim("w1", "a b", "5", ground="l2", witness="means")],
    {"means": [{"rule": "moments"}]},
)
VALID = {"line": LINE, "plane": PLANE}

TEXT = as_bytes(LINE)
LAYER = "objects.network.layers.0"
LOWER, UPPER = "the lower bound is not proved", "the upper bound is not proved"
NOT_RATIONAL = "expected a rational"


def line(name, fault, path, value, status, reason):
    return Fault(name, fault, changed(LINE, path, value), status, reason)


def text(name, fault, old, new, reason):
    assert old in TEXT, name
    return Fault(name, fault, TEXT.replace(old, new, 1), 2, reason)


def apart(bits, offset):
    """Two atoms, 1 apart, that are equal once rounded to a float or wrapped to a machine word."""
    value = 2**bits + offset
    objects = {key: {"kind": "points", "points": [[str(x)]]} for key, x in (("a", value), ("b", value + 1))}
    content = certificate(objects, [claim("w1", "a b", "0", ground="l2", witness="w")], {"w": [{"rule": "line"}]})
    return Fault(f"atoms-at-{value}", f"atoms 1 apart, near 2^{bits}, claimed equal", content, 1, "is exactly 1")


def heavy(bits, offset):
    value = 2**bits + offset
    objects = {
        key: {"kind": "grid", "weights": weights} for key, weights in (("a", [value] * 2), ("b", [value, value + 1]))
    }
    content = certificate(objects, [claim("tv", "a b", "0", witness="w")], {"w": [{"method": "parts"}]})
    return Fault(f"masses-of-{value}", f"masses 1 apart, near 2^{bits}, claimed equal", content, 1, UPPER)


def nested(levels):
    witness = {"rule": "line"}
    for _ in range(levels):
        witness = {"rule": "via", "law": {"kind": "grid", "weights": [1]}, "first": [witness], "second": []}
    return witness


FILE = [
    Fault("empty-file", "no bytes", b"", 2, "not valid JSON"),
    Fault("truncated", "the second half is missing", TEXT[: len(TEXT) // 2], 2, "not valid JSON"),
    Fault("last-brace-missing", "the last brace is missing", TEXT[:-2], 2, "not valid JSON"),
    Fault("two-documents", "a second object follows", TEXT + b"{}", 2, "not valid JSON"),
    Fault("not-an-object", "a list of certificates", [LINE], 2, "expected an object"),
    Fault("not-utf-8", "UTF-16", TEXT.decode().encode("utf-16"), 2, "not UTF-8"),
    text("duplicate-bound", "a false bound, then a true one", b'"upper"', b'"upper": "0", "upper"', "appears twice"),
    text("duplicate-escaped", "one key in two spellings", b'"upper"', b'"\\u0075pper": "0", "upper"', "appears twice"),
    text("duplicate-object", "two objects of one name", b'"atoms": {', b'"target": {', "appears twice"),
    text("float-bound", "a JSON float as a bound", b'"upper": "1/4"', b'"upper": 0.25', "is not exact"),
    text("infinite-bound", "Infinity as a bound", b'"upper": "1/4"', b'"upper": Infinity', "is not exact"),
    text("nan-bound", "NaN as a bound", b'"lower": "1/4"', b'"lower": NaN', "is not exact"),
    text("float-version", "1.0 for 1", b'"version": 1', b'"version": 1.0', "is not exact"),
    text("long-integer", "a JSON integer of 4,301 digits", b"[1, 3]", b"[1, " + b"3" * 4301 + b"]", "not valid JSON"),
]
FRAME = [
    line("unknown-format", "another format", "format", "certificate", 2, "unknown format"),
    line("unknown-version", "a later version", "version", 3, 2, "unknown version"),
    line("boolean-version", "true for 1", "version", True, 2, "expected an integer"),
    line("unknown-top-field", "a field that the format lacks", "valid", True, 2, "unknown field 'valid'"),
    line("no-claims", "nothing is claimed", "claims", [], 1, "makes no claim"),
    line("claims-missing", "no list of claims", "claims", GONE, 2, "'claims' is missing"),
    line("null-statement", "null for a statement", "statement", None, 2, "expected an object"),
    line("unknown-statement", "no such ID", "statement", {"id": "relu/0", "instances": []}, 2, "unknown statement"),
    line(
        "no-instances", "a statement on nothing", "statement", {"id": "relu/thm-4.4", "instances": []}, 1, "no instance"
    ),
    line("escape-in-name", "a name that clears the screen", "objects.\x1b[2J", NETWORK, 2, "is not a letter"),
    line("newline-in-name", "a name that ends in a newline", "witnesses.w\n", [], 2, "is not a letter"),
    line("unused-witness", "a list that no claim names", "witnesses.spare", [], 2, "unknown field 'spare'"),
    line("witness-missing", "a claim names no list there is", "witnesses.line", GONE, 2, "'line' is missing"),
    line("no-w1-witness", "an empty list for W1", "witnesses.line", [], 1, "no witness gives an upper bound"),
    line("no-tv-witness", "an empty list for TV", "witnesses.parts", [], 1, LOWER),
    line("unknown-rule", "no such rule", "witnesses.line.0.rule", "axiom", 2, "unknown rule"),
    line("rule-as-path", "a rule named like a module", "witnesses.line.0.rule", "__init__", 2, "unknown rule"),
    line("unknown-method", "no such method", "witnesses.parts.0.method", "axiom", 2, "unknown method"),
    line("stored-value", "a witness states its result", "witnesses.line.0.upper", "0", 2, "unknown field 'upper'"),
    line(
        "bad-second-witness", "a bad one after a good one", "witnesses.line", lambda w: [*w, {}], 2, "'rule' is missing"
    ),
    line("deep-via", "witnesses nested 50 deep", "witnesses.line.0", nested(50), 2, "levels of nesting"),
]
CLAIMS = [
    line("w1-lower", "the lower end is 10^-100 too high", "claims.0.lower", nudged(TINY), 1, LOWER),
    line("w1-upper", "the upper end is 10^-100 too low", "claims.0.upper", nudged(-TINY), 1, UPPER),
    line("last-claim", "only the last claim is false", "claims.-1.upper", nudged(-TINY), 1, UPPER),
    line(
        "tv-doubled", "TV without its factor 1/2", "claims.1", lambda c: c | {"lower": "5/6", "upper": "5/6"}, 1, LOWER
    ),
    line("ends-reversed", "lower above upper", "claims.0", lambda c: c | {"lower": "1", "upper": "0"}, 1, LOWER),
    line("upper-missing", "a claim with one end", "claims.0.upper", GONE, 2, "'upper' is missing"),
    line("zero-denominator", "1/0 as a bound", "claims.0.upper", "1/0", 2, NOT_RATIONAL),
    line("negative-denominator", "-1/-4 as a bound", "claims.0.upper", "-1/-4", 2, NOT_RATIONAL),
    line("decimal-bound", "a decimal as a bound", "claims.0.upper", "0.25", 2, NOT_RATIONAL),
    line("exponent-bound", "an exponent in a bound", "claims.0.upper", "1e999999999", 2, NOT_RATIONAL),
    line("foreign-digits", "Arabic-Indic digits", "claims.0.upper", "١", 2, NOT_RATIONAL),
    line("trailing-newline", "a newline after a bound", "claims.0.upper", "1\n", 2, NOT_RATIONAL),
    line("unknown-quantity", "no such quantity", "claims.0.quantity", "w7", 2, "unknown quantity"),
    line("unknown-claim-field", "an option that the quantity lacks", "claims.1.ground", "l2", 2, "unknown field"),
    line("unknown-ground", "no such norm", "claims.0.ground", "l3", 2, "unknown ground"),
    line("ground-missing", "W1 under no norm", "claims.0.ground", GONE, 2, "'ground' is missing"),
    line("third-law", "W1 of three laws", "claims.0.of", ["law", "target", "atoms"], 2, "expected 2 object"),
    line("unknown-object", "a claim about no object", "claims.0.of.1", "other", 2, "no object named"),
    line("network-as-law", "a network in place of its law", "claims.0.of.0", "network", 2, "expected a law"),
    line("needless-witness", "a witness for a depth", "claims.3.witness", "line", 2, "takes no witness"),
    line("swapped-target", "the bounds of another target", "claims.0.of.1", "atoms", 1, UPPER),
    line("swapped-network", "the bounds of another network", "objects.network.layers.1.bias.0", "-1", 1, UPPER),
    line("swapped-noise", "the bounds of other noise", "objects.law.latent.0", ["0", "1/2"], 1, UPPER),
    Fault("swapped-to-l1", "the l2 distance, claimed for l1", changed(PLANE, "claims.0.ground", "l1"), 1, UPPER),
    Fault("swapped-to-linf", "the l2 distance, claimed for linf", changed(PLANE, "claims.0.ground", "linf"), 1, LOWER),
    Fault(
        "unequal-dimensions",
        "a third coordinate, which a zip would drop",
        changed(PLANE, "objects.b.points.0", ["3", "4", "12"]),
        1,
        "dimensions 2 and 3",
    ),
]
OBJECTS = [
    line("unknown-kind", "no such kind", "objects.target.kind", "measure", 2, "unknown kind"),
    line("stored-total", "an object states a derived value", "objects.target.total", 4, 2, "unknown field 'total'"),
    line("self-reference", "a law that is its own network", "objects.law.network", "law", 2, "no object named"),
    line("reversed-noise", "a range from high to low", "objects.law.latent.0", ["1", "0"], 2, "from low to high"),
    line("extra-noise", "two ranges for one input", "objects.law.latent", lambda z: z * 2, 2, "the noise has 2"),
    line("no-layers", "a network of no layers", "objects.network.layers", [], 2, "at least one layer"),
    line("duplicate-entry", "one weight given twice", f"{LAYER}.entries", lambda e: [*e, e[0]], 2, "given twice"),
    line(
        "duplicate-zero", "a weight given as 0 too", f"{LAYER}.entries", lambda e: [*e, [0, 0, "0"]], 2, "given twice"
    ),
    line("negative-row", "row -1 for the last row", f"{LAYER}.entries.1.0", -1, 2, "is outside"),
    line("boolean-row", "true for row 1", f"{LAYER}.entries.1.0", True, 2, "must be integers"),
    line("wrapped-row", "row 2^64 + 1 for row 1", f"{LAYER}.entries.1.0", 2**64 + 1, 2, "is outside"),
    line("short-bias", "one bias for two neurons", f"{LAYER}.bias.1", GONE, 2, "expected 2 entries"),
    line("huge-inputs", "2^60 inputs in a few bytes", f"{LAYER}.shape.1", 2**60, 2, "neurons in a layer"),
    line("huge-outputs", "2^60 outputs in a few bytes", f"{LAYER}.shape.0", 2**60, 2, "entries, found 2"),
    line("layers-disagree", "3 inputs after 2 outputs", "objects.network.layers.1.shape.1", 3, 2, "has 3 inputs"),
    line("negative-mass", "masses -1 and 2, which sum to 1", "objects.target.weights", [-1, 2], 2, "is negative"),
    line("zero-masses", "no mass at all", "objects.target.weights", [0, 0], 2, "every mass is zero"),
    line("boolean-mass", "true for a mass of 1", "objects.target.weights.0", True, 2, NOT_RATIONAL),
    line("fractional-mass", "a mass that is not whole", "objects.target.weights.0", "1/2", 2, "whole numbers"),
    line("ragged-masses", "rows of unequal length", "objects.target.weights", [[1], [1, 2]], 2, "expected 1 entries"),
    line("empty-cell", "two equal edges", "objects.target.edges.0.1", "0", 2, "increase strictly"),
    line("edge-missing", "two edges for two cells", "objects.target.edges.0.1", GONE, 2, "needs 3 edges"),
    line("ragged-points", "points of two dimensions", "objects.atoms.points.1", ["3", "0"], 2, "expected 1 entries"),
    line("extra-weight", "three weights for two points", "objects.atoms.weights", [1, 3, 0], 2, "but 3 weights"),
    line(
        "bad-middle-law",
        "a negative mass in the law of a via",
        "witnesses.line.0",
        nested(1) | {"law": {"kind": "grid", "weights": [-1, 2]}},
        2,
        "law: the mass at index [0] is negative",
    ),
]
OVERFLOW = [fault(bits, offset) for fault in (apart, heavy) for bits in (53, 62, 63, 64) for offset in (-1, 0)]
FAULTS = [*FILE, *FRAME, *CLAIMS, *OBJECTS, *OVERFLOW]
