import io
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from exactgen.formats.values import from_text

import inner as eg

CLEAN = [["1/4", "3/2"], ["2", "1/20"], ["3", "7"]]


def load(prefix, text, folder, name="a.CSV"):
    (folder / name).write_bytes(text.encode())
    return eg.load(f"{prefix}{folder / name}")


def points(text, folder):
    return load("samples:", text, folder).to_json(str)["points"]


@pytest.mark.parametrize(
    "text",
    [
        "0.25,1.5\n2,0.05\n3,7",
        "\ufeff0.25, 1.5\r\n\r\n2, .05\r\n,\r\n3., +7\r\n",
        "0.25,1.5\r2,5E-2\r3,7\r",
        "0,25;1,5\n2;0,05\n3;7\n",
        "sep=;\nx;y;\n0.25;1.5;\n2;0.05;\n3;7;\n",
        "0,25\t1,5\n2\t0,05\n3\t7\n",
        "  0.25   1.5 \n  2  0.05\n3 7\n",
        "# run 3, seed 1\n# x y\n1/4 3/2\n2 1/20\n3 7\n# 3 rows, done\n",
        '"a, in m","b; in s"\n"0.25","1.5"\n"2","0.05"\n"3","7"\n',
        '"0,25","1,5"\n2,"0,05"\n3,7\n',
        "Results of run 3\n\nx1 x2\n0.25 1.5\n2 0.05\n3 7\n",
        "2024 survey,\nx,y\n0.25,1.5\n2,0.05\n3,7\n",
        ",0,1\n0,0.25,1.5\n1,2,0.05\n2,3,7\n",
        ",x,y\n7,0.25,1.5\n3,2,0.05\n9,3,7\n",
        "ID,x,y\n1,0.25,1.5\n2,2,0.05\n3,3,7\n",
        "row1,0.25,1.5\nrow2,2,0.05\nrow3,3,7\n",
        ",0.25,1.5\n,2,0.05\n,3,7\n",
        "x,y,kind\n0.25,1.5,cat\n2,0.05,dog\n3,7,cat\n",
        "Y,X\n1.5,0.25\n0.05,2\n7,3\n",
    ],
)
def test_tables_as_people_bring_them(text, tmp_path):
    assert points(text, tmp_path) == CLEAN


def test_numbers_are_never_taken_for_labels(tmp_path):
    assert points("0,1\n1,0\n2,4\n", tmp_path) == [["0", "1"], ["1", "0"], ["2", "4"]]
    assert points("0.25\n0.75\n", tmp_path) == [["1/4"], ["3/4"]]
    assert load("hist:", "3,1,0\n", tmp_path).weights.tolist() == [3, 1, 0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("nan\n1\n", "line 1, column 1: 'nan' is not a finite"),
        ("x,y\n\n1,2\n3,-inf\n", "line 4, column 2: '-inf' is not a finite"),
        ("1\n#N/A\n2\n", "line 2, column 1: '#N/A'"),
        ("1.5x\n2\n", "line 1, column 1: '1.5x'"),
        ("oops,2\n3,4\n", "line 1, column 1: 'oops'"),
        ("1,2\n3,-0.5\n", "line 2, column 2: the mass '-0.5' is negative"),
        ("1,2\n3\n4,5\n", "line 2, column 2: the rows differ in length"),
        ("1,2\n3,4,5\n", "line 2, column 3: the rows differ in length"),
        ("1,,2\n3,4,5\n", "line 1, column 2: the cell is empty"),
        (",1\n3,4\n", "line 1, column 1: the cell is empty"),
        ("x,y\n1,\n2,\n", "line 2, column 2: the cell is empty"),
        ("0,25\n0,75\n", "may be one number with a decimal comma"),
        ("1,5\n2,05\n", "line 2, column 1: '2,05' may be one number"),
        ("1,200\t5\n3\t4\n", "decimals or thousands"),
        ("1.200;0,5\n", "decimals or thousands"),
        ("0,1\n" + "0.5,0.25\n" * 6, "may be a header or data"),
        ("a b\n1 5 6\n2 7 8\n3 9 9\n", "may be an index or data"),
        ("a,1\nb,2\nTotal,3\n", "line 3: remove this row of totals"),
        ('1,"2\n3,4\n', "line 2: unexpected end"),
        ("x,y\n", "no row of numbers"),
        ("0 0\n", "every mass is zero"),
        ("1e999999999\n", "too many powers of ten"),
    ],
)
def test_bad_and_ambiguous_tables_are_refused_with_their_place(text, reason, tmp_path):
    with pytest.raises(eg.BadInput, match=reason):
        load("hist:", text, tmp_path)


DECIMALS = st.from_regex(r"[+-]?([0-9]{1,22}(\.[0-9]{0,22})?|\.[0-9]{1,22})([eE][+-]?[0-9]{1,2})?", fullmatch=True)


@given(cells=st.lists(DECIMALS, min_size=1, max_size=5))
def test_decimals_are_exact(cells, tmp_path):
    assert points("\n".join(cells), tmp_path) == [[str(Fraction(cell))] for cell in cells]
    assert [from_text(cell) for cell in cells] == list(map(Fraction, cells))


@given(st.lists(st.floats(0, allow_infinity=False), min_size=1, max_size=5).filter(any))
def test_float_masses_are_exact(masses):
    law = eg.Histogram(np.array(masses))
    total = sum(map(Fraction, masses))
    assert [Fraction(int(mass), law.total) for mass in law.weights] == [Fraction(mass) / total for mass in masses]


@settings(max_examples=300)
@given(text=st.text('01,;\t \n\r."-e/x#\0²', max_size=24))
def test_any_text_loads_or_is_refused(text, tmp_path):
    with suppress(eg.BadInput):
        from_text(text)
        assert load("hist:", text, tmp_path).total > 0


def test_npy_files(tmp_path):
    np.save(path := tmp_path / "a.npy", np.asfortranarray([[1, 2], [3, 0.5]], dtype=">f4"))
    assert eg.load(f"hist:{path}").weights.tolist() == [[2, 4], [6, 1]]
    for table, reason in [
        ([[1, np.nan]], r"index \[0, 1\]"),
        ([{}], "pickled"),
        ([1j], "not a finite"),
        ([], "no mass"),
    ]:
        np.save(path, table)
        with pytest.raises(eg.BadInput, match=reason):
            eg.load(f"hist:{path}")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    path.write_bytes(header.getvalue())
    with pytest.raises(eg.BadInput, match="header promises more"):
        eg.load(f"samples:{path}")


GREY = np.array([[10, 20, 0], [40, 50, 255]], dtype=np.uint8)
MASSES = [[8, 2], [10, 4], [51, 0]]


def masses(image, folder, name="a.PNG", **options):
    image.save(folder / name, **options)
    return eg.load(folder / name).weights.tolist()


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_image_modes(mode, tmp_path):
    assert masses(Image.fromarray(GREY).convert(mode), tmp_path) == MASSES


def test_deep_and_rotated_images(tmp_path):
    assert masses(Image.fromarray(np.array([[1, 65535]], dtype=np.uint16)), tmp_path) == [[1], [65535]]
    assert masses(Image.fromarray(GREY / np.float32(4)), tmp_path, "a.tif") == MASSES
    (exif := Image.Exif())[0x0112] = 6  # shown after a quarter turn clockwise
    assert masses(Image.fromarray(np.rot90(GREY)), tmp_path, exif=exif) == MASSES


def test_hidden_colours_never_decide(tmp_path):
    assert masses(Image.fromarray(np.dstack([GREY, GREY])), tmp_path) == MASSES
    for image, options in [
        (Image.fromarray(np.dstack([GREY, 255 - GREY])), {}),
        (Image.fromarray(np.dstack([0 * GREY, GREY])), {}),
        (Image.fromarray(GREY).convert("P"), {"transparency": 20}),
        (Image.fromarray(GREY.astype(np.uint16)), {"transparency": 20}),
    ]:
        with pytest.raises(eg.BadInput, match="fully transparent"):
            masses(image, tmp_path, **options)


def test_an_animation_is_refused(tmp_path):
    with pytest.raises(eg.BadInput, match="several frames"):
        masses(Image.fromarray(GREY), tmp_path, "a.gif", save_all=True, append_images=[Image.fromarray(255 - GREY)])


def test_real_images_follow_mode_l(corpus):
    for name in ("horse.png", "astronaut.png"):
        with Image.open(corpus / "images" / name) as image:
            assert np.array_equal(eg.load(corpus / "images" / name).weights, np.rot90(image.convert("L"), -1))


def test_json_as_people_type_it(tmp_path):
    text = '\ufeff{"kind": "histogram", "weights": [0.1, 1, "2e-1"],\r\n "edges": [0, "1/3", 0.5, 1]}'
    assert load("", text, tmp_path, "a.json").weights.tolist() == [1, 10, 2]
    text = '{"kind": "network", "layers": [{"weight": [[0.1]]}], "squash": {"function": "sigmoid"}}'
    assert load("", text, tmp_path, "a.json").to_json(str)["squash"]["scale"] == ["1"]
    assert load("", '{"kind": "density", "formula": "1+x", "dimension": 2}', tmp_path, "a.json").dimension == 2
    for text, reason in [
        ('{"kind": "points", "points": [[0, 1], [2]]}', r"differ in length \(at index \[1\]\)"),
        ('{"kind": "points", "points": [0, 1, 2], "weights": [1, 2]}', "3 points but 2 weights"),
        ('{"kind": "points", "points": [0, NaN]}', r"nan is not a finite number \(at index \[1"),
        ('{"kind": "points", "points": [0, true]}', "True is not a finite number"),
        ('{"kind": "points", "points": [0], "weight": [1]}', "unknown field 'weight'"),
        ('{"kind": "points",\n "points": [0,]}', "line 2 column"),
        ("[1, 2]", 'with a "kind"'),
    ]:
        with pytest.raises(eg.BadInput, match=reason):
            load("", text, tmp_path, "a.json")
