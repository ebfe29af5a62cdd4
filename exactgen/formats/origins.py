"""Which networks have a default noise. Those that exactgen builds are made for U[0, 1]; other models do not say."""

from exactgen.kernel.networks.network import Network

# Under this key, with this value, a file that exactgen writes says that its network came from elsewhere.
NOISE, UNKNOWN = "exactgen_noise", "unknown"


class Foreign(Network):
    """A network from a model that exactgen did not write. It is the same function, but has no default noise."""


def foreign(network: Network, is_foreign: bool = True) -> Network:
    if not is_foreign:
        return network
    return Foreign(
        network.affine_maps, network.squash, network.rounded, network.activations if network.smooth else None
    )


def marks(network: Network) -> dict[str, str]:
    """What a file must record so that saving a model does not give it a default noise."""
    return {NOISE: UNKNOWN} if isinstance(network, Foreign) else {}
