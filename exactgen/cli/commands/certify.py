"""Build a generator for a target, or take yours, and certify its W1 or W2 distance and its size."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactgen.cli.output import add_gap, add_json, add_latent, add_stopping, emit, note, quantity, say, say_wrapped
from exactgen.cli.plotting import add_plot
from exactgen.cli.reading import add_dtype, add_reading, reading_options

if TYPE_CHECKING:
    from exactgen.formats.networks.saving import Saved
    from exactgen.kernel.arithmetic.numbers import Enclosure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="an image, hist:FILE, uniform:D, FILE.json, ...")
    parser.add_argument(
        "--n", type=int, help="cells per side (default: the target's own; for a density, enough for --eps)"
    )
    parser.add_argument("--s", type=int, help="sawtooth order; each one more halves the error")
    parser.add_argument("--eps", metavar="E", help="the distance to reach, in place of --s")
    parser.add_argument(
        "--construction",
        metavar="NAME",
        help="lean (default), paper, thm-4.3, snake; thm-5.1 (default in 3-D and up)",
    )
    parser.add_argument("--metric", choices=("w1", "w2"), default="w1", help="the distance (default w1)")
    parser.add_argument("--network", metavar="FILE", help="certify this network, to --gap, instead of building one")
    add_latent(parser)
    add_reading(parser)
    add_gap(parser)
    parser.add_argument(
        "--save-network", metavar="FILE", help="also write the network: .json (exact), .onnx, .safetensors or .npz"
    )
    add_dtype(parser)
    parser.add_argument("-o", "--output", metavar="CERT", help="write the certificate")
    add_plot(parser, "the target, the generated law, and our bounds beside the paper's")
    add_stopping(parser)
    add_json(parser)


def _saved_line(saved: Saved, metric: str, distance: Enclosure, is_changed: bool) -> str:
    from exactgen.kernel.arithmetic.decimals import in_words

    if not is_changed:
        return "Saved:     the file holds exactly this network"
    return f"Saved:     with the file's weights, rounded to {saved.dtype}, {metric.upper()} is {in_words(distance)}"


def run(args: Namespace) -> int:
    from exactgen.api.certifying import accuracy, run_certify
    from exactgen.cli.summaries import certified_lines
    from exactgen.formats.files import check_writable, json_bytes, write_files
    from exactgen.kernel.arithmetic.decimals import decimal

    check_writable(args.output, args.save_network, args.plot)
    names = ("s", "eps", "n", "construction", "network", "latent", "gap", "metric", "save_network", "dtype")
    eps = accuracy(args.eps)
    found = run_certify(args.target, **{name: getattr(args, name) for name in names}, **reading_options(args))
    network = found.law.network
    if found.generator and (goal := found.generator.default_eps):
        order = f", with s = {found.generator.s}" * (network.outputs > 1)
        note(f"No --eps was given: aiming at {decimal(goal, upward=True)}{order}.")
    result: dict[str, object] = {found.metric: quantity(found.w1)}
    result |= {"w2_squared": quantity(found.square)} if found.square else {}
    result |= found.sizes
    result |= {"rounded": network.rounded} if network.rounded else {}
    result |= {"read": read} if (read := found.reading.to_json()) else {}
    files, lines = {}, certified_lines(found)
    if args.output:
        files[args.output] = json_bytes(found.certificate())
    if saved := found.saved:
        files[args.save_network] = saved.data
    if saved and saved.dtype:
        lines.append(_saved_line(saved, found.metric, found.saved_w1, saved.network is not network))
        result["saved"] = {
            "dtype": saved.dtype,
            "exact": saved.network is network,
            found.metric: quantity(found.saved_w1),
        }
    if args.plot:
        from exactgen.api.plotting import certified_picture

        files |= certified_picture(found).as_file(args.plot)
    write_files(files)
    if args.json:
        emit(result)
    else:
        say_wrapped(*lines)
        say(*(f"Wrote {name}" for name in files))
    if eps is not None and found.w1.upper > eps:
        hint = "; more cells (--n) would help" if args.n else ""
        note(f"exactgen: the bounds are true, but the upper one is above --eps {args.eps}{hint}")
        return 3
    if eps is not None and found.saved_w1.upper > eps:
        note(f"exactgen: the bounds are true, but rounding takes the saved network's above --eps {args.eps}")
        return 3
    if not found.meets_gap:
        note(f"exactgen: the bounds are true, but --gap {args.gap} was not reached")
    return 0 if found.meets_gap else 3
