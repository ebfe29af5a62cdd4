import json
import socket
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

from exactgen.papers.rates import batches, models, running, scoring, sizes
from exactgen.papers.rates.assumptions import assumptions
from exactgen.papers.rates.definitions import EXPERIMENTS, Row, Setting
from exactgen.papers.rates.results import errors_of
from exactgen.papers.rates.slopes import judge
from exactgen.show.rate_results import judged_rates

import inner as eg

SIZES = np.array([64, 256, 1024, 4096])
RAMP = "density:1/2+x"


def errors(means, width=0.0):
    values = np.array(means)[:, None] * np.random.default_rng(0).gamma(20, 1 / 20, (len(means), 200))
    return np.stack([values * (1 - width), values], axis=-1)


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        (SIZES**-0.5, "supported"),
        (SIZES**-0.25, "unsupported"),
        (SIZES ** (-1 / 3) * np.log(SIZES) ** 2, "unsupported"),
        ([0.08, 0.02, 0.014, 0.011], "unsupported"),  # steep overall, but flattening out
    ],
)
def test_the_slope_test(means, verdict):
    assert judge(SIZES, errors(means), -1 / 3, control=False, seed=0).verdict == verdict


def test_wide_enclosures_count_against_the_hoped_for_outcome():
    assert judge(SIZES, errors(SIZES**-0.5, 0.5), -1 / 3, control=False, seed=0).verdict == "unsupported"
    assert judge(SIZES, errors(SIZES**-0.25, 0.5), -1 / 3, control=True, seed=0).verdict == "supported"


@pytest.mark.parametrize(("d", "beta"), [(1, 1), (1, 2), (2, 1)])
@pytest.mark.parametrize("n", [64, 4096])
def test_a_generator_lies_in_its_class_and_is_the_function_that_was_trained(d, beta, n):
    size, rng = batches.Batch(Setting(RAMP, d, beta), n, 0, range(1)).generator_size(), np.random.default_rng(n)
    generator = models.initial_generator(d, *size, rng)
    generator = generator._replace(outer=rng.uniform(-0.2, 0.2, generator.outer.shape), linear=rng.random((d, d)) / d)
    network, points = models.generator_network(generator), rng.random((8, d))
    scoring.require_member(network, size.limits(d), "generator")
    x, carried = points, points @ generator.linear.T + generator.offset
    for inner, knots, outer in zip(*generator[:3], strict=True):
        x = carried = np.maximum(carried + np.maximum(x @ inner.T + knots, 0) @ outer, 0)
    assert np.allclose(np.array([network.evaluate(z) for z in exactly(points)], float), x.clip(0, 1))


@pytest.mark.parametrize(("d", "beta"), [(1, 1), (1, 2), (2, 1), (3, 1)])
@pytest.mark.parametrize("n", [64, 2048])
def test_a_critic_lies_in_its_class_and_sees_a_sample_through_its_nodes(d, beta, n):
    batch, rng = batches.Batch(Setting(RAMP, d, beta), n, 0, range(1)), np.random.default_rng(n)
    critic, points = models.ridge_critic(d, *batch.critic_cells(), beta), rng.random((8, d))
    for theta in (np.ones(batch.critic_cells()), rng.choice([-1.0, 1.0], batch.critic_cells())):
        network = models.critic_network(critic, theta)
        scoring.require_member(network, batch.critic_limits(), "critic")
        values = np.array([network.evaluate(x)[0] for x in exactly(points)], float)
        heights = (theta @ critic.mixing * critic.widths[:, None]).cumsum(axis=1) / len(theta)
        assert values.mean() == pytest.approx((heights * critic.node_masses(points)[:, 1:]).sum())
        assert (np.abs(np.diff(values)) <= np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-12).all()


def test_depth_grows_with_the_logarithm_of_n():
    def depth(n):
        size = batches.Batch(Setting(RAMP), n, 0, range(1)).generator_size()
        return models.generator_network(models.initial_generator(1, *size, np.random.default_rng(0))).depth

    assert list(map(depth, [64, 256, 1024, 4096])) == [8, 10, 12, 14]


@pytest.mark.parametrize("n", [16, 1024])
def test_the_steepest_cells_that_training_can_reach_lie_in_the_class(n):
    size = batches.Batch(EXPERIMENTS["d3"].base, n, 0, range(1)).generator_size()
    levels = np.full((size.side,) * 3, models.SPREAD)
    levels[0], levels[-1, 0], levels[-1, -1, 0] = (-models.SPREAD,) * 3
    network = models.cell_network(models.cell_histogram(levels), size.folds)
    scoring.require_member(network, size.limits(3), "generator")
    assert network.depth > size.limits(3).depth * 3 / 4


@pytest.mark.parametrize(
    ("formula", "alpha", "meets", "constant"),
    [
        ("1/2+x", 1, True, 1),
        ("5+10*x", 1, True, 1),  # the same law
        ("1/2+6*(x-1/2)^2", 1, False, 6),
        ("1/4+(x+y+z)/2", 1, True, 3**0.5 / 2),
        ("x+y", 1, False, 2**0.5),
        ("1+sqrt(x)", F(1, 2), None, 3 / 5),
        ("1+cos(2*pi*x)/16", F(1, 2), True, 0.188),
        ("1+3*cos(2*pi*x)/4", F(1, 2), False, 2.26),
    ],
)
def test_a_target_is_told_whether_it_meets_the_assumption(formula, alpha, meets, constant):
    found = assumptions(f"density:{formula}", F(alpha))
    lower, upper = found["holder_constant"]
    assert found["meets"] is meets and F(lower) <= constant + 1e-9 and constant - 1e-9 <= F(upper or 10**9)


def exactly(points):
    return [[scoring.Q(x) for x in row] for row in points.tolist()]


@pytest.mark.parametrize("field", sizes.Limits._fields)
def test_a_network_outside_its_class_stops_the_run(field):
    network = eg.Network([([[1], [1]], [0, -0.5]), ([[1, -1]], [0])])
    limits = sizes.Limits(output=1, weight=1, depth=2, width=2, nonzeros=5)
    scoring.require_member(network, limits, "critic")
    with pytest.raises(eg.Rejected, match=field):
        scoring.require_member(network, limits._replace(**{field: getattr(limits, field) - 1}), "critic")


def test_the_critic_class_distance():
    # The ramps on [0, 1/2] and [1/2, 1] have means 3/8 and 1/8 under U, and 3/8 and 1/4 on the sample.
    found = scoring.critic_class_error(np.array([[1.0], [0.25]]), scoring.target_law("density:1+0*x"), 2)
    assert found.lower == found.upper == F(1, 8)


def test_a_real_gan_passes_its_controls_fail_and_its_error_is_certified_again(cli, monkeypatch):
    quick = replace(EXPERIMENTS["d1"], base=Setting(steps=1000), sizes=(32, 128, 4096))
    monkeypatch.setitem(EXPERIMENTS, "d1", quick)
    run = cli("rates", "--target", RAMP, "--replicates", 32, "--seed", 11, "--jobs", 1, "-o", "out", "--json")
    verdicts = {row["id"].removeprefix("d1/own/"): row["verdict"] for row in run.json["results"]}
    assert verdicts == dict.fromkeys(["empirical", "minimum-distance", "gan"], "supported") | dict.fromkeys(
        ["affine-generator", "linear-critic", "root-n-samples"], "unsupported"
    )
    assert run.status == 0 and run.json["targets"][0]["meets"] is True
    stored = json.loads(Path("out/d1.json").read_text())
    empirical, _, gan = (row["sizes"][-1] for row in stored["results"][:3])
    assert [one["sample_seed"] for one in gan["replicates"]] == [one["sample_seed"] for one in empirical["replicates"]]
    again = cli("distance", f"out/{gan['first_generator']}", RAMP, "-o", "cert.json", "--json").json["w1"]
    recorded = gan["replicates"][0]
    assert F(recorded["lower"]) <= F(again["lower"]) <= F(again["upper"]) <= F(recorded["upper"])
    assert F(recorded["upper"]) - F(recorded["lower"]) < 1e-15 and cli("verify", "cert.json").status == 0


def test_a_gan_in_three_dimensions_learns_and_gives_the_same_bytes_again():
    setting = replace(EXPERIMENTS["d3"].base, target="density:1/4+(x+y+z)/2")
    part = batches.run_batch(batches.Batch(setting, 256, 0, range(1)))
    lower, upper = (F(part["replicates"][0][end]) for end in ("lower", "upper"))
    # W1 is at least the distance between the means, which is √3/24 for the uniform law that training starts from.
    assert 3 * upper / 4 < lower <= upper < 3**0.5 / 24
    assert batches.run_batch(batches.Batch(setting, 256, 0, range(1))) == part


def test_on_the_rough_target_the_size_of_the_generator_sets_the_error():
    n, rows = 262144, EXPERIMENTS["rough"].rows(None)
    sized, too_small = (errors_of(batches.run_batch(batches.Batch(row.setting, n, 0, range(4)))).mean() for row in rows)
    # On [0, 1] the empirical measure's mean W1 is at most ∫√(F(1 − F)/n) ≤ 1/(2√n).
    assert 1 / (2 * n**0.5) < sized < too_small / 2


@pytest.mark.parametrize(
    ("name", "ns", "rows"),
    [
        ("d3", [16, 64, 256, 1024], {"empirical": "-1/5", "empirical-at-root-n-rate": "-1/2"}),
        (
            "finite-m",
            [64, 256, 1024, 4096],
            dict.fromkeys(["m=n^1.25", "m=n^1", "m=n^0.833"], "-1/3")
            | {"m=n^0.5": "-1/5", "m=n^0.5-at-the-rate-in-n": "-1/3"},
        ),
    ],
)
def test_results_with_the_earlier_rows_and_sizes_still_open(name, ns, rows):
    stored = [{"n": n, "replicates": [{"lower": f"1/{n}", "upper": f"1/{n}"}] * 8} for n in ns]
    same = {"verdict": "supported", "slope": -1.0, "setting": {"target": RAMP}, "sizes": stored}
    records = [
        same | {"id": f"{name}/{label}/{row}", "exponent": exponent, "control": "-at-" in row}
        for label in {"d3": ["slope", "saddle"], "finite-m": ["ramp", "valley"]}[name]
        for row, exponent in rows.items()
    ]
    result = {"format": "exactgen-rates", "version": 1, "experiment": name, "seed": 0, "results": records}
    assert list(judged_rates(result).experiment.sizes) == ns
    with pytest.raises(eg.Malformed, match="not the rows"):
        judged_rates(result | {"results": records[1:]})


def test_a_control_that_passes_fails_the_run(cli, monkeypatch):
    def rows(base):
        yield Row("too-good", replace(base, estimator="empirical"), F(-1, 10), control=True)

    monkeypatch.setitem(EXPERIMENTS, "d1", replace(EXPERIMENTS["d1"], replicates=16, rows_for=rows))
    run = cli("rates", "--target", "density:x", "--jobs", 1)
    assert "d1/own does not meet Assumption 2: it comes down to 0;" in run.out
    assert run.status == 1 and "the control d1/own/too-good is supported" in run.err


def test_an_interrupted_run_resumes(tmp_path, monkeypatch):
    options = {"experiments": "statistical-error", "target": RAMP, "replicates": 8}
    whole, calls = eg.rates(folder=tmp_path / "whole", **options), []

    def interrupted(batch):
        calls.append(batch)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return batches.run_batch(batch)

    monkeypatch.setattr(running, "run_batch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        eg.rates(folder=tmp_path / "resumed", **options)
    assert eg.rates(folder=tmp_path / "resumed", **options) == whole
    assert len(calls) == 8 + 1
    assert eg.rates(folder=tmp_path / "resumed", seed=1, **options) != whole


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("d9", "unknown experiment"),
        ("d2 --target density:1+x", "is 2-D, but the target is 1-D"),
        ("--target uniform:1", "is a formula"),
        ("--replicates 2", "from 8 up"),
        ("--seed -1", "from 0 up"),
    ],
)
def test_bad_usage_writes_nothing(cli, arguments, reason):
    run = cli("rates", *arguments.split())
    assert (run.status, list(Path().iterdir())) == (2, []) and reason in run.err


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, quiet = f"tcp://127.0.0.1:{port}", {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    dask, loopback = [sys.executable, "-m", "dask"], ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
    rates = [sys.executable, "-m", "exactgen", "rates", "statistical-error", "--target", RAMP, "-o"]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", str(port), "--no-dashboard", *loopback], **quiet)]
    try:
        for _ in range(2):
            worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--no-dashboard", *loopback]
            processes.append(subprocess.Popen([*dask, *worker], **quiet))
        from distributed import Client

        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        processes.append(run := subprocess.Popen([*rates, "cluster", "--scheduler", address], **quiet))
        while len(list(tmp_path.glob("cluster/parts/*.json"))) < 3 and run.poll() is None:
            time.sleep(0.02)
        processes[1].kill()
        assert len(list(tmp_path.glob("cluster/parts/*.json"))) < 32
        status = run.wait(200)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert subprocess.run([*rates, "local", "--jobs", "2"], timeout=200, **quiet).returncode == status
    assert (tmp_path / "cluster/statistical-error.json").read_bytes() == (
        tmp_path / "local/statistical-error.json"
    ).read_bytes()
