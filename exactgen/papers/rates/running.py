"""Running experiments: planning their batches, keeping each as it finishes, and judging the rows."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from exactgen.formats.files import Location, check_folder, json_bytes, make_folder, read_text, write_files
from exactgen.formats.values import whole
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.kernel.records import Json, parse_json
from exactgen.papers.rates.assumptions import assumptions
from exactgen.papers.rates.batches import BATCH_SIZE, Batch, run_batch
from exactgen.papers.rates.definitions import DEFAULTS, EXPERIMENTS, Experiment, Row
from exactgen.papers.rates.results import FORMAT, VERSION, errors_of
from exactgen.papers.rates.scoring import target_law
from exactgen.papers.rates.sizes import minimax_rate
from exactgen.papers.rates.slopes import judge
from exactgen.runtime.extras import require
from exactgen.runtime.parallel import completed

LEAST_REPLICATES, MAX_REPLICATES = 8, 10_000  # a bootstrap of fewer is too narrow


@cache
def _versions() -> dict[str, str]:
    return {package: version(package) for package in ("exactgen", "numpy", "jax", "jaxlib", "optax")}


def _chosen(names: Sequence[str], target: str | None) -> list[Experiment]:
    dimension = 1 if target is None else target_law(target).dimension
    if dimension not in DEFAULTS:
        raise BadInput(f"the experiments go up to {max(DEFAULTS)} dimensions, but the target has {dimension}")
    chosen = []
    for name in dict.fromkeys(name.lower() for name in names or [DEFAULTS[dimension]]):
        if name not in EXPERIMENTS:
            raise BadInput(f"unknown experiment {name!r}: choose from {', '.join(EXPERIMENTS)}")
        chosen.append(EXPERIMENTS[name])
        if target is not None and (own := chosen[-1].base.dimension) != dimension:
            raise BadInput(f"the experiment {name} is {own}-D, but the target is {dimension}-D")
    return chosen


def _batches(experiment: Experiment, row: Row, seed: int, replicates: int | None) -> list[list[Batch]]:
    """For each sample size."""
    size = BATCH_SIZE[row.setting.dimension]
    indices = range(replicates or max(int(experiment.replicates * row.effort), LEAST_REPLICATES))
    shares = [indices[first : first + size] for first in indices[::size]]
    return [[Batch(row.setting, n, seed, share) for share in shares] for n in experiment.sizes]


def _part(folder: Path, batch: Batch) -> Path:
    """Named by all that decides the result, so that work from other settings is never taken for this."""
    digest = hashlib.sha256(repr((batch, _versions())).encode()).hexdigest()
    return folder / "parts" / f"{digest[:24]}.json"


def _size_records(row: Row, plan: list[list[Batch]], folder: Path) -> Iterator[dict[str, Json]]:
    for batches in plan:
        n, parts = batches[0].n, [parse_json(read_text(_part(folder, batch))) for batch in batches]
        record = {"n": n, "m": batches[0].m, **parts[0]}
        record["replicates"] = [replicate for part in parts for replicate in part["replicates"]]
        if "first_generator" in record:
            name = f"generators/{row.name.replace('/', '_').replace('^', '')}_n{n}.json"
            write_files({folder / name: json_bytes(record["first_generator"])})
            record["first_generator"] = name
        yield record


def _row_record(experiment: Experiment, row: Row, plan: list[list[Batch]], seed: int, folder: Path) -> dict[str, Json]:
    records = list(_size_records(row, plan, folder))
    errors = np.stack(list(map(errors_of, records)))
    verdict, overall, tail = judge(experiment.sizes, errors, float(row.exponent), control=row.control, seed=seed)
    setting = {key: str(value) if isinstance(value, Fraction) else value for key, value in asdict(row.setting).items()}
    return {
        "id": row.name,
        "verdict": verdict,
        "slope": overall.slope,
        "interval": list(overall.interval),
        "tail_slope": tail.slope,
        "tail_interval": list(tail.interval),
        "exponent": str(row.exponent),
        "minimax_exponent": str(-minimax_rate(row.setting.dimension, row.setting.beta, row.setting.alpha)),
        "control": row.control,
        "setting": setting,
        "sizes": records,
    }


def rates(
    experiments: Sequence[str] | str = (),
    *,
    folder: Location = "exactgen-rates",
    seed: int = 0,
    target: str | None = None,
    replicates: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[dict[str, Json]]:
    """Run Monte-Carlo tests of the GAN rates, and return one result per experiment, as also written to `folder`.

    Batches that are already in `folder` are not run again.
    """
    seed, place = whole(seed, "the seed", least=0), Path(folder)
    if replicates is not None:
        within(whole(replicates, "replicates", LEAST_REPLICATES), MAX_REPLICATES, "replicates")
    chosen = _chosen([experiments] if isinstance(experiments, str) else experiments, target)
    require("jax", "optax", extra="gan")
    plans = {row: _batches(one, row, seed, replicates) for one in chosen for row in one.rows(target)}
    wanted = (batch for plan in plans.values() for batches in plan for batch in batches)
    missing = [batch for batch in dict.fromkeys(wanted) if not _part(place, batch).exists()]
    check_folder(place, (f"{one.name}.json" for one in chosen))
    make_folder(place / "parts")
    make_folder(place / "generators")
    for index, part in completed(run_batch, missing, "Training and scoring batches", jobs, scheduler):
        write_files({_part(place, missing[index]): json_bytes(part)})
    results = []
    for experiment in chosen:
        head = {"format": FORMAT, "version": VERSION, "experiment": experiment.name, "summary": experiment.summary}
        labelled = experiment.labelled(target).items()
        targets = [{"label": label, **assumptions(source, experiment.base.alpha)} for label, source in labelled]
        records = [_row_record(experiment, row, plans[row], seed, place) for row in experiment.rows(target)]
        run = {"seed": seed, "steps": experiment.base.steps, "versions": _versions()}
        results.append(head | run | {"targets": targets, "results": records})
        write_files({place / f"{experiment.name}.json": json.dumps(results[-1]).encode() + b"\n"})
    return results
