"""The built-in fields against a float64 reference written from their equations, and against physics."""

import json

import numpy as np
import pytest
from harness import ENGINES, FIELDS, GPU, assert_one_message, call, run, saved, shown, state

SIZES = [(1, 1), (1, 257), (257, 1), (333, 77), (1025, 1023)]


def lap(u, boundary):
    p = np.pad(u, 1, mode="wrap" if boundary == "periodic" else "edge")
    return p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u


def heat(s, boundary):
    return [s[0] + 0.2 * lap(s[0], boundary)]


def wave(s, boundary):
    v = 0.999 * (s[1] + 0.25 * lap(s[0], boundary))
    return [s[0] + v, v]


def gray_scott(s, boundary):
    u, v = s
    return [
        u + 0.16 * lap(u, boundary) - u * v * v + 0.035 * (1 - u),
        v + 0.08 * lap(v, boundary) + u * v * v - (0.035 + 0.06) * v,
    ]


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("boundary", ["periodic", "clamp"])
@pytest.mark.parametrize(("width", "height"), SIZES)
@pytest.mark.parametrize(
    ("name", "channels", "rule"), [("heat", 1, heat), ("wave", 2, wave), ("gray-scott", 2, gray_scott)]
)
def test_matches_the_equations(path, boundary, width, height, name, channels, rule):
    start = (0.5 * np.random.default_rng(1).random((channels, height, width))).astype(np.float32)
    expected = start.astype(np.float64)
    for _ in range(29):
        expected = rule(expected, boundary)
    actual = state(name, "--init", saved(start), "--boundary", boundary, steps=29, path=path)
    assert actual.dtype == np.float32
    assert actual.shape == start.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_ripple_is_a_function_of_place_and_time(path):
    y, x = (np.mgrid[:77, :333] + 0.5) / np.array([77, 333])[:, None, None]
    expected = np.sin(4 * np.pi * x + 0.04 * 29) * np.cos(4 * np.pi * y + 0.04 * 29)
    actual = state("ripple", "--size", "333x77", "--set", "waves=2", steps=29, path=path)
    np.testing.assert_allclose(actual[0], expected, atol=1e-5)


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("name", FIELDS)
def test_grouping_of_steps_changes_no_bit(path, name):
    options = [name, "--size", "333x190", "--boundary", "clamp"]
    singly = state(*options, "--frames", 35, steps=1, path=path)
    assert np.array_equal(singly, state(*options, "--frames", 5, steps=7, path=path))
    assert np.array_equal(singly, state(*options, steps=35, path=path))
    assert not np.array_equal(singly, state(*options, steps=34, path=path))


@pytest.mark.parametrize("name", ["gray-scott", "cavity"])
def test_instruction_sets_and_thread_counts_agree(name):
    options = [name, "--size", "600x401"]
    best = state(*options, steps=11)
    for limits in ({"FIELDSCOPE_CPU": "baseline"}, {"FIELDSCOPE_CPU": "avx2", "OMP_NUM_THREADS": 3}):
        assert np.array_equal(best, state(*options, steps=11, env=limits))


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("boundary", ["periodic", "clamp"])
def test_heat_keeps_its_sum(path, boundary):
    options = ["heat", "--size", "150x99", "--boundary", boundary]
    before, after = state(*options, path=path), state(*options, steps=1001, path=path)
    assert after.sum(dtype=float) == pytest.approx(before.sum(dtype=float), rel=1e-6)
    assert after.std() < 0.8 * before.std()


@pytest.mark.parametrize("path", ENGINES)
def test_a_sine_mode_decays_at_the_known_rate(path):
    mode = np.tile(np.sin(2 * np.pi * 3 * np.arange(128) / 128), (40, 1))
    factor = (1 - 4 * 0.1 * np.sin(np.pi * 3 / 128) ** 2) ** 301
    actual = state("heat", "--init", saved(mode), "--set", "alpha=0.1", steps=301, path=path)
    np.testing.assert_allclose(actual[0], factor * mode, atol=1e-5)


@pytest.mark.parametrize("path", ENGINES)
def test_seeds_and_partial_starts(path):
    options = ["gray-scott", "--size", "90x70"]
    usual = state(*options, path=path)
    assert np.array_equal(usual, state(*options, "--seed", 0, path="cpu"))
    assert not np.array_equal(usual, state(*options, "--seed", 1, path=path))
    given = np.random.default_rng(2).random((70, 90), np.float32)
    mixed = state("gray-scott", "--init", saved(given), path=path)
    assert np.array_equal(mixed, [given, usual[1]])


# Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), table I: u on the vertical centre line at Re = 100.
GHIA_Y = [0.9766, 0.9531, 0.8516, 0.7344, 0.6172, 0.5, 0.4531, 0.2813, 0.1719, 0.1016, 0.0547]
GHIA_U = [
    0.84123,
    0.68717,
    0.23151,
    0.00332,
    -0.13641,
    -0.20581,
    -0.2109,
    -0.15662,
    -0.1015,
    -0.06434,
    -0.03717,
]


def centre_line(ux):
    return np.interp(GHIA_Y, (np.arange(128) + 0.5) / 128, ux[::-1, 63:65].mean(axis=1))


@pytest.mark.slow
@pytest.mark.parametrize("path", ENGINES)
def test_cavity_matches_the_published_table(path):
    ux = shown("cavity", "--size", "128x128", "--show", "ux", "--steps-per-frame", 20000, path=path)
    np.testing.assert_allclose(centre_line(ux), GHIA_U, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize(
    ("reynolds", "weakest", "strongest"), [(10, -0.19, -0.22), (400, -0.3, -0.35), (1000, -0.36, -0.41)]
)
def test_cavity_holds_at_other_reynolds_numbers(path, reynolds, weakest, strongest):
    options = ["--set", f"reynolds={reynolds}", "--dump-field", "all.npy", "--steps-per-frame", 60000]
    ux = shown("cavity", "--show", "ux", *options, path=path)
    assert strongest < ux[:, 63:65].min() < weakest  # the return flow
    assert abs(ux[:, 64].mean()) < 0.01  # what goes right comes back
    assert np.load("all.npy").sum(axis=0).mean() == pytest.approx(1, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("path", ENGINES)
def test_cylinder_sheds_vortices(path):
    uy = shown("cylinder", "--show", "uy", "--steps-per-frame", 12000, path=path)
    wake = uy[96, 130:500]
    signs = np.sign(wake[np.abs(wake) > 0.2])
    assert 4 <= np.count_nonzero(np.diff(signs)) <= 8


@pytest.mark.gpu
def test_a_field_past_two_billion_cells_is_right_at_its_far_corner():
    """Each cell becomes its neighbour's place, so any index that wraps at 32 bits shows."""
    side = 46400
    with open("far.field", "w") as file:
        file.write(f"""CHANNELS(u)
            INIT {{ next.u = (x + 3 * y) % 1000; }}
            STEP {{ next.u = AT(-1, -1).u; }}
            SHOW(wrong) {{ return fabs(u - (x >= 13 && y >= 13 ? (x - 13 + 3 * (y - 13)) % 1000 : u))
                                  + 5000 * (x == {side - 1} && y == {side - 1}); }}""")
    options = ["--size", f"{side}x{side}", "--steps-per-frame", 13, "--view", "flat", "--no-hud"]
    run("far.field", *options, "--dump-vertices", "v.npy", path="gpu")
    wrong = np.load("v.npy")[..., 2]
    assert wrong[-1, -1] == 5000
    assert np.count_nonzero(wrong) == 1


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_the_benchmark_checks_itself(path):
    options = ["--compute", "cpu"] if path == "cpu" else []
    report = json.loads(call("bench", "--quick", "--json", *options, path=path).out)
    assert report["correct"]
    assert {row["suite"] for row in report["results"]} == {"transfer", "frame", "stencil"}
    assert all(
        0 < row["lower_quartile"] <= row["median"] <= row["upper_quartile"] for row in report["results"]
    )


def test_the_benchmark_takes_one_field():
    report = json.loads(call("bench", "stencil", "--only", "heat", "--quick", "--json").out)
    assert {row["case"] for row in report["results"]} == {
        "heat 300x200",
        "heat 299x201",
        "heat 300x200 clamp",
    }
    assert "heat, cavity" in call("bench", "stencil", "--only", "hot", "--quick", status=2).err
    assert "with --quick" in call("bench", "--only=gray-scott", "--quick", status=2).err
    for words in (["stencil", "--only"], ["--only", "heat", "--only", "cavity"], ["frame", "--only", "heat"]):
        assert_one_message(call("bench", *words, status=2), "--only", "stencil")
