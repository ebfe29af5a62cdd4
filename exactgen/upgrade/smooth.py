"""Witnesses of format 1 that put another law in the place of a smooth one."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, Subject
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.polylines import MAX_PIECES
from exactgen.kernel.objects import Law, expect_law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.search.evidence import through
from exactgen.search.smooth_ipm import through_replacements
from exactgen.search.standins import stand_in_fact
from exactgen.upgrade.witnesses import fields_of, inline_law, w1_fact


def stand_in(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    side = witness.integer("side", 0, 1)
    if not isinstance(smooth := laws[side], Pushforward):
        raise Rejected(f"{witness.place}: only a network's law has a stand-in")
    near = stand_in_fact(
        smooth, witness.integer("noise", 2, MAX_PIECES), witness.integer("squash", 2, MAX_PIECES), ground
    )
    moves = [None, near] if side else [near, None]
    return through(laws, moves, lambda *inner: w1_fact(inner, ground, witness.records("then")))


def _replacement(law: Law, witness: Record, key: str) -> Fact | None:
    if key not in witness:
        return None
    with witness.record(key) as record:
        if isinstance(law, Pushforward):
            pieces = record.integer("pieces", 2, MAX_PIECES)
            return stand_in_fact(law, pieces, pieces, "l2")
        return w1_fact([law, inline_law(record)], "l2", record.records("w1"))


def smooth_ipm(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    laws = [expect_law(law, f"{place}.of") for law in exactly_these(subject.objects, 2, Record({}, place))]
    if any(law.dimension != 1 for law in laws):
        raise Rejected(f"{place}: this metric is about laws on a line")
    if len(witnesses) != 1:
        raise Malformed(f"{place}: expected one witness, found {len(witnesses)}")
    (witness,) = witnesses
    moves = [_replacement(law, witness, key) for law, key in zip(laws, ("first", "second"), strict=True)]
    return through_replacements(laws, moves, lambda *_: fields_of(witness, "first", "second"))
