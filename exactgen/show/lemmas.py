"""Why a lemma is false, or where its proof stops, in words."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod

from exactgen.kernel.arithmetic.decimals import decimal, with_decimal
from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.lemmas.operations import COMPARISONS
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.lemmas.text import Lemma, Lemmas
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.kernel.terms.formula import Formula
from exactgen.search.lemmas.conditions import value_of
from exactgen.search.lemmas.instances import counter_of
from exactgen.search.lemmas.proving import Stop

MAX_SHOWN = 8


def _number(value: Q) -> str:
    return str(value) if bits(value) <= 700 else f"about {decimal(value, upward=False)}"


def values_in_words(point: Mapping[str, Q]) -> str:
    return ", ".join(f"{name} = {with_decimal(value)}" for name, value in point.items())


def sides(text: Lemmas, condition: Formula, point: Mapping[str, Q]) -> list[tuple[Q, str, Q]]:
    """The comparisons that make a condition false at a point, each with its two sides."""
    value, found, waiting = Evaluator(text.functions), [], [(condition, False)]
    while waiting:
        formula, truth = waiting.pop()
        if formula.head in COMPARISONS:
            found.append((value(formula.operands[0], point), str(formula.head), value(formula.operands[1], point)))
        elif formula.head == "not":
            waiting.append((formula.operands[0], not truth))
        elif (formula.head == "and") == truth:
            waiting += [(part, truth) for part in reversed(formula.operands)]
        else:
            waiting.append((next(part for part in formula.operands if value(part, point) == truth), truth))
    return found


def refutation_lines(text: Lemmas, condition: Formula, point: Mapping[str, Q]) -> Iterator[str]:
    if point:
        yield f"at {values_in_words(point)}"
    with suppress(Rejected, LimitExceeded):
        for left, relation, right in sides(text, condition, point)[:MAX_SHOWN]:
            first, second = (with_decimal(side) if bits(side) <= 700 else _number(side) for side in (left, right))
            yield f"the left side of {relation} is {first}, and the right side is {second}"


def _unsettled(stop: Stop) -> dict[str, Q]:
    """What the solver took products, quotients and functions to be, where nothing told it better."""
    found: dict[str, Q] = {}
    if stop.instances and stop.values:
        atoms, model = stop.instances.atoms, stop.values.model
        for number in stop.values.atoms:
            head, arguments, _ = atoms.listed[number]
            at, function = [_number(value_of(argument, model)) for argument in arguments], atoms.functions.get(head)
            if head == "^" or (head == "/" and at[1] == "0"):
                name = head.replace("^", "**").join(text if text.isdigit() else f"({text})" for text in at)
            elif function and (counter_of(atoms, number) == 0 or function.body is None):
                name = f"sum(... range({at[0]}))" if function.name == "sum" else f"{function.name}({', '.join(at)})"
            else:
                continue
            found.setdefault(name, model.get((number,), ZERO))
        for monomial, value in model.items():
            if monomial[-1] < len(atoms.parameters) and value != prod(model.get((atom,), ZERO) for atom in monomial):
                found["*".join(atoms.listed[atom].head for atom in monomial)] = value
    return found


def _advice(text: Lemmas, lemma: Lemma, stop: Stop, unsettled: Mapping[str, Q]) -> Iterator[str]:
    called = {step.called for step in lemma.steps}
    if stop.missing:
        yield f"prove {', '.join(stop.missing)} first: only a proved lemma can be used"
    if not (stop.instances and stop.values):
        yield "split it into smaller asserts or lemmas: the search reached its limit"
        return
    atoms, relevant = stop.instances.atoms, stop.values.atoms
    if any(name.endswith("/0") for name in unsettled):
        yield "assume that each divisor is not 0: a quotient by 0 has an unknown value"
    functions = [atoms.functions[head] for number in relevant if (head := atoms.listed[number].head) in atoms.functions]
    if arbitrary := sorted({found.name for found in functions if found.body is None and found.network is None}):
        unused = [name for name, found in text.lemmas.items() if found.is_given and name not in called]
        remedy = f"call a given ({', '.join(unused)})" if unused else "call a @given at the arguments that matter"
        yield f"{remedy}: nothing else is known about {', '.join(arbitrary)}"
    if any(counter_of(atoms, number) is not None for number in relevant):
        if [*lemma.parameters.values()][:1] == [Sort.Nat]:
            first = next(iter(lemma.parameters))
            yield f"call {lemma.name}({first} - 1, ...) at other arguments, call another lemma, or assert more at once"
        else:
            yield "for an induction, make the first parameter a Nat"
    if any(len(monomial) > 1 for monomial in stop.values.model):
        yield "assert the product or the square that the proof needs, since few are tried"
    yield "put an assert before this line that rules these values out"


def stop_lines(text: Lemmas, lemma: Lemma, stop: Stop) -> Iterator[str]:
    yield f"line {stop.step.line} is not proved: {text.text.splitlines()[stop.step.line - 1].strip()}"
    if stop.false_at is not None:
        yield "this step is false: " + "; ".join(refutation_lines(text, stop.step.formulas[0], stop.false_at))
        return
    unsettled = _unsettled(stop)
    if values := (stop.point(lemma) or {}) | dict(list(unsettled.items())[:MAX_SHOWN]):
        yield f"not ruled out: {values_in_words(values)}"
    yield from (f"try: {advice}" for advice in _advice(text, lemma, stop, unsettled))
