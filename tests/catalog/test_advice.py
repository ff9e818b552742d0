"""The web page shows the server's messages, less their advice for the command line."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
OF_THE_SERVERS_OWNER = {"service/api/http/browser.py", "service/use_cases/mining/remining.py"}


def test_commands_and_options_are_named_only_after_the_words_that_the_page_cuts_at():
    paths = [path for part in ("acl", "catalog", "service") for path in (ROOT / part).rglob("*.py")]
    messages = [
        ast.unparse(node)
        for path in paths
        if str(path.relative_to(ROOT)) not in OF_THE_SERVERS_OWNER
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Raise)
    ]
    shown = [message.partition(" On the command line")[0] for message in messages]

    assert shown != messages
    assert not [message for message in shown if re.search(r"`shotbase | --[a-z]", message)]
