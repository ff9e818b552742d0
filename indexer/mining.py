"""A video file in, its shots, structure and cues out. Needs no database."""

from catalog.storage.locations import Location
from catalog.videos import VideoFacts
from catalog.vocabulary import Progress, ignore_progress
from indexer.concepts.encoder import Encoder
from indexer.events.keyframe_cues import keyframe_cues, prompt_scores
from indexer.events.listening import listen
from indexer.events.pictures import measure_picture
from indexer.events.shot_cues import shot_cues
from indexer.footage import read_footage
from indexer.mined import MinedShots, MinedVideo
from indexer.structure.mining import mine_structure


def mine_video(
    path: Location, encoder: Encoder, progress: Progress = ignore_progress
) -> MinedVideo:
    footage = read_footage(path, encoder.embed_picture, measure_picture, progress)
    features = footage.features()
    seen = keyframe_cues(footage.inspections, prompt_scores(footage.embeddings, encoder))
    heard = listen(path, [shot.span for shot in footage.shots])
    cues = shot_cues(features, footage.keyframe_shots, seen, heard)
    return MinedVideo(
        VideoFacts(
            footage.duration, footage.width, footage.height, footage.has_sound, footage.damage
        ),
        MinedShots(features, mine_structure(features), cues),
        footage.keyframes,
        footage.keyframe_times[footage.representative],
    )
