"""The line view, profiles, and the sliders and plots of a field."""

import numpy as np
import pytest
from harness import (
    BACKGROUND,
    PATHS,
    assert_one_message,
    count_colour,
    drive,
    frame,
    read_png,
    run,
    saved,
    written,
)

pytestmark = pytest.mark.portable
INK, GAP = (127, 209, 255), (255, 85, 255)
UP, DOWN, LEFT, RIGHT, ENTER, ESCAPE, BACKSPACE = (
    f"key {code}" for code in (256, 257, 258, 259, 260, 262, 266)
)
LARGE = {"resolution": "1000x600"}
STEERED = """CHANNELS(u)
PARAM(rate, 0.5, 0, 1)
PARAM(free, 2)
PARAM(wide, 1, 0.01, 100)
STEP { next.u = u + 1; }
MEASURE(pulse, max) { return u == 777 ? 10 : u == 1500 ? -10 : 0; }
"""


def line(values, *more, **keywords):
    return frame(saved(values), "--view", "line", "--no-hud", *more, resolution="400x200", **keywords)


def inked(pixels):
    return pixels[..., 1] > 150


def extremes(pixels):
    """Of each column's ink, as places in the range. The range's ends are 2.9 pixels inside the picture."""
    rows = np.where(inked(pixels), np.arange(len(pixels))[:, None] + 0.5, np.nan)
    return [1 - (end - 2.9) / (len(pixels) - 5.8) for end in (np.nanmax(rows, 0), np.nanmin(rows, 0))]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_a_long_line_keeps_the_extremes_of_each_pixel(path, shape):
    values = np.sin(np.linspace(0, 7, 400_000)) + np.random.default_rng(0).normal(size=400_000) * 0.1
    values[[0, 123_456, -1]] = 3, -3, 2.5
    low, high = extremes(line(values.reshape(shape), path=path))
    blocks = (values.reshape(400, -1) + 3) / 6
    assert np.abs(low - blocks.min(axis=1)).max() < 0.012
    assert np.abs(high - blocks.max(axis=1)).max() < 0.012


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (np.arange(40.0), []),
        (2**60 + np.arange(40), []),
        (1e-200 * np.arange(40), []),
        (np.logspace(-20, 19, 40), ["--scale", "log"]),
    ],
)
def test_a_ramp_is_straight_on_its_scale(values, options):
    low, high = extremes(line(values, *options)[:, 5:-5])
    assert np.abs((low + high) / 2 - (np.arange(390) + 0.5) / 390).max() < 0.012


def test_several_rows_are_their_mean_within_their_extremes():
    pixels = line(np.array([[0.0] * 9, [1] * 9, [1] * 9, [10] * 9]), "--range", "-10:10")[:, 200]
    band = np.flatnonzero((pixels != BACKGROUND).any(axis=-1))
    assert (band[0], band[-1]) == pytest.approx((3, 100), abs=1.5)
    assert np.flatnonzero(inked(pixels)).mean() == pytest.approx(100 - 0.3 * 97, abs=1.5)


def test_values_past_the_range_are_marked():
    pixels = line(np.array([0, 9, 0, -9.0]), "--range", "-1:1")
    marked = (pixels[[0, -1]] == (255, 203, 107)).all(axis=-1).reshape(2, 4, 100).sum(axis=-1) > 50
    assert marked.tolist() == [[False, True, False, False], [False, False, False, True]]


def test_gaps_break_the_line_and_are_marked_at_any_size():
    values = np.ones(100)
    values[20:50], values[35] = np.nan, 1
    pixels = line(values)
    assert np.flatnonzero(inked(pixels).any(axis=0)[84:196]).mean() == pytest.approx(142 - 84, abs=1)
    assert (pixels[-1] == GAP).all(axis=-1).sum() == 29 * 4
    values = np.ones(1_000_000)
    values[-1] = np.inf
    assert np.flatnonzero((line(values)[-1] == GAP).all(axis=-1)).tolist() == [399]
    assert count_colour(line(np.full(5, np.nan)), INK) == 0


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_v_reaches_the_line_view_which_zooms_and_gives_values(shape):
    values = np.arange(400.0).reshape(shape)
    options = [saved(values), "--no-hud", "--dump-frames", "driven.png"]
    drive("vvvv", *options, resolution="400x200")
    assert np.array_equal(read_png("driven.png"), line(values))
    events = ["move 100 20", "scroll 6.2126", "move 302 150"]  # four times
    assert (
        drive(events, *options, "--view", "line", resolution="400x200").report["picture"]["under_pointer"]
        == 150
    )


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("kind", ["row", "column"])
def test_a_profile_is_of_its_own_line(path, kind):
    values = np.zeros((3000, 3000), np.float32)
    values[700, 750] = values[750, 700] = values[701, 2000] = values[2000, 701] = 1
    options = [saved(values), "--view", "flat", "--colormap", "gray", "--profile", f"{kind}:700"]
    ink = (frame(*options, path=path, **LARGE)[380:] == INK).all(axis=-1)
    rows, columns = np.nonzero(ink)
    peak = columns[rows < rows.min() + 20]
    assert np.ptp(rows) > 80
    assert np.ptp(peak) <= 2
    assert (peak.mean() - columns.min()) / np.ptp(columns) == pytest.approx(0.25, abs=0.01)


def test_a_profile_follows_the_pointer():
    options = [saved(np.arange(600.0).reshape(20, 30)), "--view", "flat"]
    under = drive(["x", "move 480 100"], *options, "--dump-frames", "driven.png", **LARGE).report["picture"]
    row = int(under["under_pointer"]) // 30
    assert row != 10
    assert np.array_equal(read_png("driven.png"), frame(*options, "--profile", f"row:{row}", **LARGE))


@pytest.mark.parametrize("text", ["rows", "row:-1", "row:1.5", "off:3", "row:"])
def test_a_bad_profile(text):
    assert_one_message(run("heat", "--profile", text, status=2), "row:N")


def steer(events, *more):
    return drive(events, written(STEERED), "--size", "4x4", *more, **LARGE).report["parameters"]


@pytest.mark.parametrize(
    ("events", "changed"),
    [
        ([ENTER, *"0.125", ENTER], {"rate": 0.125}),
        ([DOWN, ENTER, *"-3e99", BACKSPACE, ENTER], {"free": -3e9}),
        ([ENTER, *"0.9", ESCAPE, RIGHT], {"rate": 0.51}),
        ([ENTER, "7", ENTER, BACKSPACE, "1", ENTER], {"rate": 1}),
        ([ENTER, *"q3", ENTER, ESCAPE, UP, LEFT], {"wide": 0.99}),
        ([ENTER, ENTER], {}),
        (["f", DOWN, "f", RIGHT], {"rate": 0.51}),
    ],
)
def test_typing_a_value(events, changed):
    assert steer(events) == {"rate": 0.5, "free": 2, "wide": 1} | changed


def test_dragging_the_sliders():
    pixels = frame(written(STEERED), "--size", "4x4", "--sliders", **LARGE)[:, 650:]
    on_track = (pixels == INK).all(axis=-1) | (pixels == (89, 96, 112)).all(axis=-1)
    rows = np.flatnonzero(on_track.sum(axis=1) > 200)[1::3]
    left, right = 650 + np.flatnonzero(on_track[rows[0]])[[0, -1]] + [0, 1]

    def drag(track, place):
        return [
            f"move {left + 9} {rows[track]}",
            "press left",
            f"move {left + place * (right - left)} 0",
            "release",
        ]

    events = [*drag(0, 0.3), *drag(1, 1.2), *drag(2, 0.25), "move 0 0"]
    assert steer(events, "--sliders") == {"rate": 0.3, "free": 4, "wide": 0.1}
    assert steer(events) == {"rate": 0.5, "free": 2, "wide": 1}
    assert steer(["t", f"move {left} {rows[1] - 18}", "press left", "release", "9", ENTER])["free"] == 9


def test_a_plot_keeps_one_frame_in_two_thousand():
    options = [written(STEERED), "--size", "1x1", "--view", "flat", "--frames", 2000, "--plot"]
    pixels = frame(*options, resolution="480x300")[60:-50, 288:]
    rows, columns = np.nonzero(pixels[..., 2] - pixels[..., 0] > 50)
    places = [
        (columns[rows == end].mean() - columns.min()) / np.ptp(columns) for end in (rows.min(), rows.max())
    ]
    assert np.ptp(rows) > 80
    assert places == pytest.approx([777 / 2000, 1500 / 2000], abs=0.02)


def test_a_reset_starts_the_plot_again():
    options = [written(STEERED), "--size", "1x1", "--plot", "--steps-per-frame", 777]
    drive(["turn", "turn", "r", "turn"], *options, "--dump-frames", "driven.png", **LARGE)
    assert np.array_equal(read_png("driven.png"), frame(*options, "--frames", 2, **LARGE))


def test_nothing_to_plot():
    assert "no MEASURE" in run("heat", "--size", "4x4", "--plot").err
    assert_one_message(run(saved(np.ones(3)), "--plot", status=2), "--plot is for a computed field")
