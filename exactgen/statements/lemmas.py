"""Statements for all values, worded as lemmas. Their exhibit `proof` is a text that states the same and proves it."""

from collections.abc import Collection

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case

PROOF = {"proof": Lemmas}
_NO_NETWORKS: dict[str, Network] = {}


def _meanings(text: Lemmas, numbers: dict[object, int]) -> dict[str, object]:
    """What each name means, without its proof. Terms get equal `numbers` just if they are the same tree."""
    sums: dict[str | Q, object] = {}  # a sum's head is a mere number in its own text, so its summand stands for it

    def numbered(head: str | Q, *operands: int) -> int:
        return numbers.setdefault((sums.get(head, head), operands), len(numbers))

    def tree(formula: Formula | None) -> int | None:
        return None if formula is None else formula.fold(numbered)

    for head, function in text.functions.items():  # an inner sum comes before an outer one
        if function.name == "sum":
            sums[head] = "sum", tree(function.body)
    meanings: dict[str, object] = {
        head.removesuffix("()"): (list(function.parameters.items()), tree(function.body))
        for head, function in text.functions.items()
        if head not in sums and function.network is None
    }
    for name, lemma in text.lemmas.items():
        assumptions = list(map(tree, lemma.assumptions))
        meanings[name] = lemma.is_given, list(lemma.parameters.items()), assumptions, tree(lemma.conclusion)
    return meanings


def _givens(text: Lemmas) -> list[str]:
    return [name for name, lemma in text.lemmas.items() if lemma.is_given]


def conclude_lemmas(case: Case, wording: str, free: Collection[str] = ()) -> bool:
    """The proof has every definition, given and lemma of the wording, and no other given; and each lemma is proved.

    The wording says of a function in `free` only that there is one, so the proof may define it as it likes.
    """
    stated, proof, numbers = Lemmas(wording, _NO_NETWORKS.__getitem__), case.exhibit("proof"), dict[object, int]()
    wanted, found = _meanings(stated, numbers), _meanings(proof, numbers)
    differing = [name for name in wanted if name not in free and wanted[name] != found.get(name)]
    for name in free:
        own = proof.functions.get(f"{name}()")
        differing += [name] * (
            not own or [*own.parameters.values()] != [*stated.functions[f"{name}()"].parameters.values()]
        )
    differing += [name for name in _givens(proof) if name not in _givens(stated)]
    fault = f" (it differs at {differing[0]})" if differing else ""
    case.conclude(f"the proof has the statement's definitions, givens and lemmas{fault}", not differing)
    for name, lemma in stated.lemmas.items():
        if not (lemma.is_given or differing):
            truth = case.measure("lemma", proof, lemma=name, givens=_givens(proof))
            case.conclude(f"the lemma {name}", truth.equals(1))
    return all(clause.holds for clause in case.clauses)
