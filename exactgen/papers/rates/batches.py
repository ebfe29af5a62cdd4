"""One unit of work: a batch of replicates of one setting at one sample size, trained and scored."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from gmpy2 import iroot

from exactgen.estimates.sampling import sample
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Json
from exactgen.papers.rates import models, scoring, sizes
from exactgen.papers.rates.definitions import Setting

BATCH_SIZE = {1: 32, 2: 4, 3: 4}  # by dimension
STRATA = {1: 64, 2: 12}  # latent points per step and axis


@dataclass(frozen=True)
class Batch:
    setting: Setting
    n: int
    seed: int
    replicates: range

    def seeds(self, purpose: int) -> list[int]:
        """One per replicate. They ignore the estimator, so that all estimators see the same samples."""
        entropy = [self.seed, zlib.crc32(self.setting.target.encode()), self.n, purpose]
        return [int(np.random.SeedSequence([*entropy, index]).generate_state(1)[0]) for index in self.replicates]

    @property
    def m(self) -> int | None:
        power = self.setting.latent_power
        return None if power is None else ceil(round(self.n ** float(power), 6))

    def generator_size(self) -> sizes.Blocks | sizes.Cells:
        d, alpha = self.setting.dimension, self.setting.alpha
        if self.m is None:
            accuracy = self.n ** -float(sizes.rate(d, self.setting.beta))
        else:
            accuracy = self.m ** -float(sizes.latent_rate(d, alpha))
        kind = sizes.Blocks if self.setting.generator == "blocks" else sizes.Cells
        return kind.at(accuracy, d, alpha)

    def critic_limits(self) -> sizes.Limits:
        return sizes.critic_limits(self.setting.dimension, self.setting.beta, self.n)

    def critic_cells(self) -> tuple[int, int]:
        d = self.setting.dimension
        return (d, 1) if self.setting.handicap == "linear-critic" else sizes.critic_cells(d, self.critic_limits())


def _replicate(error: Enclosure, seed: int) -> dict[str, Json]:
    error = error.shortened(longest=256)
    return {"sample_seed": seed, "lower": str(error.lower), "upper": str(error.upper)}


class _Trained(NamedTuple):
    networks: list[Network]
    thetas: models.Array
    errors: Iterator[Enclosure]


def _blocks(batch: Batch, size: sizes.Blocks, critic: models.Critic, data: models.Array, target: Law) -> _Trained:
    from exactgen.papers.rates.training import train_blocks

    setting, d = batch.setting, batch.setting.dimension
    size = sizes.Blocks(1, 0) if setting.handicap == "affine-generator" else size
    rngs = list(map(np.random.default_rng, batch.seeds(purpose=1)))
    start = [models.initial_generator(d, *size, rng) for rng in rngs]
    latent = np.stack([models.latent_points(d, STRATA[d], setting.steps, batch.m, rng) for rng in rngs])
    generators, thetas = train_blocks(start, latent, critic, data, best_response=setting.has_best_response)
    networks = list(map(models.generator_network, generators))
    return _Trained(networks, thetas, (scoring.generator_error(one, target, setting.beta) for one in networks))


def _cells(batch: Batch, size: sizes.Cells, critic: models.Critic, data: models.Array, target: Law) -> _Trained:
    from exactgen.papers.rates.training import train_cells

    setting = batch.setting
    levels, thetas = train_cells(size.side, critic, data, steps=setting.steps, best_response=setting.has_best_response)
    histograms = list(map(models.cell_histogram, levels))
    networks = [models.cell_network(histogram, size.folds) for histogram in histograms]
    return _Trained(
        networks, thetas, map(partial(scoring.cell_error, folds=size.folds, target=target), networks, histograms)
    )


def _trained(batch: Batch, target: Law, samples: Iterable[models.Array]) -> tuple[list[Enclosure], dict[str, Json]]:
    d, size = batch.setting.dimension, batch.generator_size()
    critic = models.ridge_critic(d, *batch.critic_cells(), batch.setting.beta)
    game = critic, np.stack(list(map(critic.node_masses, samples))), target
    networks, thetas, errors = (
        _blocks(batch, size, *game) if isinstance(size, sizes.Blocks) else _cells(batch, size, *game)
    )
    for network, theta in zip(networks, thetas, strict=True):
        scoring.require_member(network, size.limits(d), "generator")
        scoring.require_member(models.critic_network(critic, theta), batch.critic_limits(), "critic")
    first = networks[0]
    return list(errors), {
        "generator_class": size.limits(d)._asdict(),
        "critic_class": batch.critic_limits()._asdict(),
        "first_generator": first.to_json(str),
        "first_generator_size": {"depth": first.depth, "width": first.width, "nonzeros": first.connectivity},
    }


def run_batch(batch: Batch) -> dict[str, Json]:
    setting, target = batch.setting, scoring.target_law(batch.setting.target)
    # In the plane √n samples would still meet the theorem's rate, so the root grows with the dimension.
    used = int(iroot(batch.n, setting.dimension + 1)[0]) if setting.handicap == "root-n-samples" else batch.n
    seeds = batch.seeds(purpose=0)
    samples = (sample(target, batch.n, seed)[:used] for seed in seeds)
    details: dict[str, Json] = {}
    if setting.on_critics:
        errors = [scoring.critic_class_error(points, target, batch.critic_cells()[1]) for points in samples]
    elif setting.estimator == "empirical":
        errors = [scoring.holder_error(Points(points), target, setting.beta) for points in samples]
    else:
        errors, details = _trained(batch, target, samples)
    return {**details, "replicates": list(map(_replicate, errors, seeds))}
