"""Section 1: one noise costs no more than d of them. The rival is any network that is fed two uniform numbers."""

from exactgen.kernel.arithmetic.numbers import ZERO, root
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement, Whole
from exactgen.statements.relu._histograms import UNIT, exhibit_generator, law_of


def wording(case: Case, rival: Network, s: int) -> None:
    case.assume("the rival is a ReLU network with 2 inputs", rival.is_relu(2, rival.outputs))
    law = case.named("rival_law", Pushforward(rival, [UNIT, UNIT]))
    slope = root(max(sum((along[0] ** 2 for along in region.slopes), ZERO) for region in law.regions))
    network = exhibit_generator(case, rival.outputs)
    for letter, quantity, words, more in (("M", "connectivity", "6s", 6 * s), ("L", "depth", "s + 1", s + 1)):
        allowed = case.measure(quantity, rival) + more
        case.conclude(f"{letter}(Φ) ≤ {letter}(G) + {words}", case.measure(quantity, network) <= allowed)
    distance = case.measure("w1", law_of(case, network), law, ground="l2")
    case.conclude("W(Φ#U, G#U²) ≤ Λ/2^(s+1)", distance <= slope / 2 ** (s + 1))


STATEMENT = Statement(
    title="Section 1, one noise against d",
    says="Let a network G on two independent noises have slope at most Λ in its first input. A network on one noise "
    "comes as near as one likes to its law, and so to its error against any target p. The paper's own rival is the "
    "histogram: for that, relu/thm-5.1-all bounds the excess for every d.",
    formula="W(Φ#U, p) ≤ W(G#U², p) + Λ/2^(s+1) for every p, M(Φ) ≤ M(G) + 6s, L(Φ) ≤ L(G) + s + 1",
    scope="Our wording of a remark, for d = 2.",
    verdict="certified",
    wording=wording,
    parameters={"rival": Network, "s": Whole(1, 16)},
    exhibits={"network": Network},
)
