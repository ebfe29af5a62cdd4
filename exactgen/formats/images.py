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


def read_image(path: Location) -> NDArray[Any]:
    """Grey levels indexed by (x, y), with x = 0 on the left and y = 0 at the bottom, as the picture is shown."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(read_bytes(path))) as stored:
            within(stored.width * stored.height, MAX_CELLS, "pixels")
            image = ImageOps.exif_transpose(stored)
            grey = np.asarray(image if image.mode.startswith("I") else image.convert("L"))
    except UnidentifiedImageError:
        raise BadInput(f"{path} is not an image") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadInput(f"cannot read the image {path}: {error}") from None
    return grey[::-1].T
