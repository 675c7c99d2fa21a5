"""What goes with a picture: a mask, a height of its own, and tracers."""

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
    shown,
    written,
)

pytestmark = pytest.mark.portable
RANDOM = np.random.default_rng(17)
BARE = ["--view", "flat", "--no-hud"]
STRIPES = np.array([(77, 82, 92), (117, 122, 133)])


def blank(pixels):
    return (np.abs(pixels[..., None, :] - STRIPES).max(axis=-1) <= 1).any(axis=-1)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_masked_cells_are_striped_and_leave_the_range(path, dtype):
    values, land = RANDOM.integers(-50, 50, (20, 30)).astype(dtype), RANDOM.random((20, 30)) < 0.3
    values[land] = 9999
    np.savez("sea.npz", values=values, land=land)
    options = ["sea.npz", "--show", "values", "--mask", "land", *BARE, "--dump-frames", "frame.png"]
    report = run(*options, "--range", "p5:p95", resolution="240x160", path=path).report["picture"]
    assert (report["blank"], report["not_finite"], report["maximum"]) == (land.sum(), 0, values[~land].max())
    assert report["range"] == pytest.approx(np.percentile(values[~land], [5, 95]))
    pixels = read_png("frame.png")
    assert np.array_equal(blank(pixels), np.kron(land, np.ones((8, 8))))
    assert len(np.unique(pixels[blank(pixels)], axis=0)) == 2


@pytest.mark.parametrize("path", PATHS)
def test_in_a_large_picture_a_nan_beside_land_and_a_thin_wall_both_show(path):
    values, land = np.ones((400, 600), "f4"), np.zeros((400, 600), bool)
    land[:, :305], land[:, 500], values[200, 307] = True, True, np.nan
    np.savez("sea.npz", values=values, land=land)
    pixels = frame("sea.npz:values", "--mask", "sea.npz:land", *BARE, resolution="60x40", path=path)
    assert np.argwhere((pixels == NOT_FINITE).all(axis=-1)).tolist() == [[20, 30]]
    assert blank(pixels[:, :30]).all()
    assert np.abs(pixels[:, 50] - pixels[:, 49]).max(axis=-1).min() > 30


@pytest.mark.parametrize("path", PATHS)
def test_the_cylinder_is_solid_in_the_picture_and_not_in_its_dumps(path):
    options = ["cylinder", "--size", "96x64", "--show"]
    solid = shown(*options, "solid") == 1
    assert 50 < solid.sum() < 90
    assert not shown(*options, "speed", path=path)[solid].any()
    assert np.array_equal(blank(frame(*options, "speed", "--no-hud", resolution="96x64", path=path)), solid)
    assert run(*options, "speed", "--mask", "none", path=path).report["picture"]["blank"] == 0


@pytest.mark.parametrize("path", PATHS)
def test_a_blow_up_under_a_mask_is_still_diagnosed(path):
    assert run("cylinder", "--size", "96x64", "--inject", "non-finite", path=path, status=4).rules == [
        "non-finite"
    ]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("view", ["surface", "wire", "points"])
def test_height_and_colour_are_each_their_own(path, view):
    y, x = np.mgrid[:40, :50]
    hills = np.sin(x / 6) * np.cos(y / 7)
    np.savez("land.npz", hills=hills, far=1e9 + 1e3 * hills, ramp=x)
    options = {"resolution": "240x160", "path": path}
    plain, same, ramp = (
        frame(
            *names.split(),
            "--view",
            view,
            "--no-hud",
            "--colormap",
            "coolwarm",
            "--camera",
            "0,40,1",
            **options,
        )
        for names in (
            "land.npz:hills",
            "land.npz:hills --height land.npz:far",
            "land.npz:ramp --height land.npz:hills",
        )
    )
    drawn = (plain != BACKGROUND).any(axis=-1)
    assert (np.abs(same - plain).max(axis=-1) > 6)[drawn].mean() < 0.01
    assert ((ramp != BACKGROUND).any(axis=-1) != drawn).sum() < 0.01 * drawn.sum()
    redness = np.where(drawn, ramp[..., 0] - ramp[..., 2], 0)
    assert redness[:, :85].min() < -50 < redness[:, 155:].min()
    assert redness[:, :85].max() < 50 < redness.max()


def streaks(u, v, *more, frames=1, side=240, **keywords):
    """How much tracers lighten or darken each frame of a flow over a plain picture."""
    np.savez("flow.npz", plain=0 * u + 0.5, u=u, v=v)
    options = ["flow.npz", "--show", "plain", "--tracers", "u,v", "--no-hud", "--colormap", "grey", *more]
    run(*options, "--frames", frames, "--dump-frames", "f%d.png", resolution=f"{side}x{side}", **keywords)
    return [read_png(f"f{number + 1}.png")[..., 0] - 127.5 for number in range(frames)]


def shift_between(before, after):
    match = np.fft.ifft2(np.fft.fft2(after) * np.conj(np.fft.fft2(before))).real
    return [(place + 120) % 240 - 120 for place in np.unravel_index(match.argmax(), match.shape)]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("unit", [1, 1e-60])
def test_tracers_go_as_far_as_the_flow_carries_them(path, unit):
    even = np.full((120, 120), unit, "f8")
    first, second = streaks(3 * even, even, "--tracer-step", 1.5 / unit, frames=2, path=path)
    assert shift_between(first, second) == [-3, 9]
    assert shift_between(
        *streaks(3 * even, even, "--tracer-step", 1 / unit, "--extent", "cells", frames=2, path=path)
    ) == [2, 6]


@pytest.mark.parametrize("path", PATHS)
def test_tracers_follow_a_turning_flow(path):
    y, x = np.mgrid[:120, :120] - 59.5
    frames = streaks(y, x, "--tracer-step", np.pi / 8, frames=5, path=path)
    inner = np.kron(np.hypot(x, y) < 55, np.ones((2, 2))) > 0
    alike = [np.corrcoef(np.rot90(frames[0], turns)[inner], frames[4][inner])[0, 1] for turns in (1, -1)]
    assert alike[0] > 0.8
    assert abs(alike[1]) < 0.2


@pytest.mark.parametrize("path", PATHS)
def test_an_inlet_does_not_run_bare_and_many_tracers_keep_the_colour(path):
    even = np.ones((120, 120), "f4")
    last = streaks(even, 0 * even, "--tracer-step", 4, "--tracer-count", 50_000, frames=40, path=path)[-1]
    quarters = [part.std() for part in np.hsplit(last, 4)]
    assert min(quarters) > 0.85 * max(quarters) > 10
    assert abs(last.mean()) < 5


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("value", [0, np.nan, np.inf, 3e38])
def test_tracers_stand_any_flow(path, value):
    u = RANDOM.normal(size=(3, 120)).astype("f4")
    u[:, 60:] = value
    frames = streaks(u, u[::-1], "--tracer-step", 1e-3, "--tracer-count", 999, frames=3, path=path)
    assert len(frames) == 3
    assert np.ptp(frames[-1][120]) > 0


def test_a_flows_own_tracers_show_only_where_they_are_wanted():
    def cavity(*more, events=()):
        options = [
            "--size",
            "48x48",
            "--steps-per-frame",
            0,
            "--init",
            "stirred.npy",
            "--dump-frames",
            "f.png",
        ]
        drive(events, "cavity", *options, *more, resolution="400x300")
        return read_png("f.png")[60:250]

    run("cavity", "--size", "48x48", "--steps-per-frame", 500, "--dump-field", "stirred.npy")
    without = cavity("--tracers", "none", events=["turn"])
    assert (cavity(events=["turn"]) != without).mean() > 0.02
    assert np.array_equal(cavity(events=["w"]), without)
    assert np.array_equal(
        cavity("--no-hud", events=["turn"]), cavity("--no-hud", "--tracers", "none", events=["turn"])
    )


def test_tracers_and_the_rest_keep_a_frame_to_one_map():
    report = run(
        "cylinder", "--size", "96x64", "--show", "speed,vorticity", "--frames", 7, path="double"
    ).report
    assert report["calls"] == {"register": 1, "map": 7, "unmap": 7, "unregister": 1}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("DEFAULT(tracers, u)", ["DEFAULT(tracers, x, y)"]),
        ("DEFAULT(tracers, u, w)", ["my.field:2", "what can be shown"]),
        ("DEFAULT(mask, wall)", ["my.field:2", "wall"]),
        ("DEFAULT(tracer_step, dt)", ["my.field:2", "parameter"]),
    ],
)
def test_a_bad_suggestion_is_refused(line, words):
    assert_one_message(run(written(f"CHANNELS(u)\n{line}\nSTEP {{ next.u = u; }}\n"), status=2), *words)


@pytest.mark.parametrize(
    "option", ["--mask other.npy", "--height other.npy", "--tracers other.npy,other.npy"]
)
def test_a_companion_of_another_size_is_refused(option):
    saved(np.zeros((5, 7)), "other.npy")
    assert_one_message(
        run(saved(np.zeros((6, 7))), *option.split(), status=2), option.split()[0], "7x6", "7x5"
    )
    assert count_colour(frame("other.npy", *option.split(), "--no-hud"), BACKGROUND) < 64 * 48


def test_axes_do_not_turn_a_fields_own_flow_over():
    options = [
        "cavity",
        "--size",
        "48x48",
        "--steps-per-frame",
        300,
        "--no-hud",
        "--tracers",
        "ux,uy",
        "--arrows",
        "ux,uy",
    ]
    assert np.array_equal(
        *(frame(*options, "--extent", axes, resolution="200x200") for axes in ("none", "0:1,0:1"))
    )


@pytest.mark.parametrize("path", PATHS)
def test_what_lies_under_blank_cells_changes_nothing(path):
    y, x = np.mgrid[:40, :50].astype("f4")
    land = np.hypot(x - 25, y - 20) < 9
    gaps = np.where(land, np.uint32(0x7FC0D1E5).view("f4"), y)
    for options in (
        "--show y --mask land --height x",
        "--show gaps --arrows x,x",
        "--show gaps --tracers x,x",
    ):
        pictures = []
        for junk in (-9999, 7777):
            np.savez("sea.npz", y=y, gaps=gaps, land=land, x=np.where(land, junk, x))
            pictures.append(frame("sea.npz", *options.split(), "--no-hud", resolution="300x240", path=path))
        assert np.array_equal(*pictures), options


@pytest.mark.parametrize(
    "options",
    [
        "sea.npz:run/depth --mask land",
        "sea.npz:depth --mask run/land",
        "sea.npz:run/stack --show 0 --mask land",
        "sea.npz:run --show depth --mask land",
        "sea.npz:run/depth --mask run/land",
        "sea.npz:run --show depth --mask /run/land",
        "sea.npz:run/depth[::-1] --mask land",
        "sea.npz:run/stack[::-1] --mask land",
        "sea.npz:run/stack[:,::-1] --mask land",
        "sea.npz:run/stack[-1,...,::-1] --mask land",
        "sea.npz:run/stack[-1,::-1] --mask land[::-1]",
        "sea.npz:run[:,::-1] --show stack --mask land",
    ],
)
def test_a_companion_is_looked_for_beside_the_array_that_is_shown(options):
    depth = np.random.default_rng(2).random((6, 8))
    np.savez(
        "sea.npz", depth=depth, **{"run/depth": depth, "run/stack": [depth] * 2, "run/land": depth > 0.7}
    )
    assert run(*options.split()).report["picture"]["maximum"] == pytest.approx(depth[depth <= 0.7].max())


def test_a_shared_index_that_would_mean_other_axes_is_refused():
    np.savez("sea.npz", land=np.ones((6, 8)), depth=np.ones((2, 6, 8)))
    assert_one_message(run("sea.npz[:, ::-1]", "--show", "land,depth", status=2), "its own index")
    run("sea.npz[..., ::-1]", "--show", "land,depth")
