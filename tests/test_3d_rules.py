"""Equations in 3D: fused, plain and NumPy agree."""

from pathlib import Path

import numpy as np
import pytest
from harness import ENGINES, GPU, ROOT, frame, read_series, run, saved, state, written
from rules import Rule, shifted
from stepping import WARPS, run_cases

# Channels, inputs, LETs, the reach of an AT, and whether a GPU fuses so much.
SHAPES = [
    (1, 0, 0, 1, True),
    (2, 0, 0, 1, True),
    (1, 1, 1, 1, True),
    (1, 0, 0, 2, True),
    (1, 0, 2, 1, True),
    (3, 1, 2, 4, False),
]
SMALL = [(1, 1, 1), (2, 3, 2), (9, 1, 5)]
SIZES = {
    "cpu": [*SMALL, (1, 7, 1), (67, 45, 50)],
    "warps": [*SMALL, (59, 3, 4), (34, 72, 1), (64, 72, 1), (67, 75, 9)],
    "gpu": [*SMALL, (1, 1, 300), (67, 45, 33), (33, 80, 9), (64, 72, 2), (200, 160, 40), (131, 150, 90)],
}
BOUNDARIES = ["periodic", "clamp"]


@pytest.mark.parametrize("path", ["cpu", WARPS, GPU])
@pytest.mark.parametrize("seed", range(len(SHAPES)))
def test_random_rules_match_numpy(path, seed):
    *shape, fuses = SHAPES[seed]
    rule = Rule(seed, *shape, axes=3)
    ways = [("fused", [4, 1, 2])] + [("plain", [7]), ("fused", [3, 4])] * (path == "gpu")
    cases = [(size, boundary, *way) for size in SIZES[path] for boundary in BOUNDARIES for way in ways]
    results = run_cases(written(rule.text()), path, cases)
    for i, (case, (_, measures, values)) in enumerate(zip(cases, results)):
        if i % len(ways) == 0:
            expected, expected_measures = rule.run(*case[:2], 7)
        assert np.array_equal(values, expected), case
        assert measures == expected_measures, case
    assert len(np.unique(values)) > 100
    assert (results[-1][0] > 0) == (fuses and path != "cpu")


@pytest.mark.parametrize("path", [WARPS, GPU])
@pytest.mark.parametrize(("name", "depth"), [("heat-3d", 4), ("gray-scott-3d", 4)])
def test_the_built_in_fields_fuse_and_keep_their_bits(path, name, depth):
    """The first size has a block that meets no edge."""
    Path("copy.field").write_text((ROOT / "assets" / "fields" / f"{name}.field").read_text())
    sizes = [(124, 140, 10)] if path == "warps" else [(200, 210, 150), (131, 77, 61)]
    cases = [
        (size, b, way, [depth if path == "warps" else 23])
        for size in sizes
        for b in BOUNDARIES
        for way in ("plain", "fused")
    ]
    results = run_cases("copy.field" if path == "warps" else name, path, cases)
    for (_, _, plain), (fused_depth, _, fused) in zip(results[::2], results[1::2]):
        assert fused.tobytes() == plain.tobytes()
        assert fused[0].std() > 0
        assert fused_depth == depth


def test_a_gpu_with_little_shared_memory_takes_fewer_steps_a_pass():
    options = ["heat-3d", "--size", "8x8x8", "--view", "flat"]
    depths = [
        run(*options, path="double", env={"DOUBLE_SHARED_KIB": kib}).report["fusion_depth"]
        for kib in (227, 64, 16)
    ]
    assert depths == [4, 2, 0]


NOISY = """DIMENSIONS(3)
CHANNELS(u)
LET(kick) { return RANDOM() - 0.5; }
STEP { next.u = 0.5 * u + AT(1, -1, 1).kick + NOISE(x, y, z) / 8; }
"""


@pytest.mark.parametrize("path", [WARPS, GPU])
def test_random_numbers_differ_in_each_layer_and_are_the_same_on_every_engine(path):
    cases = [((34, 20, 6), "periodic", "fused", [5])]
    (_, _, expected), (depth, _, values) = (
        run_cases(written(NOISY), each, cases)[0] for each in ("cpu", path)
    )
    assert depth > 1
    assert np.array_equal(values, expected)
    assert np.abs(np.corrcoef(values.reshape(6, -1)) - np.eye(6)).max() < 0.15


def test_a_field_suggests_its_level():
    text = "DIMENSIONS(3) CHANNELS(u) DEFAULT(view, iso) DEFAULT(level, 3) INIT { next.u = x; } STEP { }"
    options = [written(text), "--size", "16x4x4", "--no-hud"]
    assert np.array_equal(frame(*options), frame(*options, "--level", 3))
    assert not np.array_equal(frame(*options), frame(*options, "--level", 7.5))
    plain = written(text.replace("DEFAULT(level, 3)", ""), "plain.field")
    assert np.array_equal(frame(*options, "--level", "auto"), frame(plain, *options[1:]))


def lap(u, boundary):
    return sum(shifted(u, *way * side, boundary) for side in np.eye(3, dtype=int) for way in (-1, 1)) - 6 * u


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_heat_and_gray_scott_match_float64(path, boundary):
    start = np.random.default_rng(1).random((2, 13, 29, 71)).astype("f4") * [[[[1]]], [[[0.4]]]]
    start = start.astype("f4")
    heat, (u, v) = start[0].astype("f8"), start.astype("f8")
    for _ in range(25):
        heat = heat + 0.15 * lap(heat, boundary)
        u, v = (
            u + 0.12 * lap(u, boundary) - u * v * v + 0.035 * (1 - u),
            v + 0.06 * lap(v, boundary) + u * v * v - 0.095 * v,
        )
    options = {"steps": 25, "path": path}
    np.testing.assert_allclose(
        state("heat-3d", "--init", saved(start[0]), "--boundary", boundary, **options), [heat], atol=1e-6
    )
    np.testing.assert_allclose(
        state("gray-scott-3d", "--init", saved(start), "--boundary", boundary, **options), [u, v], atol=3e-6
    )


def decay(size, reynolds, until, path):
    options = ["--size", f"{size}x{size}x{size}", "--set", f"reynolds={reynolds}", "--until", f"time>{until}"]
    run(
        "taylor-green",
        *options,
        "--steps-per-frame",
        size // 4,
        "--view",
        "flat",
        "--show",
        "ux",
        "--series",
        "series.csv",
        path=path,
    )
    rows = read_series()
    return rows["time"], rows["energy"]


@pytest.mark.parametrize("path", ENGINES)
def test_taylor_green_at_first_decays_as_theory_has_it(path):
    """Smaller eddies add to that later, and the first steps lack the viscous stress."""
    time, energy = decay(48, 50, 0.6, path)
    assert energy[0] == pytest.approx(0.125, rel=1e-4)
    assert np.polyfit(time[1:], np.log(energy[1:]), 1)[0] == pytest.approx(-6 / 50, rel=0.05)


@pytest.mark.gpu
def test_taylor_green_has_the_published_peak_of_dissipation():
    """0.01286 at t = 8.97, in the 512^3 spectral run of van Rees and others (2011)."""
    time, energy = decay(256, 1600, 11, "gpu")
    dissipation = -np.gradient(energy, time)
    assert dissipation.max() == pytest.approx(0.01286, rel=0.1)
    assert time[dissipation.argmax()] == pytest.approx(9, abs=0.6)
