"""The machine's own Firefox, driven by WebDriver BiDi. Playwright cannot drive its ESR builds."""

import json
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

from websockets.sync.client import connect


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    def __init__(self, socket, patience_s):
        self._socket, self._patience_s = socket, patience_s
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def value(self, expression):
        """What a JavaScript expression comes to, as JSON."""
        return json.loads(self._evaluate(f"JSON.stringify({expression})")["value"])

    def find(self, selector, text=""):
        """The first element that matches and holds `text`, once the page is at rest."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        expression = (
            "!document.querySelector('main[aria-busy=true]') && "
            f"{matches}.find((each) => each.textContent.includes({json.dumps(text)}))"
        )
        node = wait_for(lambda: self._evaluate(expression).get("sharedId"), self._patience_s)
        return {"sharedId": node}

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        presses = [{"type": name, "button": 0} for name in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": [move, *presses]}
        self._send("input.performActions", context=self._context, actions=[mouse])

    def choose_file(self, path):
        element = self.find("input[type=file]")
        self._send("input.setFiles", context=self._context, element=element, files=[str(path)])

    def _evaluate(self, expression):
        target = {"context": self._context}
        found = self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert found["type"] == "success", found
        return found["result"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(self._patience_s))
        assert reply["type"] == "success", reply
        return reply["result"]


def wait_for(find, patience_s):
    deadline = time.monotonic() + patience_s
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    return found


@contextmanager
def running_firefox(folder, patience_s):
    """Yield a `Tab`. Its profile and downloads are in `folder`, and it looks up no host."""
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command))
        stack.callback(process.terminate)
        announced = folder / "WebDriverBiDiServer.json"
        address = json.loads(
            wait_for(lambda: announced.exists() and announced.read_text(), patience_s)
        )
        url = f"ws://127.0.0.1:{address['ws_port']}/session"
        socket = connect(url, proxy=None, open_timeout=patience_s, ping_interval=None)
        yield Tab(stack.enter_context(socket), patience_s)
