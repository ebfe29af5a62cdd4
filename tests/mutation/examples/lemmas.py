import exactgen as eg

TEXT = """
def f(x): ...

def tent(x):
    return 2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1)

def folded(n: Nat, x):
    return x if n == 0 else tent(folded(n - 1, x))

@given
def not_negative(x):
    assert f(x) >= 0

@lemma
def total(n: Nat, x):
    not_negative(x * (n - 1))
    assert sum(f(x * k) for k in range(n)) >= 0

@lemma
def uses_total(x):
    total(2, x)
    assert sum(f(x * k) for k in range(2)) > -1

@lemma
def symmetric(x):
    assert folded(3, x) == folded(3, 1 - x)

@lemma
def parabola(x):
    assert x * (1 - x) <= 1/4

@lemma
def halves(k: Int):
    assert k // 2 + (k + 1) // 2 == k

@lemma
def too_low(n: Nat, x):
    assume(x > 0)
    assert folded(n + 1, x) < 1
"""


def facts():
    for verdict in eg.prove(TEXT):
        yield verdict.fact.rule, verdict.fact
