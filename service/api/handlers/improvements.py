"""shotbase.v1.Improvements"""

from service.api.caller import Caller
from service.api.handlers.curation import hierarchy_change_message
from service.use_cases.administering.jobs import queue_jobs, remining_jobs
from service.use_cases.curating import hierarchy, improvements
from shotbase.v1 import improvements_pb2 as pb
from shotbase.v1.curation_pb2 import ApplyHierarchyResponse
from shotbase.v1.jobs_pb2 import RemineResponse


def list_improvements(
    caller: Caller, _request: pb.ListImprovementsRequest
) -> pb.ListImprovementsResponse:
    offered = improvements.list_improvements(caller.library.engine)
    return pb.ListImprovementsResponse(
        improvements=[pb.Improvement(**one._asdict(), cost=one.cost) for one in offered]
    )


def adopt_calibration(
    caller: Caller, request: pb.AdoptCalibrationRequest
) -> ApplyHierarchyResponse:
    library = caller.library
    change = hierarchy.adopt_calibration(
        library.engine, library.models, library.live, caller.actor, is_dry_run=request.dry_run
    )
    return hierarchy_change_message(caller, change)


def remine_outdated(caller: Caller, _request: pb.RemineOutdatedRequest) -> RemineResponse:
    engine = caller.library.engine
    videos = improvements.videos_to_remine(engine)
    requests = remining_jobs(engine, caller.actor, videos, "pictures", "", forget_teaching=False)
    return RemineResponse(job_ids=queue_jobs(engine, requests))
