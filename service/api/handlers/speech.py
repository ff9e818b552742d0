"""shotbase.v1.Speech"""

from catalog.vocabulary import Level
from service.api.caller import Caller
from service.use_cases.curating import speech
from shotbase.v1 import speech_pb2 as pb


def get_glossary(caller: Caller, request: pb.GetGlossaryRequest) -> pb.Glossary:
    path, terms = speech.get_glossary(caller.library.engine, caller.scope, request.collection)
    return pb.Glossary(collection=path, terms=terms)


def set_glossary(caller: Caller, request: pb.SetGlossaryRequest) -> pb.Glossary:
    asked = request.collection, request.terms, request.mine_again
    path, terms = speech.set_glossary(caller.library.engine, caller.scope, caller.actor, *asked)
    return pb.Glossary(collection=path, terms=terms)


def get_language(caller: Caller, request: pb.GetLanguageRequest) -> pb.SpokenLanguage:
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    return pb.SpokenLanguage(language=speech.get_language(caller.library.engine, video))


def set_language(caller: Caller, request: pb.SetLanguageRequest) -> pb.SpokenLanguage:
    video = caller.scope.whole_managed_video(request.video, Level.PREVIEW)
    language = speech.set_language(caller.library.engine, caller.actor, video, request.language)
    return pb.SpokenLanguage(language=language)
