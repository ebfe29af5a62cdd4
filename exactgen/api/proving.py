"""Proving lemmas for all values of their parameters, or refuting them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from exactgen.api.certificates import Certificate, written
from exactgen.api.goals import aimed
from exactgen.formats.lemmas import lemmas_of
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.networks.network import ROUNDINGS
from exactgen.kernel.records import shown
from exactgen.runtime.goals import OUT_OF_TIME
from exactgen.search.lemmas.proving import Finding, settled
from exactgen.show.lemmas import refutation_lines, stop_lines


def _certificate(text: Lemmas, verdicts: Sequence["Verdict"]) -> Certificate:
    if not (facts := [verdict.fact for verdict in verdicts if verdict.fact]):
        raise Undecided("no lemma is proved or refuted, so there is no certificate")
    files = enumerate(text.networks.items(), 1)
    networks = {f"network-{number}": Reading(network, source=Path(file).name) for number, (file, network) in files}
    return written(facts, networks | {"lemmas": Reading(text)})


class Verdict:
    """On one lemma: `verdict` is "proved", "refuted" or "undecided". It is true only if the lemma is proved."""

    def __init__(self, text: Lemmas, name: str, finding: Finding) -> None:
        self.id, self._text, self._lemma, fact = name, text, text.lemmas[name], finding.fact
        self.givens: tuple[str, ...] = tuple(fact.subject.options["givens"]) if fact else ()
        self.fact = fact and fact.about("lemma", text, lemma=name, givens=list(self.givens))
        self.verdict = "undecided"
        if fact and fact.enclosure.is_exact:
            self.verdict = "proved" if fact.enclosure.lower == 1 else "refuted"
        self.counterexample: dict[str, Fraction] | None = None
        self.line = finding.stop.step.line if finding.stop else None  # that is not proved
        self.is_vacuous = finding.is_vacuous
        self.notes = list(stop_lines(text, self._lemma, finding.stop)) if finding.stop else []
        self.notes += [OUT_OF_TIME] * finding.is_cut
        if fact and self.verdict == "refuted":
            point = dict(zip(self._lemma.parameters, map(Q, fact.witness["at"]), strict=True))
            self.counterexample = {parameter: to_fraction(value) for parameter, value in point.items()}
            self.notes += refutation_lines(text, self._lemma.conclusion, point)
        if self.is_vacuous:
            culprits = "assumptions and givens" if self.givens else "assumptions"
            self.notes.append(f"its {culprits} contradict each other, so it says nothing: is that a slip?")
        spoken_of = [network for stated in (name, *self.givens) for network in text.networks_in(stated)]
        for file, network in text.networks.items():
            if network.rounded and network in spoken_of:
                self.notes.append(f"this is about {shown(file)} with {ROUNDINGS[network.rounded]}")

    @cached_property
    def certificate(self) -> Certificate:
        return _certificate(self._text, [self])

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        sorts = {"Real": "real", "Int": "integer", "Nat": "natural"}
        scope = ", ".join(f"{sorts[sort.name]} {name}" for name, sort in self._lemma.parameters.items())
        head = f"{self.id}: {self.verdict}" + f" for every {scope}" * bool(self and scope)
        head += f", given {', '.join(self.givens)}" * bool(self.givens)
        return "\n".join([head, *self._text.statement(self.id), *(f"  {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}>"


class Verdicts:
    """A `Verdict` for each lemma, by position or name. The whole is refuted if any is, and proved if all are."""

    def __init__(self, text: Lemmas, names: Sequence[str]) -> None:
        lemmas = [name for name, lemma in text.lemmas.items() if not lemma.is_given]
        if unknown := [name for name in names if name not in lemmas]:
            raise BadInput(f"there is no lemma {shown(unknown[0])}: choose from {', '.join(lemmas)}")
        chosen = [name for name in lemmas if name in names or not names]
        findings = settled(text, chosen)
        self._text, self.results = text, [Verdict(text, name, findings[name]) for name in chosen]
        found = {result.verdict for result in self.results}
        self.verdict = next(verdict for verdict in ("refuted", "undecided", "proved") if verdict in found)
        self.counterexample = next((r.counterexample for r in self.results if r.counterexample is not None), None)

    @cached_property
    def certificate(self) -> Certificate:
        """Of the lemmas that are proved or refuted."""
        return _certificate(self._text, self.results)

    def __getitem__(self, key: int | str) -> Verdict:
        return {result.id: result for result in self.results}[key] if isinstance(key, str) else self.results[key]

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))

    def __repr__(self) -> str:
        return f"<{'; '.join(f'{result.id}: {result.verdict}' for result in self.results)}>"


@aimed
def prove(source: Any, *names: str, time: Any = None) -> Verdicts:
    """Prove or refute the lemmas of a file or a text, or only those named; or one claim, or a SymPy relation.

    The free names of a claim are real numbers. The kernel checks every proof and evaluates every counterexample.
    What is not settled within `time` seconds is undecided.

    >>> prove("relu(x) - relu(-x) == x")
    <claim: proved>
    >>> prove("relu(x + y) == relu(x) + relu(y)").counterexample
    {'x': Fraction(-1, 1), 'y': Fraction(1, 1)}
    """
    return Verdicts(lemmas_of(source), names)
