"""The piecewise-affine law that stands in for a network with normal noise or a final tanh."""

from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import stand_in
from exactgen.kernel.limits import work_budget


def stand_in_fact(law: Pushforward, noise: int, squash: int, ground: str) -> Fact:
    """W1 from the law to its stand-in with so many pieces."""
    with work_budget():
        near = stand_in(law, noise, squash).law
    return derive(
        "stand-in", [law, Pushforward(near.network, near.latent)], {"ground": ground, "noise": noise, "squash": squash}
    )
