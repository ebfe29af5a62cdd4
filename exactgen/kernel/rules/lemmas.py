"""The truth of a lemma: 1 by a proof of each of its asserts, 0 by a counterexample."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, Measured
from exactgen.kernel.lemmas.goals import Goal
from exactgen.kernel.lemmas.proofs import check_proof
from exactgen.kernel.lemmas.text import Lemma, Lemmas
from exactgen.kernel.lemmas.values import Evaluator, admits
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import only, require


def _stated(about: Sequence[Object], fields: Record) -> tuple[Lemmas, Lemma, list[str], str]:
    text = only(about, Lemmas, fields)
    name = fields.choice("lemma", [name for name, lemma in text.lemmas.items() if not lemma.is_given])
    givens = fields.sequence("givens")
    if givens != [name for name, lemma in text.lemmas.items() if lemma.is_given and name in givens]:
        raise Malformed(f"{fields.at('givens')}: expected names of givens, once each, in the order of the text")
    wording = f"the truth value of the lemma {name} in {{0}}" + f", given {', '.join(givens)}," * bool(givens)
    return text, text.lemmas[name], givens, wording


def proof(about: Sequence[Object], fields: Record, *premises: Fact) -> Measured:
    """The premises are the lemmas that it may use. Being facts, they were proved before it."""
    text, lemma, givens, wording = _stated(about, fields)
    usable = set(givens)
    for premise in premises:
        require(premise, "lemma", about, fields)
        if premise.enclosure.lower != 1 or not set(premise.subject.options["givens"]) <= set(givens):
            raise Rejected(f"{fields.place}: a premise is not proved, or rests on a given that is not listed")
        usable.add(premise.subject.options["lemma"])
    asserts = [position for position, step in enumerate(lemma.steps) if not step.called]
    for number, (position, nodes) in enumerate(zip(asserts, fields.sequence("proofs", len(asserts)), strict=True)):
        check_proof(Goal(text, lemma, position, usable), nodes, f"{fields.at('proofs')}[{number}]")
    return Measured(Enclosure.exactly(ONE), wording)


def counterexample(about: Sequence[Object], fields: Record) -> Measured:
    """Values at which the assumptions hold and the conclusion fails, whatever the arbitrary functions are."""
    text, lemma, givens, wording = _stated(about, fields)
    point = dict(zip(lemma.parameters, fields.rationals("at", len(lemma.parameters)), strict=True))
    if givens:
        raise Rejected(f"{fields.place}: a counterexample cannot show that givens hold")
    if not all(admits(sort, point[name]) for name, sort in lemma.parameters.items()):
        raise Rejected(f"{fields.place}: a value is not of its parameter's sort")
    holds = Evaluator(text.functions)
    if not all(holds(assumption, point) for assumption in lemma.assumptions) or holds(lemma.conclusion, point):
        raise Rejected(f"{fields.place}: the lemma holds at these values")
    return Measured(Enclosure.exactly(ZERO), wording)
