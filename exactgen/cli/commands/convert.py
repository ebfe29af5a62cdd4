"""Change a network's format."""

from argparse import ArgumentParser, Namespace

from exactgen.cli.output import add_json, emit, say_wrapped
from exactgen.cli.reading import add_activation, add_dtype


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", help="a network file")
    parser.add_argument("output", metavar="OUT", help="a .json (exact), .onnx, .safetensors or .npz file")
    add_activation(parser)
    add_dtype(parser)
    parser.add_argument("--latent", metavar="L", help="the noise that floats must be safe for (default 0:1)")
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.formats import sources
    from exactgen.formats.files import check_writable
    from exactgen.formats.latent import noises
    from exactgen.formats.networks.saving import float_type, save

    check_writable(args.output)
    dtype = float_type(args.output, args.dtype)
    network = sources.load_network(args.source, activation=args.activation)
    latent = None if args.latent is None else noises(network, args.latent)
    is_exact = save(network, args.output, args.dtype, latent) is network
    if args.json:
        emit({"path": args.output, "dtype": dtype, "exact": is_exact})
    else:
        change = "No weight changed." if is_exact else f"Rounding to {dtype} changed it: certify the new file itself."
        say_wrapped(f"Wrote {args.output}: {network.describe()}. {change}")
    return 0
