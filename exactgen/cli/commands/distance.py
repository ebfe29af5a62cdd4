"""The W1, W2 or total variation distance between two laws: exact, or between two proved bounds."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextvars import copy_context

from exactgen.cli.output import (
    add_confidence,
    add_gap,
    add_json,
    add_latent,
    add_stopping,
    emit,
    note_missed_gap,
    quantity,
    say,
    say_wrapped,
)
from exactgen.cli.plotting import add_plot
from exactgen.cli.reading import add_reading, reading_options
from exactgen.kernel.errors import BadInput
from exactgen.runtime.goals import is_alone


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="an image, hist:FILE, grid:FILE, samples:FILE, a network, ...")
    parser.add_argument("second", metavar="B", help="another")
    parser.add_argument("--metric", choices=("w1", "w2", "tv"), default="w1", help="the distance (default w1)")
    parser.add_argument("--ground", choices=("l2", "l1", "linf"), default="l2", help="W1's norm (default l2)")
    parser.add_argument("--period", metavar="L", help="for W1 or W2: the points lie on a circle of this length")
    add_gap(parser)
    add_latent(parser)
    parser.add_argument("--latent-b", metavar="L", help="the noise of B, if it differs from that of A")
    add_confidence(parser)
    add_reading(parser)
    parser.add_argument("-o", "--output", metavar="CERT", help="write the certificate")
    add_plot(parser, "both laws, and how one is moved to the other")
    add_stopping(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.api.confidence import NO_CERTIFICATE, NO_TV, EstimatedDistance, read_sampling
    from exactgen.api.distances import W2, Distance, tv, w1, w2
    from exactgen.api.laws import Pushforward
    from exactgen.formats.files import check_writable, json_bytes, write_files
    from exactgen.formats.labels import fingerprint_in_words
    from exactgen.formats.sources import read_all
    from exactgen.formats.values import positive

    if args.period is not None and args.metric == "tv":
        raise BadInput("--period goes with W1 and W2: TV does not measure how far mass moves")
    positive(args.gap, "gap")
    if args.period is not None:
        positive(args.period, "period")
    check_writable(args.output, args.plot)
    if args.metric == "w2" and (args.confidence, args.seed) != (None, None):
        raise BadInput("--confidence and --seed bound W1 from samples, and not W2")
    if read_sampling(args.confidence, args.seed, args.gap) and (args.output or args.metric == "tv"):
        raise BadInput(NO_TV if args.metric == "tv" else f"{NO_CERTIFICATE}: leave out -o or --confidence")
    sources = read_all([args.first, args.second], **reading_options(args))
    options = {"gap": args.gap, "latent": args.latent, "latent_b": args.latent_b}
    options |= {} if args.metric == "w2" else {"confidence": args.confidence, "seed": args.seed}
    options |= {} if args.metric == "tv" else {"ground": args.ground, "period": args.period}
    metrics: dict[str, Callable[..., Distance | EstimatedDistance]] = {"w1": w1, "w2": w2, "tv": tv}
    (context := copy_context()).run(is_alone.set, True)
    found = context.run(metrics[args.metric], *sources, **options)
    files = {args.output: json_bytes(found.certificate)} if args.output else {}
    if args.plot:
        from exactgen.api.plotting import plot

        files |= plot(found).as_file(args.plot)
    write_files(files)
    if args.json:
        labels = [law.network.rounded if isinstance(law, Pushforward) else None for law in found.laws]
        read = [reading.to_json() for reading in sources]
        result: dict[str, object] = {args.metric: quantity(found)} | ({"read": read} if any(read) else {})
        result |= found.to_json() if isinstance(found, EstimatedDistance) else {"certified": True}
        result |= {"w2_squared": quantity(found.squared)} if isinstance(found, W2) else {}
        emit(result | ({"rounded": labels} if any(labels) else {}))
    else:
        first, second = (f"{law.reading.describe()}; {fingerprint_in_words(law.reading.found)}" for law in found.laws)
        words = f"{found}; {found.origin()}" if isinstance(found, EstimatedDistance) else str(found)
        say_wrapped(f"A: {first}", f"B: {second}", words)
        say(*(f"Wrote {name}" for name in files))
    if not found.meets_gap:
        note_missed_gap(args, found.laws if args.metric == "w1" else ())
    return 0 if found.meets_gap else 3
