"""The command lines to time, on the files that inputs.py writes. `{k}` is the scale, 1 or 10."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

SCALES = (1, 10)
ADAPTER = shlex.join([sys.executable, str(Path(__file__).resolve().parents[2] / "adapters/with_scipy.py")])


class Command(NamedTuple):
    job: str
    input: str
    arguments: str
    certificate: str | None = None  # the stem of the one that it writes
    peer: tuple[str, str] | None = None  # a name, and a command line
    statuses: tuple[int, ...] = (0,)

    def at(self, scale):
        return f"exactgen {self.arguments.format(k=scale)}"


SCIPY = "import numpy, scipy.stats as s; s.wasserstein_distance(*map(numpy.loadtxt, ['a{k}.csv', 'b{k}.csv']))"
POT = (
    "import numpy, ot; a, b = (numpy.loadtxt(name, delimiter=',') for name in ['p{k}.csv', 'q{k}.csv']); "
    "ot.emd2([], [], ot.dist(a, b, 'euclidean'), numItermax=10**9)"
)
COMMANDS = [
    Command("`certify`", "a 60×60 image", "certify a{k}.png --s 20 -o image{k}.json", "image"),
    Command(
        "`certify`", "a density, ε = 10⁻³", "certify density:2+cos(3*x)*y --eps 1/{k}000 -o density{k}.json", "density"
    ),
    Command("`check`", "Theorem 4.4, 10×10 cells", "check relu/thm-4.4 --set target=hist:cells{k}.csv --set s=12"),
    Command("`push`", "1-20-64-64-2", "push net{k}.onnx --certificate law{k}.json", "law"),
    Command(
        "`distance`",
        "50,000 samples each, 1-D",
        "distance samples:a{k}.csv samples:b{k}.csv -o line{k}.json",
        "line",
        ("SciPy", f'python -c "{SCIPY}"'),
    ),
    Command(
        "`distance`",
        "300 points each, 2-D",
        "distance samples:p{k}.csv samples:q{k}.csv -o plan{k}.json",
        "plan",
        ("POT", f'python -c "{POT}"'),
    ),
    Command("`distance`", "two 60×60 images", "distance a{k}.png b{k}.png -o flux{k}.json", "flux"),
    Command("`eval`", "1-20-64-64-2", "eval net{k}.onnx 1/3"),
    Command("`sample`", "10,000 draws", "sample net1.onnx --count {k}0000 --seed 0 -o draws.csv"),
    Command("`convert`", "1-20-64-64-2", "convert net{k}.onnx net{k}.safetensors"),
    Command("`conform`", "100 cases", f"conform w1-line --count {{k}}00 --allow-declined -- {ADAPTER}"),
    Command(
        "`rates`", "10 replicates", "rates statistical-error --replicates {k}0 --jobs 1 -o rates{k}", statuses=(0, 1)
    ),
    Command("`report`", "the first certificate above", "report image{k}.json -o report.html"),
    Command("`figures`", "none: the same twice", "figures -o figures{k}"),
]
