"""Every bit of an image counts. Tables here have the top row first."""

from fractions import Fraction

import numpy as np
import png
import pytest
import tifffile
from PIL import Image, ImageOps

from exactgen.formats import images

import inner as eg

LEVELS = np.array([[100, 255, 7], [300, 1000, 0]], dtype=np.uint16)


def shares(table):
    exact = np.frompyfunc(Fraction, 1, 1)(np.array(np.asarray(table).tolist(), dtype=object))
    return (exact / exact.sum()).tolist()


def loaded(path):
    return shares(np.rot90(np.frompyfunc(int, 1, 1)(eg.load(path).weights)))


@pytest.fixture
def tiff(tmp_path):
    def write(samples, **options):
        tifffile.imwrite(tmp_path / "a.tif", samples, **options)
        return tmp_path / "a.tif"

    return write


@pytest.mark.parametrize("top", [100, 255, 1000, 65535])
@pytest.mark.parametrize("is_text", [False, True])
def test_a_pgm_is_not_rescaled(tmp_path, top, is_text):
    levels = np.array([[1, 2], [3, top]], dtype="u1" if top < 256 else ">u2")
    body = f"1 2\n3 {top}\n".encode() if is_text else levels.tobytes()
    (tmp_path / "a.pgm").write_bytes(f"P{2 if is_text else 5}\n# a note\n2 2\n{top}\n".encode() + body)
    assert loaded(tmp_path / "a.pgm") == shares(levels)


@pytest.mark.parametrize(("mode", "copies"), [("RGB", 3), ("RGBA", 3), ("LA", 1)])
def test_a_png_of_16_bits(tmp_path, mode, copies):
    samples = np.dstack([LEVELS] * copies + [0 * LEVELS + 200] * ("A" in mode))
    png.from_array(samples.reshape(2, -1).tolist(), f"{mode};16").save(tmp_path / "a.png")
    assert loaded(tmp_path / "a.png") == shares(LEVELS)


def test_a_transparent_colour_of_16_bits(tmp_path):
    with open(tmp_path / "a.png", "wb") as file:
        png.Writer(2, 1, greyscale=False, bitdepth=16, transparent=(1, 2, 300)).write(file, [[1, 2, 300, 4, 5, 6]])
    with pytest.raises(eg.BadInput, match="fully transparent"):
        eg.load(tmp_path / "a.png")


@pytest.mark.parametrize("has_codecs", [True, False])
@pytest.mark.parametrize("options", [{}, {"byteorder": ">", "compression": "zlib"}, {"compression": "lzw"}])
@pytest.mark.parametrize("dtype", ["u2", "i2", "u4", "i4", "u8", "f2", "f4", "f8"])
def test_a_grey_tiff_of_any_type(tiff, monkeypatch, dtype, options, has_codecs):
    if not has_codecs:
        monkeypatch.setattr(images, "find_spec", lambda _: None)
    levels = LEVELS.astype(dtype)
    levels[0, 0] = 0.1 if dtype[0] == "f" else np.iinfo(dtype).max
    assert loaded(tiff(levels, **options)) == shares(levels)


def test_colours_of_16_bits(tiff):
    red, green, blue = planes = np.array([LEVELS, LEVELS[::-1], 60 * LEVELS])
    grey = shares(299 * red.astype(int) + 587 * green.astype(int) + 114 * blue.astype(int))
    assert loaded(tiff(planes, photometric="rgb", planarconfig="separate")) == grey
    assert loaded(tiff(np.dstack(planes), photometric="rgb")) == grey
    palette = np.tile(np.arange(256, dtype="u2") * 3, (3, 1))
    assert loaded(tiff(np.array([[1, 2]], "u1"), photometric="palette", colormap=palette)) == shares([[3, 6]])


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_white_is_zero(tiff, dtype):
    levels = (LEVELS // 4).astype(dtype)
    assert loaded(tiff(levels, photometric="miniswhite")) == shares(np.iinfo(dtype).max - levels)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_as_shown(tiff, orientation):
    image = Image.fromarray(LEVELS)
    image.getexif()[274] = orientation
    path = tiff(LEVELS, extratags=[(274, "H", 1, orientation)])
    assert loaded(path) == shares(ImageOps.exif_transpose(image))


@pytest.mark.parametrize(
    ("samples", "options", "reason"),
    [
        (np.array([[-1, 2], [3, 100]], "i1"), {}, "negative"),
        (np.array([[[-1, 9, 9]]], "i2"), {"photometric": "rgb"}, "negative"),
        (LEVELS.astype("f4"), {"photometric": "miniswhite"}, "which value is black"),
        (np.array([LEVELS] * 2), {"photometric": "minisblack"}, "several frames"),
        (np.dstack([LEVELS] * 2), {"photometric": "minisblack", "extrasamples": [0]}, "several channels"),
        (np.dstack([LEVELS] * 4), {"photometric": "separated"}, "grey or RGB"),
    ],
)
def test_what_cannot_be_masses(tiff, samples, options, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(tiff(samples, **options))


def test_a_tiff_that_is_cut_short(tiff):
    path = tiff(LEVELS)
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(eg.BadInput, match="cannot read the image"):
        eg.load(path)
