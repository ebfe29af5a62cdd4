"""Prove lemmas for all values of their parameters, or refute them by an exact counterexample."""

import os
from argparse import ArgumentParser, Namespace

from exactgen.cli.output import add_json, add_stopping, emit, note, say, say_wrapped
from exactgen.kernel.errors import BadInput

_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a lemma file")
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these lemmas (default: all)")
    parser.add_argument("--claim", metavar="CONDITION", help="in place of a file: one condition, for all real values")
    parser.add_argument("-o", "--output", metavar="CERT", help="write the certificate of those proved or refuted")
    add_stopping(parser, with_atol=False)
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.api.proving import Verdicts
    from exactgen.formats.files import check_writable
    from exactgen.formats.lemmas import claim, lemma_file

    if (args.file is None) == (args.claim is None):
        raise BadInput("give either a lemma file or --claim CONDITION (see `exactgen prove --help`)")
    if args.file and not set(args.file).isdisjoint("<=>") and not os.path.exists(args.file):
        raise BadInput(f"there is no file {args.file}: for a condition, put --claim before it")
    check_writable(args.output)
    found = Verdicts(lemma_file(args.file) if args.claim is None else claim(args.claim), args.names)
    if writes := args.output and any(result.fact for result in found):
        found.certificate.save(args.output)
    elif args.output:
        note(f"exactgen: no lemma is proved or refuted, so {args.output} is not written")
    if args.json:
        results = []
        for result in found:
            point = result.counterexample
            fields = {"id": result.id, "verdict": result.verdict, "givens": result.givens, "notes": result.notes}
            fields |= {} if point is None else {"counterexample": {name: str(point[name]) for name in point}}  # type: ignore[dict-item]
            results.append(fields | ({} if result.line is None else {"line": result.line}))
        emit({"results": results})
    else:
        say_wrapped(*str(found).split("\n"))
        say(*[f"Wrote {args.output}"] * bool(writes))
    return _STATUS[found.verdict]
