"""The Python package."""

import signal
import sys
import threading
import time
from pathlib import Path

import fieldscope
import numpy as np
import pytest
from desktop import Window
from harness import ROOT, SANITIZED, environment, frame, read_png, saved

pytestmark = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
VALUES = np.random.default_rng(7).integers(0, 200, (300, 410))


@pytest.fixture
def view():
    with fieldscope.View(headless=True, resolution=(160, 120), view="flat", hud=False) as opened:
        yield opened


def picture(view, array):
    assert view.show(array) is True
    return view.frame()


def test_it_draws_what_the_program_does(view):
    expected = frame(saved(VALUES), "--view", "flat", "--no-hud", resolution="160x120")
    assert np.array_equal(picture(view, VALUES), expected)
    view.save("frame.png")
    assert np.array_equal(read_png("frame.png"), expected)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "i4", "i8", "u1", "u2"])
def test_types_and_strides(view, dtype):
    array = VALUES.astype(dtype)
    for odd in (
        array,
        array.T,
        array[::-2, 3::3],
        array[None, :, :, None],
        np.broadcast_to(array[0], (50, 410)),
        array[7],
    ):
        assert np.array_equal(
            picture(view, odd), picture(view, np.array(odd.squeeze(), "f4", order="C", ndmin=2))
        )


def test_lists_booleans_and_masks(view):
    assert np.array_equal(picture(view, [[0, 1], [1, 0]]), picture(view, np.eye(2) == 0))
    masked = np.ma.masked_equal([[1, 2], [3, 4]], 2)
    assert np.array_equal(picture(view, masked), picture(view, [[1, fieldscope.MISSING], [3, 4]]))


class Interface:
    def __init__(self, **changes):
        self.__cuda_array_interface__ = {
            "shape": (4, 4),
            "typestr": "<f4",
            "data": (4096, False),
            "version": 3,
            **changes,
        }


@pytest.mark.parametrize(
    ("array", "error", "words"),
    [
        (np.ones((2, 2), "M8[s]"), TypeError, "datetime"),
        ("text", TypeError, "str"),
        (None, TypeError, "NoneType"),
        (np.ones((2, 2, 2)), ValueError, r"\(2, 2, 2\)"),
        (np.ones((0, 2)), ValueError, "empty"),
        (1.0, ValueError, "dimensions"),
        (Interface(typestr="<c32"), TypeError, "float32"),
        (Interface(data=(0, False)), fieldscope.Error, "null"),
        (Interface(), fieldscope.Error, "not all readable"),
        (Interface(data=(4097, False)), ValueError, "multiples of 4"),
    ],
)
def test_unusable_arrays_leave_the_view_usable(view, array, error, words):
    with pytest.raises(error, match=words):
        view.show(array)
    assert picture(view, VALUES).std() > 10


def test_other_failures(view):
    with pytest.raises(fieldscope.Error, match="no frame yet"):
        view.frame()
    view.show(VALUES)
    with pytest.raises(fieldscope.Error, match="folder does not exist") as caught:
        view.save("no/frame.png")
    assert caught.value.rule == "write-failed"
    view.close()
    with pytest.raises(fieldscope.Error, match="closed"):
        view.show(VALUES)
    for options in ({"colormap": "jet"}, {"view": "top"}, {"resolution": (0, 5)}, {"range": (1, 1)}):
        with pytest.raises(ValueError, match=r"jet|top|\(0, 5\)|\(1, 1\)"):
            fieldscope.View(headless=True, **options)


def test_options_may_be_arrays():
    def drawn(**options):
        with fieldscope.View(headless=True, view="flat", hud=False, **options) as view:
            return picture(view, VALUES)

    limits = np.percentile(VALUES, [20, 80])
    expected = drawn(range=tuple(limits.tolist()), resolution=(64, 48))
    assert np.array_equal(drawn(range=limits, resolution=np.array([64, 48])), expected)
    assert not np.array_equal(drawn(resolution=(64, 48)), expected)
    for options in ({"range": 5}, {"range": (0, 1, 2)}, {"resolution": 64}):
        with pytest.raises(fieldscope.BadArgumentError, match="two numbers"):
            drawn(**options)


def test_assigning_an_option_is_not_ignored(view):
    for name in ("range", "colormap", "title", "view", "hud"):
        with pytest.raises(AttributeError, match=rf"View\({name}=\.\.\.\)"):
            setattr(view, name, (0, 1))
    with pytest.warns(UserWarning, match="no option 'cmap'"):
        view.cmap = "magma"


def test_a_name_is_not_cut_at_a_null(view):
    view.show(VALUES)
    with pytest.raises(ValueError, match="null"):
        view.save("frame.png\0.png")
    assert not Path("frame.png").exists()


def test_an_array_that_wants_gradients_and_has_no_detach(view):
    class Tracked(np.ndarray):
        requires_grad = True

    assert np.array_equal(picture(view, VALUES.view(Tracked)), picture(view, VALUES))


def test_warp(view):
    warp = pytest.importorskip("warp")
    expected = picture(view, VALUES)
    for device in warp.get_devices():
        tracked = warp.array(VALUES, dtype=warp.float32, device=device, requires_grad=True)
        assert np.array_equal(picture(view, tracked), expected)
    if hasattr(warp, "bfloat16"):
        short = warp.array(VALUES.astype("f4"), dtype=warp.bfloat16, device="cpu")
        assert np.array_equal(picture(view, short), expected)


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "int4"])
def test_jax_types_that_numpy_lacks(view, dtype):
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        array = jax.numpy.asarray(VALUES % 8).astype(getattr(jax.numpy, dtype))
    assert np.array_equal(picture(view, array), picture(view, VALUES % 8))


def test_threads_share_a_view(view):
    expected = picture(view, VALUES)
    pictures = []
    threads = [threading.Thread(target=lambda: pictures.append(picture(view, VALUES))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert np.array_equal(pictures, [expected] * 4)


def test_a_pause_holds_the_loop_but_not_an_interrupt(display):
    script = """
import fieldscope, itertools, pathlib
with fieldscope.View(view="flat", hud=False, resolution=(200, 150)) as view:
    for turn in itertools.count():
        view.show([[1, 2], [3, 4]])
        pathlib.Path("turn").write_text(str(turn))
"""
    env = environment(DISPLAY=display, PYTHONPATH=ROOT / "python")
    with Window([sys.executable, "-c", script], env) as window:
        window.keys("space")
        time.sleep(1)
        turn, before = Path("turn").read_text(), window.changed_from(None)
        window.keys("c")
        window.changed_from(before)
        assert Path("turn").read_text() == turn != ""
        window.process.send_signal(signal.SIGINT)
        assert window.process.wait(20) == -signal.SIGINT
    assert window.err.endswith("KeyboardInterrupt\n")


def test_windows_skip_frames_hold_and_close(display):
    script = """
import fieldscope, numpy
array = numpy.arange(12.0).reshape(3, 4)
view = fieldscope.View("first", view="flat", hud=False, resolution=(200, 150))
class Counted:
    reads = 0
    def __array__(self, dtype=None, copy=None):
        Counted.reads += 1
        return array
assert all(view.show(Counted()) for _ in range(2000))
assert 1 <= Counted.reads < 200, "most calls should find no frame due"
view.hold(array)
assert view.show(array) is False
print("closed")
"""
    with Window(
        [sys.executable, "-c", script], environment(DISPLAY=display, PYTHONPATH=ROOT / "python")
    ) as window:
        before = window.changed_from(None)
        window.move(30, 30)
        window.xdotool("click", 4)
        window.changed_from(before)
        window.quit()
    assert window.err == "closed\n"


def variants(array):
    return [array, array.T, array[5:-3:2, 1::3], array[None]]


def assert_like_numpy(view, arrays):
    assert view.transfer == "zero-copy"
    for on_gpu, on_host in zip(arrays, variants(VALUES)):
        assert np.array_equal(picture(view, on_gpu), picture(view, on_host))


@pytest.mark.gpu
def test_pytorch(view):
    torch = pytest.importorskip("torch")
    for dtype in (torch.float32, torch.float64, torch.float16, torch.int32, torch.uint8):
        assert_like_numpy(view, variants(torch.tensor(VALUES, dtype=dtype, device="cuda")))
    source = torch.tensor(VALUES, dtype=torch.float32, device="cuda", requires_grad=True)
    late = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        late += source
        assert_like_numpy(view, [late])
    assert_like_numpy(view, [source.cpu()])


@pytest.mark.gpu
def test_cupy(view):
    cupy = pytest.importorskip("cupy")
    source = cupy.asarray(VALUES, "f4")
    assert_like_numpy(view, variants(source))
    assert np.array_equal(picture(view, source[::-1, ::-1]), picture(view, VALUES[::-1, ::-1]))
    wait = cupy.RawKernel(
        'extern "C" __global__ void wait() { for (auto t = clock64(); clock64() - t < 200000000;); }', "wait"
    )
    for wrap in (lambda a: a, lambda a: Interface(**a.__cuda_array_interface__)):
        late = cupy.zeros_like(source)
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            wait((1,), (1,), ())
            late += source
            assert_like_numpy(view, [wrap(late)])


@pytest.mark.gpu
def test_jax(view, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    source = jax.numpy.asarray(VALUES, "float32")
    assert next(iter(source.devices())).platform == "gpu"
    assert_like_numpy(view, variants(source))
    slowly = jax.jit(lambda a: jax.lax.fori_loop(0, 5000, lambda _, b: b + 1, a - 5000))
    assert_like_numpy(view, [slowly(source)])


@pytest.mark.parametrize("path", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("code", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f8"])
def test_every_type_is_shown_as_it_is(path, code):
    send = pytest.importorskip("cupy").asarray if path == "gpu" else np.asarray
    steps = np.random.default_rng(0).integers(0, 101, (32, 32))
    steps[0, :2] = 0, 100
    start = 1e12 if code == "f8" else np.iinfo(code).min or np.iinfo(code).max - 100
    cells = (start + steps.astype(object)).astype(code)
    with fieldscope.View(
        headless=True, view="flat", hud=False, colormap="grey", resolution=(16, 16), reduce="max"
    ) as view:
        view.show(send(cells).T)
        assert (
            np.abs(view.frame()[..., 1] / 2.55 - steps.T.reshape(16, 2, 16, 2).max(axis=(1, 3))).max() < 0.3
        )


@pytest.mark.gpu
def test_bfloat16_on_the_gpu():
    ramp = pytest.importorskip("torch").arange(256, device="cuda").reshape(16, 16).bfloat16()
    with fieldscope.View(headless=True, view="flat", hud=False, colormap="grey", resolution=(16, 16)) as view:
        view.show(ramp)
        assert view.frame()[..., 1].ravel().tolist() == list(range(256))


def test_a_fine_range_and_a_converted_array_keep_their_detail():
    ramp = np.linspace(0, 1, 64).reshape(8, 8)
    options = {"view": "flat", "hud": False, "colormap": "grey", "range": (0.7, 0.7 + 1e-10)}
    with fieldscope.View(headless=True, resolution=(8, 8), **options) as view:
        view.show(np.ma.masked_less((0.7 + 1e-10 * ramp).astype(">f8"), 0))
        assert np.abs(view.frame()[..., 1] / 255 - ramp).max() < 1 / 255
        with pytest.raises(fieldscope.BadArgumentError, match="PNG"):
            view.save("x.jpg")
