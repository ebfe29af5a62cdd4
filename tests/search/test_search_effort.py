"""The searches skip work that cannot help. Effort is counted in kernel checks and grids, never in seconds."""

import numpy as np
import pytest

from exactgen.kernel.progress import observer
from exactgen.search.evidence import Evidence
from exactgen.search.grids import refinement

import inner as eg


@pytest.fixture
def offered(monkeypatch):
    """Every witness that a search puts to the kernel."""
    seen, add = [], Evidence.add
    monkeypatch.setattr(Evidence, "add", lambda self, witness: seen.append(witness) or add(self, witness))
    return seen


def test_a_density_against_samples_is_transported_from_one_histogram(offered):
    points = eg.Points(np.random.default_rng(0).random((300, 2)))
    result = eg.w1("density:3+x*y", points, gap="1/10")
    assert result.meets_gap
    assert sum(witness["rule"] == "moments" for witness in offered) == 1
    eg.verify(result.certificate)


def test_a_near_miss_is_closed_by_the_potential_alone(offered):
    points = eg.Points(np.random.default_rng(1).random((40, 2)))
    for denominator in range(5, 40):
        result = eg.w1("uniform:2", points, gap=f"1/{denominator}")
        assert result.meets_gap
        if not len(offered[-1]["masses"]):
            eg.verify(result.certificate)
            return
    pytest.fail("no gap was closed without a new plan")


def test_a_coarse_generator_is_not_compared_with_a_picture_column_by_column(offered):
    picture = eg.Histogram(np.add.outer(np.arange(100), np.arange(100)) + 1)
    own = eg.certify(picture, n=4).bounds("w1")
    given = eg.certify(picture, network=eg.build(picture, n=4), gap="1/10").bounds("w1")
    assert max(own[0], given[0]) <= min(own[1], given[1])
    assert given[1] <= own[1] * 10 / 9
    assert [witness["rule"] for witness in offered if witness["rule"] in ("columns", "strips")] == ["strips"] * 2


def finest_grid(*tables, gap):
    """A result, and the most cells along an axis that its search tried."""
    tasks = set()
    token = observer.set(lambda task, done, total: tasks.add(task))
    try:
        result = eg.w1(*map(eg.Histogram, tables), gap=gap)
    finally:
        observer.reset(token)
    return result, max(int(task.split("×")[1].split()[0]) for task in tasks if "×" in task)


def test_a_gap_out_of_reach_is_given_up_before_the_finest_grid(monkeypatch):
    monkeypatch.setattr(refinement, "MAX_SOLVER_NUMBERS", 24 * 64**3)
    result, cells = finest_grid(*np.random.default_rng(5).integers(1, 100, (2, 8, 8, 8)), gap="1/200")
    assert not result.meets_gap and result.lower > result.upper * 9 / 10 and cells == 32


def test_a_gap_beyond_single_precision_is_not_chased():
    result, cells = finest_grid([[1, 2], [3, 4]], [[1]], gap="1e-30")
    assert result.lower > result.upper * 4999 / 5000 and cells < 300
