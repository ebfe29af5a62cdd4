"""A network's exact outputs."""

from argparse import ArgumentParser, Namespace

from exactgen.cli.output import add_json, emit, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", metavar="NETWORK")
    parser.add_argument("points", nargs="+", metavar="POINT", help="coordinates separated by commas: 1/3,0.5")
    add_json(parser)


def run(args: Namespace) -> int:
    from exactgen.formats import sources, values

    network = sources.load_network(args.network)
    points = [[values.exact(x, f"the point {point}") for x in point.split(",")] for point in args.points]
    outputs = [list(map(str, network.evaluate(point))) for point in points]
    if args.json:
        emit({"outputs": outputs})
    else:
        say(*(", ".join(output) for output in outputs))
    return 0
