"""Running independent tasks in this process, in several, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from exactgen.kernel.errors import BadInput, ExactgenError
from exactgen.kernel.progress import tracked
from exactgen.runtime.extras import require

Task = TypeVar("Task")
Result = TypeVar("Result")
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def completed(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str, jobs: int = 1, scheduler: str | None = None
) -> Iterator[tuple[int, Result]]:
    """(index of the task, its result), as each one finishes. `work` and the tasks must pickle."""
    if jobs < 1:
        raise BadInput("jobs must be a whole number from 1 up")
    if scheduler is not None:
        results = _on_cluster(work, tasks, scheduler)
    elif min(jobs, len(tasks)) > 1:
        results = _in_processes(work, tasks, min(jobs, len(tasks)))
    else:
        results = enumerate(map(work, tasks))
    for _, result in zip(tracked(tasks, label), results, strict=True):
        yield result


def in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str, jobs: int = 1, scheduler: str | None = None
) -> list[Result]:
    results = dict(completed(work, tasks, label, jobs, scheduler))
    return [results[index] for index in range(len(tasks))]


def _in_processes(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> Iterator[tuple[int, Result]]:
    from concurrent.futures import as_completed

    from loky import BrokenProcessPool, ProcessPoolExecutor

    # Unlike the standard pool, loky neither forks JAX's threads nor runs the caller's script again.
    pool = ProcessPoolExecutor(jobs, initializer=_leave_interrupts_to_the_parent, env={"OMP_NUM_THREADS": "1"})
    try:
        indices = {pool.submit(work, task): index for index, task in enumerate(tasks)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    except BrokenProcessPool:
        raise ExactgenError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(kill_workers=True)


def _leave_interrupts_to_the_parent() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _on_cluster(work: Callable[[Task], Result], tasks: Sequence[Task], address: str) -> Iterator[tuple[int, Result]]:
    require("distributed", extra="dask")
    from concurrent.futures import CancelledError

    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            indices = {client.submit(work, task, pure=False): index for index, task in enumerate(tasks)}
            for future in as_completed(indices, loop=client.loop):
                yield indices[future], future.result()
        except (OSError, CancelledError, KilledWorker) as error:
            raise ExactgenError(f"the Dask cluster at {address} did not finish the work: {error}") from None
