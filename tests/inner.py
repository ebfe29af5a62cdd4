"""The public names, but giving the kernel's own objects, for tests that hand laws and networks to inner functions.

Use it as `import inner as eg`. These objects also answer the public methods that the kernel lacks, such as `sample`.
"""

import exactgen
from exactgen import verifying
from exactgen.api.objects import Held

verify = verifying.verify
MAKERS = ("Density", "Grid", "Histogram", "Network", "Points", "build", "load", "pushforward")
METHODS = ("__call__", "__repr__", "_repr_html_", "atoms", "cdf", "covariance", "density", "mass", "sample", "save")


def _forwarded(name):
    return lambda self, *arguments, **options: unwrapped(getattr(exactgen.load(self), name)(*arguments, **options))


def unwrapped(value):
    if not isinstance(value, Held):
        return value
    found = value.reading.found
    if (kind := type(found)).__module__ != __name__:
        name = f"Inner{kind.__name__}"
        methods = {method: _forwarded(method) for method in METHODS if method in dir(value)}
        found.__class__ = globals().setdefault(name, type(name, (kind,), methods | {"__module__": __name__}))
    return found


def __getattr__(name):
    found = getattr(exactgen, name)
    return (lambda *arguments, **options: unwrapped(found(*arguments, **options))) if name in MAKERS else found
