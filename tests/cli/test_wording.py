"""Output is for people: lines fit the terminal, long fractions have decimals, and slips get their remedy."""

import json
import shlex
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.cli.output import wrapped
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import Q

FOLD = {"kind": "network", "layers": [{"weight": [["7/997"], [-1]]}, {"weight": [[1, 1]]}]}


@pytest.fixture(autouse=True)
def inputs(cli):
    Path("net.json").write_text(json.dumps(FOLD))
    Path("data.csv").write_text("name,height\nann,0.25\nbob,0.5\n")


@given(st.text("ab; :", max_size=200), st.integers(40, 80))
def test_wrapping_loses_nothing_but_spaces(text, width):
    rows = wrapped(f"A: x{text}", width).split("\n")
    assert max(map(len, rows)) <= width
    assert "".join("".join(rows).split()) == "".join(f"A:x{text}".split())


def test_a_line_breaks_between_its_clauses_and_hangs_under_its_label():
    assert wrapped("Law:  one two three; four five six", 30) == "Law:  one two three;\n      four five six"


@pytest.mark.parametrize("columns", [60, None])
def test_lines_fit(cli, monkeypatch, columns):
    if columns:
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for command in (
        "certify density:1+x*y --n 2 --s 2",
        "distance net.json samples:data.csv --latent=-1:1 -o c.json",
        "verify c.json --about net.json",
        "push net.json --latent=-1:1",
        "convert net.json again.json",
    ):
        run = cli(*command.split())
        assert run.status == 0 and max(map(len, run.out.splitlines())) <= (columns or 120), command


def test_long_fractions_come_with_decimals(cli):
    run = cli("eval", "net.json", "1", "-1/3")
    assert (run.out, run.err) == ("7/997\n1/3\n", "  about 0.007021063\n")
    assert "on (0, 7/997 ≈ 0.007021063)" in cli("push", "net.json").out
    shown = cli("prove", "--claim", "997*x != 7 or x > 0.125").out
    assert "at x = 7/997 ≈ 0.007021063" in shown and "is 7/997 ≈ 0.007021063, and the right side is 1/8\n" in shown


def test_a_typed_decimal_comes_back_as_typed(cli):
    shown = cli("push", "net.json", "--latent", "1/997:0.987654321", "--cdf", "-0.0123456").out
    assert "U[1/997 ≈ 0.001003009, 0.987654321]" in shown and "(−∞, -0.0123456]" in shown


@given(st.fractions() | st.decimals(-1000, 1000, places=9).map(Fraction))
def test_a_spelled_number_starts_with_its_exact_value(value):
    assert Fraction(spelled(Q(value)).split()[0]) == value


def test_one_cell_on_a_line_has_no_order(cli):
    run = cli("certify", "density:1+0*x")
    assert "thm-3.3, 1 cell;" in run.out and "aiming at" in run.err and "s =" not in run.out + run.err


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("prove relu(x)>=x", "put --claim before it"),
        ("conform tv python a.py", "goes after --"),
        ("conform tv -- 'python a.py'", "do not quote"),
        ("verify net.json", "a law or a network, and not a certificate"),
    ],
)
def test_a_slip_gets_its_remedy(cli, command, remedy):
    run = cli(*shlex.split(command))
    assert (run.status, run.out) == (2, "") and remedy in run.err


@pytest.mark.parametrize(("module", "source"), [("torch", "model.pth"), ("openpyxl", "samples:data.xlsx")])
def test_a_missing_extra_is_installed_for_this_interpreter(cli, monkeypatch, module, source):
    monkeypatch.setattr("exactgen.runtime.extras.find_spec", lambda name: None)
    Path(source.removeprefix("samples:")).write_bytes(b"PK")
    run = cli("sample", source, "--count", 1)
    assert run.status == 2 and run.err.endswith(f"run {shlex.quote(sys.executable)} -m pip install {module}\n")
