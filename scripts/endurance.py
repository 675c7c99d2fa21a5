"""Runs a served view, and then a program under `check`, for 100,000 frames each, and follows their memory.

    PYTHONPATH=python FIELDSCOPE_LIBRARY=build/libfieldscope.so .tools/python/bin/python scripts/endurance.py

It needs the build of scripts/test and a GPU that nothing else is using, and fails if memory grows.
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
from pathlib import Path
from typing import Any

import fieldscope
import numpy as np
from watcher import connect, take

FRAMES = 100_000
SHOWS_A_SCENE = 125
ALLOWED_MIB = 8
BUILD = Path(__file__).resolve().parent.parent / "build"
Sample = tuple[float, float]  # MiB on the host and on the GPU


def resident_mib(pid: int) -> float:
    """Of that process and its children."""
    own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return own + sum(resident_mib(int(child)) for child in children if Path(f"/proc/{child}").exists())


def sample(pid: int) -> Sample:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return resident_mib(pid), sum(map(float, subprocess.check_output(query).split()))


def is_flat(name: str, samples: list[Sample]) -> bool:
    """The first fifth is for warming up. The peak of the last is compared with that of the second."""
    peaks = np.array([part.max(axis=0) for part in np.array_split(np.array(samples), 5)])
    for where, column in zip(("host", "GPU"), peaks.T):
        print(f"{name}: peak {where} MiB in each fifth of the run:", *(f"{peak:.0f}" for peak in column))
    return bool((peaks[4] <= peaks[1] + ALLOWED_MIB).all())


def come_and_go(url: str, seed: int, visits: Any, stop: Any) -> None:
    """Each visit resizes, drags and presses a key. Half of them end without a goodbye."""
    chance = random.Random(seed)
    while not stop.is_set():
        socket = connect(url, *chance.choice([(640, 400), (800, 500), (500, 700)]))
        drag = ["move 200 200", "press 1 0", f"move {chance.randint(150, 250)} 200", "release"]
        for message in [*drag, f"key {ord(chance.choice('clmz'))}"]:
            socket.send(message)
            take(socket)
        chance.choice([socket.close, socket.shutdown])()
        with visits.get_lock():
            visits.value += 1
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
    visits, stop, samples = spawn.Value("i", 0), spawn.Event(), []
    with (
        fieldscope.Field("gray-scott", (512, 512)) as flat,
        fieldscope.Field("heat-3d", (65, 64, 64)) as solid,
        fieldscope.View(serve=True, every_frame=True) as view,
    ):
        watchers = [
            spawn.Process(target=come_and_go, args=[view.url, seed, visits, stop], daemon=True)
            for seed in range(2)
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
    print(f"view: {FRAMES} frames, {visits.value} visits")
    return is_flat("view", samples) and survived and visits.value > 0


def endure_check() -> bool:
    command = [str(BUILD / "fieldscope"), "check", "--", str(BUILD / "raw-loaded"), "time_a_long_run", "proc"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        counts = (int(line) for line in run.stdout or [] if line.strip().isdigit())
        samples = [sample(run.pid) for frames in counts if frames < 0.95 * FRAMES]
    print(f"check: exit status {run.returncode}")
    return run.returncode == 0 and is_flat("check", samples)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter).parse_args()
    if not shutil.which("nvidia-smi"):
        sys.exit("this needs an NVIDIA GPU, and nvidia-smi to read its memory")
    sys.exit(not all([endure_view(), endure_check()]))
