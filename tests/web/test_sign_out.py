"""At a shared computer, the next user finds nothing of the last."""

from playwright.sync_api import expect

from benchmarks.chromium import sign_in
from tests.support.browsers import PASSWORD

_STORED = "JSON.stringify([{ ...localStorage }, { ...sessionStorage }])"


def test_a_sign_out_leaves_no_basket_place_or_history(new_tab, lecture, student):
    tab = new_tab()
    page = tab.page
    tab.sign_in(student, at="?concept=nature/forest")
    tab.button("Keep in the basket").first.click()
    tab.cards.first.get_by_role("link").first.click()
    tab.player_is("paused")
    page.get_by_label("Speed").select_option("2")
    page.reload()
    tab.player_is("paused")
    traces = student, lecture.id, "speed", "picked"
    assert all(trace in page.evaluate(_STORED) for trace in traces)

    tab.button("Sign out").click()
    tab.sees("forgets your 1 picked shot")
    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()

    assert not [trace for trace in traces if trace in page.evaluate(_STORED)]
    sign_in(page, "ada", PASSWORD)
    expect(tab.link("Basket")).to_have_text("Basket")
    with page.expect_navigation():
        page.evaluate("history.back()")
    expect(page).to_have_url(f"{tab.url}/")
    expect(page.get_by_role("heading", level=1)).to_have_text("The whole library")

    tab.button("Keep in the basket").first.click()
    page.context.clear_cookies()  # as when a session ends by itself
    page.reload()
    tab.expect_refusals(401)
    assert "picked" in page.evaluate(_STORED)
    sign_in(page, student, PASSWORD)
    expect(tab.button(student)).to_be_visible()
    assert "picked" not in page.evaluate(_STORED)
