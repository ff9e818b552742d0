"""shotbase.v1.Speech"""

from catalog.glossary import Glossary
from catalog.vocabulary import Level
from service.api.caller import Caller
from service.use_cases.curating import speech
from shotbase.v1 import speech_pb2 as pb


def get_glossary(caller: Caller, request: pb.GetGlossaryRequest) -> pb.Glossary:
    return _message(speech.get_glossary(caller.library.engine, caller.scope, request.collection))


def set_glossary(caller: Caller, request: pb.SetGlossaryRequest) -> pb.Glossary:
    saved = speech.set_glossary(
        caller.library.engine,
        caller.scope,
        caller.actor,
        Glossary(request.collection, request.terms),
        based_on=request.based_on if request.HasField("based_on") else None,
        again=request.mine_again,
    )
    return _message(saved)


def get_language(caller: Caller, request: pb.GetLanguageRequest) -> pb.SpokenLanguage:
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    return pb.SpokenLanguage(language=speech.get_language(caller.library.engine, video))


def set_language(caller: Caller, request: pb.SetLanguageRequest) -> pb.SpokenLanguage:
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    language = speech.set_language(caller.library.engine, caller.actor, video, request.language)
    return pb.SpokenLanguage(language=language)


def _message(glossary: Glossary) -> pb.Glossary:
    return pb.Glossary(**glossary._asdict(), version=glossary.version)
