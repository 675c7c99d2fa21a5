"""Runs a served view, and then a program under `check`, for 100,000 frames each, and follows their memory.

    PYTHONPATH=python FIELDSCOPE_LIBRARY=build/libfieldscope.so .tools/python/bin/python scripts/endurance.py

It needs what scripts/test installs and builds, and a GPU that nothing else uses. It fails if memory grows.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import fieldscope
import numpy as np
from playwright.sync_api import Playwright, sync_playwright
from watcher import connect, take

FRAMES = 100_000
SHOWS_A_SCENE = 125
ALLOWED_MIB = 8
SIZES = [(640, 400), (800, 500), (500, 700)]
KEYS = "clmz"
BUILD = Path(__file__).resolve().parent.parent / "build"
Sample = tuple[float, float]  # MiB on the host and on the GPU


def sample(*pids: int) -> Sample:
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return pages * os.sysconf("SC_PAGESIZE") / 2**20, sum(map(float, subprocess.check_output(query).split()))


def is_flat(name: str, samples: list[Sample]) -> bool:
    """The first fifth is for warming up. The peak of the last is compared with that of the second."""
    peaks = np.array([part.max(axis=0) for part in np.array_split(np.array(samples), 5)])
    for where, column in zip(("host", "GPU"), peaks.T):
        print(f"{name}: peak {where} MiB in each fifth of the run:", *(f"{peak:.0f}" for peak in column))
    return bool((peaks[4] <= peaks[1] + ALLOWED_MIB).all())


def visit_in_a_browser(playwright: Playwright, url: str, chance: random.Random) -> None:
    """Starts Chromium, resizes, drags and presses a key, and waits for three more pictures."""
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
    with closing(browser):
        page = browser.new_page()
        page.goto(url)
        canvas = page.locator("canvas")
        width, height = chance.choice(SIZES)
        page.set_viewport_size({"width": width, "height": height})
        page.mouse.move(200, 200)
        page.mouse.down()
        page.mouse.move(chance.randint(150, 250), 200)
        page.mouse.up()
        page.keyboard.press(chance.choice(KEYS))
        for _ in range(3):
            seen = int(canvas.get_attribute("data-frames") or 0)
            page.wait_for_function("seen => document.querySelector('canvas').dataset.frames > seen", arg=seen)


def visit_and_vanish(url: str, chance: random.Random) -> None:
    """The same over a bare socket, which is cut without a goodbye."""
    socket = connect(url, *chance.choice(SIZES))
    drag = ["move 200 200", "press 1 0", f"move {chance.randint(150, 250)} 200", "release"]
    for message in [*drag, f"key {ord(chance.choice(KEYS))}"]:
        socket.send(message)
        take(socket)
    socket.shutdown()


def come_and_go(url: str, seed: int, in_a_browser: bool, visits: Any, stop: Any) -> None:
    chance = random.Random(seed)
    with sync_playwright() as playwright:
        while not stop.is_set():
            if in_a_browser:
                visit_in_a_browser(playwright, url, chance)
            else:
                visit_and_vanish(url, chance)
            with visits.get_lock():
                visits[in_a_browser] += 1
            time.sleep(chance.uniform(0, 0.5))


def scenes(flat: fieldscope.Field, solid: fieldscope.Field) -> Iterator[tuple[str, Any]]:
    """Without end: a view, and what makes the arrays that it shows."""
    points = np.random.default_rng(0).normal(size=(2000, 3))
    while True:
        yield "flat", lambda: {name: flat[name] for name in ("u", "v")}
        yield "volume", lambda: solid["u"]
        yield "flat", lambda: fieldscope.Pane(flat["u"], tracers=(flat["u"], flat["v"]))
        yield "iso", lambda: {"one": solid["u"], "other": solid["u"]}
        yield "flat", lambda: dict.fromkeys("abcd", flat["v"])
        yield "slices", lambda: solid["u"]
        yield "surface", lambda: flat["v"]
        yield "surface", lambda: fieldscope.Pane(points, kind="points")


def endure_view() -> bool:
    spawn = multiprocessing.get_context("spawn")
    visits, stop, samples = spawn.Array("i", 2), spawn.Event(), []
    with (
        fieldscope.Field("gray-scott", (512, 512)) as flat,
        fieldscope.Field("heat-3d", (65, 64, 64)) as solid,
        fieldscope.View(serve=True, every_frame=True) as view,
    ):
        watchers = [
            spawn.Process(target=come_and_go, args=[view.url, seed, in_a_browser, visits, stop], daemon=True)
            for seed, in_a_browser in enumerate([True, True, False])
        ]
        for watcher in watchers:
            watcher.start()
        for number, (mode, arrays) in zip(range(FRAMES // SHOWS_A_SCENE), scenes(flat, solid)):
            view.set(view=mode)
            solid.reset()
            solid.step(4)
            flat.step(100)
            shown = arrays()
            for _ in range(SHOWS_A_SCENE):
                view.show(shown)
            if number % 7 == 0:
                samples.append(sample(os.getpid()))
        survived = all(watcher.is_alive() for watcher in watchers)
        stop.set()
        while any(watcher.is_alive() for watcher in watchers):
            view.show(shown)
    print(f"view: {FRAMES} frames, {visits[True]} visits by Chromium, {visits[False]} cut short")
    return is_flat("view", samples) and survived and min(visits[:]) > 0


def endure_check() -> bool:
    command = [str(BUILD / "fieldscope"), "check", "--", str(BUILD / "raw-loaded"), "time_a_long_run", "proc"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        counts = (int(line) for line in run.stdout or [] if line.strip().isdigit())
        next(counts)
        program = int(subprocess.check_output(["pgrep", "-P", str(run.pid)]))
        samples = [sample(run.pid, program) for frames in counts if frames < 0.95 * FRAMES]
    print(f"check: exit status {run.returncode}")
    return run.returncode == 0 and is_flat("check", samples)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter).parse_args()
    if not shutil.which("nvidia-smi"):
        sys.exit("this needs an NVIDIA GPU, and nvidia-smi to read its memory")
    sys.exit(not all([endure_view(), endure_check()]))
