"""Headless frames. `scripts/update-golden` writes the golden images again."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    ALL_PATHS,
    BACKGROUND,
    ENGINES,
    FIELDS,
    GPU,
    NOT_FINITE,
    ROOT,
    WINE,
    assert_ordered_teardown,
    count_colour,
    frame,
    read_png,
    run,
    saved,
    transfer_of,
)
from PIL import Image

GOLDEN = ROOT / "tests" / "golden"
VIEWS = ["surface", "flat", "wire", "points"]
STEPS = {"ripple": 9, "heat": 5, "wave": 25, "gray-scott": 500, "cavity": 400, "cylinder": 500}
STEPS |= {"cahn-hilliard": 3000, "acoustic": 130}
SETTINGS = {"acoustic": ["--set", "sponge=4", "--set", "period=12"]}
pytestmark = pytest.mark.portable


def mismatch(actual, golden):
    """Why two frames differ, or None. Rasterisers may disagree on a few pixels along edges."""
    gap = np.abs(actual - golden).max(axis=-1)
    drawn = np.count_nonzero((golden != BACKGROUND).any(axis=-1))
    share = np.count_nonzero(gap > 6) / drawn
    return f"{share:.1%} of the drawn pixels differ by more than 6 levels" if share > 0.02 else None


def golden_frame(name, view, *more, **keywords):
    options = [
        "--size",
        "48x40",
        "--steps-per-frame",
        STEPS[name],
        "--view",
        view,
        "--no-hud",
        "--relief",
        0.15,
    ]
    return frame(name, *options, *SETTINGS.get(name, []), *more, resolution="240x160", **keywords)


def check_golden(request, actual, name):
    if request.config.getoption("--update-golden"):
        Image.fromarray(actual.astype(np.uint8)).save(GOLDEN / name, optimize=True)
    assert mismatch(actual, read_png(GOLDEN / name)) is None


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", FIELDS)
def test_golden(request, path, name, view):
    check_golden(request, golden_frame(name, view, path=path), f"{name}-{view}.png")


@pytest.mark.parametrize("view", ["flat", "surface"])
def test_golden_axes(request, view):
    options = [
        "--size",
        "48x40",
        "--view",
        view,
        "--scale",
        "symlog",
        "--extent",
        "0:1.2,1:0",
        "--label",
        "λ",
    ]
    pixels = frame("ripple", *options, "--theme", "light", resolution="640x360")
    check_golden(request, pixels[:-40], f"axes-{view}.png")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("panes", "gray-scott --size 48x40 --steps-per-frame 500 --show u,v --view flat --profile row"),
        ("arrows", "cavity --size 48x40 --steps-per-frame 400 --arrows ux,uy"),
        ("line", "ripple --size 48x1 --view line --extent 0:1"),
        ("dashboard", "acoustic --size 48x40 --frames 30 --view flat --set sponge=4 --plot --sliders"),
    ],
)
def test_golden_layouts(request, name, options):
    pixels = frame(*options.split(), resolution="640x420")[:-40]
    check_golden(request, pixels, f"{name}.png")


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tracers", "cylinder --size 96x64 --steps-per-frame 100 --frames 3"),
        ("height", "gray-scott --size 48x40 --steps-per-frame 500 --show u --height v"),
        ("complex", "waves.npy --view flat"),
        ("rgb", "colours.npy --as rgb"),
        ("cloud", "spiral.npy --as points"),
        ("volume", "heat-3d --size 48x40x32 --steps-per-frame 5 --clip 0:1,0.2:1,0:1"),
        ("iso", "gray-scott-3d --size 40x40x40 --steps-per-frame 300"),
    ],
)
def test_golden_kinds(request, path, name, options):
    y, x = np.mgrid[-1:1:40j, -1:1:48j]
    turn = np.linspace(0, 20, 400)
    saved((x + 1j * y) ** 3 - 0.3, "waves.npy")
    saved(np.dstack([x * x, y * y, (x + 1) / 2]), "colours.npy")
    saved(np.column_stack([turn * np.cos(turn), turn * np.sin(turn), turn]), "spiral.npy")
    check_golden(request, frame(*options.split(), resolution="640x420", path=path)[:-40], f"{name}.png")


def test_golden_overlay(request):
    options = ["--size", "48x40", "--view", "flat", "--inject", "unwritten-vertices", "--no-hud"]
    check_golden(request, frame("heat", *options, resolution="240x160", status=4), "damage.png")
    pixels = frame("gray-scott", "--size", "48x40", "--view", "flat", resolution="640x360")
    check_golden(request, pixels[:-40], "overlay.png")  # the last line names the graphics API


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", FIELDS)
def test_the_tolerance_rejects_wrong_frames(name, view):
    golden = read_png(GOLDEN / f"{name}-{view}.png")
    drawn = (golden != BACKGROUND).any(axis=-1, keepdims=True)
    for wrong in (
        golden[::-1],
        golden[:, ::-1],
        np.roll(golden, 1, axis=0),
        np.roll(golden, 1, axis=1),
        np.broadcast_to(BACKGROUND, golden.shape),
        np.where(drawn, golden[..., ::-1], golden),
        np.where(drawn, 0.85 * golden, golden),
    ):
        assert mismatch(wrong, golden)


@pytest.mark.skipif(not WINE, reason="elsewhere OpenGL is the default, and is tested above")
@pytest.mark.parametrize("view", VIEWS)
def test_opengl_on_windows(view):
    assert (
        mismatch(golden_frame("wave", view, "--graphics", "gl"), read_png(GOLDEN / f"wave-{view}.png"))
        is None
    )


@pytest.mark.parametrize("path", ALL_PATHS)
def test_a_frame_is_one_map_and_one_unmap(path):
    report = run("heat", "--size", "40x30", "--frames", 1000, "--steps-per-frame", 3, path=path).report
    assert report["calls"] == {"register": 1, "map": 1000, "unmap": 1000, "unregister": 1}
    assert (report["frames"], report["steps"], report["diagnostics"]) == (1000, 3000, [])
    assert (report["transfer"], report["compute"]) == (transfer_of(path), "cpu" if path == "cpu" else "cuda")
    assert report["graphics"] == ("d3d11" if WINE else "gl")
    assert report["ms"]["frame"] >= report["ms"]["draw"] > 0
    assert_ordered_teardown(report)


def test_a_large_noisy_picture_is_written_exactly():
    cells = np.random.default_rng(8).integers(0, 256, (1100, 1501))
    options = ["--view", "flat", "--no-hud", "--colormap", "grey", "--range", "0:255"]
    assert np.array_equal(
        frame(saved(cells), *options, resolution="1501x1100"), cells[..., None].repeat(3, -1)
    )
    assert Path("frame.png").stat().st_size > 1 << 20  # so it takes several chunks


def test_the_map_comes_before_the_kernels_of_a_frame():
    """A kernel before the map costs two more switches between CUDA and graphics."""

    def launches_while_unmapped(frames):
        run("heat", "--size", "40x30", "--frames", frames, path="double", env={"DOUBLE_LOG": "log"})
        return int(Path("log").read_text().split()[2])

    assert launches_while_unmapped(9) == launches_while_unmapped(1) > 0


@pytest.mark.parametrize("path", ALL_PATHS)
def test_flat_is_square_unblended_cells_with_row_zero_on_top(path):
    cells = np.arange(12.0).reshape(3, 4) * 20
    options = [
        "--view",
        "flat",
        "--no-hud",
        "--colormap",
        "grey",
        "--range",
        "0:255",
        "--dump-vertices",
        "v.npy",
    ]
    pixels = frame(saved(cells), *options, resolution="100x60", path=path)
    expected = np.full((60, 100, 3), BACKGROUND)
    expected[:, 10:90] = np.kron(cells, np.ones((20, 20)))[..., None]
    assert np.array_equal(pixels, expected)
    y, x = np.mgrid[:3, :4]
    assert np.array_equal(np.load("v.npy"), np.stack([x, y, cells, np.ones((3, 4))], axis=-1))


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("viridis", (68, 1, 84), (253, 231, 37)),
        ("magma", (0, 0, 4), (252, 253, 191)),
        ("grey", (0, 0, 0), (255, 255, 255)),
        ("coolwarm", (59, 76, 192), (180, 4, 38)),
    ],
)
def test_colour_maps(name, low, high):
    pixels = frame(saved([[-3.0, 3.0]]), "--view", "flat", "--no-hud", "--colormap", name, resolution="2x1")
    assert pixels.tolist() == [[list(low), list(high)]]


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("scale", [1.0, 3e38, 1e-30])
def test_the_range_ignores_what_is_not_finite(path, scale):
    cells = np.array([[-scale, np.nan, np.inf], [scale, -np.inf, 0]], np.float32)
    pixels = frame(
        saved(cells), "--view", "flat", "--no-hud", "--colormap", "grey", resolution="3x2", path=path
    )
    assert count_colour(pixels, NOT_FINITE) == 3
    assert [pixels[0, 0, 0], pixels[1, 0, 0]] == [0, 255]
    assert abs(pixels[1, 2, 0] - 127.5) <= 1


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("resolution", ["320x200", "1280x720"])
@pytest.mark.parametrize("view", VIEWS)
def test_one_spike_and_one_nan_stay_visible(path, view, resolution):
    cells = np.zeros((2900, 3001), np.float32)
    cells[1234, 2345], cells[777, 555], cells[2000, 100] = 1, np.nan, -1
    options = ["--view", view, "--no-hud", "--dump-vertices", "v.npy"]
    pixels = frame(saved(cells), *options, resolution=resolution, path=path)
    values = np.load("v.npy")[..., 2]
    assert values.size < cells.size / 8
    assert (np.nanmax(values), np.nanmin(values)) == (1, -1)
    assert 1 <= np.isnan(values).sum() <= 49
    assert ((pixels[..., 0] > 90) & (pixels[..., 1] > 1.5 * pixels[..., 2])).any()  # toward yellow
    assert ((pixels[..., 0] > pixels[..., 1] + 20) & (pixels[..., 2] > 150)).any()  # toward magenta


@pytest.mark.slow
@pytest.mark.parametrize("path", ENGINES)
def test_a_reduced_surface_is_close_to_a_full_one(path):
    options = ["ripple", "--size", "1500x1500", "--no-hud"]
    reduced = frame(*options, "--dump-vertices", "v.npy", resolution="960x540", path=path)
    assert np.load("v.npy").shape == (512, 512, 4)
    full = frame(*options, "--detail", 1500, resolution="960x540", path=path)
    assert 0 < np.abs(reduced - full)[(full != BACKGROUND).any(axis=-1)].mean() < 2


@pytest.mark.parametrize("path", ENGINES)
def test_zooming_ends_at_single_cells_and_keeps_the_range(path):
    cells = np.random.default_rng(3).integers(1, 255, (2000, 2000)).astype(np.float32)
    cells[0, :2] = 0, 255
    options = ["--view", "flat", "--no-hud", "--colormap", "grey", "--camera", "0,45,200,0.75,0.25"]
    pixels = frame(saved(cells), *options, resolution="100x100", path=path)
    assert np.array_equal(pixels[5::10, 5::10, 0], cells[495:505, 1495:1505])


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (300, 1)])
def test_thin_fields_show(view, shape):
    cells = np.sin(np.arange(shape[0] * shape[1]) / 40).reshape(shape)
    assert count_colour(frame(saved(cells), "--view", view, "--no-hud"), BACKGROUND) < 64 * 48


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("view", ["surface", "flat"])
def test_frames_are_numbered_and_reproducible(path, view):
    """Only parts of the picture are cleared, so this also shows that no frame leaves a trace."""
    options = ["wave", "--size", "50x40", "--view", view, "--steps-per-frame", 7]
    run(*options, "--frames", 3, "--dump-frames", "f%%-%04d.png", resolution="500x300", path=path)
    assert sorted(p.name for p in Path().glob("*.png")) == ["f%-0001.png", "f%-0002.png", "f%-0003.png"]
    run(*options, "--frames", 3, "--dump-frames", "last.png", resolution="500x300", path=path)
    assert (
        Path("last.png").read_bytes() == Path("f%-0003.png").read_bytes() != Path("f%-0002.png").read_bytes()
    )
    run(*options, "--frames", 2, "--checkpoint", "two.npz", path=path)
    fresh = frame(*options, "--resume", "two.npz", resolution="500x300", path=path)
    assert np.array_equal(fresh, read_png("last.png"))
