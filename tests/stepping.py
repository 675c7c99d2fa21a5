"""Steps a field file on each engine. "warps" runs the GPU's kernels on the CPU, a lane at a time."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ROOT, call, doctor


def build_for_the_double(name):
    subprocess.run([BUILD / "tools" / "fsc-translate", name, "program.inc"], check=True)
    flags = [
        "-std=c++17",
        "-O1",
        "-w",
        "-shared",
        "-fPIC",
        "-ffp-contract=off",
        "-fno-strict-aliasing",
        "-U_FORTIFY_SOURCE",
    ]
    traps = ["-fsanitize=alignment,bounds", "-fsanitize-undefined-trap-on-error"]
    sources = ["-I.", f"-I{ROOT}/kernels/language/runtime", '-DPROGRAM="program.inc"', "-xc++"]
    subprocess.run(
        ["g++", *flags, *traps, *sources, ROOT / "tests/double/warp.cuh", "-o", "real.so"], check=True
    )
    # For a GPU that it does not know, NVRTC stops at PTX, in a third of the time.
    return {"DOUBLE_KERNELS": Path("real.so").resolve(), "DOUBLE_ARCHITECTURE": 990}


def run_cases(name, path, cases, **env):
    """For each (size, boundary, engine, steps by call): the depth, the measures and the state."""
    lines = [
        f"{'x'.join(map(str, size))} {b} {e} {i}.npy {' '.join(map(str, s))}\n"
        for i, (size, b, e, s) in enumerate(cases)
    ]
    if path == "warps" and not doctor()["kernels"]:
        pytest.skip("this build has no CUDA")
    done = call(
        name,
        "cpu" if path == "cpu" else "cuda",
        program="run-field",
        path="double" if path == "warps" else path,
        env=env | (build_for_the_double(name) if path == "warps" else {}),
        input="".join(lines),
    )
    rows = [[float(word) for word in line.split()] for line in done.out.splitlines()]
    assert len(rows) == len(cases)
    return [(row[0], row[1:], np.load(f"{i}.npy")) for i, row in enumerate(rows)]


WARPS = pytest.param("warps", marks=pytest.mark.slow)
