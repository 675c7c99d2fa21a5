"""The line view and profiles."""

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
)

pytestmark = pytest.mark.portable
INK, GAP = (127, 209, 255), (255, 85, 255)
LARGE = {"resolution": "1000x600"}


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
