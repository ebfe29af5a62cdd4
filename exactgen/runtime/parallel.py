"""Running independent tasks in this process, in several, or on a Dask cluster."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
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
    pool = ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"})
    try:
        with _interrupts_held():
            indices = {pool.submit(work, task): index for index, task in enumerate(tasks)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    except BrokenProcessPool:
        raise ExactgenError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker that is started inside inherits the mask, so Ctrl-C cannot reach it before `_serve` has run."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it lifts the mask
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _serve(parent: int) -> None:
    """Leave interrupts to the parent, and end when it does, however that happens."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()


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
