"""A served run, a bare watcher, a link that can be slowed or cut, and a real browser."""

import base64
import contextlib
import io
import json
import re
import shutil
import socket
import subprocess
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from desktop import wait_for
from harness import PATH_OPTIONS, command, environment, read_png

URL = re.compile(r"http://\S+/\?token=[\w-]+")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url, **headers):
    """The status and the body."""
    try:
        with OPENER.open(urllib.request.Request(url, headers=headers), timeout=60) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()


def decode(image):
    return read_png(io.BytesIO(image))


def still(url):
    status, body = get(url.replace("/?", "/frame.png?"))
    assert status == 200, body
    return decode(body)


class Served:
    def __init__(self, *arguments, path="cpu", port=0, program=None, **variables):
        options = ["--serve", port, "--report", "report.json", *PATH_OPTIONS[path]]
        self.log = Path(f"served-{time.monotonic_ns()}.log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, program or [*command(), *options, *arguments])),
                env=environment(path, DISPLAY=None, **variables),
                stderr=log,
            )

    @property
    def err(self):
        return self.log.read_text(errors="replace")

    def __enter__(self):
        wait_for(lambda: "ssh -L" in self.err or self.process.poll() is not None, "the address")
        assert URL.search(self.err), self.err
        self.url = URL.search(self.err)[0]
        self.port = urlsplit(self.url).port
        return self

    def finish(self, status=0):
        assert self.process.wait(120) == status, self.err
        return json.loads(Path("report.json").read_text())

    def stop(self):
        self.process.terminate()
        return self.finish(143)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Watcher:
    """What the page does, without a browser."""

    def __init__(self, url, **options):
        import websocket

        self.socket = websocket.create_connection(
            url.replace("http", "ws", 1), timeout=60, http_no_proxy=["*"], **options
        )

    def say(self, *lines):
        for line in lines:
            self.socket.send(line)

    def take(self):
        """The kind, number and contents of the next message, other than a title."""
        while (message := self.socket.recv())[:1] == b"T":
            self.title = message[8:].decode()
        return message[:1].decode(), int.from_bytes(message[4:8], "little"), message[8:]

    def take_for(self, seconds, acknowledging=True):
        import websocket

        taken, deadline = [], time.monotonic() + seconds
        with contextlib.suppress(websocket.WebSocketTimeoutException):
            while (left := deadline - time.monotonic()) > 0:
                self.socket.settimeout(left)
                taken.append(self.take())
                if acknowledging:
                    self.say(f"ack {taken[-1][1]}")
        self.socket.settimeout(60)
        return taken

    def at_rest(self):
        """The next lossless picture."""
        parts = []
        while True:
            kind, number, contents = self.take()
            self.say(f"ack {number}")
            parts = [] if kind == "J" else [*parts, contents]
            if kind == "E":
                return decode(b"".join(parts))

    def wait_until_showing(self, expected):
        wait_for(lambda: np.array_equal(self.at_rest(), expected), "the expected picture")

    def closing_words(self):
        while (frame := self.socket.recv_frame()).opcode != 8:
            pass
        return int.from_bytes(frame.data[:2], "big"), frame.data[2:].decode()


class Tunnel:
    """As `ssh -L`, from another port. `rate` is in bytes a second, towards the browser."""

    def __init__(self, url, rate=None):
        self.target, self.rate, self.is_up, self.stalled, self.ends = (
            urlsplit(url).port,
            rate,
            True,
            False,
            [],
        )
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self.target}/", f":{self.listener.getsockname()[1]}/")
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while near := self.listener.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.target))
                self.ends += [near, far]
                for way in [(near, far, False), (far, near, True)]:
                    threading.Thread(target=self.carry, args=way, daemon=True).start()

    def carry(self, source, sink, slow):
        with contextlib.suppress(OSError):
            while piece := source.recv(4096):
                time.sleep(len(piece) / self.rate if slow and self.rate else 0)
                while self.stalled:
                    time.sleep(0.05)
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        self.is_up = self.stalled = False
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        for each in [self.listener, *self.ends]:
            each.close()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-proxy-server"]
        )
        yield browser
        browser.close()


def canvas_pixels(canvas):
    return decode(base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").split(",")[1]))


def frames_shown(canvas):
    return int(canvas.get_attribute("data-frames") or 0)


def wait_for_canvas(canvas, expected):
    wait_for(lambda: np.array_equal(canvas_pixels(canvas), expected), "the expected picture")
