"""The options of commands that read sources or write network files."""

from argparse import ArgumentParser, Namespace
from typing import cast

from exactgen.formats.options import Options


def add_activation(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--activation",
        metavar="A",
        help="for files that hold only weights: relu, leaky_relu:0.2, or relu,tanh for a final tanh",
    )


def add_reading(parser: ArgumentParser) -> None:
    """For commands that take any source."""
    add_activation(parser)
    parser.add_argument("--columns", metavar="A,B", help="the columns of a table to use, by name or number from 1")
    parser.add_argument("--weights", metavar="W", help="the column of a table that holds the masses")


def reading_options(args: Namespace) -> Options:
    return cast(Options, {name: value for name, value in vars(args).items() if name in Options.__annotations__})


def add_dtype(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dtype",
        choices=("float32", "float64"),
        help="the weights' type in an .onnx, .safetensors or .npz file (default float64)",
    )
