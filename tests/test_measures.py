"""MEASURE and PROBE, and what is made of them: --series, --until, the report and the overlay."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ENGINES,
    GPU,
    assert_one_message,
    command,
    drive,
    frame,
    read_series,
    run,
    saved,
    written,
)

ALL_KINDS = """CHANNELS(u)
PARAM(across, 0.5)
STEP { next.u = u / 2; }
LET(slope) { return AT(1, 0).u - u; }
SHOW(doubled) { return 2 * slope; }
MEASURE(total, sum) { return u; }
PROBE(cell, u, across * width, height - 1);
MEASURE(u, mean) { return u; }
MEASURE(low, min) { return u; }
MEASURE(high, max) { return slope; }
PROBE(derived, doubled, 0, 0)
MEASURE(size, rms) { return u; }
"""
HALVING = """CHANNELS(u)
PARAM(factor, 0.5)
DEFAULT(size, 4x4)
INIT { next.u = 1; }
STEP { next.u = u * factor; }
MEASURE(level, mean) { return u; }
"""


def expected_row(u):
    slope, wide = np.roll(u, -1, 1) - u, u.astype(float)
    cell = u[-1, u.shape[1] // 2]
    return [wide.sum(), cell, wide.mean(), u.min(), slope.max(), 2 * slope[0, 0], np.sqrt((wide**2).mean())]


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("shape", [(1, 1), (5000, 3), (3, 5000), (2100, 2049)])
def test_each_kind_matches_numpy_in_double_and_repeats_exactly(path, shape):
    u = (1000 + np.random.default_rng(4).normal(size=shape)).astype(np.float32)
    options = [written(ALL_KINDS), "--init", saved(u), "--frames", 2, "--view", "flat", "--series"]
    report = run(*options, "series.csv", path=path).report
    run(*options, "again.csv", path=path)
    text = Path("series.csv").read_text()
    assert text == Path("again.csv").read_text()
    assert text.startswith("step,total,cell,u,low,high,derived,size\n0,")
    for step, row in enumerate(read_series()):
        assert list(row) == pytest.approx([step, *expected_row(u / 2**step)], rel=1e-12)
    assert step == 2
    assert list(report["measures"].values()) == list(row)[1:]


@pytest.mark.parametrize("path", ENGINES)
def test_one_nan_shows_in_every_measure(path):
    u = np.ones((50, 2000), np.float32)
    u[31, 1500] = np.nan
    report = run(written(ALL_KINDS), "--init", saved(u), "--series", "series.csv", path=path).report
    assert Path("series.csv").read_text().splitlines()[1] == "0,nan,1,nan,nan,nan,0,nan"
    assert report["measures"]["low"] is None


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("across", [1, -0.01, 1e30])
def test_a_probe_outside_the_field_is_refused_at_its_line(path, across):
    result = run(written(ALL_KINDS), "--size", "30x20", "--set", f"across={across}", status=2, path=path)
    assert_one_message(result, "my.field:7: error:", "'cell'", "y = 19", "outside the field of 30x20")


@pytest.mark.parametrize(
    ("options", "steps", "met"),
    [
        (["--until", "level<0.01"], 7, "level<0.01"),
        (["--until", "level < 0.125", "--steps-per-frame", 3], 6, "level < 0.125"),
        (["--until", "level<=0.125"], 3, "level<=0.125"),
        (["--until", "level>0"], 1, "level>0"),
        (["--until", "level>100", "--set", "factor=2"], 7, "level>100"),
        (["--until", "level<0", "--until", "step>=300"], 300, "step>=300"),
        (["--until", "level<0", "--frames", 5], 5, None),
    ],
)
def test_until_ends_at_the_first_frame_where_it_holds(options, steps, met):
    report = run(written(HALVING), *options, "--series", "series.csv", "--dump-field", "end.npy").report
    assert (report["steps"], report["until"]) == (steps, met)
    assert read_series()[-1].tolist() == (steps, np.load("end.npy")[0, 0, 0])


def test_until_does_not_wait_for_ever_on_a_field_that_has_blown_up():
    result = run(written(HALVING), "--until", "level<0", "--set", "factor=1e20", status=4)
    assert (result.rules, result.report["steps"], result.report["until"]) == (["non-finite"], 2, None)
    assert "without meeting --until" in result.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["my.field", "--until", "lvel<1"], ["no MEASURE or PROBE 'lvel'", "it has level"]),
        (["my.field", "--until", "level"], ["NAME<VALUE", "quotes"]),
        (["my.field", "--until", "level<nan"], ["finite number"]),
        (["my.field", "--until", "level<1", "--steps-per-frame", 0], ["could never end"]),
        (["heat", "--series", "series.csv"], ["nothing to write", "MEASURE(total, sum) { return u; }"]),
        (["input.npy", "--until", "level<1"], ["--until is for a computed field"]),
        (["my.field", "--series", "my.field"], ["is an input"]),
        (["my.field", "--series", "input.npy"], ["will not be replaced by a series"]),
        (["my.field", "--series", "out.json"], ["name it .csv"]),
        (["my.field", "--series", "report.json"], ["two outputs"]),
    ],
)
def test_bad_requests_leave_an_old_series_alone(options, words):
    written(HALVING), saved(np.ones((2, 2))), written("step,old\n", "series.csv")
    done = subprocess.run(
        [*command(), "--headless", "--report", "report.json", *map(str, options)],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert all(word in done.stderr for word in words), done.stderr
    assert Path("series.csv").read_text() == "step,old\n"
    assert Path("my.field").read_text() == HALVING


def test_a_resumed_run_goes_on_with_its_series_and_loses_no_row():
    series = [written(HALVING), "--series", "series.csv", "--frames"]
    run(*series, 6)
    whole = Path("series.csv").read_text()
    run(*series, 3, "--checkpoint", "run.npz")
    run(*series, 3, "--resume", "run.npz")
    assert Path("series.csv").read_text() == whole
    assert list(Path().glob("series*")) == [Path("series.csv")]

    result = run(*series, 1, "--resume", "run.npz", "--set", "factor=1")
    assert read_series()["level"].tolist() == [1, 0.5, 0.25, 0.125, 0.125]
    (kept,) = set(Path().glob("series*")) - {Path("series.csv")}
    assert (kept.read_text(), kept.name in result.err) == (whole, True)


def test_only_a_rerun_replaces_a_series():
    def backups():
        return [path.read_text() for path in sorted(Path().glob("series.csv.*.bak"))]

    series = [written(HALVING), "--series", written("name,age\nx,5\n", "series.csv")]
    run(*series)
    run(*series, "--frames", 3, "--checkpoint", "run.npz")
    assert backups() == ["name,age\nx,5\n"]
    texts = [Path("series.csv").read_text()]
    run(
        *series,
        "--frames",
        4,
        "--set",
        "factor=2",
        "--checkpoint",
        written(Path("run.npz").read_bytes(), "other.npz"),
    )
    texts.append(Path("series.csv").read_text())
    run(*series, "--resume", "run.npz")  # whose step is there, from another run
    assert backups()[1:] == texts
    assert read_series()["step"].tolist() == [3, 4]


def test_a_series_can_go_to_a_pipe():
    assert run(written(HALVING), "--series", "-").out == "step,level\n0,1\n1,0.5\n"


def test_until_gives_up_on_a_measure_that_stays_nan_and_tells_when_frames_run_out():
    result = run(written(HALVING.replace("return u", "return sqrt(-1 - u)")), "--until", "level<1", status=4)
    assert "'level' has been NaN for 100 frames" in result.err
    assert "before --until was met" in run("my.field", "--until", "level<1", "--frames", 2).err


def test_a_killed_run_leaves_whole_rows():
    options = [
        written(HALVING),
        "--headless",
        "--resolution",
        "8x8",
        "--until",
        "level<0",
        "--series",
        "series.csv",
    ]
    with subprocess.Popen([*command(), *options, "--compute", "cpu"]) as process:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not (
            Path("series.csv").exists() and Path("series.csv").stat().st_size > 500
        ):
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    assert Path("series.csv").read_text().endswith("\n")
    steps = read_series()["step"]
    assert steps.tolist() == list(range(max(len(steps), 10)))


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_the_report_can_label_a_sweep(path):
    options = ["--set", "mixture=0.3", "--seed", 4000000000, "--boundary", "clamp", "--dump-field", "end.npy"]
    report = run("cahn-hilliard", *options, "--no-hud", path=path).report
    assert report["parameters"] == {"dt": 0.01, "mixture": 0.3}
    assert (report["seed"], report["boundary"]) == (4000000000, "clamp")
    assert report["measures"]["mass"] == pytest.approx(np.load("end.npy").sum(dtype=float), rel=1e-12)


def test_the_overlay_shows_the_present_values():
    def corner(scale, *options):
        text = HALVING.replace("return u", f"return {scale}").replace("u * factor", "u")
        return frame(written(text), "--view", "flat", *options, resolution="640x360")[40:100, :260]

    assert np.array_equal(corner("3 * u"), corner("step", "--frames", 3))
    assert not np.array_equal(corner("3 * u"), corner("4 * u"))
    assert np.array_equal(corner("3 * u", "--no-hud"), corner("4 * u", "--no-hud"))


def test_a_reset_shows_in_the_series():
    drive(["turn", "r", "turn"], written(HALVING), "--series", "series.csv")
    rows = read_series()
    assert (np.diff(rows["step"]) <= 0).any()
    assert np.array_equal(rows["level"], 0.5 ** rows["step"])
