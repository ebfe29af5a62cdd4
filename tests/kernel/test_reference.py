"""The kernel's index and the trusted base agree with the code."""

import ast
import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from exactgen.kernel.objects import KINDS
from exactgen.kernel.table import QUANTITIES, RULES

import inner as eg

ROOT = Path(__file__).parents[2]
PACKAGE, PAGES = ROOT / "exactgen", ROOT / "docs" / "kernel"
INDEX = (PAGES / "README.md").read_text(encoding="utf-8")
BASE = runpy.run_path(ROOT / "scripts" / "trusted_base.py")
PARTS = BASE["files"]()
TRUSTED = set().union(*PARTS.values())


def rows(page, first_heading):
    """The table whose first column has this heading, as a dict per row."""
    table = re.search(rf"^\| {first_heading} \|.*\n(\|.*\n)+", page, re.MULTILINE)[0]
    head, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(head, cells, strict=True)) for cells in body]


def figure(text):
    return int(text.replace(",", ""))


def test_the_index_is_current():
    assert runpy.run_path(ROOT / "scripts" / "write_kernel_index.py")["page"]() == (PAGES / "index.md").read_text(
        encoding="utf-8"
    ), "run scripts/write_kernel_index.py"


def test_no_row_of_the_table_hides_another():
    source = (PACKAGE / "kernel" / "table.py").read_text(encoding="utf-8")
    for table, found in (("RULES", RULES), ("QUANTITIES", QUANTITIES)):
        assert sorted(re.findall(rf'^(?:{table}\[|_direct\(\s*)"(.*?)"', source, re.MULTILINE)) == sorted(found)


@pytest.mark.parametrize("name", RULES)
def test_each_rule_is_specified_with_its_fields(name):
    row = RULES[name]
    pages = {row.page, *([QUANTITIES[row.quantity].page] if row.quantity else [])}
    text = "".join((PAGES / f"{page}.md").read_text(encoding="utf-8") for page in pages)
    assert not [word for word in (name, *row.field_names) if not re.search(f'[`"]{word}[`"]', text)]


def test_each_kind_is_in_the_table_of_objects():
    assert {row["`kind`"].strip("`") for row in rows(INDEX, "`kind`")} == set(KINDS)


def test_the_example_is_valid():
    example = json.loads(re.search(r"```json\n(.*?)```", INDEX, re.DOTALL)[1])
    assert str(eg.verify(example).claims[0]).endswith("exactly 1/4 = 0.25")


def test_the_size_of_the_trusted_base():
    for written, counted in zip(rows(INDEX, "Part"), rows(BASE["table"](), "Part"), strict=True):
        for column in ("Lines", "In the main job"):
            assert figure(written.pop(column)) == pytest.approx(figure(counted.pop(column)), rel=0.15, abs=20)
        assert written == counted, "run scripts/trusted_base.py"


def test_the_kernel_and_the_statements_are_counted_and_use_three_libraries():
    deciding, imported = {*PACKAGE.glob("kernel/**/*.py"), *PACKAGE.glob("statements/**/*.py")}, set()
    assert deciding <= TRUSTED
    for node in (node for file in deciding for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    assert imported - sys.stdlib_module_names == {"exactgen", "flint", "gmpy2", "numpy"}


def test_the_main_job_is_verified_by_trusted_code_alone():
    assert BASE["loaded_for_the_main_job"]() <= TRUSTED
