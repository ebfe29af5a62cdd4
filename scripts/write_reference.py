"""Write the manual's commands, Python names and limits from the code: `python scripts/write_reference.py`.

Each page keeps what stands above its mark.
"""

import inspect
import pkgutil
import re
from collections import Counter
from pathlib import Path

import exactgen as eg
from exactgen.cli.main import command_names, parser_of

DOCS = Path(__file__).resolve().parent.parent / "docs"
MARK = "<!-- scripts/write_reference.py writes the rest. -->\n"

# A name in braces is a constant of the package.
LIMITS = """
## Refused beyond

| Subject | Limits |
|---|---|
| Files | {kernel.limits.MAX_FILE_BYTES}, also when unpacked; {formats.bulk.MAX_TABLE_BITS} bits in a table, \
over one denominator |
| Numbers | {kernel.limits.MAX_DIGITS} characters; a decimal exponent of ±{formats.values.MAX_EXPONENT}; \
{kernel.limits.MAX_BITS} bits in a neuron's value or a common denominator |
| Laws | {kernel.limits.MAX_CELLS} cells, pixels or points; {kernel.laws.mixture.MAX_PARTS} laws in a mixture, \
inner ones included; {estimates.sampling.MAX_SAMPLE_NUMBERS} numbers in a sample |
| Dimensions | {kernel.limits.MAX_DIMENSION} for a histogram; {kernel.laws.density.MAX_DENSITY_DIMENSION} for a \
density; {kernel.laws.normal.MAX_NORMAL_DIMENSION} for a normal law |
| SciPy's laws | A shape, or its reciprocal, of {kernel.laws.family.MAX_SHAPE} (a log-normal `s` of 100); \
{formats.scipy_laws.MAX_OUTCOMES} outcomes, with {formats.scipy_laws.MAX_MASS_BITS} bits in their masses |
| Formulas | {kernel.terms.syntax.MAX_TEXT} characters; {kernel.terms.formula.MAX_NODES} operations, also in a \
derivative; an exponent of ±{kernel.terms.formula.MAX_EXPONENT}; {kernel.terms.formula.MAX_CONSTANT_BITS} bits in a \
constant |
| Expanded polynomials | Degree {kernel.terms.polynomials.MAX_DEGREE} in each variable; \
{kernel.terms.polynomials.MAX_TERMS} terms |
| Networks | {kernel.limits.MAX_LAYERS} layers of {kernel.limits.MAX_WIDTH} neurons; \
{kernel.networks.network.MAX_BUILT_WEIGHTS} weights where they are composed, compared or stood in for |
| Network files but JSON | {formats.networks.circuit.MAX_INPUTS} inputs; {formats.networks.circuit.MAX_TENSOR} \
numbers in a tensor or layer; {formats.networks.rounding.MAX_DENSE_WEIGHTS} saved weights, zeros included |
| Linear regions | {kernel.networks.splitting.MAX_REGIONS}, unless the network [folds](kernel/curves.md); \
{kernel.networks.splitting.MAX_TABLE_BYTES} for their maps in one layer |
| Curves | {kernel.limits.MAX_FAMILIES} families of segments; {kernel.limits.MAX_VERTICES} coordinates of vertices; \
{kernel.networks.outputs.MAX_SEGMENTS} segments, where they must be listed |
| Envelopes | {kernel.geometry.dyadic.MAX_NUMBERS} numbers in an array; weights and values of size \
{kernel.arithmetic.zonotopes.HUGE} |
| Events | {kernel.rules.events.conditions.MAX_SIGNS} comparisons, with `abs`, `min` and `max` written out |
| Generators | Order {generators.plans.MAX_ORDER}; {generators.plans.MAX_GENERATOR_CELLS} cells, and \
{kernel.limits.MAX_FAMILIES} for 2^d times the cells along all axes but the last: choose fewer with `--n` |
| Costs | {search.costs.MAX_TABLE} entries of a matrix, or pairs on a circle |
| `approximate`, `expected_w1` | {generators.taylor.MAX_NODES} grid nodes; \
{kernel.rules.classes.expected_w1.MAX_DRAWS} draws |
| `to_sympy` | {show.symbolic.MAX_PIECES} pieces and atoms, {show.symbolic.MAX_TRACED} before equal slopes merge; \
{show.symbolic.MAX_STEPS} steps |
| Lemma files | {kernel.lemmas.terms.MAX_CHARACTERS} characters |
| Statements | {statements.judging.MAX_INSTANCES} instances; {papers.sweeps.MAX_COMBINATIONS} combinations in a \
sweep; {statements.definition.MAX_PARAMETER_BITS} bits in a parameter |
| Certificates | {kernel.limits.MAX_STEPS} steps; {kernel.limits.MAX_NESTING} levels of nesting; \
{kernel.limits.MAX_ARRAY_BYTES} in an array of long numbers |
| The watchdog | {runtime.watchdog.MAX_SECONDS} processor seconds and {runtime.watchdog.MAX_MEMORY} of further memory \
for one certificate |

## Less is found beyond

| Limit | Past it |
|---|---|
| {kernel.networks.outputs.MAX_FREE_INPUTS} free inputs | Envelopes, on up to {search.envelopes.trees.MOST_LEAVES} \
boxes, replace the exact law |
| {kernel.arithmetic.numbers.LONG} bits in an exact sum | Rounded outward, to 28 digits or more |
| {kernel.laws.atoms.MAX_ATOMS} atoms of a curve; {api.pushing.MOST_FOR_COVARIANCE} outputs | `push` leaves out the \
atoms; the covariance |
| {kernel.laws.density.MAX_DENSITY_CELLS} cells under a density | `certify` refuses; TV is [0, 1] |
| {search.listing.MAX_LISTED} pieces of a folded curve | W1 on a line stops at the gap; TV may be wider |
| {search.plans.MAX_EXACT_PAIRS} pairs of points | `l1` and `linf` stop at the gap |
| {search.semidiscrete.MAX_PIECES} pieces against a point set | Wider bounds |
| {search.grids.refinement.MAX_SOLVER_CELLS} cells in a flux, or {kernel.geometry.edges.MAX_GRID_DIMENSION} \
dimensions, between histograms | Wider bounds |
| {kernel.geometry.tallies.MAX_TALLY_CELLS} cells under a normal law, family or mixture | Wider bounds |
| For W2, {search.w2.line.MOST_KNOTS} knots on a line, or {search.w2.sides.MOST_IN_A_PLANE} points for a law in the \
plane, and fewer beyond | Wider bounds |
| In a proof: degree {kernel.lemmas.polynomials.MAX_DEGREE}; {kernel.lemmas.atoms.MAX_ATOMS} atoms in a goal; \
{kernel.lemmas.values.MAX_CALLS} calls in an evaluation | Undecided |
| For an assert: {search.lemmas.instances.MAX_UNFOLDED} unfolded terms; {search.lemmas.trees.MAX_NODES} cases; \
{search.lemmas.solver.MAX_SECONDS} seconds in Z3 for each kind of question | Undecided |
"""


def figure(name):
    value = int(pkgutil.resolve_name(f"exactgen.{name}"))
    if name.endswith(("_BYTES", "_MEMORY")):
        return f"{value / 2**30:g} GiB"
    return f"2^{value.bit_length() - 1}" if value > 10**5 and value.bit_count() == 1 else f"{value:,}"


def limits():
    return re.sub(r"\{(.*?)\}", lambda found: figure(found[1]), LIMITS)


def table(headings, rows):
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in [headings, *rows]]
    return f"\n| {lines[0]} |\n{'|---' * len(headings)}|\n" + "".join(f"| {line} |\n" for line in lines[1:])


def summary(docstring):
    return " ".join(inspect.cleandoc(docstring).partition("\n\n")[0].split())


def argument(action):
    """How it is typed, and what it means."""
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    typed = [", ".join(action.option_strings), value * (action.nargs != 0) + "..." * (action.nargs in ("*", "+"))]
    return f"`{' '.join(filter(None, typed))}`", action.help


def commands():
    parsers = {name: parser_of(name) for name in command_names()}
    actions = {name: [one for one in parser._actions if one.dest != "help"] for name, parser in parsers.items()}
    uses = Counter(argument(one) for own in actions.values() for one in own if one.option_strings)
    shared = [row for row, count in uses.items() if count > 1]
    text = "\n## Shared options\n" + table(["Option", "Meaning"], shared)
    for name, own in actions.items():
        flags = ", ".join(f"`{one.option_strings[0]}`" for one in own if argument(one) in shared)
        text += f"\n## {name}\n\n{summary(parsers[name].description)}" + f" Shared: {flags}." * bool(flags) + "\n"
        text += table(["Argument", "Meaning"], [row for row in map(argument, own) if row not in shared])
    return text


def call(name, function):
    forms = {"VAR_POSITIONAL": "*{}", "VAR_KEYWORD": "**{}", "KEYWORD_ONLY": "{}="}
    parameters = inspect.signature(function).parameters.values()
    return f"`{name}({', '.join(forms.get(one.kind.name, '{}').format(one.name) for one in parameters)})`"


def members(kind):
    """What a law, a network or a record has, beyond what every law has."""
    inherited = {"holds", *(dir(eg.Law) if eg.Law in kind.__mro__[1:] else ())}
    names = getattr(kind, "_fields", None) or [name for name in dir(kind) if name[0] != "_" and name not in inherited]
    return ", ".join(f"`{name}{'()' * inspect.isfunction(getattr(kind, name))}`" for name in names)


def names():
    functions, inputs, outputs = [], [], []
    for name in eg.__all__:
        found = getattr(eg, name)
        meaning = summary(found.__doc__)
        if not inspect.isclass(found):
            functions.append((call(name, found), meaning))
        elif issubclass(found, eg.Law | eg.Network):
            has = f" Has {members(found)}." if members(found) else ""
            inputs.append((f"`{name}`" if found is eg.Law else call(name, found), meaning + has))
        elif not issubclass(found, Exception):  # those are in the table of statuses
            outputs.append((f"`{name}`", meaning + (f" Has {members(found)}." if issubclass(found, tuple) else "")))
    parts = {"Functions": functions, "Laws and networks": inputs, "What functions return": outputs}
    return "".join(f"\n## {title}\n" + table(["Name", "Meaning"], rows) for title, rows in parts.items())


def pages():
    written = {DOCS / "commands.md": commands(), DOCS / "python.md": names(), DOCS / "limits.md": limits()}
    return {path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + rest for path, rest in written.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
