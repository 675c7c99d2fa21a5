"""What is drawn, against NumPy: blocks of cells, rare detail, and numbers of any type and size."""

import numpy as np
import pytest
from harness import (
    BACKGROUND,
    ENGINES,
    GPU,
    NOT_FINITE,
    call,
    count_colour,
    drive,
    frame,
    read_png,
    run,
    saved,
)

FLAT = ["--view", "flat", "--no-hud", "--colormap", "grey"]
TYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
Y, X = np.mgrid[:64, :64]
SMOOTH = np.sin(X * np.pi / 16) * np.cos(Y * np.pi / 16)  # from -1 to 1


def grey(cells, *options, side=720, **keywords):
    """The picture of a square array, from 0 to 1."""
    return frame(saved(cells), *FLAT, *options, resolution=f"{side}x{side}", **keywords)[..., 1] / 255


def levels(cells):
    exact = cells.astype(np.longdouble)
    return ((exact - exact.min()) / (exact.max() - exact.min())).astype(float)


def blocks(values, shape, how=np.add):
    """Reduces as the program divides the cells among its vertices; np.add gives the mean."""
    for axis, count in enumerate(shape):
        edges = np.arange(count + 1) * values.shape[axis] // count
        values = how.reduceat(values, edges[:-1], axis)
        if how is np.add:
            values = values / np.expand_dims(np.diff(edges), 1 - axis)
    return values


def area_error(picture, truth):
    areas = [max(side // 40, 1) for side in picture.shape]
    return np.abs(blocks(picture - blocks(truth, picture.shape), areas)).max()


@pytest.mark.parametrize("path", ENGINES)
def test_a_large_mask_is_as_light_as_it_is_dense(path):
    cells = np.random.default_rng(0).random((4096, 4096), np.float32) < np.arange(4096) / 4095
    picture = grey(cells, path=path)
    assert area_error(picture, cells.astype(float)) < 0.03
    assert (np.diff(blocks(picture, (1, 18))) > 0).all()


@pytest.mark.parametrize("path", ENGINES)
def test_more_specks_never_make_an_area_look_empty(path):
    cells = np.random.default_rng(5).random((3200, 3200), np.float32) < np.logspace(-3.5, -1, 3200)
    assert blocks(grey(cells, side=320, path=path), (1, 16)).min() > 0.015


@pytest.mark.parametrize("path", ENGINES)
def test_patterns_finer_than_a_pixel_are_grey(path):
    y, x = np.ogrid[:4096, :4096]
    assert np.abs(grey(((x + y) % 2).astype(np.uint8), path=path) - 0.5).max() < 0.03
    rings = np.cos(np.pi * ((x - 2048.0) ** 2 + (y - 2048.0) ** 2) / 4096).astype(np.float32)
    picture = grey(rings, path=path)
    assert np.ptp(picture[340:380, 340:380]) > 0.95
    assert np.abs(picture[:150, :150] - 0.5).max() < 0.06
    assert area_error(picture, levels(rings)) < 0.03


@pytest.mark.parametrize("path", ENGINES)
def test_a_small_patch_of_texture_is_grey_inside(path):
    cells = np.zeros((1200, 1200), np.float32)
    cells[600:632, 600:632] = (X + Y)[:32, :32] % 2
    assert np.abs(grey(cells, side=300, path=path)[151:157, 151:157] - 0.5).max() < 0.01


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("noise", [0, 0.05])
def test_rare_detail_stays_visible(path, noise):
    cells = (noise * np.random.default_rng(1).random((3000, 3000))).astype(np.float32)
    cells[305, 305] = cells[1505, :] = cells[2000:, 705] = 1
    cells[np.arange(2000, 3000), np.arange(2000, 3000)] = 1
    cells[705, 2005] = np.nan
    pixels = frame(saved(cells), *FLAT, resolution="300x300", path=path)
    picture = pixels[..., 1] / 255
    assert picture[30, 30] == 1
    assert min(picture[150].min(), picture[200:270, 70].min(), picture.diagonal()[200:270].min()) > 0.9
    assert picture.diagonal()[200:].min() > 0.6
    assert tuple(pixels[70, 200]) == NOT_FINITE
    assert np.median(picture) < 0.04


@pytest.mark.parametrize("path", [*ENGINES, "double"])
@pytest.mark.parametrize(("name", "how"), [("mean", np.add), ("max", np.maximum), ("min", np.minimum)])
def test_reduce(path, name, how):
    cells = np.random.default_rng(2).random((701, 701)) ** 3 * np.linspace(0, 1, 701)
    cells[100, 100] = 2
    picture = grey(cells, "--reduce", name, side=200, path=path)
    assert np.abs(picture - blocks(levels(cells), (200, 200), how)).max() < 1 / 255


def test_a_key_goes_through_the_reductions():
    cells = np.random.default_rng(2).random((200, 200))
    drive("mm", saved(cells), *FLAT, "--frames", 2, "--dump-frames", "f.png", resolution="50x50")
    assert np.array_equal(read_png("f.png")[..., 1] / 255, grey(cells, "--reduce", "max", side=50))


@pytest.mark.portable
@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("zoom", [1, 2])
def test_common_gaps_tint_the_picture_and_are_counted(path, zoom):
    ramp = np.tile(np.linspace(0, 1, 2048, dtype=np.float32), (2048, 1))
    gaps = np.random.default_rng(3).random(ramp.shape) < 0.05
    options = [*FLAT, "--camera", f"0,45,{zoom}", "--dump-frames", "f.png"]
    result = run(saved(np.where(gaps, np.nan, ramp)), *options, resolution="256x256", path=path)
    assert result.report["picture"]["not_finite"] == gaps.sum()
    red, green, _ = read_png("f.png").mean(axis=0).T / 255
    tint = red - green
    assert tint.min() > 0.04
    assert tint.max() < 0.09
    assert np.abs(green / (1 - tint) - 0.5 - np.linspace(-0.5, 0.5, 256) / zoom).max() < 0.01


@pytest.mark.parametrize("path", ENGINES)
def test_rare_data_among_gaps_stays_visible(path):
    cells = np.full((2000, 2000), np.nan, np.float32)
    cells[1005] = np.linspace(0, 1, 2000)
    pixels = frame(saved(cells), *FLAT, resolution="200x200", path=path)
    assert np.abs(pixels[100] / 255 - np.linspace(0, 1, 200)[:, None]).max() < 0.02
    assert count_colour(pixels, NOT_FINITE) == 199 * 200


@pytest.mark.parametrize("view", ["surface", "wire", "points"])
def test_one_gap_shows_in_a_small_picture(view):
    cells = np.zeros((1500, 1500), np.float32)
    for place in [(194, 1191), (34, 753), (700, -1), (-1, 700)]:
        cells[place] = np.nan
        pixels = frame(saved(cells), "--view", view, "--no-hud", "--colormap", "grey", resolution="200x150")
        assert (pixels[..., 0] > pixels[..., 1] + 40).any(), place
        cells[place] = 0


def test_the_overlay_shows_a_count_of_gaps():
    def marked(cells):
        margin = frame(saved(cells), "--view", "flat", "--colormap", "grey", resolution="640x360")[:, 420:]
        return (margin[..., 0] > margin[..., 1] + 80).sum()

    assert marked(SMOOTH) == 0
    assert marked(np.where(X == 3, np.inf, SMOOTH)) > 50


@pytest.mark.parametrize("path", [*ENGINES, "double"])
@pytest.mark.parametrize(
    "cells",
    [
        1737400 + 0.2 * SMOOTH,
        0.7 + 1e-10 * SMOOTH,
        1e-50 * SMOOTH,
        1e39 * (SMOOTH + 2),
        1.7e308 * SMOOTH,
        1e-318 * SMOOTH,
        2**40 + X + 64 * Y,
        -(2**63) + X + Y,
        np.uint64(2**64 - 1) - (X + Y).astype(np.uint64),
        (2**31 - 1 - X).astype(np.int32),
        (1e-37 * SMOOTH).astype(np.float32),
        (1e-42 * SMOOTH).astype(np.float32),
        (1737400 + 4 * SMOOTH).astype(np.float32),
    ],
    ids=lambda cells: f"{cells.dtype}-{cells.max()}",
)
def test_any_finite_data_gives_its_picture_and_its_numbers(path, cells):
    options = [*FLAT, "--frames", 2, "--dump-frames", "f.png"]
    report = drive(["move 21.5 7.5"], saved(cells), *options, resolution="64x64", path=path).report["picture"]
    assert np.abs(read_png("f.png")[..., 1] / 255 - levels(cells)).max() < 1 / 255
    numbers = [*report["range"], report["minimum"], report["maximum"], report["under_pointer"]]
    assert [cells.dtype.type(n) for n in numbers] == [cells.min(), cells.max()] * 2 + [cells[7, 21]]


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("view", ["surface", "flat"])
def test_a_fixed_range_may_be_as_fine_as_the_data(path, view):
    def picture(cells, ends):
        return frame(
            saved(cells), "--view", view, "--no-hud", f"--range={ends}", resolution="160x120", path=path
        )

    cells = 1737400 + 0.2 * SMOOTH
    cells[0, 0] = -1e300
    plain = np.where((X == 0) & (Y == 0), -9, SMOOTH)
    assert np.abs(picture(cells, "1737399.9:1737400.1") - picture(plain, "-0.5:0.5")).mean() < 0.1


@pytest.mark.parametrize("value", [0.0, 1e300, -1e-300, 2**62 + 1])
def test_a_constant_is_in_the_middle_of_the_colours(value):
    assert np.abs(grey(np.full((4, 4), value), side=4) - 0.5).max() < 0.01


@pytest.mark.parametrize("path", ENGINES)
def test_a_field_far_from_zero_keeps_its_block_means(path):
    cells = 2**24 + 2 * (np.random.default_rng(4).random((600, 600)) < 0.3)
    options = [
        "heat",
        "--init",
        saved(cells),
        "--steps-per-frame",
        0,
        *FLAT,
        "--range",
        "auto",
        "--reduce",
        "mean",
    ]
    picture = frame(*options, "--dump-vertices", "v.npy", resolution="100x100", path=path)[..., 1] / 255
    assert np.abs(picture - blocks(levels(cells), (100, 100))).max() < 1 / 255
    assert set(np.load("v.npy")[..., 2].flat) == {2**24, 2**24 + 2}


def random_case(seed):
    """Sparse or dense ones on a slope, in a random type, at an offset and scale that it can hold."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(TYPES[seed % len(TYPES)])
    height, width = (int(2 ** rng.uniform(6, 11)) for _ in range(2))
    ones = rng.random((height, width)) < 10 ** rng.uniform(-2, 0) * 0.99
    steps = np.where(ones, 100, np.linspace(0, rng.integers(100), width).astype(int))
    steps[0, :2] = 0, 100
    if dtype.kind == "f":
        about = np.finfo(dtype)
        size = 2.0 ** rng.integers(about.minexp + about.nmant, about.maxexp)
        offset = int(2 ** rng.uniform(0, about.nmant - 1)) * rng.choice([-1, 0, 1])
        return (size / max(abs(offset), 128) * (offset + steps) / 4).astype(dtype)
    about = np.iinfo(dtype)
    scale = int(((about.max - about.min) // 200) ** rng.random())
    offset = (
        int(rng.choice([0, 1, 1]) * rng.random() * 2**30) * (about.max - about.min - 100 * scale) // 2**30
    )
    return (about.min + offset + scale * steps.astype(object)).astype(dtype)


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("seed", range(44))
def test_random_arrays_against_numpy(path, seed):
    cells = random_case(seed)
    shrink = np.random.default_rng(seed).uniform(1, 8)
    resolution = "x".join(str(max(int(side / shrink), 1)) for side in cells.shape[::-1])
    options = [*FLAT, "--dump-frames", "f.png", "--dump-vertices", "v.npy"]
    report = run(saved(cells), *options, resolution=resolution, path=path).report["picture"]
    pixels = read_png("f.png")
    drawn = (pixels != BACKGROUND).any(axis=-1)
    picture = pixels[drawn.any(axis=1)][:, drawn.any(axis=0), 1] / 255
    assert picture.shape == np.load("v.npy").shape[:2]
    assert area_error(picture, levels(cells)) < 0.05
    assert [cells.dtype.type(end) for end in report["range"]] == [cells.min(), cells.max()]
    assert count_colour(pixels, NOT_FINITE) == report["not_finite"] == 0


def test_compare_is_exact():
    result = call("compare", saved(1e9 + SMOOTH, "a.npy"), saved(1e9 + SMOOTH + 20, "b.npy"), status=1)
    assert float(result.out.split("difference is ")[1].split(",")[0]) == pytest.approx(20)
    result = call("compare", saved([2**62, 5], "a.npy"), saved([2**62 + 1, 5], "b.npy"), status=1)
    assert f"is 1, at row 0, column 0 ({2**62} and {2**62 + 1})" in result.out


def test_a_note_says_when_float32_loses_detail():
    name = saved(1737400 + 0.2 * SMOOTH)
    assert "float32" not in run(name).err
    assert "lost in a dump" in run(name, "--dump-shown", "s.npy").err
    assert np.array_equal(np.load("s.npy"), np.load(name).astype(np.float32))
    assert "lost in a field's state" in run("heat", "--init", name).err
    assert "float32" not in run("heat", "--init", saved(SMOOTH)).err


@pytest.mark.portable
def test_titles_may_be_greek_or_cyrillic():
    def title(name):
        return frame(saved(SMOOTH, f"{name}.npy"), "--view", "flat", resolution="640x360")[:30].tobytes()

    assert len({title(name) for name in "ωψЖ∇ő中"}) == 6
