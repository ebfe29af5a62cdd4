"""The corpus of bad certificates, through Python and the command line."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from faults import families, files_of

import inner as eg

CORPUS = Path(__file__).parents[1] / "rejected"
ROWS = {
    str(index.parent / row["file"]): row
    for index in sorted(CORPUS.glob("*/index.csv"))
    for row in csv.DictReader(index.read_text(encoding="utf-8").splitlines())
}


@pytest.mark.parametrize("path", ROWS, ids=lambda path: "/".join(Path(path).parts[-2:]))
def test_status_and_reason(path, cli):
    status, reason = int(ROWS[path]["status"]), ROWS[path]["reason"]
    run = cli("verify", path)
    assert run.status == status
    if status == 0:
        assert eg.verify(path).claims
        return
    assert reason and reason in run.err and run.out == "" and run.err.removesuffix("\n").isprintable()
    with pytest.raises(eg.ExactgenError) as caught:
        eg.verify(path)
    assert caught.value.status == status and reason in str(caught.value)


def test_the_whole_folder_without_asserts():
    command = [sys.executable, "-O", "-m", "exactgen", "verify", "--json", str(CORPUS)]
    run = subprocess.run(command, capture_output=True, check=False)
    results = {result["path"]: result for result in json.loads(run.stdout)["results"]}
    assert run.returncode == 2 and results.keys() == ROWS.keys()
    for path, row in ROWS.items():
        assert results[path]["valid"] == (row["status"] == "0") and row["reason"] in results[path].get("reason", "")


def test_the_files_are_what_the_script_writes():
    written = {folder.name: folder for folder in CORPUS.iterdir() if folder.is_dir()}
    assert sorted(written) == sorted(families())
    for family, folder in written.items():
        assert {file.name: file.read_bytes() for file in folder.iterdir()} == files_of(family)
