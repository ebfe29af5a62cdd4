"""Each search function in turn returns wrong witnesses, and then wrong bounds. No command prints a false claim."""

import faulthandler
import functools
import json
import os
import pkgutil
import shutil
import signal
import sys
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from fractions import Fraction
from importlib import import_module
from inspect import isclass, isfunction, isgenerator
from io import StringIO
from pathlib import Path
from time import process_time

import numpy as np
import pytest

import exactgen as eg
from exactgen import halving, search
from exactgen.cli.main import main
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.points import Points
from exactgen.runtime.compiling import Compiled

from scenarios import COMMANDS, write_inputs

SEARCHES = (search, halving)
HOMES = tuple(package.__name__ for package in SEARCHES)
UNCERTIFIED = {"exactgen.search.transport.floats"}  # it serves only the bounds from samples
ORIGIN = Points(np.zeros((1, 2)))
ZERO = Enclosure.exactly(0)


class Forged:
    """Looks like a fact in every way, but says that the number is 0."""

    def __init__(self, fact):
        vars(self).update({name: getattr(fact, name) for name in Fact.__slots__}, enclosure=ZERO)

    def about(self, *_, **__):
        return self


def wrong(value, of_bounds):
    """The value with its bounds forged, or else with every number disturbed and each fact about other laws."""
    again = functools.partial(wrong, of_bounds=of_bounds)
    if isinstance(value, Fact):
        return Forged(value) if of_bounds else derive("moments", [ORIGIN, ORIGIN], {"ground": "l2"})
    if isinstance(value, Enclosure):
        return ZERO
    if isinstance(value, bool | np.bool_):
        return not value
    if isinstance(value, Q | float):
        return 0 * value if of_bounds else value / 2
    if isinstance(value, int):
        return value if of_bounds else value // 2
    if isinstance(value, str) and value.replace("/", "").isdigit():
        return "0" if of_bounds else str(2 * Fraction(value))
    if isinstance(value, np.ndarray) and value.ndim:
        return np.zeros_like(value) if of_bounds else np.roll(value, 1)
    if isinstance(value, dict):
        return {key: again(entry) for key, entry in value.items()}
    if isinstance(value, tuple):
        return value._make(map(again, value)) if hasattr(value, "_make") else tuple(map(again, value))
    if isinstance(value, list):
        return list(map(again, value))
    if isgenerator(value):
        return map(again, value)
    if type(value).__module__.startswith(HOMES) and hasattr(value, "__dict__"):
        copy = object.__new__(type(value))
        vars(copy).update({key: entry if key == "first" else again(entry) for key, entry in vars(value).items()})
        return copy
    return value


def search_functions():
    """Name → (function, the places that hold it). Compiled functions count where Python calls them."""
    listed = (pkgutil.walk_packages(package.__path__, f"{package.__name__}.") for package in SEARCHES)
    modules = [import_module(found.name) for package in listed for found in package]
    holders = [module for name, module in sys.modules.items() if name.startswith("exactgen.")]
    holders += [found for module in modules for found in vars(module).values() if isclass(found)]
    places, functions = defaultdict(list), {}
    for holder in dict.fromkeys(holders):
        for key, found in vars(holder).items():
            inner = found.fget if isinstance(found, property) else found
            suffix = ", compiled" * isinstance(inner, Compiled)
            inner = inner._plain.py_func if suffix else inner
            is_function = isfunction(inner) or hasattr(inner, "cache_clear")
            if is_function and inner.__module__.startswith(HOMES) and not key.startswith("__"):
                functions[name := f"{inner.__module__}.{inner.__qualname__}{suffix}"] = found
                places[name].append((holder, key))
    return {name: (functions[name], places[name]) for name in sorted(functions)}


@contextmanager
def replaced(functions, change):
    """Each function's result passes through `change(name, result)`."""

    def wrapped(name, found):
        inner = found.fget if isinstance(found, property) else found

        def function(*arguments, **options):
            return change(name, inner(*arguments, **options))

        return property(function) if isinstance(found, property) else function

    with pytest.MonkeyPatch.context() as patch:
        for name, (found, places) in functions.items():
            for holder, key in places:
                patch.setattr(holder, key, wrapped(name, found))
        yield


def run(command, caches=()):
    """What the command prints as JSON, and its certificates; or None if it prints nothing."""
    for cached in caches:
        cached.cache_clear()
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    with redirect_stdout(printed := StringIO()), redirect_stderr(StringIO()), suppress(Exception):
        command() if callable(command) else main([*command, "--json"])
    if not printed.getvalue():
        return None
    return json.loads(printed.getvalue()), [json.loads(file.read_text()) for file in Path("out").iterdir()]


def run_apart(command, caches, seconds):
    """In a child process. A broken search may crash or wander, even in compiled code; it must only not lie."""
    result = Path("result.json")
    result.unlink(missing_ok=True)
    if not (child := os.fork()):
        try:
            for number in (signal.SIGPROF, signal.SIGALRM):
                signal.signal(number, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            signal.setitimer(signal.ITIMER_REAL, 30 * seconds)
            faulthandler.disable()
            Path("part").write_text(json.dumps(run(command, caches)))
            Path("part").rename(result)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    return json.loads(result.read_text()) if result.exists() else None


def numbers(printed, path=()):
    """Place → bounds, of each quantity in a command's JSON."""
    if isinstance(printed, dict) and "upper" in printed:
        yield path, (Fraction(printed["lower"]), Fraction(printed["upper"]))
    elif isinstance(printed, dict | list):
        for key, entry in printed.items() if isinstance(printed, dict) else enumerate(printed):
            yield from numbers(entry, (*path, key))


def generators(certificate):
    """The network that `certify` builds, by name. A faulty search may choose another, and then bounds that one."""
    names = [claim["of"][0] for claim in certificate["claims"] if claim["quantity"] == "depth"]
    return {} if "statement" in certificate else {name: certificate["objects"][name] for name in names}


def questions(certificate):
    """What each claim is about, with the user's objects spelled out."""
    objects, claims, built = certificate["objects"], certificate["claims"], generators(certificate)
    return [
        (claim["quantity"], claim.get("ground"), [objects[name] for name in claim["of"] if name not in built])
        for claim in claims
    ]


def is_true(faulty, honest):
    """Every printed number agrees with the honest run, and the certificate proves the answers to the same questions."""
    truths, shown = dict(numbers(honest[0])), dict(numbers(faulty[0]))
    if list(map(generators, faulty[1])) == list(map(generators, honest[1][: len(faulty[1])])) and any(
        high < truths[place][0] or truths[place][1] < low for place, (low, high) in shown.items() if place in truths
    ):
        return False
    for result, original in zip(faulty[0].get("results", []), honest[0].get("results", []), strict=True):
        if result["verdict"] not in (original["verdict"], "undecided"):
            return False
    for certificate, original in zip(faulty[1], honest[1], strict=False):
        try:
            proved = {(claim.bounds.lower, claim.bounds.upper) for claim in eg.verify(certificate).claims}
        except eg.Rejected:
            return False
        main_number = [bounds for place, bounds in shown.items() if len(place) == 1]
        if "statement" not in original and (questions(certificate) != questions(original) or set(main_number) - proved):
            return False
    return True


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    """Each function that some command reaches, with the quickest such command and what that honestly gives."""
    folder, reached = tmp_path_factory.mktemp("faults"), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_inputs()
        for command in COMMANDS:  # loads every module that holds a function
            assert run(command), command
        functions = search_functions()
        caches = [found for found, _ in functions.values() if hasattr(found, "cache_clear")]
        for command in COMMANDS:
            called, started = set(), process_time()
            with replaced(functions, lambda name, result, called=called: called.add(name) or result):
                honest = run(command, caches)
            assert honest, command
            entry = (process_time() - started, command, honest)
            for name in called:
                reached[name] = min(reached.get(name, entry), entry, key=lambda entry: entry[0])
    return folder, functions, caches, reached


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("of_bounds", [False, True])
def test_no_fault_in_a_search_gives_a_false_claim(plan, of_bounds, monkeypatch):
    folder, functions, caches, reached = plan
    monkeypatch.chdir(folder)
    false, printed = [], 0
    for name, (seconds, command, honest) in sorted(reached.items()):
        with replaced({name: functions[name]}, lambda _, result: wrong(result, of_bounds)):
            faulty = run_apart(command, caches, 2 * seconds + 0.1)
        printed += faulty is not None
        false += [(name, command)] * (faulty is not None and not is_true(faulty, honest))
    assert false == []
    assert printed > len(reached) / 4  # many faults only loosen a bound
    modules = {name.rpartition(".")[0] for name in functions}
    assert {module for module in modules if not any(name.startswith(module) for name in reached)} == UNCERTIFIED
    assert len(reached) > 0.85 * len(functions), sorted(functions.keys() - reached.keys())


def test_a_command_that_trusted_its_search_would_be_caught(plan, monkeypatch):
    folder, _, caches, _ = plan
    monkeypatch.chdir(folder)
    honest = run(COMMANDS[0], caches)
    monkeypatch.setattr("exactgen.kernel.rules.logic.Enclosure", lambda *_: ZERO)
    assert not is_true(run(COMMANDS[0], caches), honest)
