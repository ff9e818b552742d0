import os
from contextlib import ExitStack, closing

import pytest

from acl.users import add_user
from benchmarks.chromium import chromium, find_chromium
from retrieval.descent import search as descent
from retrieval.words import withholding
from tests.support.browsers import Tab, password_hash
from tests.support.web_library import plant_lecture

POLICY = """
roles: {student: {}}
rules:
  - {allow: all, roles: [student]}
  - {allow: {concept: nature/forest}, roles: [student], level: export}
  - {deny: {concept: medicine/surgery}, roles: [student]}
"""


@pytest.fixture(scope="session", autouse=True)
def _compiled_kernels():
    """As a server does when it starts. On a busy machine it takes longer than a tab waits."""
    descent.warm_up()
    withholding.warm_up()


@pytest.fixture(scope="module")
def browser():
    if not find_chromium() and os.environ.get("CI") != "true":
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Opens a tab with cookies of its own. "ada" is an administrator."""
    with server.library.engine.begin() as connection:
        add_user(connection, "ada", ["admin"], password_hash())
    tabs = []
    with ExitStack() as contexts:

        def open_tab(autoplay=False, **options):
            context = browser.new_context(reduced_motion="reduce", **options)
            tabs.append(Tab(contexts.enter_context(closing(context)), server.url, autoplay))
            return tabs[-1]

        yield open_tab
        assert not [fault for tab in tabs for fault in tab.faults]


@pytest.fixture
def lecture(library, tmp_path):
    return plant_lecture(library, tmp_path)


@pytest.fixture
def student(server):
    """Sam, who may play all but surgery, and export the forest."""
    server.apply(POLICY)
    with server.library.engine.begin() as connection:
        add_user(connection, "sam", ["student"], password_hash())
    return "sam"
