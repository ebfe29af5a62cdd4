"""Float samples from a law, one point per row."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from exactgen.cli.output import add_json, add_latent, emit, note
from exactgen.cli.reading import add_reading, reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a law, or a network")
    parser.add_argument("--count", type=int, required=True, metavar="N", help="the number of samples")
    parser.add_argument("--seed", type=int, metavar="K", help="the same seed gives the same samples")
    add_latent(parser)
    add_reading(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .tsv, .txt or .npy file")
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.estimates.sampling import law_samples, network_samples
    from exactgen.formats import sources
    from exactgen.formats.files import check_writable, write_files
    from exactgen.formats.latent import as_law, noises
    from exactgen.formats.sample_files import sample_bytes
    from exactgen.kernel.networks.network import Network

    check_writable(args.output)
    reading = sources.read(args.source, **reading_options(args))
    found = reading.numeric()
    if isinstance(found, Network):
        samples = network_samples(found, noises(found, args.latent), args.count, args.seed)
    else:
        samples = law_samples(as_law(found, args.latent), args.count, args.seed)
    if args.output:
        write_files({args.output: sample_bytes(samples, Path(args.output).suffix)})
    read = {"read": record} if (record := reading.to_json()) else {}
    if read and not args.json:
        note(f"Read {reading.summary()}")
    if args.json:
        result = {"path": args.output} if args.output else {"samples": samples.array().tolist()}
        emit({"count": args.count} | read | result)
    elif not args.output:
        sys.stdout.writelines(piece.decode() for piece in sample_bytes(samples, ".csv"))
    return 0
