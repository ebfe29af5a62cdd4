"""Writing facts down as a certificate."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from exactgen.kernel import limits
from exactgen.kernel.certificate import FORMAT, VERSION
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json


def _plain(value: Json) -> Json:
    """A witness with its arrays as lists."""
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | np.ndarray):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def _in_runs(found: Object) -> dict[str, Json] | None:
    """A short record for a histogram that is mostly empty or flat, as a raster is."""
    if not isinstance(found, Histogram):
        return None
    flat = found.weights.ravel()
    starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
    if 2 * len(starts) > len(flat) or flat.max() >> 53:
        return None
    runs = {"weights": flat[starts].tolist(), "lengths": np.diff(starts, append=len(flat)).tolist()}
    edges = [list(map(str, cuts)) for cuts in found.edges]
    return {"kind": "histogram", "runs": {"shape": list(found.shape), **runs}, "edges": edges}


def cost_of(facts: Sequence[Fact]) -> int:
    """The steps that these facts and their premises took, each counted once."""
    costs, pending = dict[int, int](), list(facts)
    while pending:
        if id(fact := pending.pop()) not in costs:
            costs[id(fact)] = fact.steps
            pending += fact.premises
    return sum(costs.values())


def certificate_of(
    facts: Sequence[Fact],
    names: Mapping[str, Object],
    statement: Json = None,
    identity: Callable[[Object], Hashable] = id,
) -> dict[str, Json]:
    """A claim for each fact. Objects get the names given, or their kind and a number; one `identity` is one object."""
    if cost_of(facts) > limits.MAX_STEPS:
        raise LimitExceeded(
            f"too much work for one certificate: `verify` stops at {limits.MAX_STEPS:,} steps; "
            "ask for fewer numbers at once, or for a wider gap"
        )
    preferred = {identity(found): name for name, found in reversed(list(names.items()))}
    given: dict[Hashable, str] = {}
    objects: dict[str, Json] = {}
    numbers: dict[int, int] = {}
    steps: list[Json] = []

    def name_of(found: Object) -> str:
        if (key := identity(found)) not in given:
            record = (key not in preferred and _in_runs(found)) or found.to_json(name_of)
            given[key] = preferred.get(key, f"{record['kind']}-{len(objects) + 1}")
            objects[given[key]] = record
        return given[key]

    def step_of(fact: Fact) -> int:
        if id(fact) not in numbers:
            premises = {"premises": list(map(step_of, fact.premises))} if fact.premises else {}
            numbers[id(fact)] = len(steps)
            steps.append(
                {"rule": fact.rule, "of": list(map(name_of, fact.subject.objects)), **premises, **_plain(fact.witness)}
            )
        return numbers[id(fact)]

    def claim_of(fact: Fact) -> Json:
        subject, bounds = fact.subject, fact.enclosure
        claim = {"quantity": subject.quantity, "of": list(map(name_of, subject.objects)), **subject.options}
        step = step_of(fact.premises[0] if fact.rule == "loosen" else fact)  # a claim loosens its step
        return claim | {"lower": str(bounds.lower), "upper": str(bounds.upper), "step": step}

    for found in names.values():
        name_of(found)
    head = {"format": FORMAT, "version": VERSION} | ({} if statement is None else {"statement": statement})
    return head | {"claims": list(map(claim_of, facts)), "objects": objects, "steps": steps}
