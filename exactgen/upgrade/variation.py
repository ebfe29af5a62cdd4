"""Total variation in format 1. A witness named a method, and one that did not apply gave [0, 1]."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import two_laws
from exactgen.search.tv import cells_fact, exact_tv, proportional_fact, takes_cells
from exactgen.upgrade.witnesses import met


def same(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    return derive("same", laws, {"ground": ground}, [exact_tv(*laws)], witness.place)


def proportional(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    return derive("same", laws, {"ground": ground}, [proportional_fact(laws[0], laws[1], witness.place)])


def tv(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    laws = two_laws(subject.objects, Record({}, place))
    facts = [derive("tv-range", laws, place=place)]
    for witness in witnesses:
        with witness:
            if witness.choice("method", ("parts", "cells")) == "parts":
                facts.append(exact_tv(*laws))
                continue
            side, tolerance = witness.integer("cells", 1), witness.rational("tolerance")
            if tolerance <= 0:
                raise Malformed(f"{witness.at('tolerance')}: expected a positive number")
            if takes_cells(*laws):
                facts.append(cells_fact(*laws, side, tolerance, witness.place))
    return met(laws, facts)
