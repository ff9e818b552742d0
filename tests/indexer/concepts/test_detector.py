from dataclasses import replace

import numpy as np
import pytest

from catalog.errors import InvalidInput
from catalog.hierarchy import Concept
from indexer.concepts.detector import Detector, build_detector, revise_detector
from indexer.concepts.reference import embed_reference
from indexer.concepts.scorer import weigh
from indexer.media.stills import read_picture


def test_name_stands_in_for_descriptions(encoder):
    detector = build_detector(Concept("sport/ice_hockey"), encoder)
    np.testing.assert_array_equal(detector.descriptions, [encoder.embed_text("ice hockey")])


def test_bad_example_is_named(encoder):
    with pytest.raises(InvalidInput, match='example 1 of "ward": not a picture'):
        build_detector(Concept("ward", examples=(b"text",)), encoder)


def test_examples_define_a_concept_that_words_do_not(encoder, real_data):
    def stills(kind):
        return [path.read_bytes() for path in sorted((real_data / "stills" / kind).iterdir())[:6]]

    *examples, unseen = stills("skin")
    concepts = Concept("study_b"), Concept("study_b", examples=tuple(examples))
    frames = [encoder.embed_picture(read_picture(data)) for data in (unseen, stills("photo")[0])]
    detectors = [build_detector(concept, encoder) for concept in concepts]
    odds = weigh(detectors, embed_reference(encoder), np.array(frames)).odds
    assert (odds > 0).tolist() == [[False, False], [True, False]]


def test_a_detector_from_another_processor_is_kept_while_its_texts_are(encoder):
    concept = Concept("ward", descriptions=("a hospital ward",))
    here = build_detector(concept, encoder).descriptions
    stored = Detector(np.nextafter(here, np.float32(1)))

    assert revise_detector(stored, concept, replace(concept, path="room"), encoder) is stored
    reworded = revise_detector(stored, concept, Concept("ward"), encoder)
    np.testing.assert_array_equal(reworded.descriptions, [encoder.embed_text("ward")])
