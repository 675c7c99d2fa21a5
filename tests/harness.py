"""Runs the program under test on each path: the CPU, the driver double, and a real GPU."""

import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FIELDSCOPE_BUILD", ROOT / "build"))
WINE = (BUILD / "fieldscope.exe").exists()
SANITIZED = "FSC_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
BACKGROUND = (16, 18, 24)
NOT_FINITE = (255, 0, 255)

# What each path adds to the command line.
PATH_OPTIONS = {
    "cpu": ["--compute", "cpu"],
    "double": ["--transfer", "zero-copy"],
    "double-staged": ["--transfer", "staged"],
    "gpu": ["--transfer", "zero-copy"],
    "gpu-staged": ["--transfer", "staged"],
    "gpu-relay": ["--transfer", "zero-copy"],
    "auto": [],
    "double-auto": [],
}
GPU = pytest.param("gpu", marks=pytest.mark.gpu)
# "gpu-relay" is a real GPU behind tests/double/relay.c, which only plays the wild write.
WILD_WRITE_PATHS = [
    "double",
    pytest.param("gpu-relay", marks=pytest.mark.gpu),
    pytest.param("gpu", marks=[pytest.mark.gpu, pytest.mark.poisons]),
]
ENGINES = ["cpu", GPU]
ALL_PATHS = ["cpu", "double", "double-staged", GPU, pytest.param("gpu-staged", marks=pytest.mark.gpu)]
# A launch is several times slower in these builds, so there only the frames and interop take every path.
PATHS = ["double", GPU] if WINE or SANITIZED else ALL_PATHS
FIELDS = ["ripple", "heat", "wave", "gray-scott", "cavity", "cylinder", "cahn-hilliard", "acoustic"]
ALL_FIELDS = [*FIELDS, "heat-3d", "gray-scott-3d", "taylor-green"]
CUDA_FAULTS = ["divergent-barrier", "illegal-address", "bad-launch", "kernel-timeout", "unordered-stream"]
FAULTS = """register-every-frame buffer-overrun draw-while-mapped context-destroyed-first double-release
    wrong-thread stale-state divergent-barrier illegal-address bad-launch kernel-timeout double-map
    unmap-unmapped double-register unregister-while-mapped write-after-unmap buffer-reallocated
    buffer-deleted-first unwritten-vertices leaked-registration leaked-allocation non-finite
    out-of-memory wrong-resource-kind mapped-by-graphics image-format unordered-stream""".split()  # noqa: SIM905


def command(name="fieldscope"):
    return ["wine", str(BUILD / f"{name}.exe")] if WINE else [str(BUILD / name)]


def transfer_of(path):
    return "host" if path == "cpu" else "staged" if path.endswith("staged") else "zero-copy"


@functools.cache
def doctor():
    done = subprocess.run([*command(), "doctor", "--json"], capture_output=True, text=True)
    return json.loads(done.stdout)


@functools.cache
def driver_file():
    probe = "import ctypes;ctypes.CDLL('libcuda.so.1');print(open('/proc/self/maps').read())"
    mapped = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    return next(word for word in mapped if "/libcuda.so" in word)


def relay_folders():
    link = Path("libdriver-behind.so")
    assert (BUILD / "relay" / "libcuda.so.1").exists()  # or the write would be real
    if not link.exists():
        link.symlink_to(driver_file())
    return [str(BUILD / "relay"), str(Path.cwd())]


def environment(path="cpu", **more):
    """A value of None removes the variable."""
    variables = dict(os.environ)
    if path.startswith("double") and not doctor()["kernels"]:
        pytest.skip("this build has no CUDA kernels for the double to play")
    if path.startswith("double") or path == "gpu-relay":
        folders = relay_folders() if path == "gpu-relay" else [str(BUILD / "double")]
        name = "WINEPATH" if WINE else "LD_LIBRARY_PATH"
        variables[name] = os.pathsep.join(filter(None, [*folders, variables.get(name)]))
    variables.update(more)
    return {name: str(value) for name, value in variables.items() if value is not None}


@dataclass
class Result:
    status: int
    out: str
    err: str
    report: dict

    @property
    def rules(self):
        return sorted({diagnostic["rule"] for diagnostic in self.report["diagnostics"]})


def call(*arguments, path="auto", status=0, env=None, program="fieldscope", **keywords):
    """Runs a program in the current folder, and checks its exit status unless that is None."""
    done = subprocess.run(
        [*command(program), *map(str, arguments)],
        env=environment(path, **(env or {})),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        **keywords,
    )
    assert status is None or done.returncode == status, f"exit status {done.returncode}\n{done.stderr}"
    return Result(done.returncode, done.stdout, done.stderr, {})


def run(*arguments, path="cpu", resolution="64x48", **keywords):
    """A headless run, with its report."""
    report = Path("report.json")
    report.unlink(missing_ok=True)
    options = ["--headless", "--resolution", resolution, "--report", report, *PATH_OPTIONS[path]]
    result = call(*options, *arguments, path=path, **keywords)
    result.report = json.loads(report.read_text(encoding="utf-8"))
    return result


def drive(events, *arguments, **keywords):
    """A headless run that is given input as tests/support/driven.c reads it. One character is that key."""
    lines = "".join(f"key {ord(event)}\n" if len(event) == 1 else f"{event}\n" for event in events)
    return run(*arguments, program="driven", input=lines, **keywords)


def state(*arguments, steps=0, **keywords):
    run(*arguments, "--steps-per-frame", steps, "--view", "flat", "--dump-field", "state.npy", **keywords)
    return np.load("state.npy")


def shown(*arguments, **keywords):
    run(*arguments, "--view", "flat", "--dump-shown", "shown.npy", **keywords)
    return np.load("shown.npy")


def read_png(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def frame(*arguments, **keywords):
    run(*arguments, "--dump-frames", "frame.png", **keywords)
    return read_png("frame.png")


def saved(array, name="input.npy"):
    np.save(name, array)
    return name


def written(text, name="my.field"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def read_series(name="series.csv"):
    return np.atleast_1d(np.genfromtxt(name, delimiter=",", names=True))


def count_colour(pixels, colour):
    return int((pixels == colour).all(axis=-1).sum())


def assert_ordered_teardown(report):
    order = [
        step for step in report["teardown"] if step in ("unregister", "delete-buffer", "destroy-context")
    ]
    assert order[-3:] == ["unregister", "delete-buffer", "destroy-context"], report["teardown"]


def assert_one_message(result, *words):
    lines = [line for line in result.err.splitlines() if line.startswith("fieldscope:")]
    assert len(lines) == 1, result.err
    assert all(word in result.err for word in words), result.err
