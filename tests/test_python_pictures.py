"""Panes, arrows, sliders, plots and video, from Python."""

import functools
import os
import shutil
import subprocess
import sys
import time
import warnings
from pathlib import Path

import fieldscope
import numpy as np
import pytest
from desktop import Window, wait_for
from fieldscope import Pane
from harness import ROOT, SANITIZED, environment, frame, saved
from serving import Served, Watcher

pytestmark = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
BATCH = np.random.default_rng(3).random((3, 20, 24))


def bare(width=360, **options):
    return fieldscope.View(headless=True, resolution=(width, 100), view="flat", hud=False, **options)


def picture(view, shown):
    view.show(shown)
    return view.frame()


def test_every_way_to_give_panes_draws_what_the_program_does():
    expected = frame(saved(BATCH), "--show", "0,1,2", "--view", "flat", "--no-hud", resolution="360x100")
    reversed_batch = BATCH[::-1].copy()[::-1]
    with bare() as view:
        for shown in (
            BATCH,
            BATCH[:, None],
            reversed_batch,
            np.asfortranarray(BATCH),
            list(BATCH),
            dict(enumerate(BATCH)),
            {"one": Pane(BATCH[0]), "rest": BATCH[1:]},
        ):
            assert np.array_equal(picture(view, shown), expected)
            view.show(BATCH[0])


def test_a_panes_settings_are_those_of_a_view():
    settings = {"colormap": "magma", "range": (0.01, 0.5), "scale": "log"}
    with bare(240) as view, bare(120) as plain, bare(120, **settings) as styled:
        expected = np.hstack([picture(plain, BATCH[0]), picture(styled, BATCH[1])])
        assert np.array_equal(picture(view, {"a": BATCH[0], "b": Pane(BATCH[1], **settings)}), expected)


def test_a_pane_with_a_range_or_scale_of_its_own_shares_none():
    truth, guess, error = BATCH[0], 3 * BATCH[1], 100 * BATCH[2]
    ends = (min(truth.min(), guess.min()), guess.max())
    with bare(range="shared") as view, bare() as plain:
        for own in (
            Pane(error, range="auto"),
            Pane(error, scale="log"),
            Pane(error, range=(0, 50)),
            Pane(error, range="shared:p1:p99"),
        ):
            expected = picture(plain, [Pane(truth, range=ends), Pane(guess, range=ends), own])
            assert np.array_equal(picture(view, [truth, guess, own]), expected)


def test_symlog_scales_of_other_thresholds_share_no_range():
    panes = [Pane(BATCH[0], scale="symlog:0.01"), Pane(9 * BATCH[1], scale="symlog:1")]
    with bare(240, range="shared") as view, bare(240) as plain:
        assert np.array_equal(picture(view, panes), picture(plain, panes))


def test_curves_of_unequal_length_are_panes():
    with bare(240) as view:
        view.set(view="line")
        curves = [BATCH[0, 0], BATCH[0, :, 0]]
        assert np.array_equal(picture(view, curves), picture(view, dict(enumerate(curves))))


def test_a_plot_against_the_callers_own_x():
    def plotted(*points):
        with fieldscope.View(headless=True, view="flat") as view:
            for x, value in points:
                view.plot(x, loss=value)
            return picture(view, BATCH[0])

    counted = plotted((None, 3), (None, 1), (None, 2))
    assert np.array_equal(plotted((7, 9), (0, 3), (1, 1), (1, 5), (2, 2)), counted)
    assert not np.array_equal(plotted((0, 3), (1, 1), (5, 2)), counted)


def test_a_field_and_its_arrays_as_panes():
    with fieldscope.Field("gray-scott", size=(24, 20)) as field, bare(240) as view:
        expected = picture(view, [np.array(field["u"]), np.array(field["v"])])
        assert np.array_equal(picture(view, {"u": field["u"], "v": field["v"]}), expected)


def test_arrows_in_each_form():
    options = [saved(BATCH), "--show", 0, "--arrows", "1,2", "--no-hud", "--arrow-scale", 2]
    expected = frame(*options, resolution="360x100")
    with bare(arrow_scale=2) as view:
        assert not np.array_equal(picture(view, BATCH[0]), expected)
        for arrows in ((BATCH[1], BATCH[2]), BATCH[1:], np.dstack(BATCH[1:])):
            assert np.array_equal(picture(view, Pane(BATCH[0], arrows=arrows)), expected)


@pytest.mark.parametrize(
    ("shown", "error", "words"),
    [
        ({}, ValueError, "1 to 16 panes, not 0"),
        (dict.fromkeys(range(17), BATCH[0]), ValueError, "not 17"),
        (np.ones((17, 8, 8)), ValueError, r"a\[:16\]"),
        (np.ones((8, 8, 3)), ValueError, "colours, vectors or a batch"),
        (np.ones((2, 3, 8, 8)), ValueError, r"\(2, 3, 8, 8\)"),
        ({"a": BATCH[0], "b": "text"}, TypeError, "pane 'b'"),
        ({"a": Pane(BATCH[0], colormap="jam")}, ValueError, "colormap 'jam'"),
        (Pane(BATCH[0], arrows=(BATCH[0], None)), TypeError, "arrows: "),
        (Pane(BATCH[0], arrows=BATCH), ValueError, "arrows: it must be"),
        (Pane(BATCH[0], arrows=BATCH[1:, :5]), ValueError, "24 x 5"),
    ],
)
def test_what_cannot_be_shown_leaves_the_view_usable(shown, error, words):
    with bare() as view:
        before = picture(view, BATCH)
        with pytest.raises(error, match=words):
            view.show(shown)
        assert np.array_equal(picture(view, BATCH), before)


def test_a_slider_can_be_set_and_outlives_its_view():
    with bare() as view:
        rate = view.slider("rate", 0.001, 1, value=0.1)
        assert (rate.value, view.slider("other", 2, 3).value) == (0.1, 2)
        rate.value = 0.5
        with pytest.raises(ValueError, match="cannot be 2"):
            rate.value = 2
    assert float(rate) == 0.5


def test_a_plot_after_the_last_show_is_in_the_frame():
    with fieldscope.View(headless=True) as early, fieldscope.View(headless=True, view="flat") as late:
        early.set(view="flat")
        for view in (early, late):
            view.plot(loss=np.float32(1))
        late.show(BATCH[0])
        before = late.frame()
        for view in (early, late):
            view.plot(loss=np.ones((1, 1)) / 2)
        assert np.array_equal(picture(early, BATCH[0]), late.frame())
        assert not np.array_equal(before, late.frame())
        with pytest.raises(ValueError, match="loss must be one real number"):
            late.plot(loss=BATCH)


STEERED = """
import fieldscope, numpy
with fieldscope.View("steered", resolution=(900, 500)) as view:
    rate = view.slider("rate", 0, 1, value=0.5)
    seen = None
    while view.show(numpy.eye(8)):
        if rate.value != seen:
            seen = rate.value
            print(seen, flush=True)
"""


def test_a_slider_in_a_real_window(display):
    with Window(
        [sys.executable, "-c", STEERED], environment(DISPLAY=display, PYTHONPATH=ROOT / "python"), "steered"
    ) as window:
        window.drag((700, 98), (899, 98))
        window.wait_for_text("1.0")
        window.move(20, 20)
        window.keys("Return", "0", "period", "2", "q", "BackSpace", "5", "Return")
        window.wait_for_text("0.25")


def greys_of(path):
    decode = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(-1, 100, 360, 3)[:, 50, 180, 0]


@needs_ffmpeg
@pytest.mark.parametrize("more", [{}, {"serve": True}])
def test_a_video_has_a_frame_for_each_show(monkeypatch, more):
    path = Path("-a b.mp4").absolute()
    with bare(colormap="gray", range=(0, 255), record=path.name, **more) as view:
        monkeypatch.chdir("/")
        for level in range(0, 250, 10):
            view.show(np.full((2, 2), level))
            view.frame()
        time.sleep(0.4)
    assert greys_of(path) == pytest.approx(range(0, 250, 10), abs=3)


@needs_ffmpeg
def test_a_fork_that_lives_on_does_not_hold_up_the_video():
    script = """
import fieldscope, os
view = fieldscope.View(headless=True, resolution=(360, 100), record="v.mp4")
view.show([[1]])
reader, writer = os.pipe()
if os.fork() == 0:
    view.close(), os.close(writer), os.read(reader, 1), os._exit(0)
view.show([[2]])
view.close()
"""
    subprocess.run(
        [sys.executable, "-c", script], env=environment(PYTHONPATH=ROOT / "python"), check=True, timeout=60
    )
    assert len(greys_of("v.mp4")) == 2


@needs_ffmpeg
def test_a_video_that_cannot_be_written_raises_and_leaves_the_old_one(monkeypatch):
    with pytest.raises(ValueError, match="mp4"):
        bare(record="v.txt")
    with pytest.raises(fieldscope.Error, match="nowhere"):
        bare(record="nowhere/v.mp4")
    Path("v.mp4").write_text("old")
    Path("ffmpeg").write_text('#!/bin/sh\n[ "$1" = -version ] || { cat >/dev/null; echo no room; exit 1; }\n')
    Path("ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    with pytest.raises(fieldscope.Error, match="no room"), bare(record="v.mp4") as view:
        view.show(BATCH)
    assert Path("v.mp4").read_text() == "old"


def everything(convert):
    """Each kind and companion, with arrays that `convert` may put on a GPU."""
    random = np.random.default_rng(4)
    image, flow = random.integers(0, 256, (200, 300, 4), np.uint8), random.normal(size=(2, 200, 300))
    plain, land = random.random((200, 300), "f4"), random.random((200, 300)) < 0.2
    waves = convert(flow[0] + 1j * flow[1])
    return {
        "image": convert(image),
        "planes": Pane(convert(np.moveaxis(image[..., :3] / 255, 2, 0).astype("f2")), kind="rgb"),
        "waves": Pane(waves.conj(), scale="log"),
        "vector": Pane(convert(flow), kind="vector", mask=convert(land)),
        "traced": Pane(convert(plain), tracers=flow, mask=land),
        "raised": Pane(plain, height=convert(flow[0]), mask=convert(land), range="p5:p95"),
        "points": Pane(convert(random.normal(size=(5000, 4))), kind="points"),
        "gaps": convert(np.where(land, fieldscope.MISSING, flow[1])),
    }


@pytest.mark.gpu
@pytest.mark.parametrize("mode", ["flat", "surface"])
def test_every_kind_is_the_same_from_the_gpu(mode):
    torch = pytest.importorskip("torch")
    pictures = []
    for convert, transfer in ((np.asarray, "host"), (lambda a: torch.from_numpy(a).cuda(), "zero-copy")):
        with fieldscope.View(
            headless=True, resolution=(900, 100), view=mode, hud=False, transfer=transfer
        ) as view:
            pictures.append(picture(view, everything(convert)).astype(int))
    for on_cpu, on_gpu in zip(*(np.hsplit(pixels, 9) for pixels in pictures)):
        assert on_cpu.std() > 5
        assert (np.abs(on_cpu - on_gpu).max(axis=-1) > 6).mean() < 0.01


@pytest.mark.parametrize("mode", ["flat", "surface"])
def test_kinds_side_by_side_are_as_they_are_alone(mode):
    """But for arrows and tracers, which are finer among many panes, and surfaces, which are coarser."""
    panes = {title: pane for title, pane in everything(np.asarray).items() if title != "waves"}
    options = {"headless": True, "view": mode, "hud": False}
    with fieldscope.View(resolution=(7 * 96, 96), **options) as view:
        together = np.hsplit(picture(view, panes).astype(int), 7)
    for column, (title, pane) in zip(together, panes.items()):
        with fieldscope.View(resolution=(96, 96), **options) as view:
            if title in ("image", "planes", "points") or (
                mode == "flat" and title not in ("vector", "traced")
            ):
                assert np.abs(picture(view, pane) - column).max() <= 1, title


def test_kinds_from_python_are_those_of_the_program():
    random = np.random.default_rng(5)
    image = random.integers(0, 256, (100, 120, 3), np.uint8)
    waves, points = (random.normal(size=(50, 60, 2)) @ [1, 1j]).astype("c8"), random.random((50, 3))
    with bare(120) as view:
        assert np.array_equal(picture(view, image), image)
        assert np.array_equal(picture(view, Pane(np.moveaxis(image, 2, 0) / 255, kind="rgb")), image)
        for shown, array, more in (
            (waves, waves, []),
            (Pane(points, kind="points"), points, ["--as", "points"]),
        ):
            expected = frame(saved(array), "--view", "flat", "--no-hud", *more, resolution="120x100")
            assert np.array_equal(picture(view, shown), expected)
    with bare(240) as view:
        assert np.array_equal(
            picture(view, Pane(np.stack([image, ~image]), kind="rgb")), np.hstack([image, ~image])
        )


def test_a_masked_array_is_blank_and_not_a_blow_up():
    land = BATCH[1] < 0.3
    with bare() as view:
        expected = picture(view, Pane(BATCH[0], mask=land))
        for dtype in ("f8", "f4"):
            assert (
                np.abs(picture(view, np.ma.array(BATCH[0], dtype, mask=land)) - expected.astype(int)).max()
                <= 1
            )
        assert not np.array_equal(picture(view, np.where(land, np.nan, BATCH[0])), expected)


def test_tracers_turn_a_view_flat_and_move_with_each_show():
    flow = Pane(BATCH[0], tracers=(BATCH[1], BATCH[2]))
    with bare() as flat, fieldscope.View(headless=True, resolution=(360, 100), hud=False) as view:
        first = picture(view, flow)
        assert np.array_equal(first, picture(flat, flow))
        assert not np.array_equal(picture(view, flow), first)


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        (Pane(BATCH[0], kind="rgb"), r"\(H, W, 3 or 4\).*\(20, 24\)"),
        (Pane(BATCH, kind="photo"), "scalar, rgb, vector, points"),
        (np.zeros((20, 24, 3)), "kind='rgb'"),
        (Pane(BATCH[0], mask=BATCH[0].T), "the mask: it is 20 x 24"),
        (Pane(BATCH[0], height=BATCH[0] * 1j), "height: .*real"),
        (Pane(BATCH, kind="rgb", tracers=BATCH[:2]), "keeps its own colours"),
    ],
)
def test_a_pane_that_cannot_be_drawn_says_why(shown, words):
    with bare() as view, pytest.raises((ValueError, TypeError), match=words):
        view.show(shown)


@pytest.mark.parametrize(("dtype", "channels"), [("u1", 3), ("u1", 4), ("i2", 3)])
def test_masked_integer_colours_run_to_255(dtype, channels):
    dim = np.full((10, 36, channels), 2 if channels == 4 else 100, dtype)
    masked = np.ma.array(dim)
    masked[0, 0] = np.ma.masked
    with bare() as view:
        expected = picture(view, Pane(dim, kind="rgb"))
        assert np.array_equal(picture(view, Pane(masked, kind="rgb"))[10:], expected[10:])


def test_a_view_opens_with_a_camera_and_a_relief():
    options = ["--camera", "70,20,1.5", "--relief", 0.5, "--no-hud"]
    expected = frame(saved(BATCH[0]), *options, resolution="120x100")
    with fieldscope.View(
        headless=True, resolution=(120, 100), hud=False, transfer="host", camera=(70, 20, 1.5), relief=0.5
    ) as view:
        assert np.array_equal(picture(view, BATCH[0]), expected)


SIZE = (900, 600)  # at which text has its usual size
WAITS = "The change waits for the next show"
CUBE = np.arange(24.0).reshape(2, 3, 4)
CORNERS = np.array([[0, 0, 0], [1, 0, 0.5], [0, 1, 0.5], [1, 1, 1], [0.3, 0.6, 0.7], [0.8, 0.2, 0.1]])


def with_overlay(shown, **options):
    with fieldscope.View(headless=True, resolution=SIZE, **options) as view:
        return picture(view, shown)


def ink(pixels):
    return pixels.max(axis=-1).astype(float)


@functools.cache
def lettering(text):
    """As a pane's title has it."""
    with fieldscope.View(headless=True, resolution=SIZE, view="flat") as view:
        titled, blank = (ink(picture(view, {title: np.ones((1, 2))})) for title in (text, " "))
    rows, columns = np.nonzero(titled != blank)
    return (titled - blank)[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def find_text(pixels, text):
    """The top and left of that text, in any colour on a plain ground; or None."""
    wanted, seen = lettering(text) - lettering(text).mean(), ink(pixels)

    def sums(values, weights):
        return np.fft.irfft2(np.fft.rfft2(values) * np.conj(np.fft.rfft2(weights, seen.shape)), seen.shape)

    window = np.ones_like(wanted)
    spread = sums(seen**2, window) - sums(seen, window) ** 2 / window.size
    likeness = sums(seen, wanted) / np.sqrt(np.maximum(spread, 1) * (wanted**2).sum())
    return np.unravel_index(likeness.argmax(), seen.shape) if likeness.max() > 0.995 else None


def between_shows(shown, steps, **options):
    """What a watcher sees after each list of messages, and then with a show."""
    with fieldscope.View(serve=True, resolution=(700, 400), **options) as view:
        view.show(shown, force=True)
        watcher, seen = Watcher(view.url), []
        for messages in steps:
            watcher.say(*messages)
            wait_for(lambda: (p := watcher.at_rest()).shape[0] == SIZE[1] and not seen.append(p), "a picture")
        view.show(shown, force=True)
        return [*seen, view.frame()]


RESIZE = "size {} {} 100".format(*SIZE)


@pytest.mark.parametrize(
    ("shown", "view"),
    [
        (Pane(CUBE, kind="volume"), "slices"),
        (Pane(CORNERS, kind="points"), "surface"),
        (Pane(CORNERS, kind="points"), "flat"),
        (Pane(CUBE[0], tracers=(0 * CUBE[0], 0 * CUBE[0])), "flat"),
    ],
    ids=["slices", "box", "scatter", "tracers"],
)
def test_a_resize_between_shows_keeps_things_at_their_coordinates(shown, view):
    def bounds(pixels):
        rows, columns = np.nonzero(np.ptp(pixels[60:530, :750], axis=-1) > 60)
        return np.array([rows.min(), rows.max(), columns.min(), columns.max()])

    resized, fresh = between_shows(shown, [[RESIZE]], view=view, colormap="plasma")
    assert np.abs(bounds(resized) - bounds(fresh)).max() <= 4  # dots grow with the picture
    assert not find_text(resized, WAITS)


def test_a_change_that_waits_for_a_show_says_so_and_leaves_the_bar_true():
    steps = [[RESIZE], [f"key {ord(key)}" for key in "cuv"]]
    before, waiting, fresh = between_shows(CUBE, steps, view="volume")
    assert find_text(waiting, WAITS)
    assert find_text(waiting, "volume, opacity 1")
    assert np.array_equal(waiting[110:450], before[110:450])
    assert find_text(fresh, "isosurface at")


@pytest.mark.parametrize(("kind", "waits"), [("points", True), ("scalar", False)])
def test_only_a_2d_array_follows_the_wheel_between_shows(kind, waits):
    _, zoomed, _ = between_shows(Pane(CORNERS, kind=kind), [[RESIZE], ["scroll 100", f"key {ord('c')}"]])
    assert bool(find_text(zoomed, WAITS)) == waits


@pytest.mark.parametrize("view", ["flat", "surface"])
def test_zooming_out_between_shows_says_that_cells_are_missing(view):
    shown = np.random.default_rng(0).random((200, 200))
    (whole, _) = between_shows(shown, [[RESIZE, f"key {ord('z')}"]], view=view, camera=(24, 38, 12))
    assert find_text(whole, WAITS)


@pytest.mark.parametrize(
    ("low", "fixed", "waits"), [(-3, None, True), (1, None, False), (-3, (-3, 9), False)]
)
def test_a_diverging_map_waits_if_it_would_move_the_range(low, fixed, waits):
    with fieldscope.View(headless=True, view="flat", resolution=(300, 200), hud=False, range=fixed) as view:
        shown = CUBE[0] + low
        before = picture(view, shown)
        view.set(colormap="coolwarm")
        with pytest.warns(RuntimeWarning, match="show the array again"):
            between = view.frame()
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            after = picture(view, shown)
    assert not np.array_equal(before, after)
    assert np.array_equal(between, before if waits else after)


def test_none_puts_the_camera_and_the_relief_back():
    with fieldscope.View(headless=True, resolution=(120, 100), hud=False) as view:
        usual = picture(view, BATCH[0])
        view.set(camera=(70, 20, 2), relief=0.6)
        assert not np.array_equal(picture(view, BATCH[0]), usual)
        view.set(camera=None, relief=None)
        assert np.array_equal(picture(view, BATCH[0]), usual)


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        (CUBE[0] * 1j, "pairs of float64"),
        (np.ma.masked_equal(np.arange(90, dtype="u1").reshape(5, 6, 3), 0), "integers in"),
    ],
)
def test_the_header_does_not_name_a_type_that_the_array_lacks(shown, words):
    with fieldscope.View(headless=True, resolution=SIZE, view="flat") as view:
        assert find_text(picture(view, shown), words)


def test_points_are_counted_and_say_when_they_are_not_to_scale():
    for stretch, box, says in [
        (1, None, False),
        (1, (1, 1, 2), True),
        (2, (1, 1, 2), False),
        (0.01, None, True),
    ]:
        pixels = with_overlay(Pane(CORNERS * [1, 1, stretch], kind="points"), box=box)
        assert bool(find_text(pixels, "not to scale")) == says
    assert find_text(pixels[:40], "6 points")


FLOW = {"arrows": (CUBE, CUBE), "tracers": (CUBE, CUBE), "height": CUBE}
HALF = "0:0.4,0:1,0:1"


@pytest.mark.parametrize(
    ("shown", "options", "words"),
    [
        (Pane(CUBE, **FLOW), {"view": "slices", "profile": "row"}, "view: arrows, tracers, height, profile"),
        (Pane(CORNERS, kind="points"), {"view": "flat", "clip": HALF, "opacity": 2}, "view: clip, opacity"),
        (Pane(CUBE[0], height=CUBE[0]), {"view": "line"}, "not in this view: height"),
        (Pane(CORNERS, kind="points"), {"reduce": "max"}, "not in this view: reduce"),
        (Pane(CORNERS, kind="points"), {"reduce": "min", "view": "flat"}, "lowest on top"),
        (Pane(CUBE[0], height=np.where(CUBE[0] < 2, np.nan, CUBE[0])), {}, "and 2 NaN/inf"),
        (np.zeros((2, 900, 900), "f4"), {"view": "slices"}, "mean of each pixel's cells"),
        (np.zeros((2, 900, 900), "f4"), {"view": "slices", "reduce": "max"}, "maximum of each pixel's"),
        (CUBE, {"view": "iso", "reduce": "max"}, "not in this view: reduce"),
        (CUBE, {"view": "slices", "clip": HALF}, "x outside the clip: slices"),
    ],
)
def test_what_a_view_leaves_out_is_named(shown, options, words):
    assert find_text(with_overlay(shown, **options), words)


def arrow_ink(shown, **options):
    with fieldscope.View(headless=True, resolution=(600, 400), view="flat", hud=False, **options) as view:
        return picture(view, shown).min(axis=-1) > 180


def test_arrows_stand_on_the_open_cells_of_their_blocks():
    solid, ones = np.ones((400, 600), bool), np.ones((400, 600))
    solid[196:204] = False
    rows, _ = np.nonzero(arrow_ink(Pane(ones, arrows=(ones, 0 * ones), mask=solid)))
    assert rows.size > 200
    assert ((rows >= 196) & (rows < 204)).mean() > 0.8


def test_arrows_follow_an_x_axis_that_falls():
    ones = np.ones((40, 60))
    leftward = arrow_ink(Pane(ones, arrows=(-ones, ones)))
    assert np.array_equal(arrow_ink(Pane(ones, arrows=(ones, ones)), extent=(60, 0)), leftward)
    assert not np.array_equal(arrow_ink(Pane(ones, arrows=(ones, ones)), extent=(0, 60)), leftward)


def test_one_spike_past_a_curves_range_is_marked():
    def amber(spike):
        signal = np.zeros(100_000)
        signal[30_000] = spike
        pixels = with_overlay(signal, view="line", range=(-1, 1))[50:-50].astype(int)
        return int((pixels[..., 0] - pixels[..., 2] > 100).sum())

    assert amber(0.9) == 0
    assert min(amber(5), amber(-5)) >= 5


def test_a_long_caption_is_clear_of_the_colour_bar():
    wide = CUBE.reshape(4, 6)
    with fieldscope.View(headless=True, resolution=SIZE) as view:
        view.slider("narrows the panes", 0, 1)
        pixels = picture(view, dict.fromkeys("abcd", Pane(wide, tracers=(wide, wide))))[:310, :290]
    caption, lowest = find_text(pixels, "tracers, y up, not to time"), find_text(pixels, "min 0")
    assert caption[0] > lowest[0] + 12


def test_the_help_is_whole_and_v_owns_up_to_a_flat_image():
    with Served(saved(np.zeros((4, 6, 3))), "--as", "rgb", "--resolution", "{}x{}".format(*SIZE)) as run:
        watcher = Watcher(run.url)
        watcher.at_rest()
        for key, words in [("h", "previous or next slice or file"), ("hv", "a colour image stays flat")]:
            watcher.say(*(f"key {ord(each)}" for each in key))
            assert find_text(watcher.at_rest(), words)
