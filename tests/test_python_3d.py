"""3D arrays and fields, from Python and so through view.h and field.h."""

import fieldscope
import numpy as np
import pytest
from fieldscope import Field, Pane
from harness import SANITIZED, frame, saved, state, written

pytestmark = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
Z, Y, X = np.mgrid[:18, :22, :27]
CUBE = (np.sin(X / 4) * np.cos(Y / 5) + Z / 9).astype("f4")
COMPUTES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def picture(shown, **options):
    with fieldscope.View(headless=True, resolution=(120, 100), hud=False, **options) as view:
        view.show(shown)
        return view.frame().astype(int)


def layouts(xp):
    """The same values, in each way that they can lie in memory."""
    cube = xp.asarray(CUBE)
    wide = xp.zeros((36, 25, 60), "f4")
    wide[::2, 1:23, 3:57:2] = cube
    return [
        cube,
        cube[None],
        xp.asfortranarray(cube.astype("f8")),
        xp.ascontiguousarray(cube[::-1, :, ::-1])[::-1, :, ::-1],
        xp.ascontiguousarray(cube.swapaxes(0, 1)).swapaxes(0, 1),
        wide[::2, 1:23, 3:57:2],
    ]


@pytest.mark.parametrize("library", ["numpy", pytest.param("cupy", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("view", ["volume", "iso", "slices"])
def test_any_strides_draw_what_the_program_does(library, view):
    path = "cpu" if library == "numpy" else "gpu"
    expected = frame(saved(CUBE), "--view", view, "--no-hud", resolution="120x100", path=path)
    transfer = "host" if library == "numpy" else "auto"
    with fieldscope.View(headless=True, resolution=(120, 100), hud=False, view=view, transfer=transfer) as v:
        for array in layouts(pytest.importorskip(library)):
            v.show(array)
            assert (np.abs(v.frame() - expected).max(axis=-1) > 2).sum() <= 2


def test_settings_are_those_of_the_program():
    for options, flags in [
        ({"level": 0.7, "clip": (0, 1, 0.2, 1, 0, 0.9)}, "--level 0.7 --clip 0:1,0.2:1,0:0.9"),
        ({"view": "slices", "cuts": np.array([0.1, 0.9, 0])}, "--view slices --cuts 0.1,0.9,0"),
        (
            {"view": "volume", "opacity": 0.2, "extent": (0, 1, 0, 2, 0, 3)},
            "--view volume --opacity 0.2 --extent 0:1,0:2,0:3",
        ),
    ]:
        expected = frame(saved(CUBE), "--no-hud", *flags.split(), resolution="120x100")
        assert np.array_equal(picture(CUBE, transfer="host", **options), expected)


def test_a_2d_array_in_a_3d_view_is_flat_and_keeps_its_tracers():
    flow = Pane(CUBE[0], tracers=(CUBE[1], CUBE[2]))
    assert not np.array_equal(picture(flow, view="flat"), picture(CUBE[0], view="flat"))
    assert np.array_equal(picture(flow, view="volume"), picture(flow, view="flat"))


def test_three_axes_are_a_volume_only_when_that_is_said():
    assert np.array_equal(picture(Pane(CUBE, kind="volume")), picture(CUBE, view="volume"))
    assert np.array_equal(
        picture(Pane(CUBE, kind="volume"), view="flat"),
        picture(CUBE[9], view="flat", range=(float(CUBE[9].min()), float(CUBE[9].max()))),
    )
    with pytest.raises(ValueError, match="view='volume'"):
        picture(CUBE)
    with pytest.raises(TypeError, match="abs"):
        picture(CUBE * 1j, view="volume")


def test_a_batch_of_volumes_and_a_mask():
    both = np.stack([CUBE, -CUBE])
    assert np.array_equal(picture(both, view="iso"), picture([CUBE, -CUBE], view="iso"))
    masked = picture(np.ma.masked_where(X > 12, CUBE), view="volume")
    assert np.abs(picture(Pane(CUBE, mask=X > 12), view="volume") - masked).max() <= 1
    assert np.abs(picture(CUBE, view="volume") - masked).max() > 50


@pytest.mark.parametrize("compute", COMPUTES)
def test_a_field_steps_lends_saves_and_resumes(compute):
    path = "cpu" if compute == "cpu" else "gpu"
    expected = state("heat-3d", "--init", saved(CUBE), steps=11, path=path)[0]
    with Field("heat-3d", init={"u": layouts(np)[-1]}, compute=compute) as field:
        assert (field.size, field["u"].shape, field["u"].ndim) == ((27, 22, 18), CUBE.shape, 3)
        field.step(5)
        field.save("half.npz")
    assert np.load("half.npz")["state"].shape == (1, *CUBE.shape)
    with Field(resume="half.npz", compute=compute) as field:
        field.step(6)
        lent = (np if compute == "cpu" else pytest.importorskip("cupy")).from_dlpack(field["u"])
        assert np.array_equal(field["u"], expected)
        assert lent.tolist() == expected.tolist()
        assert np.abs(picture(field) - picture(expected, view="volume")).max() <= 2
        field["u"] = 3
        assert (np.asarray(field["u"]) == 3).all()
        with pytest.raises(fieldscope.BadArgumentError, match="transposed"):
            field["u"] = CUBE.T


@pytest.mark.parametrize("compute", COMPUTES)
def test_inputs_and_axes_of_one_cell(compute):
    text = "DIMENSIONS(3) CHANNELS(u) INPUT(rate) STEP { next.u = u + AT(0, 0, 1).rate; }"
    with Field(written(text), init={"rate": CUBE[..., :1]}, compute=compute) as field:
        field.save("start.npz")
    with Field("my.field", resume="start.npz", compute=compute) as field:
        field.step(2)
        assert np.array_equal(field["u"], 2 * np.roll(CUBE[..., :1], -1, axis=0))


@pytest.mark.gpu
def test_more_cells_than_an_int_counts():
    text = """DIMENSIONS(3) CHANNELS(u)
        INIT { next.u = z == depth - 1 && y == height - 2 && x == width - 3 ? 4096 : 0; }
        STEP { next.u = u + 0.125 * LAP(u); }
        MEASURE(total, sum) { return u; }
        PROBE(round, u, width - 3, height - 2, 3)"""
    with Field(written(text), (1301, 1300, 1299)) as field:
        field.step(4)
        assert field.measures == {"total": 4096, "round": 1}
        pixels = picture(field, view="volume", reduce="max", range=(0, 1), colormap="gray")
    assert (pixels.min(axis=-1) > 200).any()
