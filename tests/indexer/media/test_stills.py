from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image

from catalog.errors import InvalidInput
from indexer.media.stills import read_picture
from tests.support.videos import scenery


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF"])
def test_exif_rotation_is_applied(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = read_picture(saved(Image.fromarray(np.rot90(scenery(1))), kind, exif=exif))
    assert np.abs(picture.astype(int) - scenery(1)).mean() < 6


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_transparency_is_white(mode):
    assert (read_picture(saved(Image.new(mode, (4, 3)), "PNG")) == 255).all()


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_scaled_and_not_clipped(white):
    image = Image.fromarray(np.array([[0, white // 2, white]], np.uint16))
    assert read_picture(saved(image, "PNG"))[0, :, 0].tolist() == [0, 127, 255]


def test_bad_pictures_name_their_fault():
    whole = saved(Image.fromarray(scenery(1)), "JPEG")
    with pytest.raises(InvalidInput, match="damaged"):
        read_picture(whole[: len(whole) // 2])
    with pytest.raises(InvalidInput, match="not a picture"):
        read_picture(b"hello")
    with pytest.raises(InvalidInput, match="64,000,000 pixels"):
        read_picture(saved(Image.new("1", (8100, 8100)), "PNG"))
