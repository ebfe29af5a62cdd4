"""Check certificates, in files or folders, with the trusted code alone."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from exactgen.cli.output import add_json, add_workers, emit, note, quantity, say
from exactgen.formats.folders import json_files

if TYPE_CHECKING:
    from exactgen.verifying import FileResult


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a certificate, or a folder of them")
    add_workers(parser)
    add_json(parser)


def _as_json(result: FileResult) -> dict[str, object]:
    from exactgen.cli.verdicts import judgement_json

    if result.status:
        return {"path": result.path, "valid": False, "reason": result.reason}
    claims = [
        {"quantity": c.quantity, "of": c.about, **c.options, **quantity(c.bounds), "text": str(c)}
        for c in result.claims
    ]
    statement = {"statement": judgement_json(result.judgement)} if result.judgement else {}
    return {"path": result.path, "valid": True, **statement, "claims": claims}


def _show(result: FileResult) -> None:
    from exactgen.cli.verdicts import judgement_lines
    from exactgen.statements import find

    say(f"{result.path}: valid")
    if result.judgement and (statement := find(result.judgement.id)):
        say(*(f"  {line}" for line in judgement_lines(result.judgement, statement)))
    say(*(f"  {claim}" for claim in result.claims))
    say(*(f"  where '{name}' is {description}" for name, description in result.objects))


def run(args: Namespace) -> int:
    from exactgen.formats.files import read_text
    from exactgen.runtime.parallel import in_order
    from exactgen.verifying import FileTask, verify_file

    files = [str(file) for path in args.paths for file in json_files(Path(path))]
    tasks = [FileTask(file, read_text(file) if args.scheduler else None) for file in files]
    results = in_order(verify_file, tasks, "Verifying", args.jobs, args.scheduler)
    for result in results:
        if result.status:
            note(f"exactgen: {result.path} is not valid: {result.reason}")
        elif not args.json:
            _show(result)
    if args.json:
        emit({"results": list(map(_as_json, results))})
    return max(result.status for result in results)
