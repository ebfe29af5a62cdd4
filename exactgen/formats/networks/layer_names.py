"""What the names of a file's layers say about their order, and the signs in them of more than a plain chain."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, permutations

from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.kernel.records import shown

MAX_FAMILIES_OF_NAMES = 6
EXPORT = "load the live module in Python, or export the model to ONNX, which records its structure"
RENAME = (
    f"if they are a plain chain, name them 0.weight, 0.bias, 1.weight, ... with one row per output; or else {EXPORT}"
)
_FIRST, _LAST = {"in", "input", "first"}, {"out", "output", "last", "final"}
_SIGNS = {
    "a recurrent layer": r"ih|hh|hx|xh|rnn|lstm|gru|recurrent",
    "a skip connection": r"res(id\w*|block\w*|net\w*|layer\w*)?|skip\w*|shortcut\w*|highway|coupling\w*|lora",
    "attention or a gate": r"attn|attention|qkv|query|gate",
    "a table of embeddings": r"embeddings?",
    "a weight that is computed from others": r"orig|original|mask|parametrizations",
}
_JUDGES = {"discriminator", "disc", "critic", "ema", "teacher"}  # these are saved beside another network
_NETWORKS = _JUDGES | {"generator", "gen", "g", "d", "actor", "student", "encoder", "enc", "decoder", "dec"}

Families = dict[tuple[str, ...], list[str]]


def numbers(name: str) -> list[int]:
    return [int(part[-18:]) for part in re.findall(r"[0-9]+", name)]


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W0-9_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def refuse_signs(names: Iterable[str]) -> None:
    for name in names:
        for meaning, pattern in _SIGNS.items():
            if any(re.fullmatch(pattern, word) for word in _words(name.replace("h2h", "hh"))):
                raise BadInput(f"the name {shown(name)} points to {meaning}, which the file does not record; {EXPORT}")


def _refuse_two_networks(families: Families) -> None:
    """Layers named after different networks, or in two containers that are not the two ends."""
    for words, other in permutations(families, 2):
        own, others = _NETWORKS & {*words} - {*other}, _NETWORKS & {*other} - {*words}
        if own & _JUDGES or (own and others):
            raise _two_networks(families[words][0], families[other][0])
    paths = {names[0]: re.split(r"[./]", names[0])[:-1] for words, names in families.items() if not _end(words)}
    for (name, path), (other_name, other_path) in permutations(paths.items(), 2):
        for part, other_part in zip(path, other_path, strict=False):
            if _words(part) and _words(other_part) and _words(part) != _words(other_part):
                raise _two_networks(name, other_name)


def _two_networks(name: str, other: str) -> BadInput:
    return BadInput(f"{shown(name)} and {shown(other)} seem to belong to two networks; save one alone, or {EXPORT}")


def _refuse_unclear_numbers(names: list[str]) -> None:
    """One number counts the layers, in even steps: a longer step stands for something else between two layers."""
    counts = list(map(numbers, names))
    if any(a == b for a, b in pairwise(counts)):
        raise BadInput(f"two layers have the same number; {EXPORT}")
    columns = [[count[place] for count in counts if place < len(count)] for place in range(max(map(len, counts)))]
    varying = [column for column in columns if len(set(column)) > 1]
    if len(varying) > 1:
        raise BadInput(
            f"the layers {shown(names[0])} to {shown(names[-1])} come in blocks, and it is unclear how these are "
            f"joined; {RENAME}"
        )
    if varying and len({b - a for a, b in pairwise(varying[0])}) > 1:
        raise BadInput(
            f"the layers have the uneven numbers {', '.join(map(str, varying[0][:12]))}, so not all are followed by "
            f"the same activation; {RENAME}"
        )


def _end(words: tuple[str, ...]) -> int:
    return bool(_LAST.intersection(words)) - bool(_FIRST.intersection(words))


def orders(stems: Iterable[str]) -> Iterator[list[str]]:
    """Names that differ only in numbers go by those numbers; `input` comes first and `output` last."""
    families: Families = {}
    for stem in sorted(stems, key=numbers):
        families.setdefault(_words(stem), []).append(stem)
    within(len(families), MAX_FAMILIES_OF_NAMES, "kinds of layer name")
    _refuse_two_networks(families)
    if len(series := [names for names in families.values() if len(names) > 1]) > 1:
        raise BadInput(
            f"the order of the layers is unclear: {shown(series[0][0])} and {shown(series[1][0])} each begin a "
            f"series; {RENAME}"
        )
    for names in series:
        _refuse_unclear_numbers(names)
    ranks = {words: _end(words) for words in families}
    # A head is the last layer of some models and the first of others. It is last if nothing else could be.
    others = [rank for words, rank in ranks.items() if "head" not in words and rank >= 0]
    if others in ([], [0]) and not any("tail" in words for words in families):
        ranks |= {words: 1 for words in families if "head" in words}
    for order in permutations(families):
        if all(ranks[a] <= ranks[b] for a, b in pairwise(order)):
            yield list(chain.from_iterable(families[words] for words in order))
