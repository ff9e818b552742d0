"""`shotbase glossary` and `shotbase language`"""

from pathlib import Path
from typing import Annotated

import typer

from catalog.glossary import format_glossary, parse_glossary
from catalog.tables import decoded
from ops.cli.connection import connect
from ops.cli.options import BasedOnOption, EncodingOption, VideoArgument, not_empty, read_upload
from ops.cli.output import JsonFlag, counted, print_message, printable, say

app = typer.Typer()
glossary = typer.Typer(help="Names and terms for speech recognition.", no_args_is_help=True)
app.add_typer(glossary, name="glossary")

_CollectionOption = Annotated[
    str, typer.Option(callback=not_empty, help="Its glossary, and not the library's.")
]


@glossary.command()
def show(collection: _CollectionOption = "", as_json: JsonFlag = False) -> None:
    """Print a glossary: its version, and one term a line."""
    from shotbase.v1.speech_pb2 import GetGlossaryRequest

    with connect() as client:
        found = client.speech.GetGlossary(GetGlossaryRequest(collection=collection))
    if as_json:
        print_message(found)
        return
    for line in format_glossary(found.terms, found.version):
        print(printable(line))


@glossary.command("set")
def set_glossary(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="One term a line.")],
    collection: _CollectionOption = "",
    mine_again: Annotated[
        bool, typer.Option("--mine-again", help="Queue the words of the videos that it reaches.")
    ] = False,
    based_on: BasedOnOption = None,
    encoding: EncodingOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Replace a glossary's terms. To drop any, edit what `show` prints."""
    from shotbase.v1.speech_pb2 import SetGlossaryRequest

    terms, version = parse_glossary(decoded(read_upload(file), printable(file.name), encoding))
    request = SetGlossaryRequest(
        collection=collection,
        terms=terms,
        mine_again=mine_again,
        based_on=version if based_on is None else based_on,
    )
    with connect() as client:
        saved = client.speech.SetGlossary(request)
    if as_json:
        print_message(saved)
    else:
        owner = saved.collection or "the library"
        say(f"The glossary of {owner} has {counted(len(saved.terms), 'term')}.")


@app.command()
def language(
    video: VideoArgument,
    code: Annotated[str | None, typer.Argument(help='Such as fr, or "" to detect it.')] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show or state the language of a video's speech. A change queues its words again."""
    from shotbase.v1.speech_pb2 import GetLanguageRequest, SetLanguageRequest

    with connect() as client:
        if code is None:
            stated = client.speech.GetLanguage(GetLanguageRequest(video=video))
        else:
            stated = client.speech.SetLanguage(SetLanguageRequest(video=video, language=code))
    if as_json:
        print_message(stated)
    else:
        print(stated.language or "detected")
