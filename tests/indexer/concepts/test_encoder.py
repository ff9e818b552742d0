from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.settings import Settings
from indexer.concepts.encoder import SIGLIP, Encoder
from indexer.models import PublishedModel
from tests.support.videos import scenery

STRIPES = (np.indices((224, 224)).sum(axis=0)[..., None] * [1, 2, 3] % 256).astype(np.uint8)

# The first values of the same embeddings from the `transformers` package, times 10,000.
STRIPES_START = [-212, 46, 100, 18, 33, 96, 199, -29, 47, -36, 243, 344, 87, 110, -3, -123, 5, 142]
DOG_START = [100, -94, 93, -340, -141, 176, -108, -93, -192, -226, -258, -161, 275, -139, 333, -127]


def agreement(embedding, start):
    return unit_rows(embedding[: len(start)]) @ unit_rows(np.array(start, float))


def test_towers_agree_with_the_published_implementation(encoder):
    assert agreement(encoder.embed_picture(STRIPES), STRIPES_START) > 0.93
    assert agreement(encoder.embed_text("A photo of a dog!"), DOG_START) > 0.99


def test_threads_get_the_same_unit_vectors(encoder):
    pictures = [scenery(1), scenery(2)[::-1], np.zeros((1, 1, 3), np.uint8)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(encoder.embed_picture, pictures))
    np.testing.assert_array_equal(together, [encoder.embed_picture(p) for p in pictures])
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert together[0].dtype == np.float32


@pytest.mark.parametrize("text", ["", "?!", "手術 🩺", "word " * 5000], ids=len)
def test_any_text_has_an_embedding(encoder, text):
    assert np.linalg.norm(encoder.embed_text(text)) == pytest.approx(1, abs=1e-5)


def test_converted_model_needs_no_download_and_kept_phrases_no_model(
    encoder, tmp_path, monkeypatch
):
    expected = encoder.embed_text("a heron")
    monkeypatch.delattr(PublishedModel, "download")
    folder = SIGLIP.folder(tmp_path)
    folder.mkdir()
    links = [folder / "text-int8.onnx", folder / "tokenizer.json"]
    for link in links:
        link.symlink_to(SIGLIP.folder(Settings.from_environment().models) / link.name)
    np.testing.assert_array_equal(Encoder(tmp_path).embed_phrases(["a heron"]), [expected])
    for link in links:
        link.unlink()
    np.testing.assert_array_equal(Encoder(tmp_path).embed_phrases(["a heron"]), [expected])
