"""The examples in the manual run as written: each page's in order, in an empty folder."""

import doctest
import os
import re
import runpy
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import exactgen as eg
from exactgen.kernel import limits
from exactgen.runtime import watchdog

ROOT = Path(__file__).parent.parent
PAGES = {
    str(page.relative_to(ROOT)): page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
REFERENCE = runpy.run_path(ROOT / "scripts" / "write_reference.py")
BLOCK = re.compile(r'^```(console|python)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def commands(block):
    """(command, the output shown under it); a command goes on over lines that end in a backslash."""
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.replace("\\\n", "").partition("\n")
        yield command, shown


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, file, block in BLOCK.findall(PAGES[page]):
        if file:  # a block with a title is a file for the examples after it
            Path(file).write_text(block)
        elif language == "console":
            for command, shown in commands(block):
                run = subprocess.run(
                    command.replace("scripts/run ", "exactgen "), shell=True, capture_output=True, text=True
                )
                status = re.search(r"# exits (\d)", command)
                assert run.returncode == (int(status[1]) if status else 0), (command, run.stderr)
                for line in shown.splitlines():
                    assert line.strip().removesuffix("...") in run.stdout + run.stderr, (command, run.stdout)
        elif block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page, page, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, clear_globs=False).failed
            names = example.globs
        else:
            exec(block, names)  # noqa: S102


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#\s]+\.\w+|(?=#))#?([^)\s]*)\)", PAGES[page]):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in PAGES["README.md"]]


def test_the_map_has_the_packages_in_the_order_of_their_imports():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]["layers"]
    mapped = re.findall(r"^\| \**`(\w+)`", PAGES["docs/package.md"], re.MULTILINE)
    assert ["__main__", *mapped] == " | ".join(layers).split(" | ")


def test_the_reference_is_current():
    for path, text in REFERENCE["pages"]().items():
        assert path.read_text() == text, "run scripts/write_reference.py"


def test_every_name_and_general_limit_is_in_the_reference():
    text = PAGES["docs/python.md"] + PAGES["docs/limits.md"]
    assert not [name for name in eg.__all__ if not re.search(rf"`(eg\.)?{name}[`(]", text)]
    general = [f"{module.__name__}.{name}" for module in (limits, watchdog) for name in dir(module) if "MAX_" in name]
    assert not [name for name in general if f"{{{name.removeprefix('exactgen.')}}}" not in REFERENCE["LIMITS"]]


@pytest.mark.parametrize("module", sorted({getattr(eg, name).__module__ for name in eg.__all__} | {"exactgen.testing"}))
def test_docstrings(module):
    assert not doctest.testmod(import_module(module), optionflags=doctest.ELLIPSIS).failed
