"""Reading a result of `rates`. Only its replicates are taken on trust: the slopes and verdicts are found again."""

import json
from fractions import Fraction
from itertools import product
from math import isclose
from typing import NamedTuple

import numpy as np

from exactgen.estimates.forward import Floats
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.records import Json, Record, shown, unique_keys
from exactgen.papers.rates.definitions import EARLIER, EXPERIMENTS, Experiment, Row
from exactgen.papers.rates.results import FORMAT, VERSION, errors_of
from exactgen.papers.rates.running import LEAST_REPLICATES, MAX_REPLICATES
from exactgen.papers.rates.sizes import minimax_rate
from exactgen.papers.rates.slopes import Judgement, judge

MAX_ERROR = 10**6


class JudgedRow(NamedTuple):
    row: Row
    target: str
    errors: Floats  # by sample size, replicate and end of the enclosure
    judgement: Judgement

    @property
    def minimax(self) -> Fraction:
        return -minimax_rate(self.row.setting.dimension, self.row.setting.beta, self.row.setting.alpha)


class JudgedRates(NamedTuple):
    experiment: Experiment
    seed: int
    rows: list[JudgedRow]


def rate_result(text: str) -> Json | None:
    """The JSON object, if the text is one that says it comes from `rates`. Unlike a certificate, it holds floats."""
    try:
        found = json.loads(text, object_pairs_hook=unique_keys) if FORMAT in text else None
    except (ValueError, RecursionError) as error:
        raise Malformed(f"not valid JSON: {error}") from None
    return found if is_rate_result(found) else None


def is_rate_result(value: Json) -> bool:
    return isinstance(value, dict) and value.get("format") == FORMAT


def _errors(record: Record, n: int) -> Floats:
    record.integer("n", n, n)
    replicates = record.records("replicates")
    if not LEAST_REPLICATES <= len(replicates) <= MAX_REPLICATES:
        raise Malformed(f"{record.place}: expected from {LEAST_REPLICATES} to {MAX_REPLICATES:,} replicates")
    for replicate in replicates:
        if not 0 <= replicate.rational("lower") <= replicate.rational("upper") <= MAX_ERROR:
            raise Malformed(f"{replicate.place}: expected 0 ≤ lower ≤ upper ≤ {MAX_ERROR:,}")
    return errors_of({"replicates": record.raw("replicates")})


def _judged_row(record: Record, experiment: Experiment, row: Row, seed: int) -> JudgedRow:
    record.sequence("sizes", len(experiment.sizes))
    parts = list(map(_errors, record.records("sizes"), experiment.sizes))
    if len(set(map(len, parts))) > 1:
        raise Malformed(f"{record.place}: the sample sizes have different numbers of replicates")
    errors = np.stack(parts)
    found = judge(experiment.sizes, errors, float(row.exponent), control=row.control, seed=seed)
    for key, value in (("exponent", str(row.exponent)), ("control", row.control), ("verdict", found.verdict)):
        if record.raw(key) != value:
            raise Rejected(f"{row.name}: the {key} is written as {shown(record.raw(key))}, but it is {value!r}")
    if type(slope := record.raw("slope")) is not float or not isclose(slope, found.whole.slope, abs_tol=1e-9):
        raise Rejected(f"{row.name}: the slope is written as {shown(slope)}, but it is {found.whole.slope:.6f}")
    return JudgedRow(row, record.record("setting").text("target"), errors, found)


def judged_rates(result: Json) -> JudgedRates:
    """The rows and their exponents must be those of the experiment, so that none is dropped or made easier."""
    top = Record(result, "result")
    top.choice("format", [FORMAT])
    top.integer("version", VERSION, VERSION)
    name, seed = top.choice("experiment", EXPERIMENTS), top.integer("seed", 0, 1 << 256)
    records = top.records("results")
    forms = [EXPERIMENTS[name], *(one for one in EARLIER if one.name == name)]
    written = tuple(size.raw("n") for record in records[:1] for size in record.records("sizes"))
    for experiment, target in product(sorted(forms, key=lambda one: one.sizes != written), (None, "the user's own")):
        rows = list(experiment.rows(target))
        if [row.name for row in rows] == [record.text("id") for record in records]:
            judged = [_judged_row(record, experiment, row, seed) for record, row in zip(records, rows, strict=True)]
            return JudgedRates(experiment, seed, judged)
    raise Malformed(f"result.results: these are not the rows of the experiment {name}")
