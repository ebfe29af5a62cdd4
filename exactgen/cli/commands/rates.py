"""Monte-Carlo tests of the GAN rates: train real GANs, and score each by a certified distance."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from exactgen.cli.output import add_json, add_workers, emit, note, say, say_table, say_wrapped
from exactgen.cli.plotting import add_plot

FIELDS = ("id", "verdict", "slope", "interval", "tail_interval", "exponent", "control")
HEADING = " slope  95% interval      without least n   to beat  verdict"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experiments", nargs="*", metavar="EXPERIMENT", help="default: d1")
    parser.add_argument("--list", action="store_true", help="list the experiments")
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="the seed of the runs (default 0)")
    parser.add_argument("--target", metavar="density:FORMULA", help="your own target, in place of the built-in ones")
    parser.add_argument("--replicates", type=int, metavar="R", help="per sample size (default: each row's own)")
    add_workers(parser, most_jobs=8)
    parser.add_argument(
        "-o", "--output", default="exactgen-rates", metavar="DIR", help="results, and finished work to resume from"
    )
    add_plot(parser, "mean error against n, with the fitted, the theorem's and the minimax slopes")
    add_json(parser)


def _list(as_json: bool) -> int:
    from exactgen.papers.rates.definitions import EXPERIMENTS

    if as_json:
        emit({"experiments": [{"id": name, "summary": one.summary} for name, one in EXPERIMENTS.items()]})
    else:
        say(*(f"{name:18} {one.summary}" for name, one in EXPERIMENTS.items()))
    return 0


def _figures(row: dict[str, Any]) -> str:
    intervals = "  ".join("[{:+.3f}, {:+.3f}]".format(*row[key]) for key in ("interval", "tail_interval"))
    return f"{row['slope']:+.3f}  {intervals}  {row['exponent']:>7}  {row['verdict']}{' (control)' * row['control']}"


def run(args: Namespace) -> int:
    if args.list:
        return _list(args.json)
    from exactgen.formats.files import check_writable
    from exactgen.papers.rates.results import as_hoped
    from exactgen.papers.rates.running import rates

    if args.plot and Path(args.plot).resolve().parent != Path(args.output).resolve():  # that folder is still to be made
        check_writable(args.plot)
    options = {name: getattr(args, name) for name in ("seed", "target", "replicates", "jobs", "scheduler")}
    results = rates(args.experiments, folder=args.output, **options)
    rows = [row for result in results for row in result["results"]]
    targets = [{"experiment": result["experiment"], **target} for result in results for target in result["targets"]]
    if args.plot:
        from exactgen.api.plotting import plot

        plot(results).save(args.plot)
    if args.json:
        emit({"results": [{field: row[field] for field in FIELDS} for row in rows], "targets": targets})
    else:
        say_table({"": HEADING} | {row["id"]: _figures(row) for row in rows})
        say_wrapped(*(f"{target['experiment']}/{target['label']} {target['in_words']}" for target in targets))
        say_wrapped(f"Results are in {args.output}. A pass is consistent with the theorem; it proves nothing.")
        say(*[f"Wrote {args.plot}"] * bool(args.plot))
    for row in rows:
        if not as_hoped(row):
            note(f"exactgen: {'the control ' * row['control']}{row['id']} is {row['verdict']}")
    return 0 if all(map(as_hoped, rows)) else 1
