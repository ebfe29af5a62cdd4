"""The option --plot."""

from argparse import ArgumentParser


def _picture_name(name: str) -> str:
    from exactgen.show.pictures import image_format

    image_format(name)
    return name


def add_plot(parser: ArgumentParser, subject: str) -> None:
    """A name that asks for no known format is refused as it is parsed, before any work."""
    parser.add_argument("--plot", metavar="FILE", type=_picture_name, help=f"draw {subject}: .png, .svg or .pdf")
