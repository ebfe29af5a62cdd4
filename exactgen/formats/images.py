"""Images as tables of masses."""

import io
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from exactgen.formats.files import Location, read_bytes
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_CELLS, within

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # Pillow hands some others to outside programs


def _grey_and_hidden(image: Image.Image) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The grey levels, and which pixels are fully transparent."""
    if image.mode[0] in "IF":  # deeper than 8 bits
        grey = np.asarray(image)
        return grey, grey == image.info.get("transparency", np.nan)
    grey = np.asarray(image.convert("L"))
    if not image.has_transparency_data:
        return grey, np.zeros(grey.shape, dtype=bool)
    return grey, np.asarray(image.convert("RGBA").getchannel("A")) == 0


def read_image(path: Location) -> NDArray[Any]:
    """Grey levels indexed by (x, y), with x = 0 on the left and y = 0 at the bottom, as the picture is shown."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(read_bytes(path)), "r", FORMATS) as stored:
            within(stored.width * stored.height, MAX_CELLS, f"pixels in {path}")
            if getattr(stored, "is_animated", False) and stored.format != "MPO":  # a photograph with its preview
                raise BadInput(f"{path} holds several frames: save the one that you mean as an image of its own")
            grey, hidden = _grey_and_hidden(ImageOps.exif_transpose(stored))
    except UnidentifiedImageError:
        raise BadInput(f"{path} is not an image") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, Image.DecompressionBombError) as error:
        raise BadInput(f"cannot read the image {path}: {error}") from None
    if grey[hidden].any() or (hidden.any() and not grey.any()):
        raise BadInput(
            f"{path} has fully transparent pixels whose hidden colour would decide the masses: flatten it onto a "
            "background first (black has no mass, white has the most)"
        )
    return grey[::-1].T
