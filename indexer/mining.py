"""A video file in, its shots, structure and cues out. Needs no database."""

from pathlib import Path

from catalog.videos import VideoFacts
from catalog.vocabulary import Progress, ignore_progress
from indexer.concepts.encoder import Encoder
from indexer.events.listening import listen
from indexer.events.pictures import measure_picture
from indexer.events.shot_cues import shot_cues
from indexer.footage import read_footage
from indexer.mined import Keyframes, MinedShots, MinedVideo
from indexer.structure.mining import mine_structure
from indexer.structure.shot_features import ShotFeatures


def mine_video(path: Path, encoder: Encoder, progress: Progress = ignore_progress) -> MinedVideo:
    footage = read_footage(path, encoder.embed_picture, measure_picture, progress)
    keyframes = Keyframes(footage.keyframe_shots, footage.keyframe_times, footage.embeddings)
    features = ShotFeatures(footage.shots, footage.visual, keyframes.mean_per_shot())
    cues = shot_cues(footage, listen(path, [shot.span for shot in footage.shots]), encoder)
    return MinedVideo(
        VideoFacts(
            footage.duration, footage.width, footage.height, footage.has_sound, footage.damage
        ),
        MinedShots(features, mine_structure(features), cues),
        keyframes,
        keyframes.times[footage.representative],
    )
