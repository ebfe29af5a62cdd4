"""Lemma 4.2 of Perekrestenko, Müller and Bölcskei, with f(x) = x and a fixed s: a checked proof against Z3 alone."""

import time

import z3

import exactgen as eg

from timing import compare

SAWTOOTH = """
def g(x):
    return 2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1)

def G(s: Nat, x):
    return x if s == 0 else g(G(s - 1, x))

@lemma
def claim(x):
    assume(0 <= x <= 1)
"""


def processor_time(action, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        assert action()
        times.append(time.process_time() - start)
    return min(times)


def ours(s):
    text = f"{SAWTOOTH}    assert G({s}, x) == sum(g(2**{s - 1} * x - k) for k in range(2**{s - 1}))"
    return processor_time(lambda: eg.prove(text).certificate.bounds("lemma") == (1, 1), 3)


def z3_alone(s):
    """Without the time that it takes to build the terms."""

    def g(x):
        return sum(weight * z3.If(t > 0, t, 0) for weight, t in ((2, x), (-4, x - z3.Q(1, 2)), (2, x - 1)))

    x = y = z3.Real("x")
    for _ in range(s):
        y = g(y)
    solver = z3.Solver()
    solver.add(x >= 0, x <= 1, y != z3.Sum([g(2 ** (s - 1) * x - k) for k in range(2 ** (s - 1))]))
    return processor_time(lambda: solver.check() == z3.unsat)


if __name__ == "__main__":
    compare("Lemma 4.2, s = 9", ours(9), "Z3", z3_alone(9), 100)
    print(f"Lemma 4.2, s = 14: {ours(14):.4g} s")
    deep = f"{SAWTOOTH}    assert G(200, x) == G(200, 1 - x)"
    print(f"A sawtooth of depth 200 is symmetric: {processor_time(lambda: eg.prove(deep), 3):.4g} s")
