"""Mutation testing of the kernel: `python scripts/mutate_kernel.py FOLDER [options] [test files]`.

Each test is run once, to learn which statements it reaches. Then each mutant is made in memory, in a fork of this
process, and meets the tests that can notice it until one fails or its time is spent. FOLDER keeps what was learnt,
so a later run measures only new tests and tries only the mutants that are still alive. Linux only.
"""

import argparse
import gc
import importlib
import json
import os
import pkgutil
import random
import re
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, given, settings, strategies
from mutants.operators import KINDS
from mutants.patching import REACHED, mutants, sites

ROOT = Path(__file__).resolve().parent.parent
MEMORY_BYTES = 4 << 30
KILLED, SURVIVED, UNREACHED = "killed", "survived", "not reached"


class OutOfTime(BaseException):
    pass


def out_of_time(*_):
    raise OutOfTime


def append(path, **row):
    with path.open("a", encoding="utf-8") as file:
        print(json.dumps(row, ensure_ascii=False), file=file)


def rows(path):
    path.touch()
    return {row["name"]: row for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())}


def forked(job, *arguments):
    """What the job returns in a child process, or None if the child dies."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
            os.write(writing, json.dumps(job(*arguments)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as answer:
        text = answer.read()
    os.waitpid(child, 0)
    return json.loads(text or "null")


def warm_up():
    """Do once what each child would otherwise do again."""
    import numpy as np

    import exactgen
    from exactgen.kernel.arithmetic.numbers import Q
    from exactgen.kernel.laws.histogram import Histogram
    from exactgen.kernel.laws.points import Points
    from exactgen.search.w1 import w1_evidence

    for module in pkgutil.walk_packages(exactgen.__path__, "exactgen."):
        if re.match(r"exactgen\.(kernel|search|halving|upgrade|statements|papers|api|cli)\b", module.name):
            importlib.import_module(module.name)
    laws = [Points(np.eye(2)), Points(np.ones((1, 2))), Histogram(np.array([[1, 2]])), Histogram(np.array([[1], [3]]))]
    for first, second in pairwise(laws):
        w1_evidence(first, second, "l2", Q(1, 4))
    for name in ("ot", "scipy.optimize", "scipy.stats", "scipy.integrate", "sympy"):
        importlib.import_module(name)
    given(strategies.integers())(lambda _: None)()


class Campaign:
    """A pytest plugin that takes the place of the loop over the tests."""

    def __init__(self, options):
        self.options, self.error = options, None
        self.tests_file, self.mutants_file = options.folder / "tests.jsonl", options.folder / "mutants.jsonl"

    def pytest_sessionstart(self):
        settings.register_profile("unshrunk", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call):
        if call.excinfo:
            self.error, call.excinfo = self.error or call.excinfo.type, None  # a traceback is slow to write
        return (yield)

    def run(self, item):
        """The type of the test's error, if any."""
        self.error = None
        signal.signal(signal.SIGPROF, out_of_time)
        signal.setitimer(signal.ITIMER_PROF, self.options.test_seconds)
        resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time() + self.options.test_seconds) + 3, -1))
        runtestprotocol(item, log=False)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return self.error

    def measure(self, items, functions):
        for site in functions:
            site.add_probes()
        for item in items:
            REACHED.clear()
            append(self.tests_file, name=item.nodeid, usable=False)  # stands if the process dies
            start, error = time.process_time(), self.run(item)
            seconds, usable = time.process_time() - start, error in (None, OutOfTime)
            append(self.tests_file, name=item.nodeid, usable=usable, seconds=seconds, reached=list(REACHED))

    def attack(self, mutant, tests, items):
        mutant.install()
        for count, test in enumerate(tests):
            if time.process_time() > self.options.mutant_seconds:
                return {"fate": SURVIVED, "passed": [test["name"] for test in tests[:count]]}
            error = self.run(items[test["name"]])
            if error and (error is not OutOfTime or 10 * test["seconds"] < self.options.test_seconds):
                return {"fate": KILLED, "by": test["name"], "error": error.__name__}
        return {"fate": SURVIVED, "passed": [test["name"] for test in tests]}

    def pytest_runtestloop(self, session):
        warm_up()
        items, functions = {item.nodeid: item for item in session.items}, list(sites(ROOT / "exactgen" / "kernel"))
        gc.freeze()
        while new := items.keys() - rows(self.tests_file).keys():
            forked(self.measure, [item for name, item in items.items() if name in new], functions)
        reaching = defaultdict(list)
        for name, test in rows(self.tests_file).items():
            for probe in test.pop("reached") if test["usable"] and name in items else ():
                reaching[probe].append(test)
        every = [mutant for site in functions for mutant in mutants(site)]
        results = rows(self.mutants_file)
        for mutant in self.chosen(every):
            earlier = results.get(mutant.name, {})
            if earlier.get("fate") == KILLED or (earlier and self.options.untried):
                continue
            passed, change = earlier.get("passed", []), mutant.change
            tests = reaching[mutant.site.probe(change.watched, change.must_raise)]
            queue = [test for test in likeliest_first(tests, mutant, results) if test["name"] not in passed]
            if queue:
                found = forked(self.attack, mutant, queue, items) or {"fate": KILLED, "error": "crash"}
            else:
                found = {"fate": SURVIVED if passed else UNREACHED}
            found |= {"passed": passed + found.get("passed", []), "tests": len(tests), "line": change.old.lineno}
            results[mutant.name] = found | {"name": mutant.name, "kind": change.kind}
            append(self.mutants_file, **results[mutant.name])
        report(every, results)
        return True

    def chosen(self, every):
        for kind in self.options.kinds:
            group = [one for one in every if one.change.kind == kind and re.search(self.options.match, one.name)]
            random.Random(0).shuffle(group)
            yield from group[: self.options.sample]


def likeliest_first(tests, mutant, results):
    """Cheap tests first, one case of each before a second, and sooner if they have killed in the same module."""
    kills = Counter(row.get("by") for name, row in results.items() if name.startswith(mutant.site.module))
    cases, cost = Counter(), {}
    for test in sorted(tests, key=lambda test: (-kills[test["name"]], test["seconds"])):
        function = test["name"].partition("[")[0]
        cases[function] += 1
        cost[test["name"]] = (test["seconds"] + 0.01) * cases[function] ** 2 / (1 + 10 * kills[test["name"]])
    return sorted(tests, key=lambda test: cost[test["name"]])


def report(every, results):
    print()
    for kind in KINDS:
        fates = Counter(results.get(one.name, {}).get("fate", "not run") for one in every if one.change.kind == kind)
        print(f"{kind}: {fates.total()} mutants;", ", ".join(f"{count} {fate}" for fate, count in fates.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--match", default="", help="a regular expression for the names of the mutants")
    parser.add_argument("--sample", type=int, help="how many of each kind to try")
    parser.add_argument("--untried", action="store_true", help="leave the survivors of earlier runs alone")
    parser.add_argument("--test-seconds", type=float, default=5, help="CPU time at which a test is cut short")
    parser.add_argument("--mutant-seconds", type=float, default=5, help="CPU time after which no test is started")
    parser.add_argument("tests", nargs="*", help="the test files to use; by default, all")
    options = parser.parse_intermixed_args()
    options.folder.mkdir(exist_ok=True)
    sys.path.insert(0, str(ROOT))
    arguments = ["--rootdir", str(ROOT), "--basetemp", str(options.folder / "tmp"), "--assert=plain", *options.tests]
    return pytest.main([*arguments, "-p", "no:hypothesispytest", "-p", "no:cacheprovider"], [Campaign(options)])


if __name__ == "__main__":
    sys.exit(main())
