"""One unit of work: a batch of replicates of one setting at one sample size, trained and scored."""

import zlib
from dataclasses import dataclass
from math import ceil, isqrt

import numpy as np

from exactgen.estimates.sampling import sample
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Json
from exactgen.papers.rates import models, scoring, sizes
from exactgen.papers.rates.definitions import Setting

BATCH_SIZE = {1: 32, 2: 4, 3: 2}  # by dimension
STEPS = 2500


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

    def generator_limits(self) -> sizes.Limits:
        d = self.setting.dimension
        if self.m is None:
            return sizes.generator_limits(d, self.n ** -float(sizes.rate(d, self.setting.beta)))
        return sizes.generator_limits(d, self.m ** -float(sizes.latent_rate(d)))

    def critic_limits(self) -> sizes.Limits:
        return sizes.critic_limits(self.setting.dimension, self.setting.beta, self.n)

    def critic_cells(self) -> tuple[int, int]:
        d = self.setting.dimension
        return (d, 1) if self.setting.handicap == "linear-critic" else sizes.critic_cells(d, self.critic_limits())


def _replicate(error: Enclosure, seed: int) -> dict[str, Json]:
    error = error.shortened(longest=256)
    return {"sample_seed": seed, "lower": str(error.lower), "upper": str(error.upper)}


def _trained(batch: Batch, target: Law, samples: list[models.Array]) -> tuple[list[Enclosure], dict[str, Json]]:
    from exactgen.papers.rates.training import train

    setting, d, m = batch.setting, batch.setting.dimension, batch.m
    limits = batch.generator_limits()
    ramps = 0 if setting.handicap == "affine-generator" else sizes.generator_ramps(d, limits)
    critic = models.ridge_critic(d, *batch.critic_cells(), setting.beta)
    rngs = list(map(np.random.default_rng, batch.seeds(purpose=1)))
    results = train(
        [models.initial_generator(d, ramps, rng) for rng in rngs],
        critic,
        samples,
        np.array(batch.seeds(purpose=2), dtype=np.uint32),
        steps=STEPS,
        best_response=setting.estimator == "minimum-distance",
        noise=None if m is None else [rng.random(m) for rng in rngs],
    )
    networks = [models.generator_network(generator) for generator, _ in results]
    for network, (_, theta) in zip(networks, results, strict=True):
        scoring.require_member(network, limits, "generator")
        scoring.require_member(models.critic_network(critic, theta), batch.critic_limits(), "critic")
    details = {
        "generator_class": limits._asdict(),
        "critic_class": batch.critic_limits()._asdict(),
        "first_generator": networks[0].to_json(str),
    }
    return [scoring.generator_error(network, target, setting.beta) for network in networks], details


def run_batch(batch: Batch) -> dict[str, Json]:
    setting, target = batch.setting, scoring.target_law(batch.setting.target)
    used = isqrt(batch.n) if setting.handicap == "root-n-samples" else batch.n
    seeds = batch.seeds(purpose=0)
    samples = [sample(target, batch.n, seed)[:used] for seed in seeds]
    details: dict[str, Json] = {}
    if setting.on_critics:
        errors = [scoring.critic_class_error(points, target, batch.critic_cells()[1]) for points in samples]
    elif setting.estimator == "empirical":
        errors = [scoring.holder_error(Points(points), target, setting.beta) for points in samples]
    else:
        errors, details = _trained(batch, target, samples)
    return {**details, "replicates": list(map(_replicate, errors, seeds))}
