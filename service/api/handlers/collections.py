"""shotbase.v1.Collections"""

from functools import partial

from retrieval.scope import Scope
from service.api.caller import Caller
from service.api.handlers.rules import impact_message, rule_message
from service.use_cases.curating import collections
from service.use_cases.curating.moves import MoveEffect
from shotbase.v1 import collections_pb2 as pb


def list_collections(
    caller: Caller, _request: pb.ListCollectionsRequest
) -> pb.ListCollectionsResponse:
    scope = caller.scope
    policy = caller.state.policy if scope.view.authority else None
    found = collections.list_collections(caller.library.engine, scope, policy)
    return pb.ListCollectionsResponse(collections=[one._asdict() for one in found])


def add_collection(caller: Caller, request: pb.AddCollectionRequest) -> pb.AddCollectionResponse:
    collections.add_collection(caller.library.engine, caller.actor, request.path)
    return pb.AddCollectionResponse()


def rename_collection(caller: Caller, request: pb.RenameCollectionRequest) -> pb.MoveEffect:
    engine, scope, paths = caller.library.engine, caller.scope, (request.path, request.new_path)
    if request.dry_run:
        effect = collections.rehearse_renaming(engine, scope, *paths)
    else:
        effect = collections.rename_collection(
            engine, caller.actor, *paths, lift_denies=request.lift_denies
        )
    return effect_message(scope, effect)


def remove_collection(
    caller: Caller, request: pb.RemoveCollectionRequest
) -> pb.RemoveCollectionResponse:
    collections.remove_collection(caller.library.engine, caller.actor, request.path)
    return pb.RemoveCollectionResponse()


def effect_message(scope: Scope, effect: MoveEffect) -> pb.MoveEffect:
    names = {video.id: video.name for video in scope.managed_videos} if any(effect) else {}
    return pb.MoveEffect(
        lifted_rules=map(partial(rule_message, names), effect.lifted),
        impacts=map(partial(impact_message, names), effect.impacts),
    )
