"""The options `time` and `atol`, which hold for every search inside one call or command."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from time import monotonic
from typing import Any, ParamSpec, TypeVar

from exactgen.formats import values
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.runtime.goals import Goal, pursuing
from exactgen.search.anytime import tolerance

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def aiming(time: Any = None, atol: Any = None) -> Iterator[None]:
    with ExitStack() as stack:
        if time is not None:
            stack.enter_context(pursuing(Goal(monotonic() + float(min(values.positive(time, "time"), Q(10**9))))))
        if atol is not None:
            stack.callback(tolerance.reset, tolerance.set(values.positive(atol, "atol")))
        yield


def aimed(function: Callable[P, T]) -> Callable[P, T]:
    """Put the keywords `time` and `atol` of a public function into force."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        if options.get("time") is None and options.get("atol") is None:
            return function(*arguments, **options)
        with aiming(options.get("time"), options.get("atol")):
            return function(*arguments, **options)

    return call
