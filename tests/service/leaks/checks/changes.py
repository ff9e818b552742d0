from tests.support.leaks import checks
from tests.support.wire import outcome


@checks("Changes.WatchVideos", varies=True)
def a_stream_begins_with_the_videos_that_may_be_found(probe):
    [first] = probe.call("Changes.WatchVideos")
    [second] = probe.call("Changes.WatchVideos", resume_token=first.resume_token)

    assert {video.video_id: video.shots for video in first.videos} == {
        video.id: len(probe.shots(video=video)) for video in probe.videos if probe.level(video)
    }
    assert [*first.removed_video_ids, *second.videos, *second.removed_video_ids] == []


@checks("Changes.WatchJobs", varies=True)
def a_stream_has_the_jobs_that_may_be_listed(probe):
    if not probe.manages_any:
        assert outcome(probe.call, "Changes.WatchJobs") == "PERMISSION_DENIED"
        return
    [batch] = probe.call("Changes.WatchJobs")

    assert {j.job_id for j in batch.jobs} == {j.job_id for j in probe.call("Jobs.ListJobs").jobs}
