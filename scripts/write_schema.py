"""Write exactgen/certificate.schema.json, with the kernel's own ranges: `python scripts/write_schema.py`."""

import json
from pathlib import Path

from exactgen.kernel import limits
from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.certificate import FORMAT, VERSION
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.laws.density import MAX_DENSITY_DIMENSION
from exactgen.kernel.networks.network import ROUNDINGS
from exactgen.kernel.networks.polylines import MAX_PIECES
from exactgen.kernel.networks.squashing import FUNCTIONS
from exactgen.kernel.rules.classes import architectures, expected_w1, sampling
from exactgen.kernel.rules.grids import flux, potential
from exactgen.kernel.rules.grids.lattice import MAX_SIDE
from exactgen.kernel.rules.lines import area as line
from exactgen.kernel.rules.lines import bernstein
from exactgen.kernel.rules.transport import plan
from exactgen.kernel.rules.transport.pieces import MAX_ROUNDS
from exactgen.kernel.terms.regions import MAX_BOXES
from exactgen.kernel.terms.syntax import MAX_TEXT
from exactgen.statements import catalogue
from exactgen.statements.definition import Choice, Many, Rational, Whole
from exactgen.statements.judging import MAX_INSTANCES

PATH = Path(__file__).resolve().parent.parent / "exactgen" / "certificate.schema.json"
DESCRIPTION = (
    "The form of a certificate. Passing it proves nothing: it checks no claim, resolves no name, compares no two "
    "values or lengths, and does not know which quantity a list of witnesses serves. See docs/kernel/README.md."
)


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def given(**keywords):
    return {keyword: value for keyword, value in keywords.items() if value is not None}


def integer(least=0, most=None):
    return given(type="integer", minimum=least, maximum=most)


def text(pattern, longest=None):
    return given(type="string", pattern=f"^{pattern}$", maxLength=longest)


def words(*allowed):
    return {"enum": list(allowed)}


def array(items, least=None, most=None):
    return given(type="array", items=items, minItems=least, maxItems=most)


def pair(items):
    return array(items, 2, 2)


def table(keys, values, most=None):
    return given(type="object", propertyNames=keys, additionalProperties=values, maxProperties=most)


def either(*forms):
    return {"anyOf": list(forms)}


def record(fields):
    """An object with these fields and no others. A name that ends in ? is optional."""
    return {
        "type": "object",
        "properties": {name.removesuffix("?"): form for name, form in fields.items()},
        "required": [name for name in fields if not name.endswith("?")],
        "additionalProperties": False,
    }


def tagged(tag, cases):
    """Definitions of `tag`, and of `tag.NAME` for each case: its fields, or a list of their alternatives.

    Choosing by if and then lets a validator report the fault within the case that was meant.
    """

    def definition(name):
        return f"{tag}.{name.replace('/', '.')}"

    def is_case(name):
        return {"properties": {tag: {"const": name}}, "required": [tag]}

    branches = [{"if": is_case(name), "then": ref(definition(name))} for name in cases]
    found = {tag: {"type": "object", "properties": {tag: words(*cases)}, "required": [tag], "allOf": branches}}
    for name, case in cases.items():
        forms = [record({tag: {"const": name}} | fields) for fields in (case if isinstance(case, list) else [case])]
        found[definition(name)] = either(*forms) if len(forms) > 1 else forms[0]
    return found


NAME, RATIONAL, POSITIVE, NOT_NEGATIVE = map(ref, ("name", "rational", "positive", "not-negative"))
MASSES, FORMULA, END, RULES, LAW, NETWORK = map(ref, ("masses", "text", "end", "rules", "law", "kind.network"))
RATIONALS, INDICES, RANGE = array(RATIONAL, 1), array(integer()), pair(RATIONAL)
EDGES, GROUND, YES_OR_NO = array(array(RATIONAL, 2), 1, limits.MAX_DIMENSION), words(*GROUNDS), words("yes", "no")
DENOMINATOR = "(/[1-9][0-9]*)?"

VALUES = {
    "name": text("[A-Za-z][A-Za-z0-9_-]{0,63}"),
    "variable": text("[A-Za-z][A-Za-z0-9_]{0,31}") | {"not": {"const": "pi"}},
    "rational": text(f"-?[0-9]+{DENOMINATOR}", limits.MAX_DIGITS),
    "positive": text(f"0*[1-9][0-9]*{DENOMINATOR}", limits.MAX_DIGITS),
    "not-negative": text(f"([0-9]+|-0+){DENOMINATOR}", limits.MAX_DIGITS),
    "end": either(RATIONAL, {"type": "null"}),
    "mass": either(integer(), NOT_NEGATIVE),
    "masses": either(array(ref("mass"), 1), array(MASSES, 1)),
    "text": text("[A-Za-z0-9_+*/^()., -]+", MAX_TEXT),
    "base64": text("[A-Za-z0-9+/]+=*"),
    "point": table(ref("variable"), RATIONAL, limits.MAX_DIMENSION),
    "rules": array(ref("rule"), 1),
    "law": ref("kind") | {"properties": {"kind": words("density", "grid", "histogram", "points")}},
}


def kinds():
    entry = {"type": "array", "prefixItems": [integer(), integer(), RATIONAL], "minItems": 3, "items": False}
    layer = record({"shape": pair(integer(1, limits.MAX_WIDTH)), "entries": array(entry), "bias": RATIONALS})
    squash = record({"function": words(*FUNCTIONS), "scale": RATIONALS, "shift": RATIONALS})
    noise = either(RANGE, record({"mean": RATIONAL, "deviation": POSITIVE}))
    weights, flat = {"weights?": array(ref("mass"), 1)}, {"dimension": integer(1), "denominator": POSITIVE}
    return {
        "network": {"layers": array(layer, 1, limits.MAX_LAYERS), "squash?": squash, "rounded?": words(*ROUNDINGS)},
        "pushforward": {"network": NAME, "latent": array(noise, 1)},
        "histogram": {"weights": MASSES, "edges?": EDGES},
        "points": [
            {"points": array(RATIONALS, 1)} | weights,
            flat | {"numerators": RATIONALS} | weights,
            flat | {"int64": ref("base64")} | weights,
            flat | {"float64": ref("base64")} | weights,
        ],
        "grid": {"weights": MASSES},
        "formula": {"text": FORMULA},
        "density": {"formula": FORMULA, "dimension?": integer(1, MAX_DENSITY_DIMENSION)},
    }


def claim(objects, fields=None, *, or_more=False):
    about = array(NAME, objects, None if or_more else objects)
    return {"of": about, "lower": RATIONAL, "upper": RATIONAL, "witness?": NAME} | (fields or {})


def quantities():
    on, inputs = {"on?": RANGE}, {"box": array(RANGE, 1)}
    box = {"box": table(ref("variable"), RANGE, limits.MAX_DIMENSION)}
    draws = {"n": integer(1, sampling.MAX_DRAWS)}
    architecture = {
        "d": integer(1, architectures.MAX_INPUTS),
        "L": integer(1, limits.MAX_LAYERS),
        "p": integer(1, limits.MAX_WIDTH),
        "kappa": POSITIVE,
        "B": POSITIVE,
    }
    return {
        "atoms": claim(1),
        "class-distance": claim(
            1, {"count": integer(1), "box": array(RANGE, 1, 1), "lipschitz": YES_OR_NO}, or_more=True
        ),
        "connectivity": claim(1),
        "covariance": claim(1, {"axes": pair(integer())}),
        "covering-number": claim(0, architecture | {"R": POSITIVE, "K": integer(), "delta": POSITIVE}),
        "depth": claim(1),
        "difference": claim(2, on),
        "entropy-bound": claim(2, draws | {"by": words("massart", "dudley")}, or_more=True),
        "expected-ipm": claim(2, draws, or_more=True),
        "expected-w1": claim(1, {"n": integer(1, expected_w1.MAX_DRAWS)}),
        "formula-error": claim(2, {"box": array(RANGE, 1, 2)}, or_more=True),
        "highest": claim(1, on),
        "identity": claim(2),
        "inequality": claim(2, {"box": table(ref("variable"), pair(END), limits.MAX_DIMENSION), "strict": YES_OR_NO}),
        "integral": claim(1, box),
        "ipm": claim(3, or_more=True),
        "largest-weight": claim(1),
        "least-density": claim(1),
        "lipschitz": claim(1, box | {"ground": GROUND}),
        "lowest": claim(1, on),
        "mass": claim(1, {"box": array(pair(END), 1)}),
        "maximum": claim(1, box),
        "mean": claim(1, {"axis": integer()}),
        "minimum": claim(1, box),
        "output": claim(1, {"at": RATIONALS, "output": integer()}),
        "rademacher": claim(2, draws, or_more=True),
        "slope": claim(1, on | {"ground": GROUND}),
        "smooth-ipm": claim(2),
        "sup-norm": claim(1, inputs),
        "tv": claim(2),
        "value": claim(1, {"at": ref("point")}),
        "w1": claim(2, {"ground": GROUND}),
        "weight-sensitivity": claim(0, architecture | {"h": POSITIVE}),
        "width": claim(1),
    }


def rules():
    def per_axis(items):
        return array(items, 1, MAX_GRID_DIMENSION)

    def within(size):
        return array(integer(-size, size))

    shipments = {"from": INDICES, "to": INDICES, "masses": array(NOT_NEGATIVE)}
    cones = {"apexes": array(integer(), 1), "heights": array(NOT_NEGATIVE, 1)}
    grid, pieces = {"edges": per_axis(array(RATIONAL, 2))}, integer(2, MAX_PIECES)
    return {
        "bernstein": {"halvings": integer(0, bernstein.MAX_HALVINGS)},
        "columns": {},
        "density": {"tolerance": RATIONAL},
        "flux": [grid | {"exponent": integer(), "flux": within(flux.MAX_FLUX)}, {}],
        "line": {"bits?": integer(8, line.MAX_PRECISION), "spacing?": POSITIVE},
        "moments": {},
        "pieces": {"rounds": array(record({"halve": INDICES}), most=MAX_ROUNDS)} | shipments | cones,
        "plan": {"precision": integer(0, plan.MAX_PRECISION)} | shipments | cones,
        "potential": grid | {"potential": within(potential.MAX_POTENTIAL)},
        "proportional": {},
        "raster": {"box": per_axis(RANGE), "cells": per_axis(integer(1, MAX_SIDE)), "rest": RULES},
        "same": {},
        "shared-noise": {},
        "stand-in": {"side": integer(0, 1), "noise": pieces, "squash": pieces, "then": RULES},
        "strips": {"strips": array(POSITIVE, 1)},
        "tube": {"level": NOT_NEGATIVE, "radius": NOT_NEGATIVE},
        "via": {"law": LAW, "first": RULES, "second": RULES},
    }


def witnesses():
    """The witnesses that name no rule or method."""
    replaced = either(record({"pieces": integer(2, MAX_PIECES)}), record({"law": LAW, "w1": RULES}))
    forms = {
        "effort": {"boxes": integer(0, MAX_BOXES), "tolerance": RATIONAL},
        "squares": {"squares": array(record({"weight": FORMULA, "root": FORMULA}))},
        "counterexample": {"point": ref("point")},
        "smooth-ipm": {"levels": array(END, 1), "slopes": array(RATIONAL, 2), "first?": replaced, "second?": replaced},
        "weight-sensitivity": {"first": NETWORK, "second": NETWORK, "point": RATIONALS},
        "covering-number": {"packing": array(NETWORK), "points": array(RATIONALS), "steps": POSITIVE},
    }
    found = {f"witness.{name}": record(fields) for name, fields in forms.items()}
    unnamed = {"if": {"required": ["method"]}, "then": ref("method"), "else": either(*map(ref, found))}
    return {"witness": {"if": {"required": ["rule"]}, "then": ref("rule"), "else": unnamed}} | found


def value(kind):
    match kind:
        case Whole(least, most):
            return integer(least, most)
        case Rational():
            return RATIONAL
        case Choice():
            return words(*kind.words)
        case Many(inner, most):
            return array(value(inner), 1, most)
    return NAME | {"description": f"The name of a {kind.__name__.lower()}"}


def statements():
    def instance(statement):
        exhibits = {f"{name}?": kind for name, kind in statement.exhibits.items()}
        return record({name: value(kind) for name, kind in (statement.parameters | exhibits).items()})

    checkable = {name: statement for name, statement in catalogue().items() if statement.wording}
    return {name: {"instances": array(instance(found), 1, MAX_INSTANCES)} for name, found in checkable.items()}


def schema():
    top = {
        "format": {"const": FORMAT},
        "version": {"const": VERSION},
        "statement?": ref("id"),
        "objects": table(NAME, ref("kind")),
        "claims": array(ref("quantity"), 1),
        "witnesses": table(NAME, array(ref("witness"))),
    }
    methods = {"parts": {}, "cells": {"cells": integer(1), "tolerance": POSITIVE}}
    definitions = VALUES | tagged("kind", kinds()) | tagged("quantity", quantities()) | witnesses()
    definitions |= tagged("rule", rules()) | tagged("method", methods) | tagged("id", statements())
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "An exactgen certificate"}
    return head | {"description": DESCRIPTION} | record(top) | {"$defs": definitions}


def laid_out(value, indent=""):
    """JSON with each short value on one line."""
    if len(short := json.dumps(value)) <= 140 or not isinstance(value, dict | list):
        return short
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + laid_out(entry, inner) for entry in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key)}: {laid_out(entry, inner)}" for key, entry in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    PATH.write_text(laid_out(schema()) + "\n", encoding="utf-8")
