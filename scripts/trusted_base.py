"""Count the trusted base, and update its table in docs/kernel/README.md: `python scripts/trusted_base.py`."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE, PAGE = ROOT / "exactgen", ROOT / "docs" / "kernel" / "README.md"
HEAD = "| Part | Files, under `exactgen/` | Lines |\n|---|---|--:|\n"

# A file belongs to the first part that names it.
PARTS = {
    "Core: reading and numbers": "verifying.py formats/files.py "
    "kernel/{__init__,certificate,decimals,errors,limits,masses,norms,numbers,progress,records}.py",
    "Core: networks and histograms": "kernel/objects/{__init__,histogram,network,pushforward}.py "
    "kernel/curves/{__init__,families,folding,strands}.py "
    "kernel/trained/{__init__,noise,regions,simplices,squashing}.py "
    "kernel/quantities/{__init__,connectivity,depth,width}.py",
    "Core: their distance": "kernel/quantities/w1.py kernel/rules/{__init__,columns,strips,tube,via}.py "
    "kernel/curves/{columns,combs,zigzag}.py kernel/line/{__init__,profiles}.py",
    "The other objects, quantities and rules": "kernel/{objects,quantities,rules}/*.py",
    "Lines, linear regions, moments, stand-ins": "kernel/*.py kernel/{curves,line,trained}/*.py",
    "Plans and potentials": "kernel/transport/*.py",
    "Fluxes and rasters": "kernel/grids/*.py",
    "Total variation": "kernel/variation/*.py",
    "Formulas": "kernel/formulas/*.py",
    "Classes of functions": "kernel/classes/*.py",
    "Judging a statement": "statements/*.py",
    "The statements' wordings and errata": "statements/{gan,relu}/*.py",
    "Passing the verdict on": "{__init__,extras,parallel,watchdog}.py formats/{__init__,folders}.py "
    "cli/{__init__,main,output,progress,verdicts}.py cli/commands/{__init__,verify}.py",
}


def _matching(pattern):
    before, names, after = re.fullmatch(r"([^{]*)\{?([^}]*)\}?(.*)", pattern).groups()
    return {file for name in names.split(",") for file in PACKAGE.glob(before + name + after)}


def files():
    """The files of each part."""
    found, taken = {}, set()
    for part, patterns in PARTS.items():
        found[part] = {file for pattern in patterns.split() for file in _matching(pattern)} - taken
        taken |= found[part]
    return found


def lines_of_code(file):
    """Without blank lines, comments and docstrings."""
    source = file.read_text(encoding="utf-8")
    lines = dict(enumerate(source.splitlines(), 1))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            lines |= dict.fromkeys(range(node.lineno, node.end_lineno + 1), "")
    return sum(line.strip()[:1] not in ("", "#") for line in lines.values())


def table():
    sizes = {part: sum(map(lines_of_code, found)) for part, found in files().items()}
    rows = [(part, ", ".join(f"`{pattern}`" for pattern in PARTS[part].split()), size) for part, size in sizes.items()]
    rows.append(("**The core**", "", sum(size for part, size in sizes.items() if part.startswith("Core"))))
    rows.append(("**Everything**", "", sum(sizes.values())))
    return HEAD + "".join(f"| {part} | {patterns} | {round(size, -1):,} |\n" for part, patterns, size in rows)


def table_in(page):
    return re.search(re.escape(HEAD) + r"(\|.*\n)*", page)[0]


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(page.replace(table_in(page), table()), encoding="utf-8")
    print(table(), end="")
