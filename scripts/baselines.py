"""Times the equations of `fieldscope bench` in torch.compile, jax.jit and NumPy, where installed.

    .tools/python/bin/python scripts/baselines.py [EQUATION ...]

If the fieldscope package is installed too, it is timed in the same way, from outside.
"""

from __future__ import annotations

import argparse
import importlib.util
import itertools
import math
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Roll = Callable[[Any, int, int], Any]
State = tuple[Any, ...]
Step = Callable[..., State]
WIDE_WAVE = Path(__file__).resolve().parent.parent / "assets" / "bench" / "wide-wave.field"
SPELL_SECONDS = 0.25
D3Q19 = [way for way in itertools.product((-1, 0, 1), repeat=3) if 0 in way]


def ring(roll: Roll, a: Any, far: int) -> Any:
    return sum(roll(a, far, axis) + roll(a, -far, axis) for axis in range(a.ndim))


def lap(roll: Roll, a: Any) -> Any:
    return ring(roll, a, 1) - 2 * a.ndim * a


def heat(roll: Roll, u: Any) -> State:
    return (u + 0.15 * lap(roll, u),)


def gray_scott(roll: Roll, u: Any, v: Any) -> State:
    reaction = u * v * v
    return (
        u + 0.12 * lap(roll, u) - reaction + 0.035 * (1 - u),
        v + 0.06 * lap(roll, v) + reaction - 0.095 * v,
    )


def cahn_hilliard(roll: Roll, c: Any) -> State:
    return (c + 0.01 * lap(roll, c * c * c - c - lap(roll, c)),)


def wide_wave(roll: Roll, p: Any, change: Any) -> State:
    weights = {1: 8 / 5, 2: -1 / 5, 3: 8 / 315, 4: -1 / 560}
    change = change + 0.0625 * (sum(w * ring(roll, p, far) for far, w in weights.items()) - 205 / 36 * p)
    return p + change, change


def lattice_boltzmann(roll: Roll, *populations: Any) -> State:
    """D3Q19 with the BGK collision, which is a little cheaper than taylor-green's regularised one."""
    arrived = []
    for f, way in zip(populations, D3Q19):
        for axis, shift in enumerate(way):
            f = roll(f, shift, axis) if shift else f
        arrived.append(f)
    rho = sum(arrived)
    flow = [sum(way[axis] * f for f, way in zip(arrived, D3Q19) if way[axis]) / rho for axis in range(3)]
    even = 1 - 1.5 * sum(u * u for u in flow)

    def relax(f: Any, way: tuple[int, ...]) -> Any:
        along = sum(c * u for c, u in zip(way, flow) if c)
        weight = (1 / 3, 1 / 18, 1 / 36)[sum(c * c for c in way)]
        return f + 1.2 * (weight * rho * (even + along * (3 + 4.5 * along)) - f)

    return tuple(map(relax, arrived, D3Q19))


# The rule, its channels and its shape on a GPU.
EQUATIONS: dict[str, tuple[Step, int, tuple[int, ...]]] = {
    "heat": (heat, 1, (8192, 8192)),
    "gray-scott": (gray_scott, 2, (8192, 8192)),
    "cahn-hilliard": (cahn_hilliard, 1, (8192, 8192)),
    "wide-wave": (wide_wave, 2, (8192, 8192)),
    "heat-3d": (heat, 1, (512, 512, 512)),
    "gray-scott-3d": (gray_scott, 2, (512, 512, 512)),
    "taylor-green": (lattice_boltzmann, 19, (256, 256, 256)),
}


def report(name: str, shape: tuple[int, ...], who: str, run: Callable[[int], object], spells: int) -> None:
    """`run` takes so many steps, and waits for them. Finding how many make a spell also warms it up."""

    def seconds_for(steps: int) -> float:
        began = time.perf_counter()
        run(steps)
        return time.perf_counter() - began

    steps = 3
    while seconds_for(steps) < SPELL_SECONDS:
        steps *= 2
    rates = [1e-9 * math.prod(shape) * steps / seconds_for(steps) for _ in range(spells)]
    low, median, high = statistics.quantiles(rates)
    case = f"{name} {'x'.join(map(str, shape))}"
    print(f"{case:26} {who:40} {median:8.4g} Gupdates/s  {low:.4g} to {high:.4g}", flush=True)


def race(name: str, shape: tuple[int, ...], who: str, step: Step, place: Callable[[Any], Any]) -> None:
    """`place` moves an array to where `step` runs. Reading one value waits for the work."""
    rule, channels, _ = EQUATIONS[name]
    given = 0.5 * np.random.default_rng(0).random((channels, *shape), np.float32)
    state, corner, middle = tuple(map(place, given)), (slice(9),) * len(shape), (4,) * len(shape)
    expected = rule(np.roll, *(channel[corner].astype(float) for channel in given))
    if not all(abs(float(a[middle]) - b[middle]) < 1e-5 for a, b in zip(step(*state), expected)):
        raise SystemExit(f"{who} gives a wrong result for {name}")

    def run(steps: int) -> None:
        nonlocal state
        for _ in range(steps):
            state = step(*state)
        float(state[0][middle])

    report(name, shape, who, run, 3)


def race_on_gpu(name: str) -> bool:
    """False if nothing here has a GPU."""
    rule, _, shape = EQUATIONS[name]
    raced = False
    if importlib.util.find_spec("torch"):
        import torch

        if raced := torch.cuda.is_available():
            torch.compiler.reset()  # or a second shape would get a slower kernel, for any size
            step = torch.compile(partial(rule, torch.roll))
            who = f"torch.compile, {torch.cuda.get_device_name()}"
            race(name, shape, who, step, lambda a: torch.from_numpy(a).cuda())
    if importlib.util.find_spec("jax"):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        if (device := jax.devices()[0]).platform == "gpu":
            raced = True
            step = jax.jit(partial(rule, jax.numpy.roll))
            race(name, shape, f"jax.jit, {device.device_kind}", step, jax.numpy.asarray)
    return raced


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("equation", nargs="*", help=", ".join(EQUATIONS))
    chosen = parser.parse_args().equation
    if unknown := set(chosen) - set(EQUATIONS):
        raise SystemExit(f"there is no equation {min(unknown)}; there are {', '.join(EQUATIONS)}")
    for name in chosen or EQUATIONS:
        rule, _, shape = EQUATIONS[name]
        if not race_on_gpu(name):
            shape = (2048, 2048) if len(shape) == 2 else (160, 160, 160)
            race(name, shape, "NumPy", partial(rule, np.roll), np.asarray)
        if importlib.util.find_spec("fieldscope"):
            import fieldscope

            source = WIDE_WAVE if name == "wide-wave" else name
            with fieldscope.Field(source, shape, boundary="periodic") as field:
                report(name, shape, f"fieldscope, {field.compute}", field.step, 11)


if __name__ == "__main__":
    main()
