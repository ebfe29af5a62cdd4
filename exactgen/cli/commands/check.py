"""Check the papers' statements, all of them by default.

Name statements to see each hypothesis and conclusion; `relu` or `gan` stands for a whole paper.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from exactgen.cli.output import add_json, add_stopping, add_workers, emit, note, say, say_wrapped
from exactgen.cli.plotting import add_plot
from exactgen.cli.reading import add_reading, reading_options
from exactgen.kernel.errors import BadInput
from exactgen.kernel.words import counted

if TYPE_CHECKING:
    from exactgen.papers.checking import Outcome
    from exactgen.statements.definition import Statement


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="such as relu/thm-4.4")
    parser.add_argument("--list", action="store_true", help="list the statements and their parameters; check nothing")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="check your own instance: --set s=7 --set target=hist:FILE; a range such as s=1..8 sweeps",
    )
    parser.add_argument("-o", "--output", metavar="DIR", help="write one certificate per statement into this folder")
    parser.add_argument("--gap", metavar="G", help="the (upper − lower)/upper to aim for where a distance is searched")
    add_plot(parser, "the value in a sweep against the printed bound")
    add_reading(parser)
    add_workers(parser)
    add_stopping(parser, with_atol=False)
    add_json(parser)


def _settings(assignments: Sequence[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise BadInput(f"--set takes NAME=VALUE, as in --set s=7, not {assignment}")
        if name in settings:
            raise BadInput(f"--set gives {name} twice")
        settings[name] = value
    return settings


def _list(statements: dict[str, Statement], args: Namespace, in_full: bool) -> None:
    from exactgen.cli.verdicts import errata_lines, statement_lines
    from exactgen.papers.settings import kind_in_words

    rows = []
    for identifier, statement in statements.items():
        kinds = {name: kind_in_words(kind) for name, kind in {**statement.parameters, **statement.exhibits}.items()}
        words = {
            "title": statement.title,
            "says": statement.says,
            "formula": statement.formula,
            "scope": statement.scope,
        }
        rows.append({"id": identifier, "verdict": statement.verdict, **words, "parameters": kinds})
        if args.json:
            continue
        names = f" ({', '.join(kinds)})" if kinds and not in_full else ""
        say_wrapped(f"{identifier:{max(map(len, statements))}}  {statement.verdict:13}  {statement.title}{names}")
        if in_full:
            say_wrapped(
                *statement_lines(identifier, statement), *(f"  --set {name}: {kind}" for name, kind in kinds.items())
            )
            say_wrapped(*errata_lines(statement))
    if args.json:
        emit({"results": rows})


def _show(outcome: Outcome, statement: Statement, in_full: bool, width: int) -> None:
    from exactgen.cli.verdicts import errata_lines, judgement_lines, statement_lines

    if not in_full:
        reason = f": {outcome.reason}" * bool(outcome.reason and outcome.status)
        say_wrapped(f"{outcome.id:{width}}  {outcome.verdict:13}  {statement.title}{reason}")
    elif outcome.judgement:
        say_wrapped(*judgement_lines(outcome.judgement, statement))
        if outcome.proof:
            say(f"  The proof: {outcome.proof}")
    else:
        say_wrapped(f"{outcome.id}: {outcome.verdict}", *statement_lines(outcome.id, statement), f"  {outcome.reason}")
        say_wrapped(*errata_lines(statement))


def _as_json(outcome: Outcome) -> dict[str, object]:
    from exactgen.cli.verdicts import judgement_json

    details: dict[str, object] = judgement_json(outcome.judgement) if outcome.judgement else {"reason": outcome.reason}
    details |= {"proof": outcome.proof} if outcome.proof else {}
    return {"id": outcome.id, "verdict": outcome.verdict, "recorded": outcome.recorded, **details}


def _file_name(identifier: str) -> str:
    return f"{identifier.replace('/', '-')}.json"


def _write(outcomes: Sequence[Outcome], folder: Path) -> None:
    from exactgen.formats.files import Location, json_bytes, make_folder, write_files

    files: dict[Location, bytes] = {
        folder / _file_name(outcome.id): json_bytes(outcome.certificate) for outcome in outcomes if outcome.certificate
    }
    make_folder(folder)
    write_files(files)
    note(f"Wrote {counted(len(files), 'certificate')} to {folder}")


def _sweep(identifier: str, settings: dict[str, object], args: Namespace) -> int:
    from exactgen.formats.files import Location, check_folder, json_bytes, make_folder, write_files
    from exactgen.papers.sweeps import covered, run_row, table, tasks_for
    from exactgen.runtime.parallel import in_order

    tasks = tasks_for(
        identifier, settings, keeps_certificate=bool(args.output), gap=args.gap, activation=args.activation
    )
    names = [_file_name(identifier + "".join(f"-{name}={x}" for name, x in own.items())) for own, _ in tasks]
    if args.output:
        check_folder(args.output, names)
    rows = covered(in_order(run_row, tasks, "Checking", args.jobs, args.scheduler))
    files: dict[Location, bytes] = {
        Path(args.output, name): json_bytes(row.outcome.certificate)
        for name, row in zip(names, rows, strict=True)
        if row.outcome and row.outcome.certificate
    }
    if args.plot:
        from exactgen.show.sweeps import sweep_picture

        files |= sweep_picture(identifier, rows).as_file(args.plot)
    if args.output:
        make_folder(args.output)
    write_files(files)
    if args.json:
        outside = {"id": identifier, "verdict": "not covered"}
        found = [_as_json(row.outcome) if row.outcome else outside | {"reason": row.reason} for row in rows]
        emit({"results": [result | {"settings": row.settings} for result, row in zip(found, rows, strict=True)]})
    else:
        say(f"{identifier}, on each instance below, which is not a proof", *table(rows))
    return min((row.outcome.status for row in rows if row.outcome and row.outcome.status), default=0)


def run(args: Namespace) -> int:
    from exactgen.formats.files import check_folder, check_writable
    from exactgen.formats.sources import read_tables
    from exactgen.papers.checking import run_task, selected, task_for
    from exactgen.papers.sweeps import ranges_in
    from exactgen.runtime.parallel import in_order

    settings, statements = _settings(args.set), selected(args.ids)
    in_full = set(statements) == set(args.ids)
    if args.list:
        if settings or args.output or args.plot:
            raise BadInput("--list checks nothing, so it cannot go with --set, --plot or -o")
        _list(statements, args, in_full)
        return 0
    if settings and not in_full:
        raise BadInput("--set needs the ID of a statement, as in `exactgen check relu/thm-4.4 --set s=7`")
    is_sweep = bool(settings) and any(ranges_in(identifier, settings) for identifier in statements)
    if is_sweep and len(statements) > 1:
        raise BadInput("a range sweeps one statement at a time: give one ID")
    if args.plot and not is_sweep:
        raise BadInput("--plot draws a sweep: give one statement and a range, as in --set s=1..8")
    check_writable(args.plot)
    if args.output and not is_sweep:
        check_folder(args.output, map(_file_name, statements))
    tables = read_tables(settings, **reading_options(args))
    for name, table in tables.items():
        if table.columns or table.left_out:
            note(f"{name}: {table.summary()}")
    if is_sweep:
        return _sweep(args.ids[0], {**settings, **tables}, args)
    options = {"gap": args.gap, "activation": args.activation}
    tasks = [
        task_for(identifier, settings | tables, keeps_certificate=bool(args.output), **options)
        for identifier in statements
    ]
    outcomes = in_order(run_task, tasks, "Checking", args.jobs, args.scheduler)
    for identifier, outcome in zip(statements, outcomes, strict=True):
        if not args.json:
            _show(outcome, statements[identifier], in_full, max(map(len, statements)))
        if outcome.status:
            note(f"exactgen: {identifier} is {outcome.verdict}, but the catalogue records it as {outcome.recorded}")
    if args.output:
        _write(outcomes, Path(args.output))
    if args.json:
        emit({"results": list(map(_as_json, outcomes))})
    elif not in_full:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(o.verdict for o in outcomes).items())
        say_wrapped("", f"{counts}. `exactgen check ID` shows a statement's clauses and errata.")
    return min((outcome.status for outcome in outcomes if outcome.status), default=0)
