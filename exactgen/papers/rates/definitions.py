"""The experiments: which estimators run on which targets, and the exponent that each is tested against."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from exactgen.papers.rates.sizes import latent_rate, rate

# Only each `ramp` lies in the paper's Hölder ball of radius 1.
LINE = {"ramp": "density:1/2+x", "valley": "density:1/2+6*(x-1/2)^2"}
PLANE = {"twist": "density:(1/2+x)*(1+(x-1/2)*(2*y-1))", "bowl": "density:1/2+3*(x-1/2)^2+3*(y-1/2)^2"}
SPACE = {"slope": "density:1/2+x*y+z/2", "saddle": "density:1+(2*x-1)*(2*z-1)/2"}
# Seven terms of Weierstrass's series: down to the last one's period, it is 1/2-Hölder and no smoother.
ROUGH = {"weierstrass": "density:1" + "".join(f"+{0.6 * 2 ** (-k / 2):.3f}*cos({2 << k}*pi*x)" for k in range(7))}
HANDICAPS = ("affine-generator", "linear-critic", "root-n-samples")


@dataclass(frozen=True)
class Setting:
    """Everything that decides a replicate's error, apart from n and the seed."""

    target: str = ""
    dimension: int = 1
    beta: int = 1
    estimator: str = "gan"  # or "empirical", "minimum-distance"
    handicap: str | None = None
    latent_power: Fraction | None = None  # m = n^latent_power latent points; None for fresh ones at every step
    on_critics: bool = False  # measure in the critic class's own distance, not the Hölder one
    alpha: Fraction = Fraction(1)  # the target's smoothness, as far as the generator's size goes
    generator: str = "blocks"  # or "cells"
    steps: int = 2000

    @property
    def has_best_response(self) -> bool:
        return self.estimator == "minimum-distance"


@dataclass(frozen=True)
class Row:
    name: str
    setting: Setting
    exponent: Fraction
    control: bool = False
    effort: Fraction | int = 1  # its replicates, over the experiment's: more where the slope is near the exponent


def _with_controls(base: Setting) -> Iterator[Row]:
    exponent = -rate(base.dimension, base.beta)
    for estimator in ("empirical", "minimum-distance", "gan"):
        yield Row(estimator, replace(base, estimator=estimator), exponent)
    for handicap in HANDICAPS:
        yield Row(handicap, replace(base, handicap=handicap), exponent, control=True, effort=Fraction(1, 3))


def _finite_m(base: Setting) -> Iterator[Row]:
    """Corollary 1 gives n^−r + m^−r′. Its printed threshold is m = n^(5/6) here, and the repaired one m = n."""
    r = rate(1, 1)
    for power, effort in ((Fraction(5, 4), 1), (Fraction(1), 1), (Fraction(5, 6), 2), (Fraction(1, 2), 6)):
        exponent = -min(r, power * latent_rate(1, base.alpha))
        row = Row(f"m=n^{float(power):.3g}", replace(base, latent_power=power), exponent, effort=effort)
        yield row
    yield replace(row, name=f"{row.name}-at-the-rate-in-n", exponent=-r, control=True)


def _statistical_error(base: Setting) -> Iterator[Row]:
    """Lemma 7 bounds E d_F(empirical measure, target), and Theorem 2 needs that to fall like n^−r."""
    setting = replace(base, estimator="empirical", on_critics=True)
    yield Row("critic-class", setting, -rate(1, 1))
    yield Row("root-n-samples", replace(setting, handicap="root-n-samples"), -rate(1, 1), control=True)


def _empirical(base: Setting) -> Iterator[Row]:
    yield Row("empirical", replace(base, estimator="empirical"), -rate(base.dimension, 1))
    yield Row("empirical-at-root-n-rate", replace(base, estimator="empirical"), Fraction(-1, 2), control=True)


def _in_space(base: Setting) -> Iterator[Row]:
    yield from _empirical(base)
    yield Row("gan", base, -rate(3, 1), effort=2)
    yield Row("root-n-samples", replace(base, handicap="root-n-samples"), -rate(3, 1), control=True)


def _rough(base: Setting) -> Iterator[Row]:
    """N cells miss the target by N^−(α+1). That is n^−r at the theorem's size, and n^(−1/4) at the size for α = 1."""
    yield Row("gan", base, -rate(1, 1))
    yield Row("sized-for-lipschitz", replace(base, alpha=Fraction(1)), -rate(1, 1), control=True, effort=Fraction(1, 2))


@dataclass(frozen=True)
class Experiment:
    name: str
    summary: str
    base: Setting  # all but the target
    targets: Mapping[str, str]
    replicates: int
    rows_for: Callable[[Setting], Iterator[Row]]
    sizes: tuple[int, ...] = (64, 256, 1024, 4096)

    def labelled(self, target: str | None) -> Mapping[str, str]:
        return self.targets if target is None else {"own": target}

    def rows(self, target: str | None) -> Iterator[Row]:
        for label, source in self.labelled(target).items():
            for row in self.rows_for(replace(self.base, target=source)):
                yield replace(row, name=f"{self.name}/{label}/{row.name}")


EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        Experiment("d1", "Theorem 2 on a line, in W1", Setting(), LINE, 96, _with_controls),
        Experiment("d1-beta2", "Theorem 2 on a line, for β = 2", Setting(beta=2), LINE, 288, _with_controls),
        Experiment("d2", "Theorem 2 in the plane, in W1", Setting(dimension=2), PLANE, 12, _with_controls),
        Experiment(
            "d3",
            "Theorem 2 in three dimensions, in W1",
            Setting(dimension=3, generator="cells"),  # a network with three free inputs has no exact law
            {"ramp": "density:1/4+(x+y+z)/2", **SPACE},
            8,
            _in_space,
            sizes=(16, 64, 256, 1024),
        ),
        Experiment(
            "rough",
            "Theorem 2 on a line, where a rough target makes it nearly tight",
            Setting(alpha=Fraction(1, 2), generator="cells"),  # with blocks, training and not the class sets the error
            ROUGH,
            64,
            _rough,
            sizes=(512, 4096, 32768, 262144),
        ),
        Experiment(
            "finite-m",
            "Corollary 1 on a line, on both sides of its threshold on m",
            Setting(),
            LINE,
            64,
            _finite_m,
            sizes=(64, 512, 4096, 32768),
        ),
        Experiment(
            "statistical-error",
            "Lemma 7's term, for the critic class on a line",
            Setting(),
            LINE,
            128,
            _statistical_error,
        ),
    )
}
DEFAULTS = {1: "d1", 2: "d2", 3: "d3"}  # by the target's dimension
EARLIER = (  # the forms that stored results may also have
    replace(
        EXPERIMENTS["d3"],
        summary="The empirical measure in three dimensions, in W1",
        targets=SPACE,
        rows_for=_empirical,
    ),
    replace(EXPERIMENTS["finite-m"], sizes=(64, 256, 1024, 4096)),
)
