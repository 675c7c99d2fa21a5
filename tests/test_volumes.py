"""Volumes, isosurfaces and slices, against rays that NumPy casts."""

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
    read_png,
    run,
    saved,
)

pytestmark = pytest.mark.portable
SIDE = 120
RESOLUTION = f"{SIDE}x{SIDE}"
BARE = ["--no-hud", "--colormap", "gray"]
Z, Y, X = np.mgrid[:21, :29, :37] + 0.5
BLOB = np.exp(-((X - 25) ** 2 + (Y - 10) ** 2 + (Z - 13) ** 2) / 40).astype("f4")
RAMP = (X + 2 * Y + 4 * Z).astype("f4")


def picture(array, view, *more, **keywords):
    return frame(saved(array), "--view", view, *BARE, *more, resolution=RESOLUTION, **keywords)


def from_above(array, *more, **keywords):
    return picture(array, "slices", "--cuts", "0,0,0.5", "--camera", "0,89,1", *more, **keywords)


def rays(sides, azimuth=24, elevation=38, side=SIDE):
    """The eye, a unit vector for each pixel, and the sun."""
    a, e = np.radians([azimuth, elevation])
    back = np.array([np.sin(a) * np.cos(e), -np.cos(a) * np.cos(e), np.sin(e)])
    right = np.array([np.cos(a), np.sin(a), 0])
    up = np.cross(back, right)
    down, across = (np.mgrid[:side, :side][..., None] + 0.5 - side / 2) / (side / 2 * 15**0.5)
    ways = across * right - down * up - back
    eye = np.divide(sides, 2) + 2 * np.linalg.norm(sides) * back
    return eye, ways / np.linalg.norm(ways, axis=-1, keepdims=True), 0.48 * up - 0.36 * right + 0.8 * back


def march(array, clip=((0, 0, 0), (1, 1, 1)), steps=300):
    """Trilinear samples along each ray, and their spacing as a share of the longest side."""
    sides = np.array(array.shape[::-1])
    eye, ways, _ = rays(sides)
    ends = np.array([(np.multiply(corner, sides) - eye) / ways for corner in clip])
    enter, leave = ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)
    step = np.maximum(leave - enter, 0) / steps
    samples = []
    for i in range(steps):
        at = np.clip(eye + (enter + (i + 0.5) * step)[..., None] * ways - 0.5, 0, sides - 1 - 1e-9)
        cell, part = at.astype(int), at % 1
        corners = [
            array[tuple((cell + corner).T[::-1])].T * np.where(corner, part, 1 - part).prod(axis=-1)
            for corner in np.ndindex(2, 2, 2)
        ]
        samples.append(sum(corners))
    return np.array(samples), step / sides.max()


@pytest.fixture(scope="module")
def through_blob():
    return march(BLOB)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("copy", [None, 0])
def test_a_volume_glows_and_absorbs(path, copy, through_blob):
    samples, step = through_blob
    clear = np.exp(-np.cumsum(40 * 0.5 * np.mean(37 / np.array(BLOB.shape)) * samples**2 * step, axis=0))
    glow = (samples * -np.diff(clear, axis=0, prepend=1)).sum(axis=0)
    expected = 255 * glow[..., None] + clear[-1][..., None] * BACKGROUND
    options = ["--range", "0:1", "--opacity", 0.5]
    pixels = picture(BLOB, "volume", *options, path=path, env={"FIELDSCOPE_VOLUME_COPY": copy})
    assert np.abs(pixels - expected).max() < 3
    assert pixels.max() > 150


@pytest.mark.parametrize("path", PATHS)
def test_projections(path, through_blob):
    samples, step = through_blob
    for name, array, expected in [
        ("max", BLOB, samples.max(axis=0)),
        ("mean", BLOB, samples.mean(axis=0)),
        ("min", 1 - BLOB, 1 - samples.max(axis=0)),
    ]:
        pixels = picture(array, "volume", "--reduce", name, "--range", "0:1", path=path)
        assert np.abs(pixels[..., 0] - 255 * expected)[step > 0].max() < 3
        assert count_colour(pixels, BACKGROUND) == pytest.approx((step == 0).sum(), abs=3)


def test_a_clip_leaves_the_rest_out_and_the_range_alone():
    samples, step = march(BLOB, ((0, 0.5, 0), (0.7, 1, 1)))
    pixels = picture(BLOB, "volume", "--reduce", "max", "--clip", "0:0.7,0.5:1,0:1")
    assert np.abs(pixels[..., 0] - 255 * samples.max(axis=0) / BLOB.max())[step > 0].max() < 4
    assert count_colour(pixels, BACKGROUND) == pytest.approx((step == 0).sum(), abs=3)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("shape", [(48, 48, 48), (31, 90, 55)])
def test_a_balls_isosurface_has_its_size_and_shading(path, shape):
    """The second has cells that are not cubes."""
    centre, radius = np.array([0.55, 0.45, 0.6]), 0.33
    places = np.stack(np.meshgrid(*[(np.arange(n) + 0.5) / n for n in shape], indexing="ij")[::-1], axis=-1)
    options = ["--level", radius, "--range", f"0:{radius}", "--extent", "0:1,0:1,0:1"]
    pixels = picture(np.linalg.norm(places - centre, axis=-1), "iso", *options, path=path)
    eye, ways, sun = rays([1, 1, 1])
    along = ways @ (centre - eye)
    inside = radius**2 + along**2 - ((centre - eye) ** 2).sum()
    drawn = (pixels != BACKGROUND).any(axis=-1)
    assert (drawn != (inside > 0)).sum() < 0.01 * drawn.sum()
    normals = (eye + (along - np.sqrt(np.maximum(inside, 0)))[..., None] * ways - centre) / radius
    half = (sun - ways) / np.linalg.norm(sun - ways, axis=-1, keepdims=True)
    light = 0.2 - 0.25 * (normals * ways).sum(axis=-1) + 0.7 * np.maximum(normals @ sun, 0)
    light += 0.25 * np.maximum((normals * half).sum(axis=-1), 0) ** 32
    assert np.abs(pixels[..., 0] - 255 * np.minimum(light, 1))[inside > 0.005].max() < 4


@pytest.mark.parametrize("path", PATHS)
def test_slices_are_cells_in_their_own_colours(path):
    noise = np.random.default_rng(3).random((7, 9, 11))
    sides, cuts = np.array([11, 9, 7]), np.array([2, 6, 1])
    eye, ways, _ = rays(sides)
    distances = (cuts + 0.5 - eye) / ways
    points = eye + distances[..., None] * ways[:, :, None]
    distances[((points < 0) | (points > sides)).any(axis=-1)] = np.inf
    met = np.isfinite(distances.min(axis=-1))
    seen = (eye + distances.min(axis=-1)[met][:, None] * ways[met]).astype(int)
    pixels = picture(noise, "slices", "--cuts", "0.2,0.7,0.2", "--range", "0:1", path=path)
    expected = 255 * noise[tuple(seen.T[::-1])]
    off = np.minimum(np.abs(pixels[met][:, 0] - expected), np.abs(pixels[met][:, 0] - 0.45 * expected))
    assert (off > 1.5).sum() <= 3
    assert (np.abs(pixels[met][:, 0] - expected) < 1.5).mean() > 0.85


@pytest.mark.parametrize("path", ["cpu", "double"])
def test_the_type_the_offset_and_the_scale_leave_the_picture_alone(path):
    steps = np.round(BLOB * 200)
    expected = picture(steps, "volume", path=path)
    for array, more in [
        (steps.astype("u1"), []),
        (np.asfortranarray(steps.astype("i8") + 2**60), []),
        (1 + steps.astype("f8") * 1e-13, []),
        (10 ** (steps / 20), ["--scale", "log"]),
    ]:
        assert np.abs(picture(array, "volume", *more, path=path) - expected).max() <= 2


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("view", ["volume", "iso", "slices"])
def test_one_nan_and_one_spike_show_through_anything_and_can_be_pointed_at(path, view):
    array = np.random.default_rng(4).random((90, 100, 110)).astype("f4")
    array[20, 70, 31], array[61, 33, 80] = np.nan, 50
    options = [saved(array), "--view", view, *BARE, "--range", "p1:p99"]
    pixels = frame(*options, path=path, resolution=RESOLUTION)
    eye, ways, _ = rays(array.shape[::-1])

    def pixel_of(*cell):
        return np.unravel_index((ways @ (np.add(cell, 0.5) - eye)).argmax(), (SIDE, SIDE))

    assert tuple(pixels[pixel_of(31, 70, 20)]) == NOT_FINITE
    assert count_colour(pixels, NOT_FINITE) < 60
    row, column = pixel_of(80, 33, 61)
    assert tuple(pixels[row, column]) == (255, 255, 255)
    report = drive([f"move {column} {row}"], *options, path=path, resolution=RESOLUTION).report["picture"]
    assert (report["under_pointer"], report["not_finite"], report["maximum"]) == (50, 1, 50)


@pytest.mark.parametrize("path", PATHS)
def test_many_nans_are_a_haze_and_masked_cells_are_nothing(path):
    array = BLOB.copy()
    array[:6, 20:, :8] = np.nan
    clean, hazy = (picture(each, "volume", path=path) for each in (BLOB, array))
    changed = hazy[np.abs(hazy - clean).max(axis=-1) > 2]
    assert len(changed) > 100
    assert (changed[:, 0] > changed[:, 1] + 40).all()
    array[:6, 20:, :8] = 1e6
    masked = picture(array, "volume", "--mask", saved(array > 2, "mask.npy"), path=path)
    assert np.abs(masked - clean).max() <= 2


@pytest.mark.parametrize("path", PATHS)
def test_the_pointer_reads_the_cell_that_is_seen(path):
    def under(view, *more):
        options = [saved(RAMP), "--view", view, *BARE, *more]
        report = drive(["move 60 60"], *options, path=path, resolution="121x121").report
        return report["picture"]["under_pointer"]

    assert under("slices") == RAMP[10, 14, 18]
    assert under("iso", "--level", RAMP[10, 14, 18]) == RAMP[10, 14, 18]
    assert under("volume", "--reduce", "max", "--camera", "90,0,1") == RAMP[10, 14, -1]


@pytest.mark.parametrize(
    ("view", "keys", "same"),
    [
        ("volume", "uuj", "--opacity 1.5"),
        ("volume", "[[[[", "--clip 0:1,0:1,0:0.875"),
        ("iso", "uuuuu", "--level 0.7"),
        ("slices", "]]e[", "--cuts 0.47,0.5,0.6"),
        ("volume", "v", "--view iso"),
    ],
)
def test_keys_do_what_options_do(view, keys, same):
    options = [saved(BLOB), "--view", view, "--range", "0:1", *BARE]
    drive(keys, *options, "--dump-frames", "frame.png", "--frames", 2, resolution=RESOLUTION)
    by_keys = read_png("frame.png")
    assert np.abs(by_keys - frame(*options, *same.split(), resolution=RESOLUTION)).max() <= 1
    assert np.abs(by_keys - frame(*options, resolution=RESOLUTION)).max() > 10


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("size", ["1x1x1", "300x2x3", "1x2x20000"])
def test_thin_boxes_are_drawn(path, size):
    for view in ("volume", "iso", "slices"):
        assert run("heat-3d", "--size", size, "--view", view, path=path).report["picture"]["not_finite"] == 0


@pytest.mark.parametrize("path", PATHS)
def test_an_isosurface_is_where_the_sign_changes_however_small_the_values(path):
    lobes = np.exp(-((X - 28) ** 2 + (Y - 14) ** 2) / 7) - np.exp(-((X - 8) ** 2 + (Y - 14) ** 2) / 7)
    outlines = [
        (picture(a, "iso", "--level", 0, path=path) != BACKGROUND).any(axis=-1) for a in (lobes, X - 18)
    ]
    assert (outlines[0] != outlines[1]).sum() < 0.1 * outlines[1].sum()


@pytest.mark.parametrize("path", PATHS)
def test_a_sheet_one_cell_thick_has_no_holes_and_no_ripples(path):
    sheet = np.zeros((200, 200, 200), "u1")
    sheet[100] = 1
    middle, above = np.s_[45:75, 45:75, 0], ["--camera", "24,80,1"]
    assert picture(sheet, "iso", "--level", 0.9, *above, path=path)[middle].min() > 40
    assert picture(sheet, "volume", "--reduce", "max", *above, path=path)[middle].min() > 245


def test_a_huge_cell_leaves_the_lighting_alone():
    spoilt = BLOB.copy()
    spoilt[0, 0, 0] = 1e30
    options = ["--level", 0.3, "--colormap", "gray_r"]
    clean, lit = picture(BLOB, "iso", *options, "--range", "0.3:1"), picture(spoilt, "iso", *options)
    assert np.abs(clean - lit)[:, 50:].max() <= 2
    assert lit[:, 50:].max() > 200


def test_negative_values_and_thin_boxes_show_as_others_do():
    expected = picture(BLOB, "volume")
    assert np.abs(picture(-BLOB, "volume", "--colormap", "gray_r") - expected).max() <= 2
    wide = ["--extent", "0:1e6,0:1e6,0:100"]
    assert picture(BLOB, "volume", *wide).max() > 150
    assert np.abs(picture(BLOB, "volume", *wide, "--box", "37,29,21") - expected).max() <= 1


def test_a_3d_file_opens_as_its_first_slice_and_is_dumped_as_it_is_shown():
    run(saved(RAMP), "--view", "iso", "--dump-shown", "shown.npy")
    assert np.array_equal(np.load("shown.npy"), RAMP)
    assert np.array_equal(frame(saved(RAMP), "--no-hud"), frame(saved(RAMP[0]), "--no-hud"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("heat --view volume", ["volume", "3D"]),
        ("heat --size 8x8x8", ["8x8x8", "2D"]),
        ("heat-3d --size 8x8", ["8x8", "3D"]),
        ("heat-3d --opacity 0", ["--opacity"]),
        ("heat-3d --clip 0.7:0.2,0:1,0:1", ["--clip"]),
        ("heat-3d --cuts 2,0,0", ["--cuts"]),
        ("heat-3d --box 1,1,0", ["--box"]),
        ("heat-3d --level nan", ["--level"]),
        ("heat --level 1", ["--level is for a 3D field"]),
        ("heat --view slices", ["--view slices is for a 3D field"]),
        ("input.npy --level 1", ["--level is for a 3D array"]),
        ("heat-3d --size 8x100000x100000", ["2000000000"]),
    ],
)
def test_refusals(options, words):
    saved(np.zeros((4, 4)))
    assert_one_message(run(*options.split(), status=2), *words)


@pytest.mark.parametrize("path", PATHS)
def test_a_mean_counts_values_far_outside_the_range_in_full(path):
    layers = np.zeros((40, 30, 30), "f4")
    layers[10], layers[20:24] = 50_000, -5000  # cut to one size, the four would outweigh the one
    pixels = picture(layers, "volume", "--reduce", "mean", "--range", "-1:1", "--camera", "0,89,1", path=path)
    assert (pixels[55:65, 55:65] == 255).all()


@pytest.mark.parametrize("path", PATHS)
def test_a_mean_of_values_thousands_of_ranges_apart_is_numpys(path):
    """Layers come in pairs, so that no peak is marked as a lone cell."""
    array = 2e4 * (BLOB - 0.2 * BLOB[::-1, ::-1, ::-1] - 0.002)[::2].repeat(2, axis=0)
    samples, step = march(array)
    pixels = picture(array, "volume", "--reduce", "mean", "--range", "0:1", path=path)[..., 0]
    mean, cut = samples.mean(axis=0), march(array.clip(-1000, 1000))[0].mean(axis=0)
    sure = (step > 0) & (np.abs(mean) > 1 + 0.05 * np.abs(samples).mean(axis=0))
    assert (sure & (mean * cut < 0)).sum() > 10
    assert np.array_equal(pixels[sure], 255 * (mean[sure] > 0))


@pytest.mark.parametrize("path", PATHS)
def test_slices_with_more_cells_than_pixels_are_their_mean(path):
    def seen(array):
        return from_above(array, "--range", "0:1", path=path)

    stripes = np.zeros((2, 400, 400), "f4")
    stripes[..., ::2] = 1
    assert np.abs(seen(stripes)[45:75, 45:75] - 127.5).max() < 35
    for value in (1, np.nan):
        line = np.zeros((2, 400, 400), "f4")
        line[..., 130] = value
        assert (seen(line)[40:80, 40:80, 0].max(axis=1) > 10).all()


def cells_in_each_pixel(noise):
    """What 16x16 rays meet in the first layer of a (2, 250, 300); NaN near its rim."""
    eye, ways, _ = rays([300, 250, 2], side=16 * SIDE)
    x, y = (eye[axis] + (0.5 - eye[2]) / ways[..., 2] * ways[..., axis] for axis in (0, 1))
    cells = noise[0, y.astype(int).clip(0, 249), x.astype(int).clip(0, 299)]
    inner = np.where((abs(x - 150) < 135) & (abs(y - 125) < 110), cells, np.nan)
    return inner.reshape(SIDE, 16, SIDE, 16)


@pytest.mark.parametrize("path", PATHS)
def test_a_noisy_slice_is_the_mean_of_many_rays_through_each_pixel(path):
    noise = np.random.default_rng(5).random((1, 250, 300), "f4").repeat(2, axis=0)
    expected = 255 * cells_in_each_pixel(noise).mean(axis=(1, 3))
    pixels = picture(noise, "slices", "--cuts", "0,1,0", "--range", "0:1", path=path)
    off = (pixels[..., 0] - expected)[np.isfinite(expected)]
    assert off.size > 2000
    assert np.sqrt((off**2).mean()) < 0.3 * np.nanstd(expected)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("copy", [None, 0])
def test_cells_beside_blank_ones_keep_their_size(path, copy):
    """The shell is one or two cells thick."""
    radius = np.linalg.norm(np.mgrid[:24, :24, :24] - 11.5, axis=0)
    blank = np.abs(radius - 9) > 0.6
    eye, ways, _ = rays(blank.shape)
    along = np.linspace(0, 120, 2000)
    length = np.zeros((SIDE, SIDE))
    for t in along:
        cell = np.floor(eye + t * ways).astype(int).clip(0, 23)
        length += along[1] / 24 * ~blank[cell[..., 2], cell[..., 1], cell[..., 0]]
    clear = np.exp(-40 * 0.2 * length)
    options = ["--range", "0:1", "--opacity", 0.2, "--mask", saved(blank, "mask.npy")]
    pixels = picture(1 + 9 * blank, "volume", *options, path=path, env={"FIELDSCOPE_VOLUME_COPY": copy})
    off = pixels[..., 0] - (255 * (1 - clear) + BACKGROUND[0] * clear)
    assert (length > 0).sum() > 2000
    assert np.abs(off).max() < 20
    assert abs(off[length > 0].mean()) < 1


@pytest.mark.parametrize("path", PATHS)
def test_an_isosurface_survives_scattered_blank_cells(path):
    radius = np.linalg.norm(np.mgrid[:30, :30, :30] - 14.5, axis=0)
    mask = saved(np.random.default_rng(6).random(radius.shape) < 0.2, "mask.npy")
    options = ["--level", 12, "--range", "0:12"]
    whole, holed = (picture(radius, "iso", *options, *more, path=path) for more in ([], ["--mask", mask]))
    ball = (whole != BACKGROUND).any(axis=-1)
    # A ray that goes through a hole meets the far side, unless that has one too. With holes of exactly a
    # cell, 96% would meet one; they are up to a sample wider.
    assert 0.85 < (holed != BACKGROUND).any(axis=-1)[ball].mean() < 0.98
    assert np.median(np.abs(holed - whole)[ball]) < 15


@pytest.mark.parametrize("path", PATHS)
def test_a_slices_pixel_is_reduced_before_it_is_scaled(path):
    stripes = np.ones((2, 400, 400), "f4")
    stripes[..., ::2] = 1e4
    for reduce, value in [("auto", 5000), ("max", 1e4), ("min", 1)]:
        pixels = from_above(stripes, "--scale", "log", "--range", "1:1e4", "--reduce", reduce, path=path)
        assert np.abs(pixels[45:75, 45:75] - 255 * np.log10(value) / 4).max() < 9


@pytest.mark.parametrize("path", PATHS)
def test_a_thin_wall_and_a_thin_sheet_show_in_a_slice(path):
    wall = np.zeros((2, 400, 400), bool)
    wall[..., 130] = True
    pixels = from_above(1.0 - wall, "--range", "0:1", "--mask", saved(wall, "mask.npy"), path=path)
    assert (pixels[40:80, 40:80, 0].min(axis=1) < 220).all()
    assert (pixels[40:80, 40:80, 0] < 255).sum(axis=1).max() <= 2
    pixels = from_above(1.0 * wall, "--range", "0:1", "--mask", saved(~wall, "mask.npy"), path=path)
    assert (pixels[40:80, 40:80, 0].max(axis=1) > 115).all()
    assert np.median(pixels[40:80, 40:80, 0]) < 90


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("background", [0, -1, 1e-30])
def test_on_a_log_scale_a_sheet_among_zeros_is_whole(path, background):
    array = np.full((32, 32, 32), background, "f4")
    array[16] = 100
    options = ["--scale", "log", "--range", "1:100", "--camera", "0,60,1"]
    assert picture(array, "volume", "--reduce", "max", *options, path=path)[50:70, 50:70].min() > 245
    assert count_colour(picture(array, "iso", *options, path=path)[50:70, 50:70], BACKGROUND) == 0


@pytest.mark.parametrize("path", PATHS)
def test_an_isosurfaces_holes_are_where_the_blank_cells_are(path):
    radius = np.linalg.norm(np.mgrid[:30, :30, :30] - 14.5, axis=0)
    blank = np.kron(np.random.default_rng(6).random((15, 15, 15)) < 0.3, np.ones((2, 2, 2), bool))
    options = ["--level", 12, "--range", "0:12", "--mask", saved(blank, "mask.npy")]
    drawn = (picture(radius, "iso", *options, path=path) != BACKGROUND).any(axis=-1)
    eye, ways, _ = rays(radius.shape)
    along = ways @ (15 - eye)
    half_chord = np.sqrt(np.maximum(12**2 + along**2 - ((15 - eye) ** 2).sum(), 0))
    # Within half a cell of where each ray enters the ball, and of where it leaves.
    near = (
        along
        + np.array([-1, 1])[:, None, None, None] * half_chord
        + np.linspace(-0.5, 0.5, 11)[:, None, None]
    )
    cells = (eye + near[..., None] * ways).astype(int).clip(0, 29)
    gaps = blank[cells[..., 2], cells[..., 1], cells[..., 0]]
    closed, holed = (
        (half_chord > 8) & (~gaps).all(axis=1).any(axis=0),
        (half_chord > 8) & gaps.all(axis=(0, 1)),
    )
    assert closed.sum() > 500
    assert holed.sum() > 10
    assert drawn[closed].mean() > 0.98
    assert drawn[holed].mean() < 0.1


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("reduce", ["max", "min"])
def test_a_noisy_slices_extreme_is_that_of_many_rays_through_each_pixel(path, reduce):
    """Its samples may miss a cell of which the pixel has only a corner."""
    noise = np.random.default_rng(5).random((1, 250, 300), "f4").repeat(2, axis=0)
    expected = 255 * getattr(np, reduce)(cells_in_each_pixel(noise), axis=(1, 3))
    pixels = picture(noise, "slices", "--cuts", "0,1,0", "--range", "0:1", "--reduce", reduce, path=path)
    beyond = (pixels[..., 0] - expected)[np.isfinite(expected)] * (1 if reduce == "max" else -1)
    assert (np.abs(beyond) < 1).mean() > 0.85
    assert (beyond > 1).mean() < 0.01
