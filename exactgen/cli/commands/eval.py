"""A network's exact outputs; with any activation but ReLU, narrow bounds on them."""

from argparse import ArgumentParser, Namespace

from exactgen.cli.output import add_json, emit, note, quantity, say
from exactgen.cli.reading import add_activation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK", help="a network file")
    parser.add_argument("points", nargs="+", metavar="POINT", help="coordinates separated by commas: 1/3,0.5")
    add_activation(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.formats import sources, values
    from exactgen.kernel.arithmetic.decimals import decimal, in_words

    network = sources.load_network(args.network, activation=args.activation)
    points = [[values.exact(x, f"the point {point}") for x in point.split(",")] for point in args.points]
    found = [network.enclose(point) for point in points]
    outputs = [[str((bounds.lower + bounds.upper) / 2) for bounds in row] for row in found]
    is_exact = not (network.squash or network.smooth)
    if args.json:
        bounds = {} if is_exact else {"bounds": [list(map(quantity, row)) for row in found]}
        emit({"outputs": outputs, **bounds})
    elif not is_exact:
        say(*("; ".join(map(in_words, row)) for row in found))
    else:
        for output, row in zip(outputs, found, strict=True):
            say(", ".join(output))
            if any(one.lower.denominator > 99 for one in row):  # standard output stays exact, for programs to read
                note(f"  about {', '.join(decimal(one.lower, upward=False) for one in row)}")
    return 0
