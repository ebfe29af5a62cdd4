"""Total variation."""

from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json


def _spelled_out(found: Object) -> Json:
    return found.to_json(_spelled_out)


def written_alike(first: Object, second: Object) -> bool:
    return first is second or (first.describe() == second.describe() and _spelled_out(first) == _spelled_out(second))
