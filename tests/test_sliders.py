"""The sliders and plots of a field."""

import numpy as np
import pytest
from harness import assert_one_message, drive, frame, read_png, run, saved, written

INK = (127, 209, 255)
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


@pytest.mark.portable
def test_nothing_to_plot():
    assert "no MEASURE" in run("heat", "--size", "4x4", "--plot").err
    assert_one_message(run(saved(np.ones(3)), "--plot", status=2), "--plot is for a computed field")
