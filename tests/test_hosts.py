"""What a host may do around a view: call back into it, exit, fork, skip frames, use two GPUs."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import GPU, ROOT, SANITIZED, environment

pytestmark = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")

PRELUDE = """
import ctypes as c, fieldscope, gc, numpy as np, os, sys, threading, time, warnings
from fieldscope import _arrays, _library
lib = _library.load()
lib.fsc_view_open.restype, lib.fsc_view_open.argtypes = c.c_void_p, [c.POINTER(_library.ViewDesc)]
array = np.arange(12, dtype="f4").reshape(3, 4)
good, bad = _arrays.describe(array)[0], _library.Array(None, 4, 3)
OPTIONS = dict(view="flat", hud=False, resolution=(64, 48), colormap="grey", range=(0, 255))
def open_view(**more):
    return fieldscope.View(**{**OPTIONS, "headless": True, **more})
callbacks = []
def open_in_c(callback=None, **members):
    desc = _library.ViewDesc(**{"headless": 1, "width": 64, "height": 48, **members})
    if callback:
        callbacks.append(_library.DiagnosticCallback(lambda _, heard: callback(heard.contents)))
        desc.on_diagnostic = callbacks[-1]
    return lib.fsc_view_open(desc)
def status(view):
    text = c.create_string_buffer(2048)
    return lib.fsc_view_status(view, text, len(text)), text.value.decode()
def raised(call, *arguments):
    try:
        call(*arguments)
    except fieldscope.Error as error:
        return str(error)
    raise AssertionError("it did not fail")
"""


def host(script, status=0, path="cpu", quiet=True, **env):
    """Runs the script in a process of its own, where a hang can be ended. Returns its stderr."""
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + script],
        env=environment(path, PYTHONPATH=ROOT / "python", **env),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == status, done.stderr
    assert not quiet or done.stderr == ""
    return done.stderr


# ---- Callbacks ----


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize(
    "mistake",
    [
        "lib.fsc_view_show(view, bad)",
        "lib.fsc_view_save(view, b'no/frame.png')",
        "open_in_c(leave, colormap=b'jet')",
    ],
)
def test_exit_inside_a_callback(path, mistake):
    script = f"""
leave = lambda _: c.CDLL(None).exit(7)
view = open_in_c(leave)
assert lib.fsc_view_show(view, good)
{mistake}
"""
    host(script, status=7, path=path)


@pytest.mark.parametrize("headless", [True, False])
def test_exit_inside_a_signal_handler(display, headless):
    script = f"""
import signal
libc = c.CDLL(None)
libc.signal(signal.SIGTERM, libc.exit)  # whose status is then the signal's number
view = open_in_c(headless={headless}, every_frame=1, width=640, height=480)
assert lib.fsc_view_show(view, good)
threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGTERM)).start()
while True:
    lib.fsc_view_show(view, good)
"""
    host(script, status=15, DISPLAY=display)


def test_a_finaliser_inside_another_views_callback():
    host("""
gc.disable()
forgotten = open_view()
forgotten._cycle, handle = forgotten, forgotten._address
del forgotten
view = open_in_c(lambda _: gc.collect())
assert status(handle)[0] == 0
assert not lib.fsc_view_show(view, bad)
assert "not open" in status(handle)[1]
assert lib.fsc_view_show(view, good)
""")


def test_any_call_from_a_callback():
    host("""
results = []
def everything(heard):
    results.append(heard.rule in status(view)[1].encode())
    results.append(lib.fsc_view_save(view, b"no-frame-yet.png") != 0)  # which must not come back here
    results.append(lib.fsc_view_show(view, good) and lib.fsc_view_save(view, b"frame.png") == 0)
    with open_view() as other:
        results.append("no frame yet" in raised(other.frame) and other.show(array))
view = open_in_c(everything)
assert not lib.fsc_view_show(view, bad)
assert results == [True] * 4 and os.path.exists("frame.png")
assert "bad-array" in status(view)[1]
lib.fsc_view_close(view)
view = open_in_c(lambda _: lib.fsc_view_close(view))
assert not lib.fsc_view_show(view, bad)
assert "not open" in status(view)[1]
""")


def test_callbacks_take_turns_and_end_before_the_close():
    host("""
log, entered = [], threading.Event()
def slow(_):
    log.append("in")
    entered.set()
    time.sleep(0.1)
    log.append("out")
views = [open_in_c(slow) for _ in range(3)]
threads = [threading.Thread(target=lib.fsc_view_show, args=(view, bad)) for view in views]
threads[0].start()
entered.wait()
lib.fsc_view_close(views[0])
assert log == ["in", "out"]
for thread in threads[1:]:
    thread.start()
for thread in threads:
    thread.join()
assert log == ["in", "out"] * 3
""")


@pytest.mark.parametrize("ending", ["lib.fsc_view_close(view)", "pass"])
def test_repeats_are_totalled(ending):
    err = host(f"view = open_in_c()\nfor _ in range(5): lib.fsc_view_show(view, bad)\n{ending}", quiet=False)
    assert err.count("null pointer") == 1
    assert err.endswith("[bad-array] at fsc_view_show happened 5 times\n")


# ---- Fork ----

POOL = """
import multiprocessing
def work(_):
    with open_view() as view:
        view.show(array)
        return int(view.frame().max())
def in_a_pool():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map(work, range(2))
"""


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("before", ["work(0)", "raised(lambda: open_view(device=99))"])
def test_a_pool_forked_after_a_view_is_told_to_spawn(path, before):
    host(f"{POOL}\n{before}\nassert 'spawn' in raised(in_a_pool)", path=path)


def test_a_pool_forked_before_any_graphics_works():
    host(
        f"{POOL}\nraised(lambda: open_view(headless=False))\nassert in_a_pool() == [11, 11]",
        DISPLAY=None,
        WAYLAND_DISPLAY=None,
    )


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("headless", [True, False])
def test_a_child_exits_though_a_thread_was_in_show(display, path, headless):
    script = f"""
view, stop = open_view(headless={headless}, every_frame=True, view="surface"), threading.Event()
def keep_showing():
    while not stop.is_set():
        assert view.show(array)
thread = threading.Thread(target=keep_showing)
thread.start()
for _ in range(20):
    time.sleep(0.02)
    if (child := os.fork()) == 0:
        import signal
        signal.alarm(10)
        sys.exit(5)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code != 5:
        break
stop.set()
thread.join()
assert code == 5 and view.show(array), code
"""
    host(script, path=path, DISPLAY=display)


@pytest.mark.parametrize("path", ["cpu", GPU])
def test_children_exit_whatever_the_drivers_were_doing(path):
    script = """
import signal
stop, libc = threading.Event(), c.CDLL(None)
def open_show_and_close():
    while not stop.is_set():
        with open_view(view="surface", hud=True) as view:
            view.show(np.ones((900, 900)))
thread = threading.Thread(target=open_show_and_close)
thread.start()
children = []
for _ in range(50):
    time.sleep(0.02)
    if (child := os.fork()) == 0:
        signal.alarm(20)
        libc.fopen.restype = c.c_void_p
        libc.fputs(b".", c.c_void_p(libc.fopen(b"unflushed", b"a")))
        sys.exit(5)
    children.append(child)
stop.set()
thread.join()
codes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
assert codes == [5] * 50 and os.path.getsize("unflushed") == 50, codes
"""
    host(script, path=path, XDG_CACHE_HOME=Path.cwd())  # with no cache, Mesa's threads are busy compiling


def test_an_inherited_view_names_the_fork():
    host("""
heard = []
view, in_c = open_view(), open_in_c(lambda diagnostic: heard.append(diagnostic.message))
view.show(array)
if (child := os.fork()) == 0:
    for call in (view.show, view.hold, view.save, lambda _: view.frame(), lambda _: view.transfer):
        message = raised(call, "f.png" if call == view.save else array)
        assert "fork" in message and "spawn" in message and "CUDA" not in message, message
    assert not lib.fsc_view_show(in_c, good) and b"fork" in heard[0] and "fork" in status(in_c)[1]
    lib.fsc_view_close(in_c)
    sys.exit(0)
assert os.waitpid(child, 0)[1] == 0 and view.show(array)
""")


# ---- Frames that a window skips ----

UNTIL_SKIPPED = """
def show_until_skipped(handle, show):
    for turn in range(10000):
        due = lib.fsc_view_due(handle)
        show(turn % 100)
        if not due and not lib.fsc_view_due(handle) and turn >= 49:
            return turn % 100
"""


def test_python_gives_the_frame_of_the_last_show(display):
    script = """
warnings.simplefilter("error")
view = open_view(headless=False)
def show(value):
    array[:] = value
    assert view.show(array)
    array[:] = 200
last = show_until_skipped(view._address, show)
assert (view.frame() == last).all()
last = show_until_skipped(view._address, lambda value: show(value + 100)) + 100
view.save("frame.png")
from PIL import Image
assert (np.asarray(Image.open("frame.png").convert("RGB")) == last).all()

large = np.zeros((600, 800), "u1")
last = show_until_skipped(view._address, lambda value: large.fill(value) or view.show(large))
with warnings.catch_warnings(record=True) as notes:
    warnings.simplefilter("always")
    assert (view.frame() == last).all()
assert len(notes) == 1 and "as it is now" in str(notes[0].message)
view.show(large + 1, force=True)
assert (view.frame() == last + 1).all()
"""
    host(UNTIL_SKIPPED + script, DISPLAY=display)


def test_c_refuses_the_frame_of_a_skipped_show(display):
    script = """
view = open_in_c(lambda _: None, headless=0)
show_until_skipped(view, lambda _: lib.fsc_view_show(view, good))
assert lib.fsc_view_save(view, b"frame.png") != 0 and "skipped" in status(view)[1]
assert lib.fsc_view_read(view, c.create_string_buffer(64 * 48 * 3), 64 * 48 * 3, None, None) != 0
assert not os.path.exists("frame.png")
show_until_skipped(view, lambda _: lib.fsc_view_show(view, good))
lib.fsc_view_request_frame(view)
assert lib.fsc_view_show(view, good) and lib.fsc_view_save(view, b"frame.png") == 0
"""
    host(UNTIL_SKIPPED + script, DISPLAY=display)


# ---- Two GPUs, played by the double ----

ON_DEVICE = """
cuda = c.CDLL("libcuda.so.1")
class OnDevice:
    def __init__(self, values, ordinal):
        context, pointer = c.c_void_p(), c.c_void_p()
        cuda.cuDevicePrimaryCtxRetain(c.byref(context), ordinal)
        cuda.cuCtxPushCurrent_v2(context)
        cuda.cuMemAlloc_v2(c.byref(pointer), c.c_size_t(values.nbytes))
        cuda.cuCtxPopCurrent_v2(c.byref(context))
        c.memmove(pointer, values.ctypes.data, values.nbytes)
        self.__cuda_array_interface__ = {**values.__array_interface__, "data": (pointer.value, False)}
first, second = OnDevice(array, 0), OnDevice(10 * array, 1)
objects = cuda.double_live()
"""


def test_a_view_follows_its_array_to_another_device():
    script = """
with open_view() as view:
    for shown, brightest, path in [(second, 110, "staged"), (first, 11, "zero-copy")] * 2:
        assert view.show(shown) and view.frame().max() == brightest and view.transfer == path
assert cuda.double_live() == objects
"""
    host(ON_DEVICE + script, path="double", DOUBLE_CUDA="two-devices")


@pytest.mark.parametrize(
    ("option", "words"), [("device=0", "opened on 0"), ("transfer='zero-copy'", "zero-copy is not available")]
)
def test_a_view_that_cannot_follow_stays_usable(option, words):
    script = f"""
with open_view({option}) as view:
    assert {words!r} in raised(view.show, second)
    assert view.show(first) and view.frame().max() == 11
assert cuda.double_live() == objects
"""
    host(ON_DEVICE + script, path="double", DOUBLE_CUDA="two-devices")


def test_a_tensor_is_exported_with_its_device_current():
    script = """
import contextlib, types
current = [0]
@contextlib.contextmanager
def device(ordinal):
    current.append(ordinal)
    yield
    current.pop()
class Tensor:  # refuses as PyTorch's does
    is_cuda, device = True, 1
    resolve_conj = resolve_neg = lambda self: self
    def __dlpack_device__(self):
        return 2, 1
    def __dlpack__(self, stream):
        if current[-1] != 1:
            raise BufferError("not the current device")
        address = second.__cuda_array_interface__["data"][0]
        return np.ctypeslib.as_array((c.c_float * 4 * 3).from_address(address)).__dlpack__()
sys.modules["torch"] = types.SimpleNamespace(Tensor=Tensor, cuda=types.SimpleNamespace(device=device))
view = open_view()
assert view.show(Tensor()) and view.frame().max() == 110 and current == [0]
"""
    host(ON_DEVICE + script, path="double", DOUBLE_CUDA="two-devices")
