"""What commands share: results on standard output, messages on standard error, and common options."""

from __future__ import annotations

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from shutil import get_terminal_size
from textwrap import fill
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactgen.api.bounds import Bounds
    from exactgen.kernel.arithmetic.numbers import Enclosure


def printable(text: str) -> str:
    """One line, in which a user's control characters cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _terminal_width() -> int:
    return max(get_terminal_size().columns - 1, 40)


def wrapped(line: str, width: int) -> str:
    """Broken after a semicolon where that suffices. What follows hangs under the text after a label such as `A: `."""
    label = re.match(r"\w{1,10}: +", line)
    indent = " " * (label.end() if label else len(line) - len(line.lstrip()) + 6)
    first, *clauses = re.split(r"(?<=;) ", line)
    rows = [first]
    for clause in clauses:
        if len(rows[-1]) + len(clause) < width:
            rows[-1] += f" {clause}"
        else:
            rows.append(indent + clause)
    return "\n".join(fill(row, width, subsequent_indent=indent, break_on_hyphens=False) for row in rows)


def note(message: str) -> None:
    """In a log it stays one line."""
    line = printable(message)
    print(wrapped(line, _terminal_width()) if sys.stderr.isatty() else line, file=sys.stderr)


def note_missed_gap(args: Namespace, laws: Iterable[Any]) -> None:
    """Envelopes converge slowly with more than two free inputs, and samples do not."""
    free = max((len(getattr(law.reading.found, "free", ())) for law in laws), default=0)
    status = "hold at that confidence" if args.confidence else "are true"
    remedy = f": {free} free inputs are too many; --confidence 0.999 gives bounds from samples"
    note(
        f"exactgen: the bounds {status}, but --gap {args.gap} was not reached"
        + remedy * (free > 2 and not args.confidence)
    )


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def say_wrapped(*lines: str) -> None:
    """Prose, in lines that the terminal can hold."""
    for line in lines:
        print(wrapped(printable(line), _terminal_width() if sys.stdout.isatty() else 120))


def say_table(rows: dict[str, str]) -> None:
    """Each row after its name, or under it where the terminal cannot hold both."""
    width = max(map(len, rows))
    fits = not sys.stdout.isatty() or width + 2 + max(map(len, rows.values())) <= _terminal_width()
    for name, row in rows.items():
        say(*([f"{name:{width}}  {row}"] if fits else filter(None, [name, f"  {row}"])))


def emit(result: dict[str, object]) -> None:
    print(json.dumps(result))


def quantity(found: Enclosure | Bounds) -> dict[str, object]:
    """`value` is the middle of the bounds as a float, or null beyond the floats' range."""
    from gmpy2 import mpq  # it writes out numbers of any length

    lower, upper = mpq(found.lower), mpq(found.upper)
    value = float((lower + upper) / 2) if abs(lower + upper) <= 2 * mpq(sys.float_info.max) else None
    return {"lower": str(lower), "upper": str(upper), "value": value}


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_latent(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--latent",
        metavar="L",
        help="a network's noise, one entry for all inputs or one for each: LO:HI, a number, normal or normal(MEAN;SD) "
        "(default 0:1; needed for a model that exactgen did not write)",
    )


def add_gap(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gap", metavar="G", default="1/100", help="the (upper − lower)/upper to search for (default 1/100)"
    )


def add_confidence(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--confidence",
        metavar="P",
        help="give bounds from samples, which hold with chance P or more, such as 0.999; they are not certified",
    )
    parser.add_argument("--seed", type=int, metavar="K", help="with --confidence: the same seed gives the same bounds")


def add_stopping(parser: ArgumentParser, *, with_atol: bool = True) -> None:
    if with_atol:
        parser.add_argument("--atol", metavar="E", help="stop also when upper − lower ≤ E")
    parser.add_argument("--time", metavar="SECONDS", help="stop by then, with the best results so far; so does Ctrl-C")


def add_workers(parser: ArgumentParser, most_jobs: int = 1) -> None:
    default = "1" if most_jobs == 1 else f"one for each core, up to {most_jobs}"
    jobs = min(os.cpu_count() or 1, most_jobs)
    parser.add_argument("--jobs", type=int, default=jobs, metavar="J", help=f"processes to use (default {default})")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address instead")
