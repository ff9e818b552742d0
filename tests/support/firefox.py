"""The machine's own Firefox, kept from the network, and a driver for it.

Playwright needs a build of its own, so the driver speaks Marionette, which every Firefox has.
"""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.jobs import eventually

_PATIENCE = 120  # seconds; only a failing test waits that long
_REDRAWN = ("stale element reference", "element click intercepted", "element not interactable")
_SETTINGS = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.newtabpage.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "media.autoplay.default": 0,
}


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(profile, proxy_port, *arguments, settings=()):
    """Nothing leaves the machine: the test's own port is the proxy for all else, and refuses it."""
    ports = {f"network.proxy.{kind}_port": proxy_port for kind in ("http", "ssl")}
    chosen = _SETTINGS | ports | dict(settings)
    lines = (f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in chosen.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [find_firefox(), "--headless", "--no-remote", "--profile", profile, *arguments]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def driven_firefox(profile, downloads):
    settings = {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    port = profile / "MarionetteActivePort"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with firefox(profile, deaf.getsockname()[1], "--marionette", settings=settings):
            number = int(eventually(lambda: port.exists() and port.read_text()))
            with (
                socket.create_connection(("127.0.0.1", number), 2 * _PATIENCE) as line,
                line.makefile("rwb") as stream,
            ):
                yield Driver(stream)


class Driver:
    """Elements are named by XPath, and waited for."""

    def __init__(self, stream):
        self._stream = stream
        self._read()  # the greeting
        self.send("NewSession", timeouts={"implicit": 1000 * _PATIENCE})

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._read()
        if error:
            raise RuntimeError(error["error"], error["message"])
        return result.get("value")

    def find(self, path):
        [element] = self.send("FindElement", using="xpath", value=path).values()
        return element

    def click(self, path):
        self._act("ElementClick", path)

    def type(self, path, text):
        self._act("ElementSendKeys", path, text=str(text))

    def until(self, expression):
        script = f"return Boolean({expression})"
        eventually(lambda: self.send("ExecuteScript", script=script))

    def _act(self, command, path, **parameters):
        def is_done():
            try:
                self.send(command, id=self.find(path), **parameters)
            except RuntimeError as error:
                if error.args[0] in _REDRAWN:
                    return False
                raise
            return True

        eventually(is_done)

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))
