"""Times serving over loopback, on a GPU: frames a second, input to frame, and the cost to a PyTorch solver.

It needs the installed package, PyTorch and websocket-client. The watcher is a bare socket in another
process, so a browser's decoding is not included.
"""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import fieldscope
import torch
from watcher import connect, take

SIDE = 4096


def width_of(jpeg: bytes) -> int:
    start = jpeg.index(b"\xff\xc0", 8)
    return int.from_bytes(jpeg[start + 7 : start + 9], "big")


def measure_watcher(url: str, label: str) -> None:
    socket = connect(url)
    for _ in range(10):
        take(socket)
    started, sizes = time.monotonic(), []
    while time.monotonic() < started + 2:
        sizes.append(len(take(socket)))
    rate, delays = len(sizes) / (time.monotonic() - started), []
    # A resize is an input whose frame can be told from the others. It also makes the picture's buffers again.
    for turn in range(30):
        width = 1904 if turn % 2 == 0 else 1920
        time.sleep(turn % 7 * 0.002)
        asked = time.monotonic()
        socket.send(f"size {width} 1080 100")
        while (frame := take(socket))[:1] != b"J" or width_of(frame) != width:
            pass
        delays.append(1e3 * (time.monotonic() - asked))
    print(
        f"{label}: {rate:.0f} frames a second of {statistics.mean(sizes) / 1e3:.0f} KB; "
        f"input to frame {statistics.median(delays):.0f} ms, at worst {max(delays):.0f}",
        flush=True,
    )
    socket.close()


def measure_program(view: str) -> None:
    options = ["gray-scott", "--size", f"{SIDE}x{SIDE}", "--view", view, "--serve", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", "fieldscope", *options], stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            urls = (re.search(r"http://\S+", line) for line in run.stderr or [])
            measure_watcher(next(filter(None, urls))[0], f"--serve, {view}")
        finally:
            run.terminate()


def watch(orders: Any) -> None:
    url = orders.recv()
    while order := orders.recv():
        if order == "measure":
            measure_watcher(url, "View(serve=True)")
            orders.send(None)
            continue
        socket = connect(url)
        take(socket)
        orders.send(None)
        while not orders.poll():
            take(socket)
        orders.recv()
        socket.close()
        orders.send(None)


def measure_solver() -> None:
    orders, far_end = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=watch, args=[far_end], daemon=True).start()
    u = torch.rand(SIDE, SIDE, device="cuda")

    def step(show: Callable[[object], object]) -> None:
        u.add_(u.roll(1, 0) + u.roll(-1, 0) + u.roll(1, 1) + u.roll(-1, 1) - 4 * u, alpha=1e-4)
        show(u)

    def rate(show: Callable[[object], object]) -> float:
        torch.cuda.synchronize()
        started = time.monotonic()
        for _ in range(3000):
            step(show)
        torch.cuda.synchronize()
        return 3000 / (time.monotonic() - started)

    def tell(order: str) -> None:
        orders.send(order)
        while not orders.poll():
            step(view.show)
        orders.recv()

    with fieldscope.View(serve=True, view="flat", resolution=(1920, 1080)) as view:
        orders.send(view.url)
        tell("measure")
        alone, unwatched, watched = [], [], []
        for _ in range(3):
            alone.append(rate(id))
            unwatched.append(rate(view.show))
            tell("watch")
            watched.append(rate(view.show))
            tell("stop")
        orders.send(None)
        base = statistics.median(alone)
        slower = [100 * (base / statistics.median(rates) - 1) for rates in (unwatched, watched)]
        print(f"{base:.0f} steps a second; slower by {slower[0]:.1f}% unwatched, {slower[1]:.1f}% watched")


def measure_frame() -> None:
    with fieldscope.View(headless=True, resolution=(1920, 1080)) as view:
        view.show(torch.rand(SIDE, SIDE, device="cuda"))
        times = []
        for _ in range(50):
            started = time.perf_counter()
            view.frame()
            times.append(1e3 * (time.perf_counter() - started))
    print(f"View.frame(): {statistics.median(times):.1f} ms")


if __name__ == "__main__":
    measure_program("flat")
    measure_program("surface")
    measure_solver()
    measure_frame()
