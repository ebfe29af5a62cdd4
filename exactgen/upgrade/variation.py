"""Total variation in format 1. A witness named a method, and one that did not apply gave [0, 1]."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import two_laws
from exactgen.search.tv import exact_tv, takes_cells
from exactgen.upgrade.witnesses import fields_of, met


def same(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    return derive("same", laws, {"ground": ground}, [exact_tv(*laws)], witness.place)


def proportional(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    return derive("same", laws, {"ground": ground}, [derive("tv-proportional", laws, place=witness.place)])


def tv(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    laws = two_laws(subject.objects, Record({}, place))
    facts = [derive("tv-range", laws, place=place)]
    for witness in witnesses:
        with witness:
            if witness.choice("method", ("parts", "cells")) == "parts":
                facts.append(exact_tv(*laws))
                continue
            witness.integer("cells", 1)
            if witness.rational("tolerance") <= 0:
                raise Malformed(f"{witness.at('tolerance')}: expected a positive number")
            if takes_cells(*laws):
                facts.append(derive("tv-cells", laws, fields_of(witness, "method"), place=witness.place))
    return met(laws, facts)
