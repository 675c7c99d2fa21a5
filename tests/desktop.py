"""Real windows on a virtual display, driven by xdotool."""

import contextlib
import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
from harness import PATH_OPTIONS, command, environment


def wait_for(condition, what, seconds=40):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return answer


@contextlib.contextmanager
def virtual_display():
    """Yields the display's name. FIELDSCOPE_TEST_DISPLAY names one to use instead, such as one on a GPU."""
    if name := os.environ.get("FIELDSCOPE_TEST_DISPLAY"):
        yield name
        return
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Window:
    def __init__(self, arguments, env, title="fieldscope"):
        self.env, self.title, self.id = env, title, None
        self.log = Path(f"window-{time.monotonic_ns()}.log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(list(map(str, arguments)), env=env, stdout=log, stderr=log)

    @classmethod
    def of_program(cls, *arguments, path, display, size="480x360", **more):
        options = [
            "--resolution",
            size,
            "--position",
            "40,40",
            "--report",
            "report.json",
            *PATH_OPTIONS[path],
        ]
        return cls([*command(), *options, *arguments], environment(path, DISPLAY=display, **more))

    def xdotool(self, *arguments):
        done = subprocess.run(["xdotool", *map(str, arguments)], env=self.env, capture_output=True, text=True)
        return done.stdout.strip()

    def attach(self):
        """Waits for the window, and for its first frame."""

        def drawn():
            assert self.process.poll() is None, self.err
            self.id = (self.xdotool("search", "--onlyvisible", "--name", self.title).split() or [None])[-1]
            with contextlib.suppress(subprocess.CalledProcessError):
                return self.id and self.grab().std() > 8

        self.xdotool("mousemove", 1590, 990)
        wait_for(drawn, "the first frame")
        self.xdotool("windowfocus", self.id)
        time.sleep(0.1)
        return self

    def keys(self, *names):
        self.xdotool("key", "--delay", 25, *names)

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.id, x, y)

    def drag(self, start, end, button=1):
        self.move(*start)
        self.xdotool("sleep", 0.1, "mousedown", button, "sleep", 0.2)
        self.move(*end)
        self.xdotool("sleep", 0.2, "mouseup", button, "mousemove", 1590, 990)

    def grab(self):
        """The window's pixels, from an XWD dump of 32 bits each."""
        dump = subprocess.run(
            ["xwd", "-silent", "-id", self.id], env=self.env, capture_output=True, check=True
        ).stdout
        header = struct.unpack(">25I", dump[:100])
        start, width, height, pitch, colours = header[0], header[4], header[5], header[12], header[19]
        rows = np.frombuffer(dump, np.uint8, height * pitch, start + 12 * colours).reshape(height, -1, 4)
        return rows[:, :width, 2::-1].astype(int)

    def wait_until_showing(self, expected):
        def showing():
            with contextlib.suppress(subprocess.CalledProcessError):  # while it is being mapped or resized
                return np.array_equal(self.grab(), expected)

        wait_for(showing, "the expected picture")

    def changed_from(self, before):
        """The next picture that differs from `before` and holds still."""

        def settled():
            first = self.grab()
            time.sleep(0.25)
            return (
                [first] if np.array_equal(first, self.grab()) and not np.array_equal(first, before) else None
            )

        return wait_for(settled, "the picture to change")[0]

    @property
    def err(self):
        return self.log.read_text(errors="replace")

    def wait_for_text(self, text, times=1):
        wait_for(lambda: self.err.count(text) >= times, f"'{text}' in {self.log.resolve()}")

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def finish(self, status=0):
        assert self.process.wait(120) == status, self.err
        return json.loads(Path("report.json").read_text()) if Path("report.json").exists() else None

    def quit(self, key="q"):
        self.keys(key)
        return self.finish()

    def __enter__(self):
        try:
            return self.attach()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGKILL)
        self.process.wait()
