"""What the benchmarks share: timing, peak memory, and one line per comparison."""

import gc
import time
import tracemalloc


def best_time(action, repeats=3, clock=time.perf_counter):
    """The least seconds over some runs, and the last result."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = clock()
        result = action()
        times.append(clock() - start)
    return min(times), result


def peak_bytes(action):
    """The most memory that Python and NumPy held at once."""
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def spread(values):
    return f"{min(values):.3g} to {max(values):.3g}"


def compare(case, ours, peer_name, peer, target):
    """Report our speed as a multiple of the peer's, beside the multiple that we aim for."""
    ratio = peer / ours
    verdict = "met" if ratio >= target else "SHORT"
    print(
        f"{case}: {ours:.4g} s; {peer_name}: {peer:.4g} s; {ratio:.3g}x (target {target:.3g}x, {verdict})",
        flush=True,
    )
