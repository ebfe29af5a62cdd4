"""The lemma files behind the statements that are proved for all values. Nothing here is trusted.

Beside each file lie the steps that were found for it, so that checking it needs no search.
"""

import json
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path

from exactgen.formats.files import read_text
from exactgen.formats.lemmas import lemma_file
from exactgen.kernel.errors import Undecided
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.records import Json
from exactgen.papers.instances import Check, Need, Values

FOLDER = Path(__file__).parent


def found_steps(text: Lemmas) -> dict[str, Json]:
    """For each lemma that is proved, after those that it uses: their names, and its witness."""
    from exactgen.search.lemmas.proving import settled

    findings = settled(text, [name for name, lemma in text.lemmas.items() if not lemma.is_given])
    facts = {name: found.fact for name, found in findings.items() if found.fact and found.fact.rule == "proof"}
    return {
        name: {"uses": [used.witness["lemma"] for used in fact.premises], "proofs": fact.witness["proofs"]}
        for name, fact in facts.items()
    }


@lru_cache(maxsize=1)
def _facts(text: Lemmas, file: Path) -> Mapping[str, Fact]:
    steps = json.loads(read_text(file.with_suffix(".json"))) if text.text == read_text(file) else found_steps(text)
    facts, givens = dict[str, Fact](), [name for name, lemma in text.lemmas.items() if lemma.is_given]
    for name, step in steps.items():
        witness = {"lemma": name, "givens": givens, "proofs": step["proofs"]}
        facts[name] = derive("proof", [text], witness, [facts[used] for used in step["uses"]])
    return facts


def _fact(file: Path, need: Need, values: Values) -> Fact:
    if (name := need.options["lemma"]) not in (facts := _facts(values["proof"], file)):
        raise Undecided(f"the lemma {name} is not proved: `exactgen prove` shows where its proof stops")
    return facts[name]


def proved_by_file(*identifiers: str) -> dict[str, Check]:
    files = {identifier: FOLDER / f"{identifier.replace('/', '-')}.lemma" for identifier in identifiers}
    return {
        identifier: Check(exhibits={"proof": partial(lemma_file, file)}, witnesses=partial(_fact, file), proof=file)
        for identifier, file in files.items()
    }
