"""Witnesses for one W1 distance, each with the bounds that the kernel drew from it."""

from exactgen.drafting import Witness
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds, apply_rule, tightest
from exactgen.kernel.rules.via import triangle


class Evidence:
    def __init__(self, first: Law, second: Law, ground: str = "l2") -> None:
        self.first, self.second, self.ground = first, second, ground
        self._found: list[tuple[Witness, Bounds]] = []

    def add(self, witness: Witness) -> Bounds:
        """Put a witness to the kernel, and keep it."""
        with work_budget():
            bounds = apply_rule(self.first, self.second, self.ground, Record(witness, "witness"))
        self._found.append((witness, bounds))
        return bounds

    def add_via(self, before: "Evidence", after: "Evidence") -> Bounds:
        """Join evidence from the first law to some third one, and from there to the second."""
        middle = before.second.to_json(str)
        witness = {"rule": "via", "law": middle, "first": before.witnesses, "second": after.witnesses}
        self._found.append((witness, triangle(before.enclosure, after.enclosure)))
        return self._found[-1][1]

    def adopt(self, other: "Evidence") -> None:
        """Keep what was found about the same two laws."""
        self._found += other._found

    @property
    def enclosure(self) -> Enclosure:
        return tightest([bounds for _, bounds in self._found])

    @property
    def witnesses(self) -> list[Witness]:
        """The one or two witnesses that give the enclosure."""
        best = self.enclosure
        upper, bounds = max(
            (entry for entry in self._found if entry[1].upper == best.upper), key=lambda entry: entry[1].lower
        )
        if max(bounds.lower, 0) == best.lower:
            return [upper]
        return [upper, next(witness for witness, bounds in self._found if bounds.lower == best.lower)]

    def meets(self, gap: Q) -> bool:
        """Is (upper − lower)/upper at most `gap`?"""
        if all(bounds.upper is None for _, bounds in self._found):
            return False
        best = self.enclosure
        return best.upper - best.lower <= gap * best.upper
