import re

import pytest
from playwright.sync_api import expect

from tests.support.providers import CLIENT_ID, CLIENT_SECRET, provider_process, set_claims

POLICY = """
roles: {student: {groups: [med-students]}}
rules: [{allow: all, roles: [student]}]
"""
BUTTON = "Continue with Campus ID"


@pytest.fixture
def issuer(monkeypatch):
    with provider_process() as address:
        for name, value in {
            "ISSUER": address,
            "CLIENT_ID": CLIENT_ID,
            "CLIENT_SECRET": CLIENT_SECRET,
            "LABEL": "Campus ID",
        }.items():
            monkeypatch.setenv(f"SHOTBASE_OIDC_{name}", value)
        yield address


def test_a_student_signs_in_through_the_provider_until_disabled(issuer, new_tab, server, lecture):
    server.apply(POLICY)
    set_claims(issuer, "s-17", preferred_username="sam", name="Sam Reyes", groups=["med-students"])
    tab = new_tab()
    page = tab.page
    # The provider's page names a style sheet on the internet.
    page.route(re.compile("^https://"), lambda route: route.fulfill(content_type="text/css"))

    def authorize():
        tab.button(BUTTON).click()
        page.get_by_placeholder("sub").fill("s-17")
        asked = page.url
        page.get_by_role("button", name="Authorize").click()
        return asked

    tab.open("videos")
    expect(tab.button(BUTTON)).to_be_visible()
    tab.check_access()
    tab.button(BUTTON).click()
    page.get_by_role("button", name="Deny").click()
    tab.sees("The sign-in was refused")

    assert "prompt=" not in authorize()
    expect(tab.button("sam")).to_be_disabled()
    expect(page).to_have_url(f"{server.url}/#/videos")
    tab.sees(lecture.name)
    cookies = page.context.cookies(server.url)
    assert [(c["sameSite"], c["httpOnly"]) for c in cookies] == [("Strict", True)]

    tab.button("Sign out").click()
    office = new_tab()
    office.sign_in("ada", at="admin/people")
    office.row("Sam Reyes").get_by_role("button", name="Limits").click()
    office.field("Disabled").check()
    office.button("Save").click()
    expect(office.row("Sam Reyes")).to_contain_text("Disabled")
    office.check_access()

    assert "prompt=login" in authorize()
    tab.sees("the account is disabled")

    tab.expect_refusals(401)
    of_provider = re.compile(f"{issuer}|^a request to https://")
    tab.faults[:] = [fault for fault in tab.faults if not of_provider.search(fault)]
