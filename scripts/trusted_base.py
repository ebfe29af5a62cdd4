"""Count the trusted base, and update its table in docs/kernel/README.md: `python scripts/trusted_base.py`."""

import ast
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PACKAGE, PAGE = ROOT / "exactgen", ROOT / "docs" / "kernel" / "README.md"
HEAD = "| Part | Files, under `exactgen/` | Lines | In the main job |\n|---|---|--:|--:|\n"

# A file belongs to the first part that names it.
PARTS = {
    "Facts, certificates and the table": "verifying.py formats/files.py kernel/*.py",
    "Arithmetic": "kernel/arithmetic/*.py",
    "Geometry": "kernel/geometry/*.py",
    "Formulas": "kernel/terms/*.py",
    "Networks": "kernel/networks/*.py",
    "Laws": "kernel/laws/*.py",
    "Rules": "kernel/rules/**/*.py",
    "Lemmas": "kernel/lemmas/*.py",
    "Judging a statement": "statements/*.py",
    "The statements' wordings and errata": "statements/**/*.py",
    "Passing the verdict on": "__init__.py runtime/{__init__,extras,goals,parallel,watchdog}.py "
    "formats/{__init__,folders,labels,options,readings}.py "
    "cli/{__init__,main,output,progress,reading,signals,verdicts}.py cli/commands/{__init__,verify}.py",
}
MAIN_JOB = """
import json, sys
from exactgen.cli.main import main
assert main(["verify", sys.argv[1]]) == 0 and "flint" not in sys.modules
print(json.dumps([module.__file__ for name, module in sys.modules.items() if name.startswith("exactgen")]))
"""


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


@cache
def loaded_for_the_main_job():
    """The files that `verify` loads for generators of histograms in two and three dimensions."""
    import exactgen as eg

    with TemporaryDirectory() as folder:
        for number, weights in enumerate([[[1, 2], [3, 4]], [[1, 0], [3, 4]], [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]):
            eg.certify(eg.Histogram(weights), s=6).save(Path(folder, f"{number}.json"))
        run = subprocess.run([sys.executable, "-c", MAIN_JOB, folder], cwd=ROOT, capture_output=True, check=True)
    return set(map(Path, json.loads(run.stdout.splitlines()[-1])))


def table():
    def row(part, patterns, found):
        sizes = (sum(map(lines_of_code, chosen)) for chosen in (found, found & loaded_for_the_main_job()))
        return f"| {part} | {patterns} | {' | '.join(f'{round(size, -1):,}' for size in sizes)} |\n"

    parts = files()
    rows = [row(part, ", ".join(f"`{name}`" for name in PARTS[part].split()), found) for part, found in parts.items()]
    return HEAD + "".join(rows) + row("**Everything**", "", set().union(*parts.values()))


def table_in(page):
    return re.search(re.escape(HEAD) + r"(\|.*\n)*", page)[0]


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(page.replace(table_in(page), table()), encoding="utf-8")
    print(table(), end="")
