from functools import partial

from tests.support.access_cases import COLLECTIONS
from tests.support.leaks import checks
from tests.support.wire import outcome


@checks()
def a_glossary_is_closed_to_all_but_its_managers(probe):
    path = probe.random.choice(["", *COLLECTIONS, "No such collection"])
    name = probe.random.choice(["Speech.GetGlossary", "Speech.SetGlossary"])

    if not (probe.user.is_admin or (path and probe.manages(path))):
        assert outcome(partial(probe.call, name, collection=path)) == "PERMISSION_DENIED"


@checks()
def a_videos_language_is_closed_to_all_but_its_managers(probe):
    video = probe.any_video()
    name = probe.random.choice(["Speech.GetLanguage", "Speech.SetLanguage"])

    def ask(text):
        return probe.call(name, video=text)

    if probe.manages_any and not probe.level(video):
        probe.assert_absent(ask, video.id)
    elif not probe.manages(video.collection):
        assert outcome(ask, video.id) == "PERMISSION_DENIED"
