"""The Tab key leads through each main page, and the focus is always in sight."""

from shotbase.v1.playlists_pb2 import CreatePlaylistRequest
from tests.support.browsers import PHONE

# Notes each stop as the key comes up, and returns how many presses lead through them all.
_NOTE_STOPS = """() => {
  const isShown = one => one.checkVisibility({ visibilityProperty: true });
  const controls = [...document.querySelectorAll("a[href], button, input, select, [tabindex]")]
    .filter(one => one.tabIndex >= 0 && !one.disabled && isShown(one));
  const hasRing = one => [one, one.parentElement].some(part => {
    const { outlineStyle, opacity } = getComputedStyle(part);
    return outlineStyle !== "none" && opacity !== "0";
  });
  function isInSight(one) {
    const { left, top, right, bottom } = one.getClientRects()[0];
    const middle = (from, to, edge) => (Math.max(from, 0) + Math.min(to, edge)) / 2;
    const at = [middle(left, right, innerWidth), middle(top, bottom, innerHeight)];
    return one.contains(document.elementFromPoint(...at));
  }
  const [first, ...due] = controls, faults = [];
  window.walk = { due, faults };
  first.focus();
  window.onkeyup = () => {
    const stop = document.activeElement, name = stop.outerHTML.slice(0, 120);
    if (stop === due[0]) due.shift();
    else faults.push(`out of order: ${name}`);
    if (!hasRing(stop)) faults.push(`no ring: ${name}`);
    if (!isInSight(stop)) faults.push(`out of sight: ${name}`);
  };
  return due.length;
}"""


def faults_of_tabbing(tab, address, shows):
    tab.open(address)
    tab.page.locator(shows).first.wait_for()
    tab.settles()
    presses = tab.page.evaluate(_NOTE_STOPS)
    assert presses > 10
    for _ in range(presses):
        tab.page.keyboard.press("Tab")
    faults = tab.page.evaluate(
        "[...walk.faults, ...walk.due.map(one => `missed: ${one.outerHTML}`)]"
    )
    return [f"{address}: {fault}" for fault in faults]


def test_tab_stops_at_every_control_in_order_and_in_sight(new_tab, server, lecture):
    clips = [{"clip": {"video": lecture.id}}]
    made = server.admin.playlists.CreatePlaylist(CreatePlaylistRequest(title="One", clips=clips))
    tab = new_tab()
    tab.sign_in("ada")
    pages = {
        "?concept=nature/forest": ".card",
        f"videos/{lecture.id}?tab=editor": "[data-state=paused]",
        f"threads?shot={lecture.shots[0].id}": ".sphere[aria-busy=false]",
        f"playlists/{made.playlist.playlist_id}": ".clips",
        "admin/people": "tbody tr",
    }

    faults = [fault for page in pages.items() for fault in faults_of_tabbing(tab, *page)]
    tab.page.set_viewport_size(PHONE)
    faults += faults_of_tabbing(tab, "?concept=nature/forest", ".card")

    assert not faults
