# The calls that have no row in features.yaml, and why.
Admin.ResumeTokens: Only a restore suspends tokens. Its work is that of Links.ResumeLinks.
Auth.Logout: It would end the benchmark's own session. Its work is that of Admin.RevokeToken.
Curation.CancelRefiling: It needs a change to be under way, and then only marks its job.
Editor.RestoreTrack: It needs a mined track, which only a worker would give back. It queues one job.
Improvements.AdoptCalibration: Only a library of 0.1.0 is offered it. It runs as a new hierarchy does.
Improvements.RemineOutdated: Only a library of 0.1.0 has such videos. Its work is that of Jobs.Remine.
Jobs.ForgetAbsentVideo: It needs a file to have gone. Its work is that of Curation.DeleteVideo.
