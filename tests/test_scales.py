"""Scales, percentiles, colour maps, axes and themes, against NumPy."""

import fieldscope
import numpy as np
import pytest
from harness import BACKGROUND, ROOT, SANITIZED, assert_one_message, call, drive, frame, run, saved, written
from harness import PATHS as ALL_PATHS

PATHS = [path for path in ALL_PATHS if "staged" not in str(path)]
RANDOM = np.random.default_rng(4)
TYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
FLAT = ["--view", "flat", "--no-hud", "--colormap", "grey"]


def grey(cells, *options, **keywords):
    height, width = cells.shape
    return frame(saved(cells), *FLAT, *options, resolution=f"{width}x{height}", **keywords)[..., 1] / 255


def levels(values):
    return (values - values.min()) / np.ptp(values)


def range_of(cells, *options, **keywords):
    return run(saved(cells), *options, **keywords).report["picture"]["range"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("f4", -9, 3), ("f4", -30, 25), ("f8", 200, 240), ("u8", 0, 18)]
)
def test_log(path, dtype, low, high):
    cells = (10 ** RANDOM.uniform(low, high, (48, 64))).astype(dtype)
    assert (
        np.abs(grey(cells, "--scale", "log", path=path) - levels(np.log10(cells.astype(float)))).max() < 0.01
    )


@pytest.mark.parametrize("path", PATHS)
def test_log_leaves_what_is_not_positive_out_of_its_range(path):
    cells = (10 ** RANDOM.uniform(-6, 0, (48, 64))).astype("f4")
    cells[3], cells[7] = 0, -5
    assert range_of(cells, "--scale", "log", path=path) == pytest.approx(
        [cells[cells > 0].min(), cells.max()]
    )
    assert (grey(cells, "--scale", "log", path=path)[[3, 7]] == 0).all()


@pytest.mark.parametrize("scale", ["log", "symlog", "symlog:1e300"])
@pytest.mark.parametrize("span", [1e-12, 1e-6, 0.009, 0.011])
def test_a_narrow_range_keeps_its_detail(scale, span):
    ramp = levels(RANDOM.random((48, 64)))
    assert np.abs(grey(101325 * (1 + span * ramp), "--scale", scale) - ramp).max() < 0.01


def test_a_suggested_range_from_zero_starts_at_the_least_positive_value():
    text = "CHANNELS(u)\nDEFAULT(range, 0:100)\nINIT { next.u = x > 3 ? 50 : 0.001f; }\nSTEP { }\n"
    assert run(written(text), "--scale", "log").report["picture"]["range"] == pytest.approx([0.001, 100])


@pytest.mark.parametrize("path", PATHS)
def test_symlog(path):
    cells = (RANDOM.choice([-1, 1], (48, 64)) * 10 ** RANDOM.uniform(-5, 3, (48, 64))).astype("f4")
    expected = levels(np.sign(cells) * np.log10(1 + np.abs(cells) / 0.01))
    assert np.abs(grey(cells, "--scale", "symlog:0.01", path=path) - expected).max() < 0.01


@pytest.mark.parametrize("path", PATHS)
def test_a_blocks_mean_comes_before_the_scale(path):
    cells = np.kron(10 ** RANDOM.uniform(-6, 0, (12, 16)), np.ones((64, 64))) * RANDOM.exponential(
        size=(768, 1024)
    )
    options = ["--scale", "log", "--range", "1e-8:10", "--reduce", "mean"]
    picture = frame(saved(cells), *FLAT, *options, path=path)[..., 1] / 255
    assert np.abs(picture - (np.log10(cells.reshape(48, 16, 64, 16).mean((1, 3))) + 8) / 9).max() < 0.01


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dtype", TYPES)
def test_percentiles_of_every_type(path, dtype):
    if dtype[0] == "f":
        cells = RANDOM.standard_t(3, (131, 257)).astype(dtype)
        cells[5, 5], cells[6] = np.inf, np.nan
    else:
        cells = RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (131, 257), dtype)
    expected = np.percentile(cells[np.isfinite(cells)].astype(float), [2.5, 99])
    assert range_of(cells, "--range", "p2.5:p99", path=path) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("path", PATHS)
def test_percentiles_of_a_running_field(path):
    options = ["--size", "150x70", "--frames", 3, "--range", "p10:p90", "--dump-shown", "shown.npy"]
    found = run("ripple", *options, path=path).report["picture"]["range"]
    assert found == pytest.approx(np.percentile(np.load("shown.npy"), [10, 90]), rel=1e-5)


@pytest.mark.parametrize("value", [np.nan, 0, -3])
@pytest.mark.parametrize("options", [["--scale", "log"], ["--scale", "symlog"], ["--range", "p1:p99"]])
def test_nothing_to_scale_is_still_drawn(value, options):
    pixels = frame(saved(np.full((48, 64), value, "f4")), *FLAT, *options)
    assert len(np.unique(pixels.reshape(-1, pixels.shape[-1]), axis=0)) == 1


def test_keys_change_the_scale_and_the_range():
    cells = (10 ** RANDOM.uniform(-6, 0, (48, 64))).astype("f4")
    picture = drive("lp", saved(cells), "--frames", 3).report["picture"]
    assert picture["scale"] == "log"
    assert picture["range"] == pytest.approx(np.percentile(cells, [1, 99]), rel=1e-5)


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "assets/colormaps").iterdir()))
def test_every_map_has_a_reverse(name):
    ramp = np.tile(np.linspace(0, 1, 64), (48, 1))
    forward, back = (
        frame(saved(ramp), *FLAT[:3], "--colormap", name + end).astype(int) for end in ("", "_r")
    )
    assert np.abs(forward - back[:, ::-1]).max() <= 6 < np.abs(forward - back).max()
    assert name in call("list", "colormaps").out


def test_a_short_bar_still_gives_its_scale():
    """Of round ticks, only 0 fits on it, and that is in the middle of both ranges."""
    options = [saved(np.zeros((20, 24))), "--view", "flat", "--range"]
    assert not np.array_equal(*(frame(*options, ends, resolution="400x170") for ends in ("-3:3", "-4:4")))


def test_ticks_are_where_their_values_are():
    """With x from -1 to 3, the tick for 0 is a quarter of the way along."""
    options = ["--view", "flat", "--colormap", "turbo", "--theme", "light", "--extent", "-1:3,0:3"]
    pixels = frame(saved(np.zeros((30, 40))), *options, resolution="800x600")[..., :3].astype(int)
    field = (pixels == pixels[300, 400]).all(-1)
    rows, columns = np.flatnonzero(field.sum(1) > 200), np.flatnonzero(field.sum(0) > 200)
    ticks = np.flatnonzero(pixels[rows[-1] + 4].min(-1) < 200)
    values = -1 + 4 * (
        ticks[(ticks >= columns[0] - 2) & (ticks <= columns[-1] + 2)] + 0.5 - columns[0]
    ) / len(columns)
    assert np.abs(2 * values - np.round(2 * values)).max() < 0.03
    assert {-1, 0, 1, 2, 3} <= set(np.round(values, 1))


def test_themes():
    corners = [tuple(frame("heat", "--no-hud", "--theme", theme)[0, 0, :3]) for theme in ("dark", "light")]
    assert corners == [BACKGROUND, (255, 255, 255)]


TAB = "key 261"
OWN = """CHANNELS(u, v)
DEFAULT(u.range, -2:2)
DEFAULT(v.scale, log)
INIT { next.u = 1; next.v = 5; }
STEP { }
"""


def test_each_quantity_has_its_own_suggestions():
    def look(events, *options):
        picture = drive(events, written(OWN), "--frames", 2, *options).report["picture"]
        return picture["scale"], picture["range"] == [-2, 2]

    assert look([]) == look([TAB, TAB]) == ("linear", True)
    assert look([TAB]) == look([], "--show", "v") == ("log", False)
    assert look([], "--range", "0:1") == ("linear", False)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("w.range, 0:1", "there is no 'w'"),
        ("u.size, 4x4", "its own colormap, range and scale"),
        ("v.colormap, jet", "DEFAULT(v.colormap, jet)"),
    ],
)
def test_bad_suggestions(line, words):
    assert_one_message(run(written(f"{OWN}DEFAULT({line})\n"), status=2), "my.field:6", words)


@pytest.mark.parametrize(
    "options",
    [
        ["--range", "p99:p1"],
        ["--range", "p1:p101"],
        ["--scale", "symlog:0"],
        ["--scale", "log", "--range", "0:1"],
        ["--scale", "log", "--range", "1e-100:1e100"],
        ["--extent", "0:0,0:1"],
        ["--extent", "0:1,"],
        ["--theme", "blue"],
        ["--label", "x" * 64],
    ],
)
def test_bad_options(options):
    assert_one_message(run("heat", *options, status=2), options[0])


@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
def test_an_open_view_can_be_changed():
    cells = (10 ** RANDOM.uniform(-6, 0, (48, 64))).astype("f4")
    settings = {"view": "flat", "colormap": "rdbu_r", "scale": "log", "range": "p5:p95", "theme": "light"}
    settings |= {"extent": (0, 4, 3, 0), "label": "λ", "title": "stress"}
    with fieldscope.View(headless=True, resolution=(400, 300), transfer="host", **settings) as view:
        view.show(cells)
        view.save("opened.png")
    with fieldscope.View(headless=True, resolution=(400, 300), transfer="host") as view:
        view.set(**settings)
        for bad in ({"scale": "cubic"}, {"colour": "red"}, {"extent": (1, 2, 3)}):
            with pytest.raises(fieldscope.BadArgumentError, match=next(iter(bad))):
                view.set(**bad)
        view.show(cells)
        view.save("changed.png")
        call("compare", "opened.png", "changed.png")
        view.set(hud=False, colormap="grey", range=(1e-6, 1))
        view.show(cells)
        assert view.frame()[3, 3, 1] / 255 == pytest.approx(1 + np.log10(cells[0, 0]) / 6, abs=0.01)
