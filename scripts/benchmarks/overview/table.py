"""Every command and Python entry point, on a small and a ten-times-larger input, as one Markdown table.

This process imports nothing heavy, because a child's peak memory starts from its parent's.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple

from commands import COMMANDS, SCALES

HERE = Path(__file__).resolve().parent
HEADER = ("Job", "Small input", "Small, s", "10×, s", "Peak MiB", "Verify ÷ make", "Peer", "Ours ÷ peer")
STARTS = 5  # a start-up time is the least of so many runs
MOST_START = 3  # times that of `import numpy`


class Run(NamedTuple):
    seconds: float
    mebibytes: int
    output: str


class Bench:
    def __init__(self, folder, counts_cpu):
        self.folder, self.counts_cpu = Path(folder), counts_cpu

    def run(self, line, statuses=(0,)):
        """One fresh process, which must end with one of these statuses."""
        program, *words = shlex.split(line)
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            command = [Path(sys.executable).with_name(program), *words]
            child = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = usage.ru_utime + usage.ru_stime if self.counts_cpu else time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if child.returncode not in statuses:
                sys.exit(f"`{line}` ended with status {child.returncode}:\n{output.read()}{errors.read()}")
            return Run(seconds, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), output.read())

    def script(self, name, *words):
        return self.run(shlex.join(["python", str(HERE / name), *words])).output

    def command(self, command):
        runs = [self.run(command.at(scale), command.statuses) for scale in SCALES]
        found = {"seconds": [run.seconds for run in runs], "memory": [run.mebibytes for run in runs]}
        if command.certificate:
            checks = [self.run(f"exactgen verify {command.certificate}{scale}.json") for scale in SCALES]
            found["verify"] = [check.seconds / run.seconds for check, run in zip(checks, runs, strict=True)]
        if command.peer:
            found["peer"] = command.peer[0], [self.run(command.peer[1].format(k=scale)).seconds for scale in SCALES]
        return row(command.job, command.input, **found)

    def call(self, job):
        return row(
            job, **json.loads(self.script("calls.py", job, "process_time" if self.counts_cpu else "perf_counter"))
        )

    def starts(self):
        def least(line):
            return min(self.run(line) for _ in range(STARTS))

        numpy = least("python -c 'import numpy'").seconds
        lines = [("`--help`", "", "exactgen --help")]
        for path in sorted(self.folder.glob("small/*.json")):
            lines.append(("`verify`", f"a tiny certificate: {path.stem}", f"exactgen verify 'small/{path.name}'"))
        for job, size, line in lines:
            run = least(line)
            yield row(job, size, [run.seconds], [run.mebibytes], peer=("`import numpy`", [numpy]), most=MOST_START)


def ratios(values, most=float("inf")):
    return " / ".join(f"**{value:.2f}**" if value > most else f"{value:.2f}" for value in values)


def row(job, size, seconds, memory, verify=(), peer=("", ()), most=float("inf")):
    small, large = (*(f"{value:.3f}" if value < 1 else f"{value:.2f}" for value in seconds), "")[:2]
    against = ratios((ours / theirs for ours, theirs in zip(seconds, peer[1], strict=False)), most)
    return job, size, small, large, " / ".join(map(str, memory)), ratios(verify, 1), peer[0], against


def show(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = ArgumentParser("scripts/benchmark", description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=("commands", "start", "python"), help="only this part of the table")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, args.cpu)
        bench.script("inputs.py")
        show(HEADER)
        show(["---"] * len(HEADER))
        if args.part in (None, "commands"):
            for command in COMMANDS:
                show(bench.command(command))
        if args.part in (None, "start"):
            for cells in bench.starts():
                show(cells)
        if args.part in (None, "python"):
            for job in bench.script("calls.py").splitlines():
                show(bench.call(job))
    print("\nPairs are small / 10×. Bold misses its target. Commands include start-up, and Python calls do not.")
    print("Peers give floats and no proof.")


if __name__ == "__main__":
    main()
