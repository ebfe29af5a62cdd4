"""Check certificates, in files or folders, with the trusted code alone."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from exactgen.cli.output import add_json, add_workers, emit, note, quantity, say, say_wrapped
from exactgen.cli.reading import add_reading, reading_options
from exactgen.formats.folders import json_files

if TYPE_CHECKING:
    from exactgen.statements.definition import Statement
    from exactgen.verifying import FileResult


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a certificate, or a folder of them")
    parser.add_argument(
        "--about",
        action="append",
        default=[],
        metavar="SOURCE",
        help="also check that a claim is about this very network or law; may be repeated",
    )
    parser.add_argument("--latent", metavar="L", help="with --about, the noise that a network must have (default: any)")
    add_reading(parser)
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
    objects = {
        one.name: {"description": one.description, "fingerprint": one.fingerprint}
        | ({"label": one.label} if one.label else {})
        | ({"statements": one.statements} if one.statements else {})
        for one in result.objects
    }
    about = {"about": [match._asdict() for match in result.about]} if result.about else {}
    return {"path": result.path, "valid": True, **statement, "claims": claims, "objects": objects, **about}


def _show(result: FileResult) -> None:
    say(f"{result.path}: valid")
    objects = result.objects
    if result.judgement:
        from exactgen.cli.verdicts import if_short, judgement_lines
        from exactgen.statements import find

        statement = cast("Statement", find(result.judgement.id))
        say_wrapped(*(f"  {line}" for line in judgement_lines(result.judgement, statement)))
        objects = tuple(one._replace(description=if_short(one.description)) for one in objects)
    for claim in result.claims:
        if claim.quantity == "lemma" and claim.bounds.is_exact:
            lemma = claim.subject.removeprefix("the truth value of ")
            say_wrapped(f"  {lemma} is {'proved' if claim.bounds.lower else 'refuted'}")
        else:
            say_wrapped(f"  {claim}")
    for one in objects:
        say_wrapped(f"  where '{one.name}' is {one}")
        say(*(f"    {line}" for line in one.statements))
    for source, names, claims in result.about:
        quantities = ", ".join(dict.fromkeys(result.claims[number].quantity for number in claims))
        say_wrapped(f"  checked: {source} is {' and '.join(map(repr, names))}, in the claims on {quantities}")


def run(args: Namespace) -> int:
    from exactgen.formats.files import read_text
    from exactgen.runtime.parallel import in_order
    from exactgen.verifying import FileTask, read_about, verify_file

    files = [str(file) for path in args.paths for file in json_files(Path(path))]
    about = read_about(args.about, args.latent, **reading_options(args))
    tasks = [FileTask(file, read_text(file) if args.scheduler else None, about) for file in files]
    results = in_order(verify_file, tasks, "Verifying", args.jobs, args.scheduler)
    scope = f" for th{'is source' if len(args.about) == 1 else 'ese sources'}" if args.about else ""
    for result in results:
        if result.status:
            note(f"exactgen: {result.path} is not valid{scope}: {result.reason}")
        elif not args.json:
            _show(result)
    if args.json:
        emit({"results": list(map(_as_json, results))})
    return max(result.status for result in results)
