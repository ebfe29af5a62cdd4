"""What tells a reader which model an object is: its fingerprint, and the names that its author gave."""

from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object


def fingerprints(found: Object) -> dict[str, str]:
    """Of a law, and of its network if it has one."""
    digests = Digests()
    network = {"network": digests.fingerprint(found.network)} if isinstance(found, Pushforward) else {}
    return {"law": digests.fingerprint(found)} | network


def fingerprint_in_words(found: Object) -> str:
    prints = fingerprints(found)
    return f"fingerprint {prints['law']}" + (f", of the network {prints['network']}" if "network" in prints else "")
