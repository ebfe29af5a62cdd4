"""Pictures and the report, from Python."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from exactgen.api.certifying import Certified, run_certify
from exactgen.api.confidence import EstimatedDistance
from exactgen.api.distances import Distance
from exactgen.api.objects import Source
from exactgen.formats import sources, values
from exactgen.formats.files import Location, check_writable, keeping_inputs, write_files
from exactgen.formats.latent import as_law
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown
from exactgen.search.evidence import check_dimensions
from exactgen.show import figures, page
from exactgen.show.captions import NO_CAPTIONS, Captions, plain
from exactgen.show.claims import certificate_picture
from exactgen.show.pictures import Picture
from exactgen.show.rate_results import is_rate_result, judged_rates
from exactgen.show.slopes import rates_picture
from exactgen.verifying import verify


def _texts(given: Any, option: str) -> list[str]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    found = [] if given is None else [given] if is_one else list(given)
    if not all(isinstance(text, str) for text in found):
        raise BadInput(f"{option} takes text, not {shown(given)}")
    return list(map(plain, found))


def _captions(labels: Any, axis_labels: Any, title: Any, ax: Any) -> Captions:
    from matplotlib.axes import Axes

    into = [] if ax is None else np.ravel(np.array(ax, dtype=object)).tolist()
    if ax is not None and not (into and all(isinstance(one, Axes) and one.name == "rectilinear" for one in into)):
        raise BadInput(f"ax takes plain 2-D Matplotlib axes, or a list of them, not {shown(ax)}")
    heading = None if title is None else _texts([title], "title")[0]
    return Captions(_texts(labels, "labels"), _texts(axis_labels, "axis_labels"), title=heading, into=into)


def _of_distance(found: Distance | EstimatedDistance, captions: Captions) -> Picture:
    readings = [law.reading for law in found.laws]
    laws = [as_law(reading.found) for reading in readings]
    captions = captions.of(readings, laws[0].dimension)
    if isinstance(found, Distance):
        return figures.distance_picture(laws, captions, found.name, found.fact)
    bounds = Enclosure(Q(found.lower), Q(found.upper))
    return figures.estimate_picture(laws, captions, found.name, bounds, found.sampling.in_words())


def _of_pair(readings: Sequence[Reading], latent: Any, captions: Captions) -> Picture:
    found = [side.found for side in readings]
    has_network = any(isinstance(one, Network) for one in found)
    laws = [as_law(one, latent if isinstance(one, Network) or not has_network else None) for one in found]
    check_dimensions(*laws)
    return figures.distance_picture(laws, captions.of(readings, laws[0].dimension))


def plot(
    subject: Any,
    other: Source | None = None,
    *,
    latent: Any = None,
    labels: str | Sequence[str] | None = None,
    axis_labels: str | Sequence[str] | None = None,
    title: str | None = None,
    ax: Any = None,
    **options: Unpack[Options],
) -> Picture:
    """The picture of a law or network, of two side by side, of a distance, of a certificate, or of `rates`' results.

    A certificate is verified first. A network stands for the law of its output under `latent`. `labels` name the laws
    and `axis_labels` the coordinates, in place of the sources' own names. With `ax`, which is Matplotlib axes or a
    list of them, the first panels are drawn there, in your own style.

    >>> plot("uniform:2")
    <a picture: A uniform law on [0, 1]×[0, 1]>
    """
    captions = _captions(labels, axis_labels, title, ax)
    if other is not None:
        return _of_pair(sources.read_pair(subject, other, **options), latent, captions)
    if not isinstance(subject, Distance | EstimatedDistance | Mapping | list):
        reading = sources.read(subject, **options)
        law = as_law(reading.found, latent)
        return figures.law_picture(law, captions.of([reading], law.dimension))
    if latent is not None:
        raise BadInput("latent is the noise of a network, and there is no network here for it to feed")
    if isinstance(subject, Distance | EstimatedDistance):
        return _of_distance(subject, captions)
    if isinstance(subject, Mapping) and not is_rate_result(subject):
        if picture := certificate_picture(verify(subject), captions):
            return picture
        raise BadInput("the certificate is valid, but none of its claims has a picture")
    results = subject if isinstance(subject, list) else [subject]
    if not (results and all(map(is_rate_result, results))):
        raise BadInput("a list to plot must hold results of `rates`; for a table of numbers, use Histogram or Points")
    if captions.laws or captions.axes:
        raise BadInput("labels and axis_labels name laws and their coordinates, and results of `rates` show none")
    return rates_picture(list(map(judged_rates, results)), captions)


def certified_picture(found: Certified) -> Picture:
    captions = NO_CAPTIONS.of([found.reading], found.target.dimension)
    if found.metric == "w2":  # the paper's bounds are on W1
        captions = NO_CAPTIONS.of([Reading(found.law), found.reading], found.target.dimension)
        return figures.distance_picture([found.law, found.target], captions, "W2", found.facts[0])
    return figures.generator_picture(found.target, found.law, found.w1, found.generator, captions)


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
    return certified_picture(found)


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
