"""Colour images, complex numbers, vectors and points, from files, against NumPy."""

import numpy as np
import pytest
from harness import (
    BACKGROUND,
    NOT_FINITE,
    PATHS,
    assert_one_message,
    count_colour,
    drive,
    frame,
    run,
    saved,
    shown,
)
from PIL import Image

pytestmark = pytest.mark.portable
RANDOM = np.random.default_rng(16)
IMAGE = RANDOM.integers(0, 256, (20, 30, 3), np.uint8)
WAVES = (RANDOM.normal(size=(20, 30)) + 1j * RANDOM.normal(size=(20, 30))).astype("c8")
BARE = ["--view", "flat", "--no-hud"]


def colours(source, *more, resolution="30x20", **keywords):
    return frame(source, "--as", "rgb", "--no-hud", *more, resolution=resolution, **keywords)


@pytest.mark.parametrize("path", PATHS)
def test_an_image_is_its_own_pixels_however_it_is_stored(path):
    Image.fromarray(IMAGE).save("image.png")
    assert np.array_equal(colours("image.png", path=path), IMAGE)
    assert np.array_equal(colours("image.png[::-1]", path=path), IMAGE[::-1])
    for stored in (IMAGE, IMAGE / 255, np.moveaxis(IMAGE, 2, 0), np.asfortranarray(IMAGE.astype(">i4"))):
        assert np.array_equal(colours(saved(stored), path=path), IMAGE)
    assert np.array_equal(colours(saved(np.stack([0 * IMAGE, IMAGE])), "--slice", 1, path=path), IMAGE)


def test_an_images_range():
    for scaled, ends in [(IMAGE // 255, [0, 255]), (IMAGE / 1000, [0, 1]), (IMAGE / 200, [0, 255 / 200])]:
        assert run(saved(scaled), "--as", "rgb").report["picture"]["range"] == pytest.approx(ends)
    assert (
        np.abs(colours(saved(IMAGE), "--range", "100:151") - np.clip((IMAGE - 100.0) * 5, 0, 255)).max() <= 1
    )


@pytest.mark.parametrize("path", PATHS)
def test_a_large_image_is_the_mean_of_what_each_cell_adds(path):
    large = RANDOM.random((80, 120, 4)).astype("f4")
    large[::2, :, 3] = 0
    blended = 255 * large[..., :3] * large[..., 3:] + np.array(BACKGROUND) * (1 - large[..., 3:])
    expected = blended.reshape(20, 4, 30, 4, 3).mean(axis=(1, 3))
    assert np.abs(colours(saved(large), path=path) - expected).max() <= 1
    large[41, 61, 1] = np.nan
    assert np.argwhere(np.abs(colours(saved(large), path=path) - expected).max(axis=-1) > 40).tolist() == [
        [10, 15]
    ]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dtype", ["c8", ">c16"])
def test_complex_numbers_are_a_magnitude_and_a_phase(path, dtype):
    left, right = np.hsplit(frame(saved(WAVES.astype(dtype)), *BARE, resolution="60x20", path=path), 2)
    turn = ["--colormap", "twilight", "--range", f"{-np.pi}:{np.pi}"]
    assert np.abs(left - frame(saved(np.abs(WAVES)), *BARE, resolution="30x20")).max() <= 1
    assert np.abs(right - frame(saved(np.angle(WAVES)), *BARE, *turn, resolution="30x20")).max() <= 1


def test_an_archives_only_grid_may_be_complex():
    np.savez("one.npz", x=np.arange(30), waves=WAVES)
    np.savez("two.npz", waves=WAVES, size=np.abs(WAVES))
    assert len(run("one.npz").report["panes"]) == 2
    assert len(run("two.npz").report["panes"]) == 1


def test_parts_and_dumps_of_complex_numbers():
    np.savez("all.npz", waves=np.asfortranarray(WAVES))
    pairs = shown("all.npz:waves[::-2, 3:]")
    assert np.array_equal(pairs[..., 0] + 1j * pairs[..., 1], WAVES[::-2, 3:])
    report = run("all.npz", "--range", "p10:p90").report
    assert [pane["title"] for pane in report["panes"]] == ["magnitude", "phase"]
    assert report["picture"]["range"] == pytest.approx(np.percentile(np.abs(WAVES), [10, 90]))


@pytest.mark.parametrize("path", PATHS)
def test_phases_either_side_of_the_cut_do_not_cancel(path):
    nearly_back = np.exp(1j * (np.pi + RANDOM.normal(0, 0.01, (80, 120))))
    pixels, back = (
        frame(saved(z), *BARE, resolution="60x20", path=path)
        for z in (nearly_back, -np.ones((80, 120), "c8"))
    )
    assert np.abs(pixels - back)[:, 30:].max() <= 3
    short_of_it = saved(nearly_back * np.exp(-0.01j))
    curve = frame(short_of_it, "--view", "line", "--no-hud", resolution="240x100", path=path)[:, 122:]
    assert (curve[:12] != BACKGROUND).any()
    assert (curve[12:] == BACKGROUND).all()


@pytest.mark.parametrize("path", PATHS)
def test_a_vector_is_its_size_under_its_arrows(path):
    u, v = WAVES.real, WAVES.imag
    np.savez("parts.npz", u=u, v=v, size=np.hypot(u, v))
    expected = frame(
        "parts.npz:size", "--arrows", "parts.npz:u,parts.npz:v", "--no-hud", resolution="300x200"
    )
    for stored in (np.dstack([u, v]), np.stack([u, v])):
        pixels = frame(saved(stored), "--as", "vector", "--no-hud", resolution="300x200", path=path)
        assert np.abs(pixels - expected).max() <= 1


def dots(points, *more, **keywords):
    options = ["--as", "points", "--no-hud", "--colormap", "grey", *more]
    return frame(saved(points), *options, resolution="200x200", **keywords)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("offset", [0, 1e9])
def test_points_lie_where_their_coordinates_say(path, offset):
    places = RANDOM.permutation(np.argwhere(np.ones((10, 10))))[:40] * 20 + 10
    values = np.linspace(60, 255, len(places)).round()
    points = np.column_stack([places + 0.5 + offset, values])
    options = [
        "--view",
        "flat",
        "--range",
        "0:255",
        "--extent",
        f"{offset}:{offset + 200},{offset + 200}:{offset}",
    ]
    for stored in (points, points.T):
        pixels = dots(stored, *options, path=path)
        assert np.abs(pixels[199 - places[:, 1], places[:, 0], 0] - values).max() <= 1
        assert count_colour(pixels, BACKGROUND) > 200 * 200 - 100 * len(places)


@pytest.mark.parametrize("path", PATHS)
def test_among_many_points_a_nan_or_the_maximum_can_be_found(path):
    points = RANDOM.random((400_000, 3))
    points[5, 2], points[6, 2], points[7, :2] = np.nan, 3, np.inf
    assert count_colour(dots(points, "--view", "flat", path=path), NOT_FINITE) == 1
    assert count_colour(dots(points, "--view", "flat", "--reduce", "max", path=path), (255, 255, 255)) == 1


@pytest.mark.parametrize("path", PATHS)
def test_the_nearer_point_hides_the_other(path):
    corners = [[x, y, 0.5, 0.5] for x in (-1, 1) for y in (-1, 1)]
    low, high = [0, 0, 0.499, 0], [0, 0, 0.501, 1]
    for points in ([low, high], [high, low]):
        pixels = dots(np.array(corners + points), "--camera", "0,89,1", path=path)
        assert count_colour(pixels, (255, 255, 255)) > 20
        # The box stretches z, so at 89 degrees the farther dot lies a pixel lower, and its edge shows.
        white, black = (np.nonzero((pixels == shade).all(axis=-1))[0] for shade in (255, 0))
        assert (black >= white.max()).all()
        pixels = dots(np.array(corners + points), "--camera", "0,89,1", "--extent=-1:1,-1:1,0:1", path=path)
        assert count_colour(pixels, (255, 255, 255)) > 20
        assert count_colour(pixels, (0, 0, 0)) == 0


TURN = np.linspace(0, 12, 60)
HELIX = np.column_stack([np.cos(TURN), np.sin(TURN), TURN / 6 - 1])


def test_a_cloud_in_a_box_is_never_mirrored():
    expected = dots(HELIX, "--extent=-1:1,-1:1,-1:1")
    for extent in ("-1:1,1:-1,-1:1", "1:-1,-1:1,-1:1", "1:-1,1:-1,1:-1"):
        assert np.array_equal(dots(HELIX, f"--extent={extent}"), expected)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("view", ["flat", "surface"])
def test_dots_that_overlap_keep_their_colour(view, path):
    along = np.linspace(0, 1, 300)
    track = np.column_stack([along, np.sin(3 * along), along, np.ones(300)])
    pixels = dots(track, "--view", view, "--range", "0:1", path=path)
    assert count_colour(pixels, (255, 255, 255)) > 0.75 * (pixels.min(axis=-1) > 60).sum() > 300


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("reduce", ["auto", "max", "min"])
def test_of_the_dots_over_a_pixel_the_right_one_shows(reduce, path):
    """300 dots in 200x200 pixels have a radius of 3.46, and these crowd into the middle."""
    chance = np.random.default_rng(3)
    x, y, values = *chance.uniform(60, 140, (2, 300)), chance.uniform(60, 255, 300).round()
    options = ["--view", "flat", "--range", "0:255", "--extent", "0:200,200:0", "--reduce", reduce]
    pixels = dots(np.column_stack([x, y, values]), *options, path=path)[::-1, :, 0]
    rows, columns = np.mgrid[:200, :200][..., None] + 0.5
    distance = np.hypot(columns - x, rows - y)
    rank = {"auto": np.arange(300), "max": values, "min": -values}[reduce]
    expected = values[np.where(distance < 3.2, rank, -np.inf).argmax(axis=-1)]
    sure = ((distance < 3.2).sum(axis=-1) > 1) & (np.abs(distance - 3.21) > 0.02).all(axis=-1)
    assert sure.sum() > 2000
    assert np.abs(pixels - expected)[sure].max() <= 1
    assert (pixels[distance.min(axis=-1) > 4] == BACKGROUND[0]).all()


def test_a_clip_keeps_the_points_within_it():
    options = ["--extent=-1:1,-1:1,-1:1", "--range=-1:1"]
    kept = HELIX[(HELIX[:, 0] > -0.5) & (HELIX[:, 2] < 0.2)]
    assert np.abs(dots(HELIX, *options, "--clip", "0.25:1,0:1,0:0.6") - dots(kept, *options)).max() < 20


def test_the_pointer_gives_a_points_exact_value():
    options = [saved(np.array([[0, 0, 0.1], [1, 1, 0.2], [2, 2, 0.3]])), "--as", "points", *BARE]
    assert drive(["move 50 50"], *options, resolution="100x100").report["picture"]["under_pointer"] == 0.2
    assert drive(["move 20 20"], *options, resolution="100x100").report["picture"]["under_pointer"] is None


def test_the_files_of_a_series_of_points_may_differ_in_length():
    for count in (10, 5000):
        saved(np.arange(3.0 * count).reshape(count, 3), f"p{count}.npy")
    assert run("p*.npy", "--as", "points", "--play", path="double").report["picture"]["maximum"] == 14999


@pytest.mark.parametrize(
    ("shape", "hint"),
    [((20, 30, 3), "rgb"), ((4, 20, 30), "rgb"), ((20, 30, 2), "vector"), ((200, 3), "points")],
)
def test_an_ambiguous_shape_gets_a_hint(shape, hint):
    assert f"--as {hint}" in run(saved(np.zeros(shape))).err
    assert "--as" not in run("input.npy", "--as", "scalar").err + run("input.npy", "--as", hint).err


@pytest.mark.parametrize(
    ("array", "options", "words"),
    [
        (np.zeros((20, 30)), "--as rgb", ["(20, 30)", "(H, W, 3 or 4)"]),
        (IMAGE, "--as vector", ["(20, 30, 3)", "(H, W, 2)"]),
        (np.zeros((20, 5)), "--as points", ["(N, 2 to 4)"]),
        (np.zeros((0, 3)), "--as points", ["empty"]),
        (WAVES[:, :3], "--as points", ["complex"]),
        (np.zeros((20, 3)), "--as points --height [:,0]", ["--height", "no grid"]),
        (np.zeros((9, 4, 5), "c8"), "--show 0,1,2,3,4,5,6,7,8", ["16 panes", "complex"]),
    ],
)
def test_what_is_not_of_its_kind_is_refused(array, options, words):
    assert_one_message(run(saved(array), *options.split(), status=2), *words)
