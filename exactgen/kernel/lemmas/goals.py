"""The goal of one assert: facts that cannot all hold, if the assert follows from what stands before it."""

from collections.abc import Collection, Sequence

from exactgen.kernel.errors import Rejected
from exactgen.kernel.lemmas.atoms import Atoms, not_negative
from exactgen.kernel.lemmas.polynomials import TRUE, Condition, Polynomial, all_of, compared, implies, negated
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.lemmas.text import Lemma, Lemmas, Step


class Goal:
    """`usable` names the lemmas that are proved, and the givens that the result rests on."""

    def __init__(self, text: Lemmas, lemma: Lemma, position: int, usable: Collection[str]) -> None:
        self._text, self._lemma, self._usable = text, lemma, usable
        self.atoms = Atoms(text.functions, lemma.parameters)
        self.assumed = self._assumptions(lemma, self.atoms.parameters)
        *self.earlier, asserted = map(self._stated, lemma.steps[: position + 1])
        self.denied = negated(asserted)

    @property
    def facts(self) -> list[Condition]:
        return [self.assumed, *self.earlier, self.denied]

    def _assumptions(self, lemma: Lemma, arguments: Sequence[Polynomial]) -> Condition:
        pairs = zip(lemma.parameters.values(), arguments, strict=True)
        whole = [self.atoms.is_whole(argument) for sort, argument in pairs if sort != Sort.Real]
        assumed = [self.atoms.at(assumption, lemma.parameters, arguments) for assumption in lemma.assumptions]
        return all_of(*whole, not_negative(lemma.parameters, arguments), *assumed)

    def _stated(self, step: Step) -> Condition:
        if step.called not in ("", self._lemma.name) and step.called not in self._usable:
            return TRUE
        guards, found = (
            [self.atoms.at(formula, self._lemma.parameters, self.atoms.parameters) for formula in formulas]
            for formulas in (step.guards, step.formulas)
        )
        return implies(all_of(*guards), self.instance(step.called, found) if step.called else found[0])

    def instance(self, name: str, arguments: Sequence[Polynomial]) -> Condition:
        """What a lemma says at these arguments. Of the lemma that is being proved, that is the induction hypothesis."""
        is_itself = name == self._lemma.name
        if not ([*self._lemma.parameters.values()][:1] == [Sort.Nat] if is_itself else name in self._usable):
            raise Rejected("this lemma cannot be used here")
        lemma = self._text.lemmas[name]
        if len(arguments) != len(lemma.parameters):
            raise Rejected(f"{name} has {len(lemma.parameters)} parameters")
        smaller = compared(arguments[0], "<", self.atoms.parameters[0]) if is_itself else TRUE
        applies = all_of(smaller, self._assumptions(lemma, arguments))
        return implies(applies, self.atoms.at(lemma.conclusion, lemma.parameters, arguments))
