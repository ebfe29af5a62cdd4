"""Claims with hand-written witnesses. They nest as in format 1, so each also passes through the upgrade."""

from exactgen.formats.certificates import certificate_of
from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Subject, derive
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Record
from exactgen.upgrade.witnesses import fact_from


def fact(quantity, about, witnesses=(), **options):
    with work_budget():
        records = [Record(witness, "witness") for witness in witnesses]
        subject = Subject.of(quantity, about, options)
        if stray := options.keys() - subject.options.keys():
            raise Malformed(f"unknown field {stray}")  # as `verify` says of a claim
        return fact_from(subject, records, "claim")


def enclosed(quantity, about, witnesses=(), **options):
    return fact(quantity, about, witnesses, **options).enclosure.shortened()


def steps(found):
    """The facts that this one rests on, itself first."""
    return [found, *(step for premise in found.premises for step in steps(premise))]


def witness_of(found, *rules):
    """That of the first step by one of these rules, as a search proposes it."""
    step = next(step for step in steps(found) if step.rule in rules)
    return {"rule": step.rule} | {key: value for key, value in step.witness.items() if key != "ground"}


class Draft:
    """A certificate whose claims have exactly the kernel's bounds."""

    def __init__(self, **names):
        self.names, self.facts = names, []

    def keep(self, found):
        bounds = found.enclosure.shortened()
        ends = {"lower": str(bounds.lower), "upper": str(bounds.upper)}
        self.facts.append(derive("loosen", found.subject.objects, ends, [found]))
        return bounds

    def claim(self, quantity, about, witnesses=(), **options):
        return self.keep(fact(quantity, about, witnesses, **options))

    def certificate(self, statement=None):
        return certificate_of(self.facts, self.names, statement)
