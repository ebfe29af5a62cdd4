"""Making a failing case as small as it will go. Each round puts many simpler questions to the program at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from time import monotonic

import numpy as np

from exactgen.conformance.cases import Case, answered, written
from exactgen.conformance.grading import Grade
from exactgen.conformance.questions import Question
from exactgen.kernel.errors import ExactgenError
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json

MAX_ROUNDS = 12
SECONDS = 15  # after which no round begins: some programs are slow to start
MAX_TRIED = 60  # questions in a round
STEPS = 300_000  # of work for one answer: a changed sawtooth may no longer fold


def _kept(count: int) -> Iterator[list[int]]:
    """Subsets of the indices: single ones and halves first, since they gain most, and then all but one."""
    every = list(range(count))
    if count > 1:
        yield from (every[:1], every[-1:], every[: count // 2], every[count // 2 :])
        yield from (every[:index] + every[index + 1 :] for index in every)


def _taken(table: Json, indices: Sequence[int], axis: int = 0) -> Json:
    return np.take(np.array(table, dtype=object), indices, axis).tolist()


def _smaller_laws(law: Json) -> Iterator[Json]:
    if law["kind"] == "points":
        for kept in _kept(len(law["points"])):
            yield law | {key: _taken(law[key], kept) for key in ("points", "weights")}
        return
    for axis, cuts in enumerate(law["edges"]):
        for first, last in ((0, len(cuts) - 2), (1, len(cuts) - 1)) if len(cuts) > 2 else ():
            edges = [cuts[first : last + 1] if other == axis else own for other, own in enumerate(law["edges"])]
            yield law | {"weights": _taken(law["weights"], range(first, last), axis), "edges": edges}


def _smaller_networks(layers: Json) -> Iterator[Json]:
    """Without some layers, or without some hidden neurons."""
    yield from (layers[:end] + layers[-1:] for end in (1, len(layers) // 2, 3 * len(layers) // 4))
    yield from (layers[:index] + layers[index + 1 :] for index in range(len(layers) - 1))
    for index, layer in enumerate(layers[:-1]):
        for kept in _kept(len(layer["bias"])):
            after = layers[index + 1] | {"weight": _taken(layers[index + 1]["weight"], kept, 1)}
            yield [*layers[:index], {key: _taken(layer[key], kept) for key in layer}, after, *layers[index + 2 :]]


def _smaller_parts(question: Question) -> Iterator[Question]:
    if "cost" in question:
        for axis, side in enumerate("ab"):
            for kept in _kept(len(question[side])):
                yield {side: _taken(question[side], kept), "cost": _taken(question["cost"], kept, axis)}
    elif "network" in question:
        for layers in _smaller_networks(question["network"]["layers"]):
            yield {"network": question["network"] | {"layers": layers}}
    elif "map" in question:
        table = np.array(question["weights"])
        yield from ({"weights": table[np.ix_(*[kept] * table.ndim)].tolist()} for kept in _kept(len(table)))
    else:
        if all("points" in question[side] for side in "ab"):
            for axes in _kept(len(question["a"]["points"][0])):
                yield {side: question[side] | {"points": _taken(question[side]["points"], axes, 1)} for side in "ab"}
        yield from ({side: law} for side in "ab" for law in _smaller_laws(question[side]))


def _everywhere(value: Json, change: Callable[[float], float]) -> Json:
    return [_everywhere(entry, change) for entry in value] if isinstance(value, list) else change(value)


def _rounder(value: Json, key: str = "") -> Iterator[Json]:
    """The value with a whole table of numbers, or one number, made simpler."""
    if isinstance(value, dict):
        yield from (value | {name: simpler} for name, entry in value.items() for simpler in _rounder(entry, name))
    elif isinstance(value, list):
        with suppress(TypeError):  # it holds more than numbers
            yield from (_everywhere(value, change) for change in (lambda x: 1 + 0 * round(x), round))
        for index, entry in enumerate(value):
            yield from ([*value[:index], simpler, *value[index + 1 :]] for simpler in _rounder(entry, key))
    elif isinstance(value, int | float):
        simpler = (
            (1, value // 2, value - 1) if key == "s" else (0, 1, round(value), round(4 * value) / 4, int(value / 2))
        )
        yield from (number for number in simpler if number >= 1 or key != "s")


def _size(question: Question) -> tuple[int, int, str]:
    text = written(question)
    return text.count(","), len(text), text


def _simpler_cases(case: Case, seen: set[str]) -> Iterator[Case]:
    question, own = case.question, _size(case.question)
    for candidate in chain((question | part for part in _smaller_parts(question)), _rounder(question)):
        if (size := _size(candidate)) < own and size[-1] not in seen:
            seen.add(size[-1])
            try:
                with work_budget(STEPS):
                    simpler = answered(case.suite, case.number, case.kind, candidate)
            except ExactgenError:  # a simpler question may make no sense
                continue
            yield simpler


def shrunk(failure: Grade, graded: Callable[[Sequence[Case]], Sequence[Grade]]) -> Grade:
    """A case that fails for the same reason. Only a wrong number is shrunk: a broken reply says nothing of its case."""
    seen: set[str] = set()
    deadline = monotonic() + SECONDS
    for _ in range(MAX_ROUNDS if failure.error is not None else 0):
        if monotonic() > deadline:
            break
        tried = islice(_simpler_cases(failure.case, seen), MAX_TRIED)
        if not (cases := [case._replace(number=number) for number, case in enumerate(tried, 1)]):
            break
        if not (alike := [found for found in graded(cases) if found.reason == failure.reason]):
            if len(cases) < MAX_TRIED:
                break
            continue
        failure = min(alike, key=lambda found: _size(found.case.question))
    return failure
