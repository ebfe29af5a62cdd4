"""One HTML page, which works offline, for certificates and rate results."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from exactgen.cli.output import add_json, emit, note, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a certificate, a result of `rates`, or a folder")
    parser.add_argument("-o", "--output", required=True, metavar="FILE.html", help="the page to write")
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.api.plotting import write_report

    entries = write_report(args.paths, args.output)
    for entry in entries:
        if entry.status:
            note(f"exactgen: {entry.path} is not valid: {entry.reason}")
    if args.json:
        emit({"results": [{"path": e.path, "verdict": e.verdict, "reason": e.reason} for e in entries]})
    else:
        counts = Counter(entry.verdict for entry in entries)
        say(f"Wrote {args.output}: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return max(entry.status for entry in entries)
