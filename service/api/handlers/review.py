"""shotbase.v1.Review"""

from catalog.ids import format_id
from service.api.caller import Caller
from service.api.handlers.messages import optional, page_size
from service.use_cases.administering import review_items
from service.use_cases.viewing.playback import window_of
from shotbase.v1 import review_pb2 as pb


def list_review_items(
    caller: Caller, request: pb.ListReviewItemsRequest
) -> pb.ListReviewItemsResponse:
    library, state = caller.library, caller.state
    page = review_items.item_page(
        library.engine,
        library.models,
        state.scope(caller.principal),
        state.policy,
        page_size(request.page_size),
        request.page_token,
    )
    return pb.ListReviewItemsResponse(
        items=map(_item_message, page.items), next_page_token=page.next_token, total=page.total
    )


def judge_review_item(
    caller: Caller, request: pb.JudgeReviewItemRequest
) -> pb.JudgeReviewItemResponse:
    pin_ids = review_items.judge(
        caller.library.engine,
        caller.library.models,
        caller.actor,
        caller.scope.video(request.video),
        window_of(request.start, optional(request, "end")),
        request.labels,
        present=not request.absent,
    )
    return pb.JudgeReviewItemResponse(pin_ids=pin_ids)


def _item_message(item: review_items.ReviewItem) -> pb.ReviewItem:
    message = pb.ReviewItem(
        video_id=format_id(item.video.id),
        video=item.video.name,
        **item.span._asdict(),
        shots=item.shots,
        uncertainty=item.uncertainty,
    )
    for label, rule_ids, frames in item.questions:
        question = message.questions.add(label=label, rule_ids=rule_ids)
        for shot, time, position, region in frames:
            question.frames.add(
                shot_id=format_id(shot), position=position, time=time, region=region
            )
    return message
