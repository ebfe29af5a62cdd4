"""The examples in the manual run as written: each page's in order, in an empty folder."""

import doctest
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import exactgen as eg

ROOT = Path(__file__).parent.parent
PAGES = {
    str(page.relative_to(ROOT)): page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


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
    for language, block in BLOCK.findall(PAGES[page]):
        if language == "console":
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


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#\s]+\.\w+)[^)]*\)", PAGES[page]):
        assert ((ROOT / page).parent / target).exists(), target


@pytest.mark.parametrize("module", sorted({getattr(eg, name).__module__ for name in eg.__all__} | {"exactgen.testing"}))
def test_docstrings(module):
    assert not doctest.testmod(import_module(module), optionflags=doctest.ELLIPSIS).failed
