import gzip
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactgen as eg
from exactgen.cli.main import main
from exactgen.formats import sheets
from exactgen.formats.bulk import parse_decimals
from exactgen.formats.sources import read


@pytest.fixture
def file(tmp_path):
    def write(text, kind="samples", suffix=".csv"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.replace("|", "\n").encode())
        return f"{kind}:{path}"

    return write


def rows(source, **options):
    law = read(source, **options).found
    return [[Fraction(x) / law.denominator for x in row] for row in law.coordinates.tolist()]


def exactly(result):
    assert result.lower == result.upper
    return result.upper


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("id,name,x,y|7,ann,0.5,1|3,bob,2,3", "id, name"),
        ("name,x,y,group|ann,0.5,1,a|bob,2,3,", "name, group"),
        ("day,x,y|2026-01-01,0.5,1|2026-01-02,2,3", "day"),
        ("day;x;y|01.02.2026;0,5;1|02.02.2026;2;3", "day"),
        ("x,label,y|0.5,c1,1|2,c2,3", "label"),
        ("x,y,sample_id|0.5,1,101|2,3,102", "sample_id"),
        ("index,x,y|7,0.5,1|3,2,3", "index"),
        ("userId,x,y|17,0.5,1|4,2,3", "userId"),
        ("name,x,y|ann,0.5,1|#2 bob,2,3", "name"),
        ("colour,x,y|#00ff00,0.5,1|#112233,2,3", "colour"),
        ("name,x,y|NA,0.5,1|DE,2,3", "name"),
        ("2026 results|x,y|0.5,1|2,3", "line 1"),
        ("2026 results|0.5,1|2,3", "line 1"),
        ("2026 results|x y|0.5 1|2 3", "line 1"),
        ("Results,,|name,x,y|ann,0.5,1|bob,2,3|Source: lab,,", "name, line 1, line 5"),
        ("x,y|0.5,1|2,3|Source: lab, 2026", "line 4"),
        ("x,y|0.5,1|2,3||Generated on 4 May 2026", "line 5"),
        ("x,y|0.5,1|#9,9|2,3", "line 3"),
        ("x,y|ann,0.5,1|bob,2,3", "column 1"),
        ("name,x,y|Zoë,0.5,1|Émile,2,3".replace("|", "\n").encode("cp1252"), "name"),
        ("sep=;|0,5;1|2;3", ""),
        ("NO,NO2|0.5,1|2,3", ""),
        ("index,return|0.5,1|2,3", ""),
        ("x,y|m,s|0.5,1|2,3", ""),
        ("height,weight|0.5,1|2,3", ""),
        ("a,flag|0.5,TRUE|2,3", ""),
    ],
)
def test_ordinary_tables_say_what_was_left_out(text, left_out, file):
    assert rows(source := file(text)) == [[0.5, 1], [2, 3]]
    assert ", ".join(read(source).left_out) == left_out


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("name,x,y|ann,0.2,|bob,0.7,0.1", "line 2, column 3"),
        ("ann,0.2,|bob,0.7,0.1", "line 1, column 3"),
        ("name,x|ann,|bob,0.7", "line 2, column 2"),
        ("name,x|ann,absent|bob,0.7", "line 2, column 2"),
        ("name,x|ann,0.7|bob,", "line 3, column 2"),
        ("name,x|ann,0.7|bob", "line 3"),
        ("value|missing|0.7", "line 2"),
        ("value|pending|0.7", "line 2"),
        ("value|0.7|pending", "line 3"),
        ("x,y|oops,oops|0.7,1", "line 2"),
        ("name value|Ann Lee 0.1|Bob 0.7", "line [23]"),
        ("name value|Bob 0.7|Ann Lee 0.1", "line [23]"),
        ("x,rate|0.5,12%|0.7,30%", "line 2, column 2"),
        ("x,y|1,2|3", "line 3"),
        ("x,weight|0,9|1,1", "--weights"),
        ("x,sample_weight|0,9|1,1", "--weights"),
        ("subject,value|11,0.5|12,0.7", "--columns"),
        ("index,return|4500,0.5|4510,0.7", "--columns"),
        ("0|0.1|0.5", "may be a header or data"),
        ("0,1,name|0.5,0.25,a", "may be a header or data"),
        ("0,1,2,3|5,3,8,1", "may be a header or data"),
        ("dose,10,20,30|a,1,5,2|b,3,4,9", "may be a header or data"),
        ("k,x,y|a,1,2|b,3,4|,4,6", "line 4.*sum of those above"),
        ("x|1|2||oops", "line 5"),
        ("x,p|0,0.3|1,0.7", "--weights"),
        ("x,n|0,3|1,7", "--weights"),
        ('value|0.5|""|0.7', "line 3, column 1: the cell is empty"),
        ("1,,2|3,,4", "line 1, column 2: the cell is empty"),
        ("wert|1,5|2,25", "decimal commas"),
        ("a,b|1,5,2,25|3,5,4,75", "2 names"),
        ("1;2;3|4;1.500;6", "line 2, column 2.*thousands"),
        ("2020,2021|1,2|3,4", "header of years"),
        *(
            (f"k,a|x,1|y,2|{name},3", f"line 4.*{name}")
            for name in ("Grand Total", "Total:", "Average", "Summe", "All")
        ),
        ("k,a|x,1|Subtotal,1|y,2", "line 3.*Subtotal"),
        ("id,a|1,1|2,2|Total,3", "line 4.*Total"),
        ("k,a,b|x,1,5|y,2,7|Yhteensä,3,12", "line 4.*sum of those above"),
        ("k,a,b,Total|x,1,2,3|y,2,2,4", "column 'Total'"),
    ],
)
@pytest.mark.parametrize("kind", ["samples", "hist"])
def test_doubtful_tables_are_refused(text, reason, kind, file):
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(file(text, kind))


def test_samples_of_words_need_an_option(file):
    for text, option in [("kind,count|cat,9|dog,1", "--weights"), ("kind|cat|dog", "--columns")]:
        with pytest.raises(eg.BadInput, match=option):
            eg.load(file(text))


def test_rows_and_columns_are_coordinates(file):
    assert rows(file("row,col|12,30|14,28")) == [[12, 30], [14, 28]]


def test_a_header_of_years(file):
    assert read(file("region,2020,2021|north,1,2|south,3,4", "hist")).found.weights.tolist() == [[1, 2], [3, 4]]
    assert read(file("a,1,2|b,3,4", "hist")).found.weights.tolist() == [[1, 2], [3, 4]]


def test_columns_and_weights(file):
    a, b = file("x,weight,note|0,9,1|1,1,?"), file("Weight,X|1,0|9,1")
    assert exactly(eg.w1(a, b, columns="x", weights="weight")) == Fraction(4, 5)
    assert rows(a, columns=[2, "x"]) == rows(a, columns="2,1") == [[9, 0], [1, 1]]
    assert exactly(eg.tv(file("kind|cat|dog"), file("kind,x|cat,1"), columns="kind")) == Fraction(1, 2)
    assert read(file("x,mass|2,1|1,3", "hist"), weights=2).found.weights.tolist() == [3, 1]
    for options, reason in [
        ({"columns": "y"}, "no column 'y'; its columns are x, weight, note"),
        ({"columns": "0"}, "no column"),
        ({"columns": "x,x"}, "each once"),
        ({"columns": "x", "weights": "x"}, "each once"),
    ]:
        with pytest.raises(eg.BadInput, match=reason):
            eg.load(a, **options)
    with pytest.raises(eg.BadInput, match="none here"):
        eg.load("uniform:1", columns="x")
    with pytest.raises(eg.BadInput, match="name of one column"):
        eg.load(file(",0,1|0,0.5,0.7"), columns="1")


def test_the_output_says_what_was_read(file, capsys):
    a, b = file("size,kind|1,cat|2,cat"), file("size,kind|1,dog|2,dog")
    assert "2 rows; column size; left out: kind" in repr(eg.load(a))
    assert main(["distance", a, b, "--metric", "tv"]) == 0
    assert capsys.readouterr().out.count("2 rows; column size; left out: kind") == 2
    assert main(["distance", a, b, "--metric", "tv", "--columns", "size,kind", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["tv"]["lower"], result["read"][1]["columns"]) == ("1", ["size", "kind"])


def test_every_command_takes_columns(file, capsys):
    table = file("a,b,junk|1,2,?|3,4,9", "hist")
    for command in (
        ["certify", table, "--s", "2"],
        ["sample", table, "--count", "1"],
        ["check", "relu/thm-4.4", "--set", f"target={table}", "--set", "s=2"],
    ):
        assert main([*command, "--columns", "a,b"]) == 0
        assert "left out: junk" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("kind", "first", "second", "tv", "w1"),
    [
        ("samples", "age,kg|30,70", "kg,age|70,30", 0, 0),
        ("samples", "# age kg|30 70", "KG,Age|70,30", 0, 0),
        ("samples", "age,kg|30,70", "a,b|30,71", 1, 1),
        ("samples", "age,kg|30,70", "kg,cm|70,170", "age, kg.*kg, cm", "age, kg.*kg, cm"),
        ("samples", "d (km)|1", "d (m)|1000", "units", "units"),
        ("samples", "sample_id,value|1,0.12|2,0.75", "sample_id,value|101,0.12|102,0.75", 0, 0),
        ("hist", "kind,count|cat,3|dog,1", "kind,count|dog,3|cat,1", Fraction(1, 2), "cat, dog"),
        ("grid", "cat,3|dog,1", "cat,3|cow,1", Fraction(1, 4), "cat, cow"),
        ("hist", "cat,dog|3,1", "dog,cat|1,3", 0, "cat, dog"),
        ("hist", "n,count|1,3|2,1", "n,count|2,3|1,1", Fraction(1, 2), Fraction(1, 4)),
        ("hist", "bin1,1|bin2,1", "bin1,1|bin2,1|bin3,1", 0, 0),
        ("hist", ",a,b|n,1,2|s,3,4", ",b,a|s,4,3|n,2,1", 0, "n, s"),
    ],
)
def test_names_and_labels_are_matched(kind, first, second, tv, w1, file):
    for distance, expected in ((eg.tv, tv), (eg.w1, w1)):
        if isinstance(expected, str):
            with pytest.raises(eg.BadInput, match=expected):
                distance(file(first, kind), file(second, kind))
        else:
            assert exactly(distance(file(first, kind), file(second, kind))) == expected


def test_packed_tables(file, tmp_path):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"name": ["a", "b"], "y": [1, 3], "x": [0.5, 2], "day": pd.to_datetime(["2026-01-01"] * 2)})
    frame.index = [7, 3]
    frame.to_excel(tmp_path / "a.xlsx")
    frame.to_parquet(tmp_path / "a.parquet")
    np.save(tmp_path / "a.npy", np.array([(1, 0.5), (3, 2)], dtype=[("y", "i8"), ("x", "f4")]))
    packed = file(gzip.compress(frame.to_csv().encode()), suffix=".csv.gz")
    for source in (packed, *(f"samples:{tmp_path}/a.{suffix}" for suffix in ("xlsx", "parquet", "npy"))):
        assert rows(source) == [[0.5, 1], [2, 3]]
    for suffix in (".csv.gz", ".xlsx", ".parquet"):
        with pytest.raises(eg.BadInput, match="is not|cannot be unpacked"):
            eg.load(file("1,2", suffix=suffix))
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        frame.to_excel(book, sheet_name="before")
        frame.to_excel(book, sheet_name="after")
    with pytest.raises(eg.BadInput, match="before, after"):
        eg.load(f"samples:{tmp_path}/b.xlsx")


@pytest.mark.parametrize("form", ["%d", "%.3f", "%r", "%.18e", "%12.4f", "%.30f", "%+.2E"])
@pytest.mark.parametrize("separator", [",", ", ", " ", "\t"])
def test_long_tables_are_exact(form, separator, file):
    numbers = np.random.default_rng(1).normal(size=(60, 3)) * [1, 1000, 0.01]
    cells = [[form % x for x in row] for row in numbers.tolist()]
    text = "\r\n".join(map(separator.join, [["a", "b", "c"], *cells]))
    assert sheets.read_sheet(text.encode(), "").bulk is not None
    assert rows(file(text)) == [list(map(Fraction, row)) for row in cells]


@pytest.mark.parametrize(
    ("row", "last", "reason"),
    [
        ("1,5", "2,05", "line 61.*decimal comma"),
        ("1;5", "2;1.500", "line 61.*thousands"),
        ("1,5;2", "2.5;1", "decimals or thousands"),
        ("1.5,2", "3", "line 61"),
        ("1.5,2", "3,-4", "line 61, column 2.*negative"),
        ("1.5,2", "3,4-5", "line 61, column 2"),
    ],
)
def test_the_end_of_a_long_table_counts_too(row, last, reason, file):
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(file(f"{row}|" * 60 + last, "hist"))


@given(st.lists(st.text("0123456789", max_size=3) | st.text("05.e+-", max_size=6), min_size=1, max_size=3))
def test_bulk_decimals_have_the_grammar_of_fractions(cells):
    found = parse_decimals("".join(cell + "\n" for cell in cells).encode())
    try:
        expected = list(map(Fraction, cells))
    except ValueError:
        assert found is None
    else:
        if all(len(cell.partition("e")[2].lstrip("+-")) < 4 for cell in cells):
            numerators, denominator = found.scaled()
            assert [Fraction(x, denominator) for x in numerators.ravel().tolist()] == expected
            assert denominator == np.lcm.reduce([x.denominator for x in expected], dtype=object)


def test_too_many_rows_are_refused_before_they_are_parsed(monkeypatch, file):
    monkeypatch.setattr(sheets, "MAX_CELLS", 100)
    assert len(rows(file("x|" + "1|" * 100))) == 100
    with pytest.raises(eg.LimitExceeded, match="rows"):
        eg.load(file("x|" + "1|" * 100 + "oops"))
