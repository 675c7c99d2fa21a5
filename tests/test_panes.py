"""Several pictures in one, and arrows over them."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    ALL_FIELDS,
    BACKGROUND,
    PATHS,
    assert_one_message,
    drive,
    frame,
    read_png,
    run,
    saved,
    shown,
)

pytestmark = pytest.mark.portable
BARE = ["--view", "flat", "--no-hud"]


def stack(count, shape=(20, 24)):
    return np.random.default_rng(count).random((count, *shape)) * 10.0 ** np.arange(count)[:, None, None]


def numbers(count):
    return ",".join(map(str, range(count)))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("view", ["flat", "surface", "wire", "points", "line"])
def test_each_pane_is_the_picture_that_it_would_be_alone(path, view):
    options = [saved(stack(3)), "--view", view, "--no-hud"]
    together = frame(*options, "--show", "0,1,2", resolution="360x90", path=path)
    for index, column in enumerate(np.split(together, 3, axis=1)):
        alone = frame(*options, "--slice", index, resolution="120x90", path=path)
        assert (alone != BACKGROUND).any(axis=-1).sum() > 100
        assert (np.abs(column - alone).max(axis=-1) > 6).mean() <= (0 if view == "flat" else 0.005)


@pytest.mark.parametrize("path", PATHS)
def test_sixteen_reduced_panes_have_their_own_ranges_and_one_map(path):
    values = stack(16, (130, 150))
    options = ["--show", numbers(16), "--frames", 3, "--checks", "deep", "--view", "flat"]
    report = run(saved(values), *options, resolution="1280x480", path=path).report
    assert [pane["range"] for pane in report["panes"]] == [[one.min(), one.max()] for one in values]
    assert [pane["title"] for pane in report["panes"]] == numbers(16).split(",")
    assert (report["calls"]["register"], report["calls"]["map"]) == (1, 3)


def ranges(values, *options, **keywords):
    report = run(saved(values), "--show", numbers(len(values)), *options, **keywords).report
    return [pane["range"] for pane in report["panes"]]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("scale", ["linear", "log", "symlog"])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_shared_range_draws_what_its_numbers_would(path, scale, offset):
    values = stack(3) + offset
    options = [saved(values), "--show", "0,1,2", "--scale", scale, *BARE, "--range"]
    shared, fixed, own = (
        frame(*options, text, resolution="360x90", path=path)
        for text in ("shared", f"{values.min():.17g}:{values.max():.17g}", "auto")
    )
    assert np.array_equal(shared, fixed)
    assert not np.array_equal(shared, own)


@pytest.mark.parametrize(("scale", "warp"), [("linear", np.asarray), ("log", np.log10)])
def test_shared_colours_are_those_of_numpy(scale, warp):
    values = stack(3)
    options = ["--show", "0,1,2", "--range", "shared", "--scale", scale, "--colormap", "grey", *BARE]
    expected = np.hstack(warp(values))
    pixels = frame(saved(values), *options, resolution="72x20")[..., 1] / 255
    assert np.abs(pixels - (expected - expected.min()) / np.ptp(expected)).max() < 0.01


def test_shared_percentiles_span_those_of_each_pane():
    values = stack(3) - 0.5
    ends = np.percentile(values, [5, 95], axis=(1, 2))
    assert np.allclose(ranges(values, "--range", "shared:p5:p95"), [ends[0].min(), ends[1].max()])


def test_a_spike_in_a_sparse_pane_widens_no_shared_percentiles():
    values = np.stack([np.zeros((20, 24)), stack(1)[0]])
    values[0, 3, 4] = 1000
    assert np.allclose(ranges(values, "--range", "shared:p5:p95"), [0, np.percentile(values[1], 95)])
    values[1] = 0
    assert ranges(values, "--range", "shared:p5:p95") == [[0, 1000]] * 2


@pytest.mark.parametrize(("scale", "empty"), [("linear", np.nan), ("log", np.nan), ("log", -3)])
def test_a_pane_with_nothing_to_show_widens_no_range(scale, empty):
    values = np.stack([np.full((4, 4), value) for value in (50, empty, 700)])
    assert ranges(values, "--range", "shared", "--scale", scale) == [[50, 700]] * 3


def test_a_shared_range_is_centred_for_a_diverging_map():
    values = np.stack([np.full((4, 4), value) for value in (-2, 5)])
    assert ranges(values, "--range", "shared", "--colormap", "coolwarm") == [[-5, 5]] * 2


@pytest.mark.parametrize("path", PATHS)
def test_quantities_of_a_field(path):
    options = ["cavity", "--size", "32x32", "--steps-per-frame", 0 if "double" in path else 50]
    names = ["vorticity", "ne", "speed"]
    report = run(*options, "--show", ", ".join(names), path=path).report
    for name, pane in zip(names, report["panes"], strict=True):
        alone = run(*options, "--show", name, path=path).report["picture"]
        assert pane == {"title": name, **alone}


@pytest.mark.parametrize("resolution", ["1x1", "7x200", "200x7", "64x48"])
@pytest.mark.parametrize("more", [["--no-hud"], ["--profile", "row"], ["--view", "line"]])
def test_a_picture_too_small_for_its_panes(resolution, more):
    assert (
        len(run(saved(stack(16)), "--show", numbers(16), *more, resolution=resolution).report["panes"]) == 16
    )


def test_members_parts_and_files_of_other_sizes():
    values = stack(3)
    np.savez("all.npz", first=values[0], rest=values[1:])
    report = run("all.npz", "--show", "first,rest[1, :5]").report
    assert [pane["maximum"] for pane in report["panes"]] == [values[0].max(), values[2, :5].max()]
    report = run("--show", f"{saved(values[1, :3], 'a.npy')},all.npz:first").report
    assert [pane["maximum"] for pane in report["panes"]] == [values[1, :3].max(), values[0].max()]
    assert_one_message(run("--show", "all.npz:first,a.npy", "--dump-shown", "a.npy", status=2), "a.npy")
    assert np.array_equal(np.load("a.npy"), values[1, :3])


def test_a_single_picture_stays_beside_a_slice():
    values = stack(3)
    options = ["--show", f"{saved(values[0], 'still.npy')},{saved(values)}", "--slice"]
    assert [pane["maximum"] for pane in run(*options, 2).report["panes"]] == [
        values[0].max(),
        values[2].max(),
    ]
    assert_one_message(run(*options, 3, status=2), "0 to 2")


def test_small_panes_still_say_their_ranges():
    options = ["--show", numbers(16), "--view", "flat", "--range", "p1:p99"]
    values = np.tile(np.linspace(0, 1, 64).reshape(8, 8), (16, 1, 1))
    before = frame(saved(values), *options, resolution="800x400")
    values[15] *= 4
    assert not np.array_equal(frame(saved(values), *options, resolution="800x400"), before)


def test_series_move_together_or_not_at_all():
    for number in range(3):
        saved(np.full((4, 4), number), f"a{number}.npy")
        saved(np.full((4, 4), 10 + number), f"b{number}.npy")
    options = ["--show", f"a?.npy,b?.npy,{saved(np.full((2, 2), 7))}"]
    assert [pane["maximum"] for pane in drive("]", *options).report["panes"]] == [1, 11, 7]
    Path("b2.npy").write_bytes(b"damaged")
    assert [pane["maximum"] for pane in drive("]]", *options).report["panes"]] == [1, 11, 7]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["heat", "--show", "u,nothing"], ["'nothing'", "can show"]),
        (["heat", "--show", "u,,u"], ["1 to 16 names"]),
        (["heat", "--show", ",".join(["u"] * 17)], ["1 to 16 names"]),
        (["input.npy", "--show", "0,3"], ["3"]),
        (["input.npy[0]", "--show", "0,1"], ["both have an index"]),
        (["input.npy", "--show", "input.npy,short.npy"], ["no other source"]),
        (["--show", "input.npy,u"], ["not both"]),
        (["--show", "input.npy,short.npy"], ["3 slices", "has 2"]),
        (["input.npy", "--show", "0:3"], ["0,1,2"]),
        (["--arrows", "input.npy,input.npy"], ["must be data"]),
        (["heat", "--arrow-scale", "0"], ["positive"]),
        (["heat", "--arrows", "u"], ["two names"]),
        (["heat", "--arrows", "u,w"], ["--arrows 'w'"]),
        (["input.npy[0]", "--arrows", "short.npy[0],short.npy[1]"], ["24x20", "5x4"]),
    ],
)
def test_what_cannot_be_shown(options, words):
    saved(stack(3)), saved(stack(2, (4, 5)), "short.npy")
    assert_one_message(run(*options, status=2), *words)


def test_one_cursor_and_one_camera():
    fine, coarse = np.arange(48.0 * 48).reshape(48, 48), np.arange(16.0 * 16).reshape(16, 16)
    options = ["--show", f"{saved(coarse, 'a.npy')},{saved(fine, 'b.npy')}", *BARE]
    report = drive(["move 58.5 20.5"], *options, resolution="96x48").report
    assert [pane["under_pointer"] for pane in report["panes"]] == [coarse[6, 3], fine[20, 10]]
    events = ["move 60 20", "scroll 3", "press left", "move 70 25", "release"]
    drive(events, "--show", "b.npy,b.npy", *BARE, "--dump-frames", "moved.png", resolution="96x48")
    left, right = np.split(read_png("moved.png"), 2, axis=1)
    assert np.array_equal(left, right)
    assert not np.array_equal(left, frame("b.npy", *BARE, resolution="48x48"))


def test_the_next_field_and_back_keeps_the_panes():
    options = ["gray-scott", "--size", "8x8", "--show", "v,u"]
    assert len(drive("n", *options).report["panes"]) == 1
    assert [pane["title"] for pane in drive("n" * len(ALL_FIELDS), *options).report["panes"]] == ["v", "u"]


def test_dumps_are_of_the_first_pane():
    values = stack(3).astype(np.float32)
    assert np.array_equal(shown(saved(values), "--show", "2,0", "--dump-vertices", "v.npy"), values[2])
    run("input.npy", "--show", "2,0", *BARE, "--dump-vertices", "v.npy")
    assert np.allclose(np.load("v.npy")[..., 2], values[2])


def arrow_ink(x, y, *more, **keywords):
    """How white each pixel of a black picture is."""
    files = f"{saved(x, 'x.npy')},{saved(y, 'y.npy')}"
    options = [
        saved(np.zeros(x.shape)),
        "--arrows",
        files,
        "--no-hud",
        "--colormap",
        "gray",
        "--range",
        "0:1",
    ]
    return frame(*options, *more, resolution="240x240", **keywords)[..., 0] / 255


def heading_of(ink):
    """In degrees, anticlockwise from the right. The head makes an arrow heavier at its tip."""
    places = np.argwhere(ink > 0) + 0.5 - np.array(ink.shape) / 2
    weights = ink[ink > 0]
    shaft = np.linalg.eigh(np.cov(places.T, aweights=weights))[1][:, 1]
    down, right = shaft * np.sign(shaft @ np.average(places, axis=0, weights=weights))
    return np.degrees(np.arctan2(-down, right))


@pytest.mark.parametrize("path", PATHS)
def test_arrows_point_where_numpy_does(path):
    angles = np.array([[0, 30, 100], [170, -140, -90], [-20, 60, 135]])
    ink = arrow_ink(np.cos(np.radians(angles)), np.sin(np.radians(angles)), path=path)
    found = [[heading_of(cell) for cell in np.split(row, 3, axis=1)] for row in np.split(ink, 3)]
    assert np.abs(found - angles).max() < 3


@pytest.mark.parametrize(
    ("extent", "heading"),
    [("none", 45), ("cells", -45), ("0:1,1:0", 45), ("1:0,0:1", -135), ("0:1,3:0", 18.4)],
)
def test_arrows_follow_the_axes(extent, heading):
    ink = arrow_ink(np.ones((1, 1)), np.ones((1, 1)), "--extent", extent)
    assert heading_of(ink) == pytest.approx(heading, abs=3)


def test_arrows_are_means_of_blocks_and_as_long_as_their_values():
    noise = np.random.default_rng(0).normal(size=(2, 1200, 1200)) * 0.5
    x = noise[0] + np.where(np.arange(1200)[:, None] < 600, 1, 0.5)
    x[::7, ::5] = np.nan
    ink = arrow_ink(x, noise[1], "--reduce", "max", "--range", "1:2") > 0.5
    starts = np.diff(ink.any(axis=1).astype(int)) == 1
    assert 8 <= starts.sum() <= 12
    assert ink[:100].any(axis=0).sum() / ink[140:].any(axis=0).sum() == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_arrows_of_any_size(size):
    x, y = np.random.default_rng(0).normal(size=(2, 4, 4))
    assert np.abs(arrow_ink(size * x, size * y) - arrow_ink(x, y)).mean() < 1e-4


def test_an_outlier_a_gap_and_a_fixed_scale():
    x, y = np.ones((8, 8)), np.zeros((8, 8))
    plain = arrow_ink(x, y)
    assert np.array_equal(arrow_ink(x, y, "--arrow-scale", 2), arrow_ink(5 * x, y, "--arrow-scale", 10))
    assert arrow_ink(x, y, "--arrow-scale", 2).sum() < 0.8 * plain.sum()
    x[0, 0], x[0, 1] = 1e5, np.nan
    assert np.array_equal(arrow_ink(x, y)[30:], plain[30:])
    red, green, blue = read_png("frame.png")[:30].transpose(2, 0, 1) > 150
    assert (red & ~green & ~blue)[:, :30].sum() > 5
    assert (red & ~green & blue)[:, 30:60].sum() > 5


def test_the_cavity_turns_the_way_that_its_lid_drags_it():
    options = ["cavity", "--size", "24x24", "--steps-per-frame", 2000, "--colormap", "gray", "--range", "5:6"]
    ink = frame(*options, "--no-hud", "--arrows", "ux,uy", resolution="1440x1440")[..., 0] / 255
    assert heading_of(ink[:60, 720:780]) == pytest.approx(0, abs=10)
    assert heading_of(ink[240:300, 1320:1380]) == pytest.approx(-90, abs=30)
