"""Ways in which a picture of surgery gets harder to recognise."""

from collections.abc import Callable
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from catalog.arrays import Picture

_SIZE = (480, 270)


def _crushed(image: Image.Image) -> Image.Image:
    file = BytesIO()
    image.resize((192, 108)).save(file, "JPEG", quality=12)
    return Image.open(file)


def _veiled(colour: str, share: float) -> Callable[[Image.Image], Image.Image]:
    return lambda image: Image.blend(image, Image.new("RGB", _SIZE, colour), share)


_WEAR: dict[str, Callable[[Image.Image], Image.Image]] = {
    "black and white": ImageOps.grayscale,
    "out of focus": lambda image: image.filter(ImageFilter.GaussianBlur(4)),
    "192 x 108, JPEG quality 12": _crushed,
    "the middle third alone": lambda image: image.crop((160, 90, 320, 180)),
    "dark": _veiled("black", 0.75),
    "in smoke": _veiled("silver", 0.65),
    "tinted green": _veiled("teal", 0.45),
}


def worn(picture: Picture) -> dict[str, Picture]:
    image = Image.fromarray(picture).resize(_SIZE)
    return {name: np.asarray(wear(image).convert("RGB")) for name, wear in _WEAR.items()}
