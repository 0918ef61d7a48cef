"""Drive the firefox-esr on PATH by WebDriver BiDi. Playwright needs a Firefox build of its own."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count

WAIT_S = 90


class Firefox:
    def __init__(self, socket, downloads):
        self._socket, self._ids, self.downloads = socket, count(), downloads
        self.send("session.new", capabilities={})

    def send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(WAIT_S))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        """Open a tab, and return its id."""
        tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.navigate", context=tab, url=url, wait="complete")
        return tab

    def evaluate(self, tab, expression):
        found = self.send(
            "script.evaluate", expression=expression, target={"context": tab}, awaitPromise=True
        )
        assert found["type"] == "success", found
        return found["result"]

    def text(self, tab, selector):
        return self.evaluate(tab, f"document.querySelector({selector!r}).textContent")["value"]

    def wait_for(self, tab, selector):
        """Return the element's id, once it is there. The tab may be between two pages meanwhile."""

        def found():
            with suppress(AssertionError):
                query = f"document.readyState == 'complete' && document.querySelector({selector!r})"
                return self.evaluate(tab, query).get("sharedId")

        return until(found)

    def click(self, tab, selector, times=1):
        """Click with the mouse, once the element is enabled."""
        self.send("browsingContext.activate", context=tab)
        node = self.wait_for(tab, f"{selector}:not(:disabled)")
        self.evaluate(tab, f"document.querySelector({selector!r}).scrollIntoView(false)")
        origin = {"type": "element", "element": {"sharedId": node}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * times
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.send("input.performActions", context=tab, actions=[mouse])
        self.send("input.releaseActions", context=tab)


def until(found):
    """Return what `found` returns, once that is true."""
    deadline = time.monotonic() + WAIT_S
    while not (value := found()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return value


@contextmanager
def launch_firefox(folder):
    from websockets.sync.client import connect

    (downloads := folder / "downloads").mkdir(parents=True)
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # It reaches no other host.
        "network.proxy.type": 0,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items())
    (folder / "user.js").write_text("\n".join(lines))
    command = ["firefox-esr", "--headless", "--no-remote", "--profile", folder]
    process = subprocess.Popen(
        [*command, "--remote-debugging-port", "0"],
        env=os.environ | {"HOME": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        file = folder / "WebDriverBiDiServer.json"
        server = json.loads(until(lambda: file.is_file() and file.read_text()))
        with connect(f"ws://127.0.0.1:{server['ws_port']}/session", proxy=None) as socket:
            yield Firefox(socket, downloads)
    finally:
        process.terminate()
        process.wait(WAIT_S)
