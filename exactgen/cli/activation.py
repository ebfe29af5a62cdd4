"""The options of commands that read or write network files."""

from argparse import ArgumentParser


def add_activation(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--activation",
        metavar="A",
        help="for .safetensors and .npz files that record none: relu, leaky_relu:0.2, or relu,tanh for a final tanh",
    )


def add_dtype(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dtype",
        choices=("float32", "float64"),
        help="the weights' type in an .onnx, .safetensors or .npz file (default float64)",
    )
