"""Normal laws, families, mixtures and densities on a box, against SciPy's own formulas and quadrature."""

import json
from fractions import Fraction
from itertools import pairwise

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import ndtr

import exactgen as eg
from exactgen.formats.sources import load
from exactgen.generators.tallying import binned_fact
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.tallies import WHOLE, added
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.limits import work_budget
from exactgen.kernel.rules.tallied import tally

FROZEN = [
    stats.norm(1, 2),
    stats.expon(loc=-1, scale=2),
    stats.laplace(0.5, 0.75),
    stats.lognorm(0.75, scale=2),
    stats.gamma(0.5),
    stats.gamma(a=300, scale=0.01),
    stats.beta(0.5, 0.75, -1, 3),
    stats.beta(40, 7, scale=2),
    stats.t(2.5, loc=1),
]
BELL = eg.Normal(0, sd=1)


def holds(result, value, noise=1e-9):
    return result.lower - noise <= value <= result.upper + noise


def area(function, cuts=(-np.inf, -4, -1, 0, 1, 2, 3, 4, np.inf)):
    return sum(integrate.quad(function, a, b, limit=200)[0] for a, b in pairwise(cuts))


def line(slopes, bias, final=None, latent="normal"):
    return eg.pushforward(eg.Network([([slopes], [bias])], final=final), latent)


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda law: law.dist.name)
def test_a_family_agrees_with_scipy(frozen):
    law = eg.load(frozen)
    for x in (-7, -1, 0, 0.3, 1, 1.75, 3, 1e6):
        assert holds(found := law.cdf(x), frozen.cdf(x), 1e-12) and found.upper - found.lower < 1e-25
    assert holds(law.mean()[0], frozen.mean()) and holds(law.covariance()[0][0], frozen.var())
    assert stats.kstest(law.sample(2000, seed=0)[:, 0], frozen.cdf).pvalue > 1e-3
    w1, tv = eg.w1(law, BELL, gap=1e-6), eg.tv(law, BELL)
    assert w1.meets_gap and holds(w1, area(lambda x: abs(frozen.cdf(x) - stats.norm.cdf(x))), 1e-6)
    places = np.linspace(-8, 8, 160_001)
    shared = np.minimum(np.diff(frozen.cdf(places)), np.diff(stats.norm.cdf(places))).sum()
    assert tv.meets_gap and holds(tv, 1 - shared, 1e-6)
    eg.verify(tv.certificate)


def test_any_knots_and_any_grid_give_true_bounds():
    rng, frozen = np.random.default_rng(0), stats.laplace(0.5)
    tent = line([1, 2], -1, latent="0:1")
    first, second = load(eg.Mixture([BELL, eg.Points([1]), tent], [2, 1, 1])), load(frozen)
    spread = stats.trapezoid(1 / 3, 2 / 3, -1, 3)
    w1 = area(lambda x: abs(stats.norm.cdf(x) / 2 + (x >= 1) / 4 + spread.cdf(x) / 4 - frozen.cdf(x)))
    tv = 1 - area(lambda x: min(stats.norm.pdf(x) / 2 + spread.pdf(x) / 4, frozen.pdf(x)))
    for count in (2, 3, 5, 9, 20, 40, 60):
        knots = [str(Q(int(k), 8)) for k in np.sort(rng.choice(np.arange(-32, 33), count, replace=False))]
        assert holds(derive("levels", [first, second], {"ground": "l2", "knots": knots}).enclosure, w1, 1e-7)
        assert holds(derive("tv-grid", [first, second], {"edges": [knots]}).enclosure, tv, 1e-7)


def test_the_tally_of_a_correlated_law_lies_below_it():
    frozen = stats.multivariate_normal([0, 1], [[2, -1], [-1, 1]])
    found = tally(load(frozen), [equal_edges(12, Q(-3), Q(3))] * 2)
    mass, least, most = ((added(found, (12, 12), key) / WHOLE).astype(float) for key in ("mass", "least", "most"))
    places = -3 + (np.arange(12 * 40) + 0.5) / 80
    heights = frozen.pdf(np.stack(np.meshgrid(places, places, indexing="ij"), -1)).reshape(12, 40, 12, 40) / 4
    assert (mass <= heights.mean((1, 3)) * (1 + 1e-4)).all() and mass.sum() > 0.98 * heights.mean((1, 3)).sum()
    assert (least <= heights.min((1, 3))).all() and (heights.max((1, 3)) <= most + 1e-9).all()


@pytest.mark.parametrize("seed", range(12))
def test_small_cells_under_a_correlated_law_allow_for_rounding(seed):
    """The bounds on so small a cell are sharper than floats."""
    rng, rho = np.random.default_rng(seed), 1 - Q(1, 3 * 1000 ** (seed % 3))
    x, side, unit = Q(int(rng.integers(-40, 40)), 11), Q(1, 7 * 10 ** (2 + seed // 3)), Q(3) ** (20 * (seed % 5 - 2))
    law = Normal([unit, Q(0)], [[unit * unit, unit * rho], [unit * rho, Q(1)]])
    (block,) = tally(law, [[unit * (1 + x), unit * (1 + x + side)], [x, x + side]]).blocks
    with mp.workdps(40):
        x, h, r = (mp.mpf(int(q.numerator)) / int(q.denominator) for q in (x, side, rho))
        sd = mp.sqrt(1 - r * r)
        mass = mp.quad(
            lambda a: mp.npdf(a) * (mp.ncdf(x + h, r * a, sd) - mp.ncdf(x, r * a, sd)), [x, x + h], maxdegree=2
        )
        heights = [h * h * mp.npdf(a) * mp.npdf(b, r * a, sd) * WHOLE for a in (x, x + h) for b in (x, x + h)]
        assert mass * WHOLE * (1 - 2e-5 - 1000 * (h / sd) ** 4) - 1 <= block.mass[0, 0] <= mass * WHOLE
        assert block.least[0, 0] <= min(heights) and max(heights) <= block.most[0, 0]


def test_vast_and_tiny_cells_under_a_correlated_law():
    cuts = [Q(-(10**400)), Q(-1), Q(0), Q(1, 10**400), Q(1), Q(10**9)]
    mass = added(tally(load(eg.Normal([0, 0], covariance=[[2, 1], [1, 2]])), [cuts] * 2), (5, 5), "mass")
    assert np.argwhere(mass).tolist() == [[1, 1], [1, 3], [3, 1], [3, 3]]


def test_a_nearly_singular_part_leaves_the_rest_of_a_mixture_tallied():
    rho, cuts = 1 - Fraction(1, 10**70), [Q(0), Q(1, 2), Q(1)]
    law = load(eg.Mixture([eg.Normal([0, 0], covariance=[[1, rho], [rho, 1]]), "uniform:2"]))
    assert added(tally(law, [cuts] * 2), (2, 2), "mass").tolist() == [[WHOLE // 8] * 2] * 2


def test_an_inner_mixture_costs_its_own_cells_and_not_the_grid():
    cuts = equal_edges(100, Q(0), Q(100))
    inner = (eg.Mixture([eg.Histogram([[1]], [[k, k + 1], [j, j + 1]]) for j in (0, 1)]) for k in range(32))
    law = load(eg.Mixture(list(inner)))
    with work_budget(500_000):
        mass = added(tally(law, [cuts] * 2), (100, 100), "mass")
    assert (mass[:32, :2] == WHOLE // 64).all() and mass.sum() == WHOLE


def test_boxes_under_a_correlated_law():
    law = eg.Normal([0, 0, 5], covariance=[[2, 1, 0], [1, 2, 0], [0, 0, 4]])
    assert holds(law.cdf([0, 0, 5]), Fraction(1, 6), 0)
    inner = integrate.dblquad(lambda y, x: stats.multivariate_normal.pdf([x, y], cov=[[2, 1], [1, 2]]), -1, 2, 0.5, 1)
    assert holds(law.mass([(-1, 2), (0.5, 1), (None, None)]), inner[0])
    with pytest.raises(eg.LimitExceeded, match="two correlated"):
        eg.Normal([0] * 3, covariance=[[2, 1, 0], [1, 2, 1], [0, 1, 2]]).cdf([0] * 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (BELL, eg.Normal(1, sd=1)),
        (line([1], 0), line([-1], 1)),
        (line([1], 0, "tanh"), line([1], 1, "tanh")),
        (line(["3/5", "-4/5"], 0, "sigmoid"), line([1], 1, "sigmoid")),
        (eg.Normal([0, 0], sd=1), eg.Normal(["3/5", "4/5"], sd=1)),
    ],
)
def test_tv_between_shifted_normal_laws(first, second):
    found = eg.tv(first, second, gap=0.02)
    assert found.meets_gap and holds(found, 2 * stats.norm.cdf(0.5) - 1)
    eg.verify(found.certificate)


def test_tv_with_one_uniform_and_one_normal_input():
    found = eg.tv(line([2, 1], 0, latent="0:1,normal"), BELL)
    value = 1 - area(lambda x: min((stats.norm.cdf(x) - stats.norm.cdf(x - 2)) / 2, stats.norm.pdf(x)))
    assert found.meets_gap and holds(found, value, 1e-7)


def test_atoms_overlap_only_at_one_place():
    def folded(bias, final):
        return eg.pushforward(eg.Network([([[1]], [0]), ([[1]], [bias])], final=final), "normal")

    assert holds(found := eg.tv(folded(0, "tanh"), eg.Points([0, 1])), 0.5) and found.meets_gap
    assert eg.tv(folded(1, "tanh"), eg.Points([1])).lower > 0.99
    assert holds(found := eg.tv(folded(1, "tanh"), eg.Mixture([folded(1, "tanh"), eg.Points([5])])), 0.5)
    assert found.meets_gap and eg.tv(folded(1, "tanh"), eg.Mixture([folded(-1, "tanh"), eg.Points([5])])).lower > 0.8


def test_w1_to_samples_and_between_normal_laws():
    points = np.random.default_rng(0).normal(size=2000)
    places = np.linspace(-9, 9, 400_001)
    value = np.abs(np.searchsorted(np.sort(points), places) / 2000 - stats.norm.cdf(places)).mean() * 18
    assert (found := eg.w1(BELL, eg.Points(points))).meets_gap and holds(found, value, 1e-5)
    assert eg.w1(eg.Normal([0] * 9, sd=2), eg.Normal([1] * 9, sd=2)) == 3
    found = eg.w1(eg.Normal([0, 0], sd=1), eg.Normal([0, 0], sd=2), gap=0.05)
    assert found.meets_gap and holds(found, (np.pi / 2) ** 0.5)
    assert holds(eg.w1(eg.Normal([0] * 9, sd=1), eg.Points([[0] * 9])), stats.chi(9).mean())


def test_a_crowd_of_normal_laws_shares_its_knots():
    means = np.linspace(-1, 1, 30)
    crowd = eg.Mixture([eg.Normal(mean, sd=1) for mean in means])
    w1, tv = eg.w1(crowd, BELL), eg.tv(crowd, BELL)
    assert w1.meets_gap and holds(w1, area(lambda x: abs(ndtr(x - means).mean() - ndtr(x))), 1e-6)
    apart = area(lambda x: abs(np.exp(-((x - means) ** 2) / 2).mean() - np.exp(-x * x / 2)))
    assert tv.meets_gap and holds(tv, apart / (8 * np.pi) ** 0.5, 1e-6)
    assert len(w1.certificate["steps"][0]["knots"]) < 60


def test_a_deep_generator_against_normal_noise():
    speck = eg.pushforward(eg.Network([([["1/1000000"], [0]], [0, 0])]), "normal")
    found = eg.w1(eg.build("uniform:2", s=30), speck)
    assert found.meets_gap and holds(found, (2**0.5 + np.arcsinh(1)) / 3, 1e-5)


def test_thin_laws_far_from_wide_ones():
    """Each mean distance from a point to a round normal law is that of Rice's law."""
    bells = eg.Mixture([eg.Normal([1, 1], sd=1), eg.Normal([4, 1], sd=1)])
    found = eg.w1(bells, eg.Network([([[0], [0]], [1, 1])]))
    assert found.meets_gap and holds(found, (stats.rice(0).mean() + stats.rice(3).mean()) / 2)
    speck = eg.Histogram([[1, 2], [3, 4]], edges=[[0, 1e-4, 2e-4]] * 2)
    found = eg.w1(speck, eg.Normal([0, 2], sd=1))
    assert found.meets_gap and holds(found, stats.rice(2).mean(), 3e-4)
    eg.verify(found.certificate)


def test_a_histogram_pays_for_the_tails_and_for_wrong_masses():
    law = load(eg.Normal([0, 0], sd=1))
    assert binned_fact(law, [equal_edges(4, Q(5), Q(6))] * 2).enclosure.upper > 5 * 2**0.5
    near = binned_fact(law, [equal_edges(64, Q(-6), Q(6))] * 2)
    corner = Histogram(np.eye(64 * 64, 1, dtype=int).reshape(64, 64), near.subject.objects[1].edges)
    assert near.enclosure.upper < 0.01 and derive("binned", [law, corner], {"ground": "l2"}).enclosure.upper > 8


def test_a_density_on_a_box():
    law, frozen = eg.Density("exp(-x)", box=[[1, 4]]), stats.truncexpon(3, loc=1)
    assert holds(law.cdf(2), frozen.cdf(2)) and law.cdf(0) == 0 and holds(law.mass([(3, None)]), frozen.sf(3))
    assert holds(law.mean()[0], frozen.mean()) and holds(law.covariance()[0][0], frozen.var())
    assert stats.kstest(law.sample(2000, seed=0)[:, 0], frozen.cdf).pvalue > 1e-3
    w1, tv = eg.w1(law, stats.norm(2)), eg.tv(law, stats.norm(2))
    assert w1.meets_gap and holds(w1, area(lambda x: abs(frozen.cdf(x) - stats.norm.cdf(x - 2))), 1e-7)
    assert tv.meets_gap and holds(tv, 1 - area(lambda x: min(frozen.pdf(x), stats.norm.pdf(x - 2))), 1e-7)
    eg.verify(w1.certificate)
    assert repr(law) == "<the law on [1, 4] with density proportional to exp(-x)>"
    assert eg.Density("x", box=[0, 1]).fingerprint == eg.Density("x").fingerprint
    assert holds(found := eg.tv(eg.Density("x", box=[0, 2]), "density:x"), 0.75) and found.meets_gap


def test_a_mixture_has_the_views_of_its_parts():
    nested = eg.Mixture([eg.Mixture([eg.Points([0]), eg.Points([0.5, 1])]), eg.Points(["1/3"]), BELL], [2, 1, 0])
    assert eg.tv(nested, eg.Points([0, "1/2", 1, "1/3"], weights=[2, 1, 1, 2])) == 0
    halves = eg.Mixture([eg.Histogram([[1]], edges=[[a, a + 0.5], [0, 1]]) for a in (0, 0.5)])
    assert eg.w1(halves, "uniform:2") == 0
    assert eg.w1(eg.Mixture(["uniform:1", eg.Points([1])]), eg.Points([0])) == Fraction(3, 4)
    law = eg.Mixture([line([1], 0, "tanh"), "density:exp(x)", stats.expon()])
    plain = eg.Mixture([BELL, "density:exp(x)", stats.expon()]).covariance()[0][0]
    mean = (1 / (np.e - 1) + 1) / 3
    assert holds(plain, ((np.e - 2) / (np.e - 1) + 3) / 3 - mean**2) and plain.upper - plain.lower < 1e-6
    assert abs(law.sample(20_000, seed=0).mean() - mean) < 0.03
    far = eg.w1(law, eg.Points([-1]))
    assert holds(far, mean + 1) and far.meets_gap
    for result in (plain, far):
        eg.verify(json.loads(json.dumps(dict(result.certificate), sort_keys=True)))


@pytest.mark.parametrize(
    ("target", "eps"),
    [
        (BELL, "1/100"),
        (stats.t(2.5), "1/20"),
        (eg.Density("x", box=[1, 3]), "1/100"),
        (eg.Normal([5, 0], [1, 2]), "1/5"),
    ],
)
def test_a_generator_is_within_eps_of_the_whole_law(target, eps):
    certificate = eg.certify(target, eps=eps)
    eg.verify(certificate)
    assert certificate.bounds("w1")[1] <= Fraction(eps)
    means = zip(eg.pushforward(eg.build(target, eps=eps)).mean(), eg.load(target).mean(), strict=True)
    assert all(abs(float(ours) - float(theirs)) <= certificate.bounds("w1")[1] for ours, theirs in means)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: eg.Normal([0, 0], covariance=[[1, 1], [1, 1]]), "positive definite"),
        (lambda: eg.Normal([0, 0], covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: eg.Normal([0, 0], covariance=[[2, 1], [0, 2]]), "symmetric"),
        (lambda: eg.Normal([0, 0], covariance=[1, 1]), "2×2"),
        (lambda: eg.Normal([0, 0], sd=[1, 1, 1]), "one for each"),
        (lambda: eg.Normal(0, sd=-1), "positive"),
        (lambda: eg.Normal(0), "either sd or covariance"),
        (lambda: eg.Normal([], sd=1), "not empty"),
        (lambda: eg.Mixture([]), "at least one"),
        (lambda: eg.Mixture([BELL, "uniform:2"]), "dimensions"),
        (lambda: eg.Mixture([BELL, BELL], [1]), "2 laws but 1"),
        (lambda: eg.Mixture([BELL, BELL], [2, -1]), "negative"),
        (lambda: eg.Mixture([eg.Network([([[1]], [0])])]), "give its law"),
        (lambda: eg.Density("x", box=[-3, -1]), r"negative at x = -[123]"),
        (lambda: eg.Density("1", box=[1, 1]), "low to high"),
        (lambda: eg.Density("x*y", box=[1, 2]), "2 sides"),
        (lambda: eg.w1(eg.Mixture([BELL, stats.t(1)]), BELL), "df = 1.* has none"),
        (lambda: eg.certify(stats.t(1)), "needs a mean"),
    ],
)
def test_bad_laws_are_refused(make, words):
    with pytest.raises(eg.BadInput, match=words):
        make()


def test_bad_steps_are_rejected():
    a, b, c, plane = (load(eg.Normal(mean, sd=1)) for mean in (0, 1, 9, [0, 0]))
    near, l2 = derive("normals", [a, b], {"ground": "l2"}), {"ground": "l2"}
    assert derive("part", [Mixture([a, c]), Mixture([b, c])], l2, [near]).enclosure.upper == Q(1, 2)
    for rule, laws, witness, premises in [
        ("part", [Mixture([a, c]), Mixture([b, a])], l2, [near]),
        ("part", [Mixture([a, c]), Mixture([b, c], np.array([1, 2]))], l2, [near]),
        ("part", [Mixture([a, c]), Mixture([b, c])], {"ground": "l1"}, [near]),
        ("part", [Mixture([a]), b], l2, [near]),
        ("levels", [a, b], l2 | {"knots": []}, []),
        ("levels", [a, b], l2 | {"knots": ["1", "0"]}, []),
        ("levels", [a, b], l2 | {"knots": ["0", "0"]}, []),
        ("levels", [plane, plane], l2 | {"knots": ["0"]}, []),
        ("levels", [a, load(stats.t(1))], l2 | {"knots": ["0"]}, []),
        ("normals", [a, Mixture([b])], l2, []),
        ("binned", [a, b], l2, []),
        ("binned", [load(stats.t(1)), load("uniform:1")], l2, []),
        ("tv-grid", [a, b], {"edges": [["1", "0"]]}, []),
        ("tv-grid", [plane, plane], {"edges": [["0", "1"]]}, []),
        ("tv-proportional", [load(eg.Density("1", box=[0, 2])), load("density:1")], {"at": ["1/2"]}, []),
        ("density", [load(eg.Density("1", box=[0, 2])), load("uniform:1")], l2, []),
        ("mean", [Mixture([a, b])], {"axis": 0, "parts": [{}]}, []),
        ("mean", [Mixture([a, b])], {"axis": 0, "parts": [{}, {"trees": []}]}, []),
    ]:
        with pytest.raises((eg.Rejected, eg.Malformed)):
            derive(rule, laws, witness, premises)


def test_a_mixture_cannot_hold_itself():
    certificate = json.loads(json.dumps(dict(eg.Mixture([BELL]).cdf(0).certificate)))
    certificate["objects"]["law"]["laws"] = ["law"]
    with pytest.raises(eg.BadInput, match="mixtures within mixtures"):
        eg.verify(certificate)


@pytest.mark.parametrize("kind", [dict, set])
def test_a_dict_or_a_set_does_not_pass_for_a_list(kind, tmp_path):
    """The keys alone would be read, or the entries in any order."""
    (table := tmp_path / "points.csv").write_text("a,b\n1,2\n")
    plane, network = eg.Normal([0, 0], sd=1), eg.Network([([[1, 2]], [0])])
    for call in [
        lambda: eg.Mixture(kind({stats.norm(): 3, stats.expon(): 1})),
        lambda: plane.cdf(kind({0: 5, 1: 7})),
        lambda: plane.mass([kind({0: 5, 1: 7}), (0, 1)]),
        lambda: eg.pushforward(network, latent=kind({0: "normal", 1: "0:1"})),
        lambda: eg.load(f"samples:{table}", columns=kind({"b": 0, "a": 1})),
    ]:
        with pytest.raises(eg.BadInput, match=f"must be a list, in order, not a {kind.__name__}"):
            call()
