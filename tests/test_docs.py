"""What the manual names exists. test_examples.py runs its examples."""

import re

import pytest
from typer.main import get_command

from benchmarks.__main__ import app as benchmarks
from ops.cli.main import app
from tests.support.manual import PAGES, blocks, inline_code, name_of

SHOTBASE = get_command(app)
PROGRAMS = {"shotbase": SHOTBASE, "python -m benchmarks": get_command(benchmarks)}
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def all_commands(commands=PROGRAMS, prefix=""):
    for name, command in commands.items():
        yield prefix + name, command
        yield from all_commands(getattr(command, "commands", {}), f"{prefix}{name} ")


def options_of(command):
    return {"--help", *(name for p in command.params for name in p.opts + p.secondary_opts)}


def options_in(text):
    return set(re.findall(r"(?<![^\s\[])--?[a-z][a-z-]*", text))


def unknown_words(shell):
    """The commands and options that this text gives to one of the programs, but that it lacks."""
    unquoted = re.sub(r"\"[^\"$]*\"|'[^']*'", "TEXT", shell.replace("\\\n", " "))
    call = rf"(?<![^\s(/])({'|'.join(PROGRAMS)}) +([^|;&#)\n]*)"
    for program, arguments in re.findall(call, unquoted):
        command = PROGRAMS[program]
        for word in arguments.split():
            if not hasattr(command, "commands") or not re.fullmatch(r"[a-z][a-z-]*", word):
                break
            if word not in command.commands:
                yield word
                break
            command = command.commands[word]
        yield from options_in(arguments) - options_of(command)


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_every_command_and_option_exists(page):
    spans = inline_code(page)
    scripts = [block.code for block in blocks(page) if block.language in ("sh", "console")]
    shortened = [f"shotbase {s}" for s in spans if s.split()[0] in SHOTBASE.commands and " -" in s]
    lone_options = options_in(" ".join(span for span in spans if span.startswith("-")))

    assert [word for text in spans + scripts + shortened for word in unknown_words(text)] == []
    assert lone_options - {o for _, command in all_commands() for o in options_of(command)} == set()


def test_a_misspelt_command_or_option_is_noticed():
    script = 'shotbase acl alow\nid=$(shotbase search "a -b" -k 1 \\\n --jsn | head -n 1) # --no'

    assert list(unknown_words(script)) == ["alow", "--jsn"]


def test_the_help_explains_every_command_argument_and_option():
    bare = [path for path, command in all_commands() if not command.help]
    bare += [f"{path} {p.opts[0]}" for path, c in all_commands() for p in c.params if not p.help]

    assert bare == []
