"""Check certificates, in files or folders, with the trusted code alone."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from exactgen.cli.output import add_json, emit, note, quantity, say
from exactgen.kernel.errors import BadInput, ExactgenError
from exactgen.kernel.progress import tracked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a certificate, or a folder of them")
    add_json(parser)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".json" and not file.is_dir())
    if not found:
        raise BadInput(f"the folder {path} holds no certificate")
    return found


def run(args: Namespace) -> int:
    from exactgen.verifying import verify

    status = 0
    results: list[dict[str, object]] = []
    for file in tracked([file for path in args.paths for file in _files(Path(path))], "Verifying"):
        try:
            checked = verify(file)
        except ExactgenError as error:
            status = max(status, error.status)
            results.append({"path": str(file), "valid": False, "reason": str(error)})
            note(f"exactgen: {file} is not valid: {error}")
            continue
        claims = [
            {"quantity": c.quantity, "of": c.about, **c.options, **quantity(c.bounds), "text": str(c)}
            for c in checked.claims
        ]
        results.append({"path": str(file), "valid": True, "claims": claims})
        if not args.json:
            say(f"{file}: valid", *(f"  {claim}" for claim in checked.claims))
            say(*(f"  where '{name}' is {found.describe()}" for name, found in checked.objects.items()))
    if args.json:
        emit({"results": results})
    return status
