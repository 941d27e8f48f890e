"""Headless Chromium, driven through its debugging pipe, so that it listens on no port."""

import base64
import itertools
import json
import os
import select
import shutil
import signal
import subprocess

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
)
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}


class Chromium:
    """One tab. `errors` has the page's exceptions and policy violations, and `requests` what it loaded."""

    def __init__(self, profile):
        program = shutil.which("chromium")
        assert program, "chromium is missing; see docs/testing.md"
        command = [program, *_FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._ids, self._buffer, self._session, self._events = itertools.count(1), b"", {}, []

    def __enter__(self):
        try:
            target = self.call("Target.createTarget", url="about:blank")
            self._session = self.call("Target.attachToTarget", flatten=True, **target)
            for domain in ("Page", "Runtime", "Log", "Network"):
                self.call(f"{domain}.enable")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        with self._process:
            os.killpg(self._process.pid, signal.SIGKILL)

    def open(self, file, width=1280, height=800, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self._seen("Page.loadEventFired"):
            self._events.append(self._receive())

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(item => item.textContent)")

    def press(self, *keys):
        for key in keys:
            text = {"text": "\r"} if key == "Enter" else {}
            code = _KEY_CODES.get(key, 0)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, file):
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    @property
    def errors(self):
        logged = [event for event in self._seen("Log.entryAdded") if event["entry"]["level"] == "error"]
        return self._seen("Runtime.exceptionThrown") + logged

    @property
    def requests(self):
        return [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]

    def call(self, method, **params):
        number = next(self._ids)
        self._process.stdin.write(
            json.dumps({"id": number, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        while (message := self._receive()).get("id") != number:
            self._events.append(message)
        assert "error" not in message, message
        return message["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._buffer:
            assert select.select([self._process.stdout], [], [], 120)[0], "Chromium does not answer"
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium ended"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        return json.loads(message)
