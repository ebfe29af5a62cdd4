"""Write exactgen/certificate.schema.json, from the kernel's table: `python scripts/write_schema.py`."""

import json
from pathlib import Path

from exactgen.kernel import limits
from exactgen.kernel.certificate import FORMAT, VERSION
from exactgen.kernel.laws.density import MAX_DENSITY_DIMENSION
from exactgen.kernel.laws.family import FAMILIES
from exactgen.kernel.networks.network import ACTIVATIONS, ROUNDINGS
from exactgen.kernel.networks.squashing import FUNCTIONS
from exactgen.kernel.rules.events.conditions import WRITTEN
from exactgen.kernel.table import OF_PART, QUANTITIES, RULES
from exactgen.kernel.terms.syntax import MAX_TEXT
from exactgen.statements import catalogue
from exactgen.statements.definition import Choice, Many, Rational, Whole
from exactgen.statements.judging import MAX_INSTANCES

PATH = Path(__file__).resolve().parent.parent / "exactgen" / "certificate.schema.json"
DESCRIPTION = (
    "The form of a certificate. Passing it proves nothing: it checks no claim, resolves no name, compares no two "
    "values or lengths, and does not know what a step proves. See docs/kernel/README.md."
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
MASSES, FORMULA, END, EDGES, RANGE = map(ref, ("masses", "text", "end", "edges", "range"))
RATIONALS = array(RATIONAL, 1)
DENOMINATOR = "(/[1-9][0-9]*)?"
NODES = ("cases", "leaf", "unfold", "equal", "use", "split", "whole", "square", "range")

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
    "word": text("[A-Za-z_][A-Za-z0-9_]*"),
    "node": array({}, 1) | {"prefixItems": [words(*NODES)]},
    "condition": text(WRITTEN),
    "integer": {"type": "integer"},
    "index": integer(),
    "count": integer(1),
    "range": pair(RATIONAL),
    "ends": pair(END),
    "edges": array(array(RATIONAL, 2), 1, limits.MAX_DIMENSION),
    "box": table(ref("variable"), RANGE, limits.MAX_DIMENSION),
    "sides": table(ref("variable"), pair(END), limits.MAX_DIMENSION),
}


def kinds():
    entry = {"type": "array", "prefixItems": [integer(), integer(), RATIONAL], "minItems": 3, "items": False}
    activation = {"activation?": either(words(*ACTIVATIONS), array(words(*ACTIVATIONS), 1))}
    layer = record(
        {"shape": pair(integer(1, limits.MAX_WIDTH)), "entries": array(entry), "bias": RATIONALS} | activation
    )
    squash = record({"function": words(*FUNCTIONS), "scale": RATIONALS, "shift": RATIONALS})
    noise = either(RANGE, record({"mean": RATIONAL, "deviation": POSITIVE}))
    weights, flat = {"weights?": array(ref("mass"), 1)}, {"dimension": integer(1), "denominator": POSITIVE}
    rows = [{"points": array(RATIONALS, 1)}, flat | {"numerators": RATIONALS}]
    rows += [flat | {packing: ref("base64")} for packing in ("int64", "float64")]
    return {
        "network": {"layers": array(layer, 1, limits.MAX_LAYERS), "squash?": squash, "rounded?": words(*ROUNDINGS)},
        "pushforward": {"network": NAME, "latent": array(noise, 1)},
        "histogram": [
            {"weights": MASSES, "edges?": EDGES},
            {"runs": record(dict.fromkeys(("shape", "weights", "lengths"), array(integer(0), 1))), "edges?": EDGES},
        ],
        "points": [form | weights for form in rows],
        "matrix": rows,
        "grid": {"weights": MASSES},
        "normal": {"mean": array(RATIONAL), "covariance": array(array(RATIONAL))},
        "family": [
            {"name": words(name), **dict.fromkeys((*row.shapes, "loc", "scale"), RATIONAL)}
            for name, row in FAMILIES.items()
        ],
        "mixture": {"weights": MASSES, "laws": array(NAME)},
        "stretched": {"formula": FORMULA, "box": array(RANGE, 1, MAX_DENSITY_DIMENSION)},
        "formula": {"text": FORMULA},
        "lemmas": {"text": {"type": "string"}, "networks?": table({"type": "string"}, NAME)},
        "density": {"formula": FORMULA, "dimension?": integer(1, MAX_DENSITY_DIMENSION)},
    }


def shaped(shape):
    """The schema of a shape in the kernel's table."""
    match shape:
        case str():
            return ref(shape)
        case [inner] if isinstance(shape, list):
            return array(shaped(inner))
        case tuple():
            return words(*shape)
    return record(fields_of(shape))


def fields_of(shapes):
    return {name: shaped(shape) for name, shape in shapes.items()}


def quantities():
    frame = {"of": array(NAME), "lower": RATIONAL, "upper": RATIONAL, "step": integer()}
    return {name: frame | fields_of(row.options) for name, row in QUANTITIES.items()}


def rules():
    def premises(count):
        return {"premises" + "?" * (not count): array(integer(), count, count)}

    return {name: {"of": array(NAME)} | premises(row.premises) | fields_of(row.fields) for name, row in RULES.items()}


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
    """Of format 1, only the frame is described."""
    frame = {"format": {"const": FORMAT}, "statement?": ref("id"), "objects": table(NAME, ref("kind"))}
    current = {"version": {"const": VERSION}, "claims": array(ref("quantity"), 1), "steps": array(ref("rule"), 1)}
    current["labels?"] = table(NAME, record({"source?": {"type": "string"}, "columns?": array({"type": "string"})}))
    first = {
        "version": {"const": 1},
        "claims": array({"type": "object"}, 1),
        "witnesses": table(NAME, {"type": "array"}),
    }
    forms = {
        "if": {"properties": {"version": {"const": 1}}},
        "then": record(frame | first),
        "else": record(frame | current),
    }
    definitions = (
        VALUES
        | {"chance": shaped(RULES["event"].witness), "of-part": shaped(OF_PART)}
        | tagged("kind", kinds())
        | tagged("quantity", quantities())
    )
    definitions |= tagged("rule", rules()) | tagged("id", statements())
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "An exactgen certificate"}
    return head | {"description": DESCRIPTION} | forms | {"$defs": definitions}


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
