"""Draw what the ReLU-generation paper's four figures show, from our own networks."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from exactgen.cli.output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for figure-1 to figure-4")
    parser.add_argument("--format", choices=("png", "svg", "pdf"), default="png", help="default png")


def run(args: Namespace) -> int:
    from exactgen.formats.files import Location, check_folder, make_folder, write_files
    from exactgen.show.paper import FIGURES

    check_folder(args.output, (f"figure-{number}.{args.format}" for number in FIGURES))
    make_folder(folder := Path(args.output))
    files: dict[Location, bytes] = {}
    for number, draw in FIGURES.items():
        files |= draw().as_file(folder / f"figure-{number}.{args.format}")
    write_files(files)
    say(*(f"Wrote {name}" for name in files))
    return 0
