"""Real equations against published figures, NumPy and their own theory."""

import numpy as np
import pytest
from harness import ENGINES, GPU, ROOT, read_series, run, saved, state, written
from rules import shifted

pytestmark = pytest.mark.slow
EXAMPLES = ROOT / "examples" / "fields"


def lap(u, boundary="periodic"):
    return sum(shifted(u, dx, dy, boundary) for dx, dy in [(-1, 0), (1, 0), (0, -1), (0, 1)]) - 4 * u


@pytest.mark.parametrize("path", ENGINES)
def test_pfhub_benchmark_1a(path):
    run(EXAMPLES / "pfhub-1a.field", "--until", "step>=10000", "--series", "series.csv", path=path)
    rows = read_series()
    assert rows["step"][[0, -1]].tolist() == [0, 10000]
    assert rows["energy_inside"][0] == pytest.approx(319.04, rel=1e-4)
    assert rows["energy"][[0, -1]] == pytest.approx([319.04, 212.46], rel=1e-3)
    assert (np.diff(rows["energy"]) < 0).all()


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("boundary", ["periodic", "clamp"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (77, 333)])
def test_cahn_hilliard_is_its_equation_and_keeps_its_mass(path, boundary, shape):
    start = np.random.default_rng(1).uniform(-1, 1, shape).astype(np.float32)
    c = start.astype(float)
    for _ in range(29):
        c = c + 0.01 * lap(c**3 - c - lap(c, boundary), boundary)
    options = ["--init", saved(start), "--boundary", boundary, "--series", "series.csv"]
    np.testing.assert_allclose(state("cahn-hilliard", *options, steps=29, path=path)[0], c, atol=1e-5)
    np.testing.assert_allclose(read_series()["mass"], start.sum(dtype=float), atol=1e-3)


def standing_wave(path, cells, dt, steps):
    """One diagonal mode with that many cells to its wavelength, from rest, at speed 1."""
    y, x = np.indices((2 * cells, 3 * cells))
    mode = np.cos(2 * np.pi * (x + y) / cells)
    frequency = 2 * np.pi * 2**0.5 / cells
    starts = {"p": mode, "change": mode * (1 - np.cos(frequency * dt)), "speed": np.ones_like(mode)}
    options = [f"--init={name}={saved(array, f'{name}.npy')}" for name, array in starts.items()]
    options += ["--set", "source=0", "--set", "sponge=0", "--set", f"dt={dt}"]
    return mode, frequency, state("acoustic", *options, steps=steps, path=path)


@pytest.mark.parametrize("path", ENGINES)
def test_acoustic_is_of_eighth_order_in_space(path):
    def error(cells):
        mode, frequency, (_, change) = standing_wave(path, cells, 0.01, 1)
        lap_times_dt2 = (change * mode).sum() / (mode * mode).sum() - (1 - np.cos(frequency * 0.01))
        return abs(-lap_times_dt2 / (frequency * 0.01) ** 2 - 1)

    assert 7.5 < np.log2(error(6) / error(12)) < 8.2
    assert error(12) < 3e-6


@pytest.mark.parametrize("path", ENGINES)
def test_acoustic_is_of_second_order_in_time(path):
    def error(dt):
        mode, frequency, (p, _) = standing_wave(path, 16, dt, round(20 / dt))
        return abs(p - mode * np.cos(frequency * 20)).max()

    assert np.log2(error(0.25) / error(0.125)) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_the_pulse_reaches_the_receiver_on_time_and_the_edges_absorb_it(path):
    options = [
        "--init",
        f"speed={saved(np.full((300, 400), 2))}",
        "--set",
        "period=12",
        "--series",
        "series.csv",
    ]
    run(
        "acoustic", *options, "--frames", 180, "--steps-per-frame", 6, "--no-hud", "--view", "flat", path=path
    )
    rows = read_series()
    time, heard = rows["step"] * 0.25, abs(rows["receiver"])
    assert time[heard.argmax()] == pytest.approx(12 + 100 / 2, abs=3)
    assert heard[time < 100 / 2 - 2].max() < 1e-3 * heard.max()
    assert heard[time > 100].max() < 0.05 * heard.max()


@pytest.mark.parametrize("path", ENGINES)
def test_shallow_water_keeps_its_volume_and_a_lake_stays_at_rest(path):
    source = EXAMPLES / "shallow-water.field"
    h, u, _ = state(source, "--size", "120x80", "--series", "series.csv", "--frames", 5, steps=200, path=path)
    volume = read_series()["volume"]
    np.testing.assert_allclose(volume, volume[0], rtol=1e-5)
    assert h.min() >= 0
    assert abs(u).max() > 0.1

    ground = np.random.default_rng(2).integers(0, 9, (40, 50)).astype(np.int16)
    h, u, v = state(source, "--init", f"terrain={saved(ground)}", "--set", "surge=0", steps=300, path=path)
    assert np.array_equal(h, np.maximum(6 - ground, 0))
    assert not np.any([u, v])


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("shape", [(1, 200), (60, 70)])
def test_kuramoto_sivashinsky_is_its_equation(path, shape):
    def rate(u):
        slope2 = sum((np.roll(u, -1, axis) - np.roll(u, 1, axis)) ** 2 for axis in (0, 1)) / 1.6**2
        return -lap(u) / 0.8**2 - lap(lap(u)) / 0.8**4 - slope2 / 2 - 0.02 * u

    start = np.random.default_rng(3).random(shape).astype(np.float32)
    u = start.astype(float)
    for _ in range(100):
        u = u + 0.01 * rate(u + 0.005 * rate(u))
    actual = state(EXAMPLES / "kuramoto-sivashinsky.field", "--init", saved(start), steps=100, path=path)
    np.testing.assert_allclose(actual[0], u, atol=1e-5)


RK4 = """CHANNELS(u)
PARAM(dt, 1.0 / 5)
#define RATE(f) (AT(-1, 0).f - AT(1, 0).f) / 2
INIT { next.u = sin(2 * PI * x / 8); }
LET(k1) { return RATE(u); }  LET(a) { return u + dt / 2 * k1; }
LET(k2) { return RATE(a); }  LET(b) { return u + dt / 2 * k2; }
LET(k3) { return RATE(b); }  LET(c) { return u + dt * k3; }
STEP { next.u = u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + RATE(c)); }
"""


@pytest.mark.parametrize("path", ENGINES)
def test_stages_make_a_step_of_fourth_order(path):
    def error(dt):
        u = state(written(RK4), "--size", "16x40", "--set", f"dt={dt}", steps=round(8 / dt), path=path)
        return abs(u - np.sin(np.pi / 4 * np.arange(16) - np.sin(np.pi / 4) * 8)).max()

    assert np.log2(error(0.5) / error(0.25)) == pytest.approx(4, abs=0.1)
