"""The rules on envelopes, against the exact law wherever both apply; and all other rules on smooth networks."""

import json
from itertools import pairwise

import numpy as np
import pytest
from mutation.seeds import seeds

import exactgen as eg
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import ExactgenError, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.objects import read_object
from exactgen.kernel.records import Record
from exactgen.kernel.table import RULES
from exactgen.kernel.views import Enveloped
from exactgen.search.envelopes.distances import _add_plan, envelope_evidence
from exactgen.search.envelopes.events import mean_facts
from exactgen.search.envelopes.trees import Cover
from exactgen.search.evidence import Evidence


def layers(widths, seed):
    rng = np.random.default_rng(seed)
    return [(rng.integers(-8, 9, (b, a)) / 8, rng.integers(-4, 5, b) / 8) for a, b in pairwise(widths)]


def pushed(widths, seed, latent="-1:1", **options):
    return eg.pushforward(eg.Network(layers(widths, seed), **options), latent)


def kernel(law):
    return law.reading.found


def overlap(found, known):
    return found.lower <= known.upper and known.lower <= found.upper


def planned(first, second, ground, count):
    laws = kernel(first), kernel(second)
    evidence = Evidence(*laws, ground)
    _add_plan(evidence, [Cover(law.view(Enveloped).cubes, ground) for law in laws], count, Q(1, 100))
    return evidence.fact


@pytest.mark.parametrize(("latent", "final"), [("-1:1", None), ("normal", None), ("0:1,normal(1;2)", "tanh")])
def test_means(latent, final):
    law = pushed([2, 4, 3, 2], 1, latent, final=final)
    for (fact, deviation), exact in zip(mean_facts(kernel(law), Q(1, 100)), law.mean(), strict=True):
        assert overlap(fact.enclosure, exact) and fact.enclosure.width <= max(abs(exact.upper), deviation) / 90


def wide_tanh(count):
    """The outputs tanh(az + b) for z in [−1, 1], and their means, by the primitive log cosh."""
    a, b = np.arange(1, count + 1) / 32, np.arange(count) % 7 / 4
    law = eg.pushforward(eg.Network([(a[:, None], b)], final="tanh"), "-1:1")
    return law, np.log(np.cosh(b + a) / np.cosh(b - a)) / (2 * a)


@pytest.mark.parametrize("count", [64, 65])
@pytest.mark.parametrize("splits", [[], [1], [1, 1, 1]])
def test_coarse_means_of_many_squashed_outputs_keep_their_errors(count, splits):
    law, means = wide_tanh(count)
    for axis, mean in enumerate(means):
        found = derive("envelope-mean", [kernel(law)], {"axis": axis, "splits": splits}).enclosure
        assert found.lower <= mean <= found.upper and found.width < 2.1


def test_the_symbols_do_not_grow_with_many_squashed_outputs():
    law, means = wide_tanh(200)
    assert kernel(law).view(Enveloped).cubes.symbols == 2
    for (fact, _), mean in zip(mean_facts(kernel(law), Q(1, 100)), means, strict=True):
        assert fact.enclosure.lower <= mean <= fact.enclosure.upper and fact.enclosure.width < 0.01


@pytest.mark.parametrize("ground", ["l2", "l1", "linf"])
@pytest.mark.parametrize("count", [1, 7, 60])
def test_plans_hold_the_distance(ground, count):
    first, second = eg.Points([[0, 0], [1, 2], [3, 1]], weights=[1, 2, 4]), pushed([2, 3, 2], count)
    assert overlap(planned(first, second, ground, count).enclosure, eg.w1(first, second, ground=ground, gap="1/20"))
    cube, moved = (eg.Histogram([[1]], edges=[[x, x + 1], [y, y + 1]]) for x, y in ((0, 0), (3, 4)))
    found, distance = planned(cube, moved, ground, count).enclosure, {"l2": 5, "l1": 7, "linf": 4}[ground]
    assert found.lower <= distance <= found.upper and found.width < 3 / count**0.5


def test_the_search_meets_its_gap_on_a_line():
    first, second = pushed([2, 4, 1], 3), eg.Histogram([1, 0, 2])
    found = envelope_evidence(kernel(first), kernel(second), "l2", Q(1, 100))
    assert found.meets(Q(1, 100)) and overlap(found.enclosure, eg.w1(first, second))


def test_three_inputs_against_a_normal_mixture_verify():
    law = eg.pushforward(eg.Network([([[1, 1, 1], [1, -1, 0]], [0, 0])]), "normal")
    same = eg.Normal([3, 4], covariance=[[3, 0], [0, 2]])
    found = eg.w1(law, eg.Mixture([same, same], [1, 2]), gap="1/5")
    assert found.meets_gap and found.lower <= 5 <= found.upper
    eg.verify(json.loads(json.dumps(found.certificate)))


@pytest.mark.parametrize("latent", ["normal", "0:1"])
def test_twins(latent):
    *hidden, (weight, bias) = layers([2, 4, 2], 5)
    twins = (eg.Network([*hidden, (weight, bias + shift)], activation="tanh") for shift in (0, [3 / 512, 4 / 512]))
    found = eg.w1(*twins, latent=latent, gap="1/4")
    assert found.meets_gap and found.lower <= Q(5, 512) <= found.upper


def test_too_many_inputs_give_true_bounds_and_name_the_remedy(cli, tmp_path):
    network = eg.Network(layers([40, 6, 2], 0))
    network.save(path := tmp_path / "wide.json")
    share = (network.sample(4000, latent="normal", seed=0)[:, 0] > 0).mean()
    run = cli("push", path, "--latent", "normal", "--event", "y1 > 0", "--json")
    assert run.status == 3 and "--confidence" in run.err
    assert Q(run.json["event"][0]["lower"]) <= share <= Q(run.json["event"][0]["upper"])
    run = cli("distance", path, "uniform:2", "--latent", "normal")
    assert run.status == 3 and "--confidence" in run.err


@pytest.mark.parametrize(
    "splits", [[3], [-1], [0, 1], [1, 0, 0, 1], [1.5], "1", [[1]], [True], [1, *[1, 0] * 51], None]
)
def test_bad_trees(splits):
    with pytest.raises(Rejected):
        derive("envelope-mean", [kernel(pushed([2, 2, 1], 0))], {"axis": 0, "splits": splits})


@pytest.fixture(scope="module")
def plan():
    return planned(pushed([2, 3, 2], 2), eg.Histogram([[1, 2], [0, 1]]), "l2", 4)


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("unit", lambda _: "0"),
        ("unit", lambda _: str(2**151)),
        ("from", lambda x: x + 4),
        ("to", lambda x: x[1:]),
        ("masses", lambda x: -x),
        ("masses", lambda x: 0 * x + 2**50),
        ("depths", lambda x: x - 1),
        ("depths", lambda x: x[1:]),
        ("first.groups", lambda x: x + 1),
        ("first.groups", lambda x: x[1:]),
        ("second.anchors", lambda x: x[1:]),
        ("second.anchors", lambda x: x + 2**41),
        ("second.splits", lambda x: np.append(x, [0] * 99)),
        ("second", lambda x: x | {"more": 1}),
    ],
)
def test_bad_plans(plan, path, change):
    witness, (key, _, inner) = dict(plan.witness), path.partition(".")
    witness[key] = witness[key] | {inner: change(witness[key][inner])} if inner else change(witness[key])
    with pytest.raises(Rejected):
        derive("envelope-plan", plan.subject.objects, witness)


def test_poor_plans_stay_true(plan):
    known, rng = eg.w1(*plan.subject.objects, gap="1/20"), np.random.default_rng(0)
    for key in ("masses", "depths", "from", "to") * 5:
        poor = rng.permutation(plan.witness[key]) // rng.integers(1, 4)
        assert overlap(derive("envelope-plan", plan.subject.objects, plan.witness | {key: poor}).enclosure, known)


@pytest.mark.parametrize("other", [pushed([1, 2, 2], 0), eg.Histogram([[1, 1]]), eg.Density("x*y"), pushed([2, 1], 0)])
def test_pairs_need_one_cube(other):
    with pytest.raises(Rejected):
        derive("envelope-pair", [kernel(pushed([2, 2], 0)), kernel(other)], {"ground": "l2", "splits": []})


ANY_NETWORK = {"depth", "width", "connectivity", "tv-range", "tv-alike", "tv-apart", "tv-singular"}


def _with_tanh(record):
    size, layers = record["layers"][-1]["shape"][0], record["layers"]
    same = {"shape": [size, size], "entries": [[k, k, "1"] for k in range(size)], "bias": ["0"] * size}
    return record | {"layers": [*layers[:-1], layers[-1] | {"activation": "tanh"}, same]}


def test_every_rule_for_relus_refuses_a_smooth_network():
    refusing, accepting = set(), set()
    for name, seed in seeds().items():
        certificate = json.loads(seed.text)
        if name.startswith("format-1") or "statement" in certificate or '"network"' not in seed.text:
            continue
        known, smooth = {}, set()
        for key, record in certificate["objects"].items():
            if record["kind"] == "network" or smooth & set(json.dumps(record).split('"')[3:]):
                smooth.add(key)
            try:
                known[key] = read_object(Record(_with_tanh(record) if "layers" in record else record, key), known)
            except ExactgenError:
                break
        for step in certificate["steps"]:
            rule, witness = step["rule"], {key: x for key, x in step.items() if key in RULES[step["rule"]].field_names}
            if smooth & set(step["of"]) and not RULES[rule].premises and witness.get("by") != "envelopes":
                try:
                    derive(rule, [known[key] for key in step["of"] if key in known], witness)
                    accepting.add(rule)
                except ExactgenError:
                    refusing.add(rule)
    assert {rule for rule in accepting - ANY_NETWORK if not rule.startswith("envelope-")} == set()
    assert len(refusing) > 25
