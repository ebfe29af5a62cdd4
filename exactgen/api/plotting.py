"""Pictures and the report, from Python."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from exactgen.api.certifying import run_certify
from exactgen.api.distances import Distance
from exactgen.api.objects import Source
from exactgen.formats import sources, values
from exactgen.formats.files import Location, check_writable, keeping_inputs, write_files
from exactgen.formats.latent import as_law
from exactgen.formats.options import Options
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.search.evidence import check_dimensions
from exactgen.show import figures, page
from exactgen.show.claims import certificate_picture
from exactgen.show.pictures import Picture
from exactgen.show.rate_results import is_rate_result, judged_rates
from exactgen.show.slopes import rates_picture
from exactgen.verifying import verify


def _of_distance(found: Distance) -> Picture:
    return figures.distance_picture([as_law(law.reading.found) for law in found.laws], "AB", found.name, found.fact)


def _of_pair(first: Source, second: Source, latent: Any, options: Options) -> Picture:
    found = [side.found for side in sources.read_pair(first, second, **options)]
    has_network = any(isinstance(one, Network) for one in found)
    laws = [as_law(one, latent if isinstance(one, Network) or not has_network else None) for one in found]
    check_dimensions(*laws)
    return figures.distance_picture(laws, "AB", "", None)


def plot(subject: Any, other: Source | None = None, *, latent: Any = None, **options: Unpack[Options]) -> Picture:
    """The picture of a law or network, of two side by side, of a `Distance`, of a certificate, or of `rates`' results.

    A certificate is verified first. A network stands for the law of its output under `latent`.

    >>> plot("uniform:2")
    <a picture: A uniform law on [0, 1]×[0, 1]>
    """
    if other is not None:
        return _of_pair(subject, other, latent, options)
    if not isinstance(subject, Distance | Mapping | list):
        return figures.law_picture(as_law(sources.load(subject, **options), latent))
    if latent is not None:
        raise BadInput("latent is the noise of a network, and there is no network here for it to feed")
    if isinstance(subject, Distance):
        return _of_distance(subject)
    if isinstance(subject, Mapping) and not is_rate_result(subject):
        if picture := certificate_picture(verify(subject)):
            return picture
        raise BadInput("the certificate is valid, but none of its claims has a picture")
    results = subject if isinstance(subject, list) else [subject]
    if not (results and all(map(is_rate_result, results))):
        raise BadInput("a list to plot must hold results of `rates`; for a table of numbers, use Histogram or Points")
    return rates_picture(list(map(judged_rates, results)))


def plot_generator(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    network: Source | None = None,
    latent: Any = None,
    **options: Unpack[Options],
) -> Picture:
    """Certify as `certify` does, and draw the target, the generated law, and our bounds beside the paper's."""
    found = run_certify(target, s=s, eps=eps, n=n, construction=construction, network=network, latent=latent, **options)
    return figures.generator_picture(found.target, found.law, found.w1, found.generator)


def paper_figure(number: int) -> Picture:
    """What the caption of Figure 1, 2, 3 or 4 of Perekrestenko, Müller and Bölcskei describes, from our networks."""
    from exactgen.show.paper import FIGURES

    if values.whole(number, "the figure's number") not in FIGURES:
        raise BadInput(f"the paper's figures are numbered from 1 to {len(FIGURES)}")
    return FIGURES[number]()


@keeping_inputs()
def write_report(paths: Location | list[Location], output: Location) -> list[page.Entry]:
    """Verify certificates and judge rate results, in files or folders, and write them as one HTML page.

    Each entry that is returned has a `path` and a `verdict`, and if it is invalid a non-zero `status` and a `reason`.
    """
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"a report is written as HTML: end the name {output} in .html")
    check_writable(output)
    entries = page.read_entries([paths] if isinstance(paths, str | PathLike) else paths)
    write_files({output: page.page(entries)})
    return entries
