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
            ImageOps.exif_transpose(image, in_place=True)
            picture = _opaque(_eight_bit(image))
            image.close()  # frees its pixels, which leaving the block does not
        return np.array(picture)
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
    grey = np.array(image, np.float32)  # the steps work in place: it may take 256 MB
    grey[~np.isfinite(grey) | (grey < 0)] = 0
    grey *= 255 / 2 ** np.ceil(np.log2(max(float(grey.max()), 1.0)))
    return Image.fromarray(grey.round(out=grey).astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert("RGB")
    page, layer = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    page.paste(layer, mask=layer)
    return page
