"""Test another implementation against exact answers, over JSON lines.

Put the program after `--`, as in `exactgen conform w1-line -- python adapter.py`.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING

from exactgen.cli.output import add_json, emit, quantity, say, say_wrapped
from exactgen.kernel.errors import BadInput
from exactgen.kernel.words import counted

if TYPE_CHECKING:
    from exactgen.conformance.cases import Case
    from exactgen.conformance.grading import Grade

MAX_SECONDS = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SUITE [options] [-- COMMAND...]"
    parser.add_argument(
        "suite", metavar="SUITE", help="forward, transport, pushforward, w1-line, w1-points, tv, w2, costs or plans"
    )
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        type=str.lower,
        metavar="NAME",
        help="in transport, ask only about this map, such as thm-4.4; may be repeated",
    )
    parser.add_argument("--write", metavar="FILE", help="save the cases with their exact answers, as JSON lines")
    parser.add_argument("--count", type=int, default=60, metavar="N", help="number of cases (default 60)")
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="the seed of the cases (default 0)")
    parser.add_argument(
        "--tolerance", default="1e-9", metavar="T", help="allowed error over max(1, |exact|) (default 1e-9)"
    )
    parser.add_argument("--timeout", default="30", metavar="SECONDS", help="longest wait for one answer (default 30)")
    parser.add_argument("--allow-declined", action="store_true", help="let the program decline some cases")
    parser.add_argument(
        "--no-shrink", action="store_true", help="run the program once, and show a failing case as it is"
    )
    add_json(parser)


def _failure_lines(failure: Grade) -> list[str]:
    from exactgen.kernel.arithmetic.decimals import decimal, in_words

    return [
        f"Smallest failing case ({failure.case.kind}): {failure.reason}",
        f"  question: {failure.case.line().decode().strip()}",
        f"  expected: {'a plan whose cost is ' * (failure.case.suite == 'plans')}"
        + "; ".join(map(in_words, failure.case.answer)),
        f"  reply:    {failure.reply}",
        *([f"  error:    {decimal(failure.error, upward=False, digits=4)}"] if failure.error else []),
    ]


def _failure_record(failure: Grade) -> dict[str, object]:
    return {
        "question": failure.case.line().decode().strip(),
        "exact": list(map(quantity, failure.case.answer)),
        "reply": failure.reply,
        "reason": failure.reason,
        "error": failure.error and str(failure.error),
    }


def run(args: Namespace) -> int:
    from exactgen.conformance.cases import cases
    from exactgen.conformance.dialogue import ask
    from exactgen.conformance.grading import DECLINED, FAILED, PASSED, grade, smallest_failure
    from exactgen.conformance.shrinking import shrunk
    from exactgen.formats.files import check_writable, note_input, write_files
    from exactgen.formats.values import exact, positive
    from exactgen.kernel.arithmetic.numbers import Q

    if not args.program and not args.write:
        raise BadInput("give a program to test after --, or a file to write the cases to with --write")
    tolerance, seconds = exact(args.tolerance, "the tolerance"), positive(args.timeout, "the timeout")
    if tolerance < 0:
        raise BadInput("the tolerance must not be negative")
    if args.program and not (which(args.program[0]) or Path(args.program[0]).exists()):
        hint = "; do not quote the command as a whole" * (len(args.program) == 1 and " " in args.program[0])
        raise BadInput(f"cannot run {args.program[0]}: No such file or directory{hint}")
    check_writable(args.write)
    for word in args.program:
        note_input(word)
    asked = cases(args.suite, args.count, args.seed, args.map)

    def graded(some: Sequence[Case]) -> tuple[list[Grade], str | None]:
        replies, trouble = ask(args.program, [case.line() for case in some], float(min(seconds, Q(MAX_SECONDS))))
        return [grade(case, reply, tolerance) for case, reply in zip(some, replies, strict=False)], trouble

    def graded_if_orderly(some: Sequence[Case]) -> list[Grade]:
        grades, trouble = graded(some)
        return [] if trouble else grades

    result: dict[str, object] = {"suite": asked[0].suite, "cases": len(asked)}
    lines, summary, conforms = [], [], True
    if args.program:
        grades, trouble = graded(asked)
        totals, failure = Counter(found.outcome for found in grades), smallest_failure(grades)
        if failure and not trouble and not args.no_shrink:
            failure = shrunk(failure, graded_if_orderly)
        excused = totals[DECLINED] if args.allow_declined else 0
        conforms = not trouble and totals[PASSED] > 0 and totals[PASSED] + excused == len(asked)
        kinds = {
            case.kind: Counter(found.outcome for found in grades if found.case.kind == case.kind) for case in asked
        }
        result |= {"conforms": conforms, "tolerance": str(tolerance), "kinds": kinds, "trouble": trouble}
        result |= {outcome: totals[outcome] for outcome in (PASSED, FAILED, DECLINED)}
        result["smallest_failure"] = failure and _failure_record(failure)
        lines += [
            f"  {kind:26}{', '.join(f'{n} {o}' for o, n in seen.items())}" for kind, seen in kinds.items() if seen
        ]
        lines += _failure_lines(failure) if failure else []
        summary += [trouble[0].upper() + trouble[1:]] if trouble else []
        verdict = "Conforms" if conforms else "Does not conform"
        declined = f", {totals[DECLINED]} declined" if totals[DECLINED] else ""
        count = counted(len(asked), "case")
        summary.append(f"{verdict}: {totals[PASSED]:,} of {count} passed{declined}, at tolerance {args.tolerance}")
        if totals[PASSED] and totals[DECLINED] > excused:
            summary.append("A declined case counts against the program, unless you give --allow-declined")
    if args.write:
        write_files({args.write: b"".join(case.line(with_answer=True) for case in asked)})
        summary.append(f"Wrote {counted(len(asked), 'case')} to {args.write}")
    if args.json:
        emit(result)
    else:
        say(*lines)  # a question stays on one line, to be fed to the program again
        say_wrapped(*summary)
    return 0 if conforms else 1
