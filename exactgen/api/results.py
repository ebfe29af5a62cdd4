"""The numbers that exactgen calls certified or exact. Each is read from a fact, and can write its certificate."""

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from exactgen.api.bounds import Bounds, formatted
from exactgen.api.certificates import Certificate, written
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import to_fraction
from exactgen.kernel.errors import Undecided
from exactgen.kernel.facts import Fact
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.records import Json
from exactgen.search.claims import measured

Named = Mapping[str, Reading]  # by the names that a certificate gives them


class Result(Bounds):
    """A number that the kernel has proved to lie between `lower` and `upper`. It behaves as `Bounds` do."""

    def __init__(self, fact: Fact, quantity: str, named: Named, **options: Json) -> None:
        """The fact must be about this quantity of the named objects, in their order."""
        self.fact = Fact.about(fact, quantity, *(reading.found for reading in named.values()), **options)
        self.named = named
        super().__init__(to_fraction(fact.enclosure.lower), to_fraction(fact.enclosure.upper))

    @staticmethod
    def stated(quantity: str, named: Named, **options: Json) -> "Result":
        """A quantity that has one rule."""
        fact = measured(quantity, *(reading.found for reading in named.values()), **options)
        return Result(fact, quantity, named, **options)

    @cached_property
    def certificate(self) -> Certificate:
        """The objects, the claim and its proof; written out on first use."""
        return written([self.fact], self.named)

    def exactly(self) -> "Exact":
        if not self.is_exact:
            raise Undecided(f"the exact value is not known, or too long to write out: it is {self.in_words()}")
        return Exact.of(self.lower, self)

    def _identity(self) -> Hashable:
        if self._subject is None:  # hashing the objects takes time, so it waits until it is needed
            quantity, objects, options = self.fact.subject
            self._subject = quantity, options, *map(Digests().of, objects)
        return super()._identity()


class _Proved:
    """A plain Python number that has a certificate. What is computed from it has none."""

    _proof: Result | Callable[[], Result]

    @classmethod
    def of(cls, value: Any, proof: Result | Callable[[], Result]) -> Self:
        number = cls(value)  # type: ignore[call-arg]
        number._proof = proof
        return number

    @property
    def result(self) -> Result:
        return self._proof if isinstance(self._proof, Result) else self._proof()

    @property
    def certificate(self) -> Certificate:
        return self.result.certificate

    def to_sympy(self) -> Any:
        return self.result.to_sympy()

    def latex(self) -> str:
        return self.result.latex()


class Exact(_Proved, Fraction):
    """A `Fraction` with a `certificate`."""

    def __repr__(self) -> str:
        return repr(Fraction(self))

    def __format__(self, spec: str, /) -> str:
        return formatted(self, spec) if spec else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self.numerator, self.denominator), vars(self)

    def __copy__(self) -> "Exact":
        return self

    def __deepcopy__(self, memo: Any) -> "Exact":
        return self


class Whole(_Proved, int):
    """An `int` with a `certificate`."""
