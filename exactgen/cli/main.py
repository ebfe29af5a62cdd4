"""Parsing the command line, and turning every failure into one line and an exit status."""

import argparse
import atexit
import gc
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from io import TextIOWrapper
from math import inf
from types import ModuleType
from typing import Any, NoReturn

from exactgen import __version__
from exactgen.cli import commands
from exactgen.cli.output import note
from exactgen.cli.progress import showing_progress
from exactgen.cli.signals import INTERRUPTS, until_stopped
from exactgen.kernel.errors import BadInput, ExactgenError
from exactgen.runtime.goals import OUT_OF_TIME, Goal, pursuing


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?[0-9]")  # -1/2 and -1,2 are values, not options

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        """A choice may be typed in any letter case."""
        if "choices" in options:
            options.setdefault("type", str.lower)
        return super().add_argument(*names, **options)

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message} (see `{self.prog} --help`)")


def _command(name: str) -> ModuleType:
    return import_module(f"{commands.__name__}.{name}")


def command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def parser_of(name: str) -> Parser:
    parser = Parser(prog=f"exactgen {name}", description=_command(name).__doc__)
    _command(name).add_arguments(parser)
    return parser


def _parsed(arguments: Sequence[str]) -> argparse.Namespace:
    names = command_names()
    if not arguments or arguments[0] not in names:
        overview = Parser(prog="exactgen", description="Exact laws, distances and certificates for ReLU generators.")
        overview.add_argument("--version", action="version", version=f"exactgen {__version__}")
        choices = overview.add_subparsers(required=True, metavar="COMMAND", title="commands")
        for name in names:
            choices.add_parser(name, help=(_command(name).__doc__ or "").partition("\n")[0])
        overview.parse_args(arguments)
        overview.error("the command must come first")
    name, *own = arguments
    command, program = _command(name), []
    if name == "conform" and "--" in own:  # what follows is the program under test, and goes unparsed
        own, program = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = parser_of(name)
    args, left = parser.parse_known_intermixed_args(own, argparse.Namespace(run=command.run, program=program))
    if left:
        hint = "; the program to test goes after --" * (name == "conform" and not program)
        parser.error(f"unrecognized arguments: {' '.join(left)}{hint}")
    return args


def _searching(args: argparse.Namespace, show: Callable[[str], None]) -> int:
    """Run a command that `--time` or Ctrl-C can end with its best results so far."""
    from exactgen.api.goals import aiming

    with pursuing(INTERRUPTS), pursuing(Goal(show=show)) as own, aiming(args.time, getattr(args, "atol", None)):
        status: int = args.run(args)
    if own.was_cut:
        note(f"exactgen: {'interrupted' if INTERRUPTS.deadline < inf else OUT_OF_TIME}; these are the results so far")
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Without arguments, this is the whole process: it reads the command line and answers signals."""
    if arguments is None:
        atexit.register(gc.freeze)  # or the interpreter visits every object once more as it leaves
        return until_stopped(lambda: main(sys.argv[1:]))
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ≤ and ×
    gc.set_threshold(1_000_000)  # exact laws are millions of small objects without cycles
    try:
        args = _parsed(arguments)
        from exactgen.formats.files import keeping_inputs

        with showing_progress() as display, keeping_inputs():
            status: int = _searching(args, display.bounds) if "time" in args else args.run(args)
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
