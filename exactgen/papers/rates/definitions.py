"""The experiments: which estimators run on which targets, and the exponent that each is tested against."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from exactgen.papers.rates.sizes import latent_rate, rate

TARGETS = {
    1: {"ramp": "density:1/2+x", "valley": "density:1/2+6*(x-1/2)^2"},
    2: {"twist": "density:(1/2+x)*(1+(x-1/2)*(2*y-1))", "bowl": "density:1/2+3*(x-1/2)^2+3*(y-1/2)^2"},
    3: {"slope": "density:1/2+x*y+z/2", "saddle": "density:1+(2*x-1)*(2*z-1)/2"},
}
HANDICAPS = ("affine-generator", "linear-critic", "root-n-samples")


@dataclass(frozen=True)
class Setting:
    """Everything that decides a replicate's error, apart from n and the seed."""

    target: str
    dimension: int
    beta: int = 1
    estimator: str = "gan"  # or "empirical", "minimum-distance"
    handicap: str | None = None
    latent_power: Fraction | None = None  # m = n^latent_power latent points; None for fresh ones at every step
    on_critics: bool = False  # measure in the critic class's own distance, not the Hölder one


@dataclass(frozen=True)
class Row:
    name: str
    setting: Setting
    exponent: Fraction
    control: bool = False


def _with_controls(base: Setting) -> Iterator[Row]:
    exponent = -rate(base.dimension, base.beta)
    for estimator in ("empirical", "minimum-distance", "gan"):
        yield Row(estimator, replace(base, estimator=estimator), exponent)
    for handicap in HANDICAPS:
        yield Row(handicap, replace(base, handicap=handicap), exponent, control=True)


def _finite_m(base: Setting) -> Iterator[Row]:
    """Corollary 1 gives n^−r + m^−r′. Its printed threshold is m = n^(5/6) here, and the repaired one m = n."""
    r = rate(1, 1)
    for power in map(Fraction, ("5/4", "1", "5/6", "1/2")):
        yield Row(f"m=n^{float(power):.3g}", replace(base, latent_power=power), -min(r, power * latent_rate(1)))
    yield Row("m=n^0.5-at-the-rate-in-n", replace(base, latent_power=Fraction(1, 2)), -r, control=True)


def _statistical_error(base: Setting) -> Iterator[Row]:
    """Lemma 7 bounds E d_F(empirical measure, target), and Theorem 2 needs that to fall like n^−r."""
    setting = replace(base, estimator="empirical", on_critics=True)
    yield Row("critic-class", setting, -rate(1, 1))
    yield Row("root-n-samples", replace(setting, handicap="root-n-samples"), -rate(1, 1), control=True)


def _empirical(base: Setting) -> Iterator[Row]:
    yield Row("empirical", replace(base, estimator="empirical"), -rate(base.dimension, 1))
    yield Row("empirical-at-root-n-rate", replace(base, estimator="empirical"), Fraction(-1, 2), control=True)


@dataclass(frozen=True)
class Experiment:
    name: str
    summary: str
    dimension: int
    replicates: int
    rows_for: Callable[[Setting], Iterator[Row]]
    beta: int = 1
    sizes: tuple[int, ...] = (64, 256, 1024, 4096)

    def rows(self, target: str | None) -> Iterator[Row]:
        for label, source in (TARGETS[self.dimension] if target is None else {"own": target}).items():
            for row in self.rows_for(Setting(source, self.dimension, self.beta)):
                yield replace(row, name=f"{self.name}/{label}/{row.name}")


EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        Experiment("d1", "Theorem 2 on a line, in W1", 1, 96, _with_controls),
        Experiment("d1-beta2", "Theorem 2 on a line, for β = 2", 1, 256, _with_controls, beta=2),
        Experiment("d2", "Theorem 2 in the plane, in W1", 2, 16, _with_controls),
        Experiment(
            "d3", "The empirical measure in three dimensions, in W1", 3, 8, _empirical, sizes=(16, 64, 256, 1024)
        ),
        Experiment("finite-m", "Corollary 1 on a line, on both sides of its threshold on m", 1, 192, _finite_m),
        Experiment("statistical-error", "Lemma 7's term, for the critic class on a line", 1, 128, _statistical_error),
    )
}
DEFAULTS = {1: "d1", 2: "d2", 3: "d3"}  # by the target's dimension
