"""Exact laws, distances and certificates for ReLU generative networks."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that checking a certificate loads the trusted code alone.
_HOMES = {
    "api.certifying": "build certify",
    "api.laws": "Grid Histogram Law Points Pushforward float_pushforward pushforward",
    "api.densities": "Density",
    "api.targets": "Mixture Normal",
    "api.networks": "Network network stack",
    "api.objects": "load",
    "api.bounds": "Bounds",
    "api.confidence": "Estimate",
    "api.results": "Result",
    "api.approximating": "Approximation approximate",
    "api.statements": "Difference Outcome catalogue check find_difference",
    "api.classes": "NetworkClass expected_w1 holder_ipm ipm network_class",
    "api.distances": "Distance tv w1 w2",
    "api.costs": "Transport transport",
    "api.plotting": "Picture paper_figure plot plot_generator write_report",
    "api.proving": "Verdict Verdicts prove",
    "api.certificates": "Certificate",
    "papers.rates.running": "rates",
    "kernel.errors": "BadInput ExactgenError LimitExceeded Malformed Rejected Undecided",
    "api.verification": "verify",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'exactgen' has no attribute {name!r}")
    return getattr(import_module(f"exactgen.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
