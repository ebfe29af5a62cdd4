import datetime
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from astropy import units as u
from astropy.table import QTable
from scipy.sparse import csr_array, dok_array

import exactgen as eg
from exactgen import Grid as G
from exactgen import Histogram as H
from exactgen import Points as P

T = 1_700_000_000_000_000_000
HALF = Fraction(1, 2)
DAY = datetime.datetime(2024, 1, 1)


def structured(columns):
    return np.rec.fromarrays([np.array(column) for column in columns.values()], names=list(columns))


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def w1(a, b):
    result = eg.w1(a, b)
    assert result.lower == result.upper
    return result.upper


def tv(a, b):
    result = eg.tv(a, b)
    assert result.lower == result.upper
    return result.upper


def refused(reason):
    return pytest.raises(eg.BadInput, match=reason)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict, structured, records])
def test_frames(frame):
    def points(**columns):
        return P(frame(columns))

    assert w1(points(t=[T], v=[0.5]), points(t=[T + 100], v=[0.5])) == 100
    assert w1(*(points(a=np.array([2**63 + k], "u8"), b=[-1]) for k in (0, 3))) == 3
    assert w1(points(age=[30], kg=[70]), points(kg=[70], age=[30])) == 0
    assert w1(points(y=[1], x=[2]), P([[2, 1]])) == 0
    assert w1(points(x=[0.5], flag=[True]), P([[0.5, 1]])) == 0
    assert tv(points(size=[1.0, 2.5], kind=["cat", "dog"]), points(kind=["dog", "ant"], size=[2.5, 1.0])) == HALF
    weighted = P(frame({"x": [0, 4], "weight": [1, 3], "name": ["a", "b"]}), "weight", columns=["x"])
    assert w1(weighted, P([0])) == 3
    assert "2 rows; column x; masses from weight; left out: name" in repr(weighted)
    with refused("age, kg.*kg, cm"):
        w1(points(age=[30], kg=[70]), points(kg=[70], cm=[170]))
    with refused("kind holds categories"):
        w1(points(size=[1], kind=["cat"]), points(size=[1], kind=["cat"]))
    with refused("weights="):
        points(x=[0, 1], weight=[9, 1])
    with refused("column x|row 2"):
        points(x=[0.5, None], y=[1, 2])


@pytest.mark.parametrize("law", [H, G])
@pytest.mark.parametrize(
    "count",
    [
        Counter,
        lambda x: pd.Series(x).value_counts().to_frame(),
        lambda x: pd.Series(x).value_counts(),
        lambda x: pd.Series(x).value_counts(normalize=len(x) == 4),
        lambda x: pd.DataFrame({"a": x}).value_counts(),
        lambda x: pd.Series(x).value_counts().reset_index(),
        lambda x: pl.Series("n", x).value_counts(),
    ],
)
def test_labelled_counts(law, count):
    assert tv(law(count([1, 1, 1, 2])), law(count([2, 2, 2, 1]))) == HALF
    assert tv(law(count([0, 0, 0, 1])), law(count([0, 0, 0, 2]))) == Fraction(1, 4)
    assert tv(law(count(list("aab"))), law(count(list("aac")))) == Fraction(1, 3)
    with refused("labelled"):
        w1(law(count(list("aab"))), law(count(list("aac"))))
    with refused("unevenly spaced"):
        w1(law(count([1, 2, 9])), law(count([1, 2, 9, 9])))


def test_counted_bins():
    a, b = (pd.cut(pd.Series(x), [0, 1, 2]).value_counts() for x in ([1, 1, 1, 2], [1, 2, 2, 2]))
    assert w1(H(a, edges=[0, 1, 2]), H(b, edges=[0, 1, 2])) == w1(H(a), H(b)) == HALF
    assert w1(H({"(1, 3]": 1, "(0, 1]": 1}), H([1, 1], [0, 1, 3])) == 0
    with refused("densities"):
        H({"(1, 3]": 0.25, "(0, 1]": 0.5})
    with refused("look like counts"):
        P(a)


def test_cross_tables():
    a, b = pd.Series(list("xxy"), name="a"), pd.Series(list("pqq"), name="b")
    table = pd.crosstab(a, b)
    assert tv(H(table), H(table.iloc[::-1, ::-1])) == tv(H(table), H(pd.crosstab(b, a))) == 0
    with refused("All"):
        H(pd.crosstab(a, b, margins=True))
    with refused("Total"):
        H(pd.Series({"a": 1, "b": 2, "Total": 3}))
    assert tv(H(Counter(["all", "total", "sum"])), H(Counter(["all"]))) == Fraction(2, 3)


def test_weights():
    frame = pd.DataFrame({"x": [10, 0], "w": [3, 1]})
    assert w1(P(frame.x.sort_values(), weights=frame.w), P([0])) == Fraction(15, 2)
    assert w1(P([0, 4], weights=[[1], [3]]), P([0])) == w1(P(Counter([0, 4, 4, 4])), P([0])) == 3
    with refused("index 0, 1.*index 5, 6"):
        P(frame.x, weights=pd.Series([3, 1], index=[5, 6]))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (np.array([1], "m8[ns]"), np.array([1000], "m8[ps]")),
        (np.array([1], "m8[Y]"), np.array([12], "m8[M]")),
        (np.array([5], "M8[ns]"), np.array([5], "m8[ns]")),
        (np.array([5], "m8[ns]"), [5]),
        ([np.array([1], "m8[ns]")], [np.array([1], "m8[ps]")]),
        ([np.timedelta64(1, "s")], [np.timedelta64(1000, "ms")]),
        ([np.timedelta64(1, "s"), np.timedelta64(1, "ms")], [1]),
        tuple(pl.DataFrame({"t": pl.Series([DAY], dtype=pl.Datetime(unit)), "v": [0.5]}) for unit in ("ms", "us")),
        (pl.Series([DAY]), pl.Series([DAY]).dt.replace_time_zone("UTC")),
        (pd.Series([DAY]), pd.Series([DAY]).dt.tz_localize("UTC")),
        ([1] * u.km, [1000] * u.m),
        ([[1, 2]] * u.km, [[1, 2]]),
        ([1 * u.km], [1000 * u.m]),
    ],
)
def test_different_units_are_refused(first, second):
    with refused("unit"):
        w1(P(first), P(second))


def test_equal_units():
    assert w1(P([1] * u.km), P([3] * u.km)) == 2
    assert w1(P(np.array([1], "m8[s]")), P([np.timedelta64(4, "s")])) == 3
    zoned = (DAY.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=hours))) for hours in (0, 1))
    assert w1(*(P(pd.Series([moment])) for moment in zoned)) == 3600 * 10**6
    assert "dates in us" in repr(P([DAY]))
    with refused("km and m"):
        w1(H([1], [0, 1] * u.km), H([1], [0, 1000] * u.m))
    with refused("missing"):
        P(np.array([1, "NaT"], "m8[s]"))


def test_densities(tmp_path):
    heights, masses = (np.histogram([0.5, 2], [0, 1, 3], density=density) for density in (True, False))
    assert w1(H(*heights, density=True), H(*masses)) == 0
    assert tv(H(*heights, density=False), H(*masses)) == Fraction(1, 6)
    assert tv(H([1, 1], [0, "1/3", 1]), "uniform:1") == Fraction(1, 6)
    for arguments in (heights, np.histogramdd([[0.5, 2], [2, 2]] * np.ones((2, 2)), [[0, 1, 3]] * 2, density=True)):
        with refused("heights × widths sum to 1"):
            H(*arguments)
    (path := tmp_path / "a.json").write_text('{"kind": "histogram", "weights": [0.5, 0.25], "edges": [0, 1, 3]}')
    with refused("density"):
        eg.load(path)
    path.write_text(path.read_text().replace("}", ', "density": true}'))
    assert w1(path, H(*masses)) == 0


def test_categories_and_truth_values():
    assert tv(P(["a", "a", "b"]), P(np.array(["a", "c", "c"]))) == Fraction(2, 3)
    assert tv(P(np.array([True, False])), P([True, True])) == HALF
    for series in (lambda x: pd.Series(x, dtype="category"), lambda x: pl.Series(x, dtype=pl.Categorical)):
        assert tv(P(series(["01", "1.10"])), P(series(["1", "1.1"]))) == 1
    assert w1(P(pd.Series([1, 5], dtype="category")), P(["1", "5"])) == 0
    for call, reason in [
        (lambda: w1(P(["a"]), P(["b"])), "categories"),
        (lambda: tv(P(["a"]), P([0])), "categories"),
        (lambda: P(["oops", "0.5"]), "'oops' is not a finite"),
        (lambda: P(["a", None]), "missing"),
    ]:
        with refused(reason):
            call()


def test_other_containers():
    assert tv(P(pd.Series(["01", "02"])), P(pl.Series(["01", "002"]))) == HALF
    assert w1(P(pl.Series([[1, 2]])), P([[1, 2]])) == 0
    assert w1(P(QTable({"a": [1] * u.km, "b": [2] * u.s})), P(QTable({"b": [2] * u.s, "a": [4] * u.km}))) == 3
    assert tv(H(dok_array(np.eye(2))), H(np.eye(2))) == 0
    assert tv(H(pd.DataFrame({"a": [1, 2], "b": [3, 4]})), H(pd.DataFrame({"c": [1, 2], "d": [3, 4]}))) == 0
    for law in (P, H):
        with refused("values and their counts"):
            law(np.unique([1, 1, 2], return_counts=True))


def test_tensors():
    torch = pytest.importorskip("torch")
    t = torch.tensor([0.0, 1], requires_grad=True)
    for data in (t, t.bfloat16(), list(t), [[x] for x in t], t.detach().to_sparse()):
        assert w1(P(data), P([1, 2])) == 1


def test_sparse_and_masked_arrays():
    result = eg.w1(H(csr_array([[1, 0], [0, 0]])), H(csr_array([[0, 1], [0, 0]])))
    assert result.lower <= HALF <= result.upper < 0.51
    masked = np.ma.array([1, 2], mask=[0, 1])
    for data in (masked, [masked], list(masked), {"x": masked}):
        with refused("masked"):
            P(data)


def test_bare_arrays_and_batches():
    with refused("Points.*Histogram"):
        eg.w1([0, 1], [1, 2])
    with refused(r"shape \(2, 3, 4\)"):
        P(np.zeros((2, 3, 4)))
