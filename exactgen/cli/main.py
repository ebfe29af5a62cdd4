"""Parsing the command line, and turning every failure into one line and an exit status."""

import argparse
import gc
import os
import pkgutil
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from typing import Any, NoReturn

from exactgen import __version__
from exactgen.cli import commands
from exactgen.cli.output import note
from exactgen.cli.progress import showing_progress
from exactgen.kernel.errors import BadInput, ExactgenError


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?[0-9]")  # -1/2 and -1,2 are values, not options

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message} (see `{self.prog} --help`)")


def _parsed(arguments: Sequence[str]) -> argparse.Namespace:
    """For `conform`, whatever follows `--` is the program under test, and goes unparsed."""
    parser, own = _parser(arguments), list(takewhile(lambda argument: argument != "--", arguments))
    if "conform" not in own[:1]:
        return parser.parse_args(arguments)
    return parser.parse_args(own, argparse.Namespace(program=list(arguments[len(own) + 1 :])))


def _parser(arguments: Sequence[str]) -> Parser:
    parser = Parser(prog="exactgen", description="Exact laws, distances and certificates for ReLU generators.")
    parser.add_argument("--version", action="version", version=f"exactgen {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND", title="commands")
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in arguments[:1]] or names:
        command = import_module(f"{commands.__name__}.{name}")
        summary = (command.__doc__ or "").partition("\n")[0]
        subparser = choices.add_parser(name, help=summary, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(1_000_000)  # exact laws are millions of small objects without cycles
    try:
        args = _parsed(arguments)
        with showing_progress():
            status: int = args.run(args)
        sys.stdout.flush()
    except ExactgenError as error:
        note(f"exactgen: {error}")
        return error.status
    except MemoryError:
        note("exactgen: out of memory")
        return 2
    except KeyboardInterrupt:
        note("exactgen: interrupted")
        return 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the interpreter fails again as it flushes
        if not isinstance(error, BrokenPipeError):
            note(f"exactgen: {error}")
        return 141 if isinstance(error, BrokenPipeError) else 2
    return status
