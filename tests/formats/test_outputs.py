"""No output overwrites an input, and an output that cannot be written is refused before the work."""

import os
import stat
from pathlib import Path

import onnx
import pytest
from PIL import Image

import exactgen as eg


@pytest.fixture
def inputs(cli):
    Path("in.csv").write_text("0.1,0.2\n0.3,0.4\n")
    Path("adapter.py").write_text("pass\n")
    Image.new("L", (2, 2), 9).save("in.png")
    network = eg.Network([([[1], [2]], [0, 1])])
    network.save("net.json")
    network.save("net.onnx")
    onnx.save(onnx.load("net.onnx"), "split.onnx", save_as_external_data=True, location="side.npy", size_threshold=0)
    os.symlink("in.csv", "soft.csv")
    os.link("in.csv", "hard.csv")
    os.mkdir("out")
    eg.certify("uniform:2", s=1).save("out/c.json")
    os.symlink("out/c.json", "page.html")
    Path("out/relu-thm-4.4.json").write_text('{"kind": "histogram", "weights": [[1, 2], [3, 4]]}')
    return contents()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"distance samples:in.csv uniform:2 -o {name}"
            for name in ("in.csv", "out/../in.csv", "soft.csv", "hard.csv")
        ),
        "distance samples:soft.csv uniform:2 -o in.csv",
        "certify in.png --s 1 --plot in.png",
        "certify uniform:2 --network net.json --save-network net.json",
        "push net.json --certificate net.json",
        "push net.json -o ./net.json",
        "convert net.onnx net.onnx --dtype float32",
        "sample samples:in.csv --count 1 -o hard.csv",
        "sample split.onnx --latent 0:1 --count 1 -o side.npy",
        "report out -o page.html",
        "check relu/thm-4.4 --set target=out/relu-thm-4.4.json -o out",
        "conform tv --write adapter.py -- python adapter.py",
    ],
)
def test_no_output_overwrites_an_input(cli, inputs, command):
    run = cli(*command.split())
    assert (run.status, run.out) == (2, "") and "would overwrite the input" in run.err
    assert contents() == inputs


def test_nor_in_one_call_from_python(inputs):
    with pytest.raises(eg.BadInput, match="would overwrite the input"):
        eg.certify("uniform:2", network="net.json", save_network=Path("net.json").resolve())
    with pytest.raises(eg.BadInput, match="would overwrite the input"):
        eg.write_report("out", "page.html")
    assert contents() == inputs
    eg.load("net.json").save("net.json")  # two calls say what they mean


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("distance absent.json uniform:1 -o " + "x" * 300, "too long"),
        ("distance absent.json uniform:1 -o new/", "is a folder"),
        ("distance absent.json uniform:1 -o dangling", "cannot write dangling"),
        ("check relu/thm-4.4 --set target=absent.json -o file/below", "file is not a folder"),
        ("push absent.json -o file --certificate twin", "same file name"),
    ],
)
def test_outputs_are_checked_first(cli, command, reason):
    Path("file").touch()
    os.link("file", "twin")
    os.symlink("nowhere/file", "dangling")
    run = cli(*command.split())
    assert run.status == 2 and reason in run.err


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_permissions(cli, mode):
    Path("s.csv").touch()
    os.chmod("s.csv", mode)
    assert cli("sample", "uniform:1", "--count", 1, "-o", "s.csv").status == 0
    assert stat.S_IMODE(os.stat("s.csv").st_mode) == mode and Path("s.csv").read_text()
