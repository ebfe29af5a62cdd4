"""Reading the sources that a certificate is to be about."""

from collections.abc import Sequence
from typing import Any, Unpack

from exactgen.formats import sources
from exactgen.formats.alignment import aligned
from exactgen.formats.latent import as_law
from exactgen.formats.options import Options
from exactgen.kernel.errors import BadInput
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law


def read_about(given: Sequence[sources.Source], latent: Any, **options: Unpack[Options]) -> list[list[tuple[str, str]]]:
    """The ways to read them, each with a name and a full hash for every source.

    Two laws are matched by their columns and categories, as they are for a distance; either may have come first.
    """
    readings, digests = sources.read_all(given, **options), Digests()
    if latent is not None and not any(isinstance(reading.found, Network) for reading in readings):
        raise BadInput("latent is the noise of a network, and there is no network here for it to feed")
    ways = [readings]
    if len(readings) == 2 and all(isinstance(reading.found, Law) for reading in readings):
        ways = [list(aligned(*readings, by_place=False)), list(aligned(*readings[::-1], by_place=False))[::-1]]

    def digest(found: Any) -> str:
        return digests.of(as_law(found, latent) if latent is not None and isinstance(found, Network) else found)

    names = [
        (reading.source or reading.describe())
        + " under this noise" * (latent is not None and isinstance(reading.found, Network))
        for reading in readings
    ]
    return [[(name, digest(reading.found)) for name, reading in zip(names, way, strict=True)] for way in ways]
