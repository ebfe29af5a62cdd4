"""Images as tables of masses. Pillow reads those of 8 bits; deeper ones go to libraries that keep every bit."""

import io
import logging
import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from exactgen.formats.files import Location, read_bytes
from exactgen.kernel.errors import BadInput, ExactgenError
from exactgen.kernel.limits import MAX_CELLS, within
from exactgen.runtime.extras import require

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # Pillow hands some others to outside programs
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
LUMA = (299, 587, 114)  # as in Pillow's mode L
SEVERAL_FRAMES = "it holds several frames: save the one that you mean as an image of its own"

Pixels = tuple[NDArray[Any], NDArray[np.bool_]]  # the grey levels, and which pixels are fully transparent

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its failures are reported as ours


def _from_samples(samples: NDArray[Any], has_alpha: bool, orientation: int, key: Any = None) -> Pixels:
    """From an array of rows, columns and channels, turned as EXIF says. `key` is a colour that is transparent."""
    samples = samples.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else samples
    samples = samples[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    hidden = samples[..., -1] == 0 if has_alpha else (samples == (np.nan if key is None else key)).all(axis=2)
    colours = samples[..., :-1] if has_alpha else samples
    if colours.shape[2] == 1 or (colours == colours[..., :1]).all():
        return colours[..., 0], hidden
    if colours.min() < 0:
        raise ValueError(f"a colour has the negative value {colours.min()}")
    return colours.astype(
        object if colours.dtype.kind != "f" and colours.itemsize > 4 else colours.dtype
    ) @ LUMA, hidden


def _deep_png(data: bytes, orientation: int) -> Pixels:
    import png

    width, height, rows, info = png.Reader(bytes=data).read()
    samples = np.array([np.asarray(row, np.uint16) for row in rows]).reshape(height, width, -1)
    return _from_samples(samples, info["alpha"], orientation, info.get("transparent"))


def _netpbm(data: bytes) -> Pixels:
    import netpbmfile

    with netpbmfile.NetpbmFile(io.BytesIO(data)) as file:
        samples = file.asarray()
        if samples.size != file.height * file.width * file.depth:
            raise ValueError(SEVERAL_FRAMES)
        if samples.max() > file.maxval:
            raise ValueError(f"a value is above the stated maximum of {file.maxval}")
        return _from_samples(samples.reshape(file.height, file.width, -1), False, 1)


def _suits_pillow(page: Any) -> bool:
    """Does Pillow keep all of this TIFF page? Plain grey is left to it only for the sake of its decompressors."""
    if page.photometric.name == "PALETTE":
        return page.bitspersample <= 8 and any(not (page.colormap % unit).any() for unit in (256, 257))
    if page.dtype.kind in "bu" and np.max(page.bitspersample) <= 8:
        return True
    is_plain = page.photometric.name == "MINISBLACK" and page.samplesperpixel == 1
    is_known = page.dtype.name in ("uint16", "int16", "int32", "float32")
    return is_plain and is_known and page.compression != 1 and find_spec("imagecodecs") is None


def _deep_tiff(data: bytes, path: Location) -> Pixels | None:
    """None if Pillow is to read it."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        within(page.imagewidth * page.imagelength, MAX_CELLS, f"pixels in {path}")
        if len(file.pages) > 1 or page.imagedepth > 1 or file.series[0].size > page.size:
            raise ValueError(SEVERAL_FRAMES)
        kind, extras = tifffile.PHOTOMETRIC(page.photometric).name, tuple(page.extrasamples)
        colours, has_alpha = 3 if kind == "RGB" else 1, extras in ((1,), (2,))
        if kind.startswith("MINIS") and page.samplesperpixel > 1 + has_alpha:
            raise ValueError("it holds several channels: save the one that you mean as an image of its own")
        if _suits_pillow(page):
            return None
        if kind not in ("MINISBLACK", "MINISWHITE", "RGB", "PALETTE") or page.samplesperpixel != colours + has_alpha:
            raise ValueError(f"its {page.samplesperpixel} channels of kind {kind} are not read: save it as grey or RGB")
        if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.predictor not in tifffile.TIFF.UNPREDICTORS:
            require("imagecodecs", extra="images")
        samples = np.moveaxis(page.asarray(squeeze=False), 0, -1).reshape(page.imagelength, page.imagewidth, -1)
        if kind == "PALETTE":
            samples = np.dstack([np.asarray(page.colormap).T[samples[..., 0]], samples[..., 1:]])
        if kind == "MINISWHITE":
            if samples.dtype.kind != "u":
                raise ValueError("zero is white, and it does not say which value is black: save it with zero as black")
            samples[..., 0] = 2**page.bitspersample - 1 - samples[..., 0]
        if extras == (1,) and len(set(np.unique(samples[..., -1])) - {0}) > 1:
            raise ValueError("its colours are multiplied by their opacity: flatten it onto a background first")
        return _from_samples(samples, has_alpha, page.tags.valueof("Orientation", 1))


def _pixels(data: bytes, path: Location) -> Pixels:
    if data.startswith(TIFF_STARTS) and (pixels := _deep_tiff(data, path)):
        return pixels
    with Image.open(io.BytesIO(data), "r", FORMATS) as stored:
        within(stored.width * stored.height, MAX_CELLS, f"pixels in {path}")
        if getattr(stored, "is_animated", False) and stored.format != "MPO":  # a photograph with its preview
            raise ValueError(SEVERAL_FRAMES)
        if stored.format == "PNG" and data[24] == 16 and data[25]:  # the header's bit depth, and not plain grey
            return _deep_png(data, stored.getexif().get(ExifTags.Base.Orientation, 1))
        if data.startswith((b"P2", b"P3", b"P5", b"P6")):
            return _netpbm(data)
        image = ImageOps.exif_transpose(stored)
    if image.mode[0] in "IF":  # deeper than 8 bits
        return _from_samples(np.asarray(image)[..., None], False, 1, image.info.get("transparency"))
    grey = np.asarray(image.convert("L"))
    if not image.has_transparency_data:
        return grey, np.zeros(grey.shape, dtype=bool)
    return grey, np.asarray(image.convert("RGBA").getchannel("A")) == 0


def read_image(path: Location) -> NDArray[Any]:
    """Grey levels indexed by (x, y), with x = 0 on the left and y = 0 at the bottom, as the picture is shown."""
    data = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            grey, hidden = _pixels(data, path)
    except UnidentifiedImageError:
        raise BadInput(f"{path} is not an image") from None
    except (ExactgenError, MemoryError):
        raise
    except Exception as error:  # each decoder has errors of its own
        raise BadInput(f"cannot read the image {path}: {error}") from None
    if grey[hidden].any() or (hidden.any() and not grey.any()):
        raise BadInput(
            f"{path} has fully transparent pixels whose hidden colour would decide the masses: flatten it onto a "
            "background first (black has no mass, white has the most)"
        )
    return grey[::-1].T
