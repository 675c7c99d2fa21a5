"""Gray-Scott in NumPy, torch.compile and jax.jit, where installed, to set beside `fieldscope bench`.

It needs NumPy, which scripts/test puts into .tools/python:

    .tools/python/bin/python scripts/baselines.py
"""

from __future__ import annotations

import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Pair = tuple[Any, Any]


def stepper(roll: Callable[[Any, int, int], Any]) -> Callable[[Any, Any], Pair]:
    def lap(a: Any) -> Any:
        return roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1) - 4 * a

    def step(u: Any, v: Any) -> Pair:
        reaction = u * v * v
        return u + 0.16 * lap(u) - reaction + 0.035 * (1 - u), v + 0.08 * lap(v) + reaction - 0.095 * v

    return step


def start(side: int) -> Any:
    return 0.5 * np.random.default_rng(0).random((2, side, side), np.float32)


def race(
    name: str, step: Callable[[Any, Any], Pair], place: Callable[[Any], Any], side: int, steps: int
) -> None:
    """`place` moves an array to where `step` runs. Reading one value waits for the work."""
    given = start(side)
    state: Pair = place(given[0]), place(given[1])
    expected = stepper(np.roll)(*given[:, :8, :8].astype(float))[0][4, 4]
    if abs(float(step(*state)[0][4, 4]) - expected) > 1e-5:
        raise SystemExit(f"{name} gives a wrong result")
    rates = []
    for _ in range(10):
        began = time.perf_counter()
        for _ in range(steps):
            state = step(*state)
        float(state[0][0, 0])
        rates.append(1e-9 * side * side * steps / (time.perf_counter() - began))
    low, median, high = statistics.quantiles(rates[1:])
    print(f"gray-scott {side}x{side}  {name:40} {median:8.4g} Gupdates/s  {low:.4g} to {high:.4g}")


def main() -> None:
    race("NumPy", stepper(np.roll), np.asarray, 2048, 3)
    if importlib.util.find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            name = f"torch.compile, {torch.cuda.get_device_name()}"
            race(name, torch.compile(stepper(torch.roll)), lambda a: torch.tensor(a).cuda(), 8192, 100)
    if importlib.util.find_spec("jax"):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        if (device := jax.devices()[0]).platform == "gpu":
            race(
                f"jax.jit, {device.device_kind}",
                jax.jit(stepper(jax.numpy.roll)),
                jax.numpy.asarray,
                8192,
                100,
            )


if __name__ == "__main__":
    main()
