"""What one input of a network is fed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import Json, Record, rationals

REACH = 16  # linear regions are found within this many deviations of a normal input's mean
BEYOND_ROOT = Q(1, 10**28)  # its square exceeds the chance that either of two normal inputs falls further out


@dataclass(frozen=True)
class Normal:
    mean: Q
    deviation: Q

    def __post_init__(self) -> None:
        if not self.deviation > 0:
            raise BadInput("normal noise needs a positive deviation")


Noise = tuple[Q, Q] | Normal  # a pair is uniform between its ends; equal ends hold the input fixed


def extent(noise: Noise) -> tuple[Q, Q]:
    if isinstance(noise, Normal):
        return noise.mean - REACH * noise.deviation, noise.mean + REACH * noise.deviation
    if noise[0] > noise[1]:
        raise BadInput("each range of the noise must run from low to high")
    return noise


def described(noise: Noise) -> str:
    if isinstance(noise, Normal):
        return f"normal({spelled(noise.mean)};{spelled(noise.deviation)})"
    return f"U[{spelled(noise[0])}, {spelled(noise[1])}]" if noise[0] < noise[1] else spelled(noise[0])


def all_described(latent: Sequence[Noise]) -> str:
    runs = [(words, len(list(same))) for words, same in groupby(map(described, latent))]
    return ", ".join(f"{count} × {words}" if count > 2 else ", ".join([words] * count) for words, count in runs)


def noise_to_json(noise: Noise) -> Json:
    if isinstance(noise, Normal):
        return {"mean": str(noise.mean), "deviation": str(noise.deviation)}
    return list(map(str, noise))


def read_noise(entry: Json, place: str) -> Noise:
    if isinstance(entry, dict):
        with Record(entry, place) as record:
            return Normal(record.rational("mean"), record.rational("deviation"))
    low, high = rationals(entry, place, 2)
    return low, high
