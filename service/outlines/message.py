"""A description as an `Outline` message, without what only a library knows: ids and concepts."""

from indexer.description import VideoDescription
from indexer.structure.outline import SkimLevel, skim
from shotbase.v1.outline_pb2 import Outline


def outline_message(description: VideoDescription, duration: float) -> Outline:
    found = description.outline
    message = Outline(duration=duration)
    previous_end = None
    for shot, event, speakers in zip(
        found.shots, description.shot_events, description.speakers, strict=True
    ):
        message.shots.add(
            first_frame=shot.first_frame,
            **shot.span._asdict(),
            continues_take=shot.continues_take and shot.start == previous_end,
            event=event,
            speakers=speakers,
        )
        previous_end = shot.end
    for group in found.groups:
        message.groups.add(
            **group.span._asdict(),
            shots=group.shots,
            relation="temporal" if group.is_temporal else "spatial",
            representative_shots=group.representative_shots,
        )
    for scene, judged in zip(found.scenes, description.scene_events, strict=True):
        message.scenes.add(
            **scene.span._asdict(),
            **judged._asdict(),
            shots=scene.shots,
            groups=scene.groups,
            representative_group=scene.representative_group,
        )
    for cluster in found.clustered_scenes:
        message.clustered_scenes.add(
            scenes=cluster.scenes, representative_group=cluster.representative_group
        )
    for level in SkimLevel:
        shown = skim(found, level)
        message.skims.add(
            level=level, shots=shown.shots, frame_compression_ratio=shown.compression_ratio
        )
    return message
