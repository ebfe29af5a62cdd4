import os

import pytest

import exactgen as eg
from exactgen.runtime.parallel import in_order


def test_results_keep_their_order():
    assert in_order(abs, range(0, -9, -1), "Working", jobs=2) == list(range(9))


def test_a_killed_worker_is_a_failure():
    with pytest.raises(eg.ExactgenError, match="worker process was killed"):
        in_order(os._exit, [0, 0], "Working", jobs=2)


def test_a_scheduler_address_that_makes_no_sense():
    with pytest.raises(eg.BadInput, match="cannot reach the Dask scheduler"):
        in_order(abs, [1], "Working", scheduler="tcp://127.0.0.1:port")
