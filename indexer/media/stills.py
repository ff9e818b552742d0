"""Still pictures, as people save them."""

from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from catalog.arrays import Picture
from catalog.errors import InvalidInput

MAX_PICTURE_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")


def read_picture(data: bytes) -> Picture:
    """Upright RGB. What is transparent becomes white, as on a page."""
    too_large = f"the picture exceeds {MAX_PICTURE_PIXELS:,} pixels; reduce it"
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise InvalidInput(too_large)
            return np.array(_opaque(_eight_bit(ImageOps.exif_transpose(image))))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InvalidInput(too_large) from error
    except UnidentifiedImageError as error:
        raise InvalidInput(f"not a picture in any of {', '.join(_FORMATS)}") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InvalidInput(f"the picture is damaged: {error}") from error


def is_picture(file: BinaryIO) -> bool:
    try:
        Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey. Scanners use 10 to 16 bits, so the peak sets the scale."""
    if not image.mode.startswith(("I", "F")):
        return image
    grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
    white = 2 ** np.ceil(np.log2(max(float(grey.max()), 1.0)))
    return Image.fromarray((grey * (255 / white)).round().astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
