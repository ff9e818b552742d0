"""The jobs that a request for re-mining stands for."""

from collections.abc import Sequence

from catalog.errors import InvalidInput, Refused, one_of
from service.caller import Caller
from service.jobs.orders import Order, Priority, video_order
from service.mining.remining import check_nothing_is_taught
from service.models import parse_model
from service.store.videos import load_videos, served_model

_STAGES = ("pictures", "structure", "filing", "words")


def remining_orders(
    caller: Caller, names: Sequence[str], stage: str, model: str, *, forget_teaching: bool
) -> list[Order]:
    """No names mean every video, and no stage means `pictures`."""
    stage = one_of("stage", _STAGES, stage or "pictures")
    if model and (names or stage != "pictures"):
        raise InvalidInput("a model serves the whole library, so name no video or stage with it")
    model = model and parse_model(model)
    named = [caller.scope.video(name) for name in names]
    with caller.library.engine.begin() as connection:
        videos = named or load_videos(connection).values()
        caller.record(connection, "library.remine", stage=stage, model=model, videos=len(videos))
        if not model:
            again = {"again": True} if stage == "words" else {}
            return [video_order(stage, video, Priority.REMINING, **again) for video in videos]
        if model == served_model(connection):
            raise Refused(f"the library is already served with {model}")
        if not forget_teaching:
            check_nothing_is_taught(connection)
    arguments = {"model": model, "forget_teaching": forget_teaching}
    return [
        *(video_order("prepare", video, Priority.REMINING, model=model) for video in videos),
        Order("model", "the library", Priority.MODEL_CHANGE, arguments),
    ]
