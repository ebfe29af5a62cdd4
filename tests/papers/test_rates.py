import json
import socket
import subprocess
import sys
import time
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

from exactgen.papers.rates import batches, models, running, scoring, sizes
from exactgen.papers.rates.definitions import EXPERIMENTS, Experiment, Row, Setting
from exactgen.papers.rates.slopes import judge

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
def test_the_models_lie_in_their_classes_and_are_the_functions_that_were_trained(d, beta, n):
    batch, rng = batches.Batch(Setting(RAMP, d, beta), n, 0, range(1)), np.random.default_rng(n)
    limits = batch.generator_limits()
    shapes = models.initial_generator(d, sizes.generator_ramps(d, limits), rng)
    generator = models.Generator(*(rng.uniform(-1, 1, array.shape) for array in shapes))
    critic = models.ridge_critic(d, *batch.critic_cells(), beta)
    theta = rng.choice([-1.0, 1.0], len(critic.starts))
    g, f = models.generator_network(generator), models.critic_network(critic, theta)
    scoring.require_member(g, limits, "generator")
    scoring.require_member(f, batch.critic_limits(), "critic")
    points = rng.random((8, d))
    bent = np.maximum(points @ generator.inner + generator.knots, 0) @ generator.outer
    expected = (points @ generator.linear + bent + generator.offset).clip(0, 1)
    assert np.allclose(np.array([g.evaluate(z) for z in exactly(points)], float), expected)
    values = np.array([f.evaluate(x)[0] for x in exactly(points)], float)
    assert np.allclose(values, critic.ramps(points) @ (theta @ critic.mixing))
    assert (np.abs(np.diff(values)) <= np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-12).all()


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
    monkeypatch.setattr(batches, "STEPS", 1200)
    run = cli("rates", "--target", RAMP, "--replicates", 64, "--seed", 11, "--jobs", 1, "-o", "out", "--json")
    verdicts = {row["id"].removeprefix("d1/own/"): row["verdict"] for row in run.json["results"]}
    assert verdicts == dict.fromkeys(["empirical", "minimum-distance", "gan"], "supported") | dict.fromkeys(
        ["affine-generator", "linear-critic", "root-n-samples"], "unsupported"
    )
    assert run.status == 0
    stored = json.loads(Path("out/d1.json").read_text())
    empirical, _, gan = (row["sizes"][-1] for row in stored["results"][:3])
    assert [one["sample_seed"] for one in gan["replicates"]] == [one["sample_seed"] for one in empirical["replicates"]]
    again = cli("distance", f"out/{gan['first_generator']}", RAMP, "-o", "cert.json", "--json").json["w1"]
    recorded = gan["replicates"][0]
    assert F(recorded["lower"]) <= F(again["lower"]) <= F(again["upper"]) <= F(recorded["upper"])
    assert F(recorded["upper"]) - F(recorded["lower"]) < 1e-15 and cli("verify", "cert.json").status == 0


def test_a_control_that_passes_fails_the_run(cli, monkeypatch):
    def rows(base):
        yield Row("too-good", Setting(base.target, 1, estimator="empirical"), F(-1, 10), control=True)

    monkeypatch.setitem(EXPERIMENTS, "d1", Experiment("d1", "", 1, 16, rows))
    run = cli("rates", "--target", RAMP, "--jobs", 1)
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
    rates = [sys.executable, "-m", "exactgen", "rates", "--target", RAMP, "--replicates", "8", "-o"]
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
        assert len(list(tmp_path.glob("cluster/parts/*.json"))) < 24
        status = run.wait(200)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert subprocess.run([*rates, "local", "--jobs", "2"], timeout=200, **quiet).returncode == status
    assert (tmp_path / "cluster/d1.json").read_bytes() == (tmp_path / "local/d1.json").read_bytes()
