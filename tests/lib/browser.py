# SPDX-License-Identifier: GPL-2.0-only
"""Drives a headless Chromium through its DevTools pipe, with real mouse and key events."""
import base64
import json
import os
import select
import signal
import subprocess

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]
PATIENCE = 120
KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}
CTRL, SHIFT = 2, 8


class Browser:
    def __init__(self, program, folder, env=None, width=1200, height=700):
        flags = [*FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0,
            env=env, start_new_session=True)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                raise TimeoutError("Chromium does not answer")
            data = self.process.stdout.read(1 << 20)
            if not data:
                raise EOFError("Chromium has ended")
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **params):
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        """The parameters of such events since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, url):
        """Loads the page anew, even if only the address's fragment differs."""
        self.navigate("about:blank")
        self.navigate(url)

    def navigate(self, url):
        self.events = []
        loader = self.send("Page.navigate", url=url)["loaderId"]
        self.send("Page.setLifecycleEventsEnabled", enabled=True)
        while not any(event["name"] == "load" and event["loaderId"] == loader
                      for event in self.seen("Page.lifecycleEvent")):
            self.receive()

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_until(self, condition):
        """Returns once a frame has been drawn while the condition holds."""
        self.evaluate("new Promise(done => { const look = () => requestAnimationFrame("
                      f"({condition}) ? done : look); look(); }})")

    def move(self, x, y):
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x, y):
        self.move(x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key, modifiers=0):
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers,
                      windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def type(self, text):
        self.send("Input.insertText", text=text)

    def clipboard(self):
        self.send("Browser.grantPermissions",
                  permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        return self.evaluate("navigator.clipboard.readText()")

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])
