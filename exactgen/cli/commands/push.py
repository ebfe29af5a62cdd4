"""The law of a network's output: its pieces, atoms, moments, masses and events."""

from argparse import ArgumentParser, Namespace
from typing import Any, cast

from exactgen.cli.output import (
    add_confidence,
    add_gap,
    add_json,
    add_latent,
    add_stopping,
    emit,
    note,
    note_missed_gap,
    say,
    say_wrapped,
)
from exactgen.cli.plotting import add_plot
from exactgen.cli.reading import add_activation
from exactgen.kernel.errors import BadInput


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK", help="a network file")
    add_latent(parser)
    add_activation(parser)
    parser.add_argument(
        "--cdf",
        action="append",
        default=[],
        metavar="X",
        help="the chance of being at most X, one number per output; may be repeated",
    )
    parser.add_argument(
        "--mass",
        action="append",
        default=[],
        metavar="LO:HI,...",
        help="the mass of a closed box, one side per output; leave an end out for no limit; may be repeated",
    )
    parser.add_argument(
        "--event",
        action="append",
        default=[],
        metavar="CONDITION",
        help='the chance of a condition on the outputs, such as "y1**2 + y2**2 < 1"; may be repeated',
    )
    parser.add_argument("--density", action="store_true", help="for one output, list the density however long it is")
    parser.add_argument("--float", action="store_true", help="a quick look in floats, which is not certified")
    add_confidence(parser)
    add_gap(parser)
    parser.add_argument("-o", "--output", metavar="LAW", help="write the law, as a .json file that is again a source")
    parser.add_argument("--certificate", metavar="CERT", help="write the means, covariances and masses as claims")
    add_plot(parser, "the law, and the linear regions of the noise")
    add_stopping(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.api.confidence import NO_CERTIFICATE, read_sampling
    from exactgen.api.laws import Pushforward
    from exactgen.api.pushing import exact_findings, float_findings, sampled_findings
    from exactgen.cli.findings import findings_json, findings_lines
    from exactgen.formats import boxes
    from exactgen.formats.files import check_writable, json_bytes, write_files
    from exactgen.formats.values import positive
    from exactgen.show.anatomy import law_record

    check_writable(args.output, args.certificate, args.plot)
    positive(args.gap, "gap")
    sampling = read_sampling(args.confidence, args.seed, args.gap)
    if sampling and (args.output or args.certificate or args.density or args.float):
        raise BadInput(f"{NO_CERTIFICATE} and no law: -o, --certificate, --density and --float cannot go with them")
    if args.float and (args.output or args.certificate or args.density):
        raise BadInput("-o, --certificate and --density need the exact law, so they cannot go with --float")
    if args.float and args.event:
        raise BadInput("--event cannot go with --float; --confidence gives quick bounds from samples")
    if args.output and not args.output.lower().endswith(".json"):
        raise BadInput(f"a law is written as JSON: end the name {args.output} in .json")
    law = Pushforward(args.network, args.latent, activation=args.activation)
    cdfs = [boxes.below(point, law.dimension) for point in args.cdf]
    masses = [boxes.read_box(box, law.dimension) for box in args.mass]
    if sampling:
        findings = sampled_findings(law, cdfs, masses, sampling, args.event)
    elif args.float:
        findings = float_findings(law, cdfs, masses)
    else:
        in_full = bool(args.json or args.certificate)
        findings = exact_findings(
            law, cdfs, masses, args.event, gap=args.gap, with_density=args.density, in_full=in_full
        )
    for part, limit in findings.left_out.items():
        note(f"The {part} {'are' if part == 'atoms' else 'is'} left out: {limit}")
    if findings.is_cut:
        skipped = "".join(f", and {name} is not written" for name in (args.output, args.plot) if name)
        note(f"exactgen: the exact law was not finished{skipped}")
        args.output = args.plot = None
    files, found = {}, cast(Any, law.reading.found)
    if args.output:
        files[args.output] = json_bytes(law_record(found))
    if args.certificate:
        files[args.certificate] = json_bytes(findings.certificate())
    if args.plot:
        from exactgen.show.captions import NO_CAPTIONS
        from exactgen.show.figures import law_picture, preview_picture

        captions = NO_CAPTIONS.of([law.reading], law.dimension)
        files |= (preview_picture if args.float or sampling else law_picture)(found, captions).as_file(args.plot)
    write_files(files)
    if args.json:
        emit(findings_json(findings))
    else:
        say_wrapped(*findings_lines(findings))
        say(*(f"Wrote {name}" for name in files))
    if not findings.meets_gap():
        if not findings.is_cut:
            note_missed_gap(args, [law])
        return 3
    return 0
