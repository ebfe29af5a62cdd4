"""Integral probability metrics of any classes of functions, as definitions and givens for lemmas.

Real numbers name the laws, and the members of each class. A supremum is a bound that is met to within any slack.
"""


def metric(name: str) -> str:
    """d(a, b) is the supremum of E_a f − E_b f over the class."""
    return f"""
def mean_{name}(law, f): ...

def d_{name}(a, b): ...

def best_{name}(a, b, slack): ...

@given
def bounds_{name}(a, b, f):
    assert mean_{name}(a, f) - mean_{name}(b, f) <= d_{name}(a, b)

@given
def attained_{name}(a, b, slack):
    assume(slack > 0)
    f = best_{name}(a, b, slack)
    assert d_{name}(a, b) <= mean_{name}(a, f) - mean_{name}(b, f) + slack
"""


def nearness(error: str, first: str, second: str) -> str:
    """error() is at least sup inf ‖f − f′‖∞, for f in the first class and f′ in the second: so their means are near."""
    return f"""
def {error}(): ...

def nearest_{second}(f, slack): ...

@given
def near_{second}(law, f, slack):
    assume(slack > 0)
    assert abs(mean_{first}(law, f) - mean_{second}(law, nearest_{second}(f, slack))) <= {error}() + slack
"""


TESTS_AND_CRITICS = metric("H") + metric("F") + nearness("E2", "H", "F")
