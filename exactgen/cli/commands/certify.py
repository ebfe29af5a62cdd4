"""Build a generator for a target, or take yours, and certify its W1 distance and its size."""

from argparse import ArgumentParser, Namespace

from exactgen.cli.output import add_json, add_latent, emit, note, quantity, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="an image, hist:FILE, uniform:D, FILE.json, ...")
    parser.add_argument("--n", type=int, help="cells per side (default: the target's own)")
    parser.add_argument("--s", type=int, help="sawtooth order; each one more halves the error")
    parser.add_argument("--eps", metavar="E", help="the W1 distance to reach, in place of --s")
    parser.add_argument(
        "--construction",
        metavar="NAME",
        help="lean (default), paper, thm-4.3, snake; thm-5.1 (default in 3-D and up)",
    )
    parser.add_argument("--network", metavar="FILE", help="certify this network instead of building one")
    add_latent(parser)
    parser.add_argument("--save-network", metavar="FILE", help="also write the network")
    parser.add_argument("-o", "--output", metavar="CERT", help="write the certificate")
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.api.certifying import accuracy, run_certify
    from exactgen.cli.summaries import certified_lines
    from exactgen.formats.files import check_writable, json_bytes, write_files
    from exactgen.formats.json_objects import network_bytes

    check_writable(args.output, args.save_network)
    options = {name: getattr(args, name) for name in ("s", "eps", "n", "construction", "network", "latent")}
    found = run_certify(args.target, **options)
    network, eps = found.law.network, accuracy(args.eps)
    if found.generator and args.s is None and eps is None and found.target.dimension > 1:
        note(f"Neither --s nor --eps was given: using s = {found.generator.s}, for a sweep error of at most 1e-6.")
    files = {}
    if args.output:
        files[args.output] = json_bytes(found.draft.certificate())
    if args.save_network:
        files[args.save_network] = network_bytes(network)
    write_files(files)
    if args.json:
        sizes = {"depth": network.depth, "connectivity": network.connectivity, "width": network.width}
        emit({"w1": quantity(found.w1), **sizes})
    else:
        say(*certified_lines(found), *(f"Wrote {name}" for name in files))
    if eps is not None and found.w1.upper > eps:
        hint = "; more cells (--n) would help" if args.n else ""
        note(f"exactgen: the bounds are true, but the upper one is above --eps {args.eps}{hint}")
        return 3
    return 0
