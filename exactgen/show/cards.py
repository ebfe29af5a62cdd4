"""How objects show themselves in a notebook. A card holds only what is already known, or is quick to find."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import ExactgenError
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import all_described
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.records import Json, Record
from exactgen.show.templating import filled

MAX_THUMBNAIL_CELLS = 1 << 18
MAX_THUMBNAIL_NUMBERS = 5000  # in a curve's vertices
MAX_ROWS = 20
Rows = Sequence[tuple[str, object]]


def card(title: str, rows: Rows, picture: str = "") -> str:
    listed = [*rows[:MAX_ROWS], ("…", f"and {len(rows) - MAX_ROWS:,} more")] if len(rows) > MAX_ROWS else rows
    return filled("card.html", title=title[0].upper() + title[1:], rows=listed, picture=picture)


def _is_quick_to_draw(law: Law) -> bool:
    """A network's pieces and a formula's integral count only if they have been found before."""
    if law.dimension > 2:
        return False
    if isinstance(law, Histogram | Points):
        return law.weights.size <= MAX_THUMBNAIL_CELLS and law.weights.dtype != object
    if isinstance(law, Pushforward) and "strands" in vars(law):
        return sum(strand.size for strand in law.strands) <= MAX_THUMBNAIL_NUMBERS
    return isinstance(law, Density) and "total" in vars(law)


def _thumbnail(law: Law) -> str:
    from exactgen.show.figures import thumbnail

    with suppress(ExactgenError):
        return thumbnail(law).data_address()
    return ""


def _facts(found: Object) -> Iterator[tuple[str, object]]:
    if isinstance(found, Pushforward):
        yield "noise", all_described(found.latent)
        yield from _facts(found.network)
    elif isinstance(found, Network):
        widths = [f"{width:,}" for width in (found.inputs, *(layer.outputs for layer in found.affine_maps))]
        yield "layers", " → ".join(widths if len(widths) <= 12 else [*widths[:5], "…", *widths[-5:]])
        yield from ((size, f"{getattr(found, size):,}") for size in ("depth", "width", "connectivity"))
    elif isinstance(found, Histogram | Points):
        yield "with mass", f"{int((found.weights != 0).sum()):,} of {found.weights.size:,}"


def object_card(found: Object) -> str:
    picture = _thumbnail(found) if isinstance(found, Law) and _is_quick_to_draw(found) else ""
    return card(found.describe(), list(_facts(found)), picture)


def certificate_card(certificate: Mapping[str, Json]) -> str:
    """Its claims as written: verifying them may take long, so the card does not."""
    rows = []
    for claim in Record(certificate, "certificate").records("claims"):
        subject = f"{claim.text('quantity')}({', '.join(map(str, claim.sequence('of')))})"
        rows.append((subject, in_words(Enclosure(claim.rational("lower"), claim.rational("upper")))))
    return card("A certificate, with its claims as written; verify checks them", rows)
