"""A field as a library: Python's Field, and through it field.h."""

import copy
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import fieldscope
import numpy as np
import pytest
from fieldscope import Field
from harness import BUILD, GPU, ROOT, SANITIZED, call, environment, saved, state, written

pytestmark = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
START = np.random.default_rng(6).random((45, 67), np.float32)
ADDING = """CHANNELS(u)
INPUT(rate)
PARAM(gain, 1, 0, 10)
INIT { next.rate = 1; }
LET(added) { return gain * rate; }
STEP { next.u = u + added; }
SHOW(negative) { return -u; }
MEASURE(total, sum) { return u; }
"""


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def compute(request):
    return request.param


def path_of(compute):
    return "cpu" if compute == "cpu" else "gpu"


def test_it_computes_what_the_program_does(compute):
    options = {"params": {"alpha": 0.1}, "init": {"u": START}, "boundary": "clamp", "compute": compute}
    with Field("heat", **options) as field:
        field.step(1000)
        field.step()
        assert (field.steps, field.size, field.compute, field.params) == (
            1001,
            (67, 45),
            compute,
            {"alpha": 0.1},
        )
        values = np.asarray(field["u"])
    options = ["--init", saved(START), "--set", "alpha=0.1", "--boundary", "clamp"]
    assert np.array_equal(values, state("heat", *options, steps=1001, path=path_of(compute))[0])


def test_every_quantity_parameter_and_measure_is_there(compute):
    with Field(Path(written(ADDING)), (67, 45), init={"rate": saved(START)}, compute=compute) as field:
        field.params["gain"] = 2
        field.step(2)
        assert (field.channels, field.inputs, list(field)) == (
            ("u",),
            ("rate",),
            ["negative", "u", "rate", "added"],
        )
        arrays = {name: field[name] for name in field}
        assert field.measures == {"total": pytest.approx(4 * START.sum(dtype=float), rel=1e-12)}
    for name, factor in {"negative": -4, "u": 4, "rate": 1, "added": 2}.items():
        assert np.array_equal(arrays[name], factor * START)


@pytest.mark.parametrize("dtype", ["f2", ">f4", "f8", "i2", "i8", "u1", "bool"])
def test_it_takes_any_type_and_strides(compute, dtype):
    values = (200 * START).astype(dtype)
    with Field("heat", (67, 45), compute=compute) as field:
        for array in (
            values[::-1, ::-1],
            np.asfortranarray(values),
            np.broadcast_to(values[0], values.shape),
        ):
            field["u"] = array
            assert np.array_equal(field["u"], array.astype(np.float32))
        field["u"] = 3
        assert (np.asarray(field["u"]) == 3).all()


def test_a_loan_keeps_its_values_whatever_the_field_does(compute):
    field = Field(written(ADDING), init={"u": START.round()}, compute=compute)
    history = []
    for _ in range(5):
        history.append(field["u"])
        field.step()
    rate, before_reset = field["rate"], field["u"]
    field["rate"] = 9
    field.reset()
    field.step()
    last = field["u"]
    field.close()
    del field
    gc.collect()
    for step, array in enumerate([*history, before_reset]):
        assert np.array_equal(array, START.round() + step)
    assert (np.asarray(rate) == 1).all()
    assert np.array_equal(last, START.round() + 9)
    assert np.array_equal(copy.deepcopy(last), last)


def test_dlpack_shares_the_fields_memory_and_outlives_it():
    with Field(written(ADDING), init={"u": START}, compute="cpu") as field:
        first, second = np.from_dlpack(field["u"]), np.from_dlpack(field["u"])
        assert first.ctypes.data == second.ctypes.data
        assert np.array_equal(np.from_dlpack(field["u"].padded())[:, :67], START)
        first[:] = 2
        assert field.measure("total") == 2 * START.size
        field.step()
        assert (np.asarray(field["u"]) == 3).all()
    gc.collect()
    assert (second == 2).all()


def test_loans_give_their_memory_back():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def use():
        with Field("heat", (1024, 1024), compute="cpu") as field:
            for _ in range(5):
                held = np.from_dlpack(field["u"])
                field.step()
            return held, field["u"]

    use()
    before = resident()
    for _ in range(20):
        use()
    assert resident() - before < 30 << 20


def test_it_shares_checkpoints_with_the_program(compute):
    with Field("acoustic", init={"speed": 1 + START}, params={"sponge": 4}, seed=9, compute=compute) as field:
        field.step(40)
        field.save(Path("run.npz"))
        field.step(50)
        whole = np.asarray(field["p"])
    state("--resume", "run.npz", "--checkpoint", "later.npz", steps=20, path=path_of(compute))
    with Field(resume="later.npz", compute=compute) as field:
        assert (field.name, field.steps, field.seed, field.params["sponge"]) == ("acoustic", 60, 9, 4)
        field.step(30)
        assert np.array_equal(field["p"], whole)
        with pytest.warns(RuntimeWarning, match="other work, which is kept as"):
            field.save("run.npz")
    assert whole.any()


def test_a_blow_up_is_told_and_replaces_no_checkpoint(compute):
    with Field("gray-scott", (32, 32), compute=compute) as field:
        field.save("run.npz")
        good = Path("run.npz").read_bytes()
        field.params["du"] = 1
        with pytest.warns(RuntimeWarning, match=r"non-finite.*du from 1 back toward 0.16"):
            field.step(1000)
        with pytest.raises(fieldscope.Error, match="left as it was"):
            field.save("run.npz")
    assert Path("run.npz").read_bytes() == good


def test_ctrl_c_stops_a_long_step_at_a_whole_step(compute):
    with Field(written(ADDING), (1024, 1024), compute=compute) as field:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        started = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            field.step(10**10)
        assert time.monotonic() - started < 2
        assert (np.asarray(field["u"]) == field.steps).all()
        assert field.steps > 0


def test_a_view_shows_a_field(compute):
    options = {"headless": True, "resolution": (160, 120), "view": "flat", "hud": False}
    with Field("gray-scott", (67, 45), compute=compute) as field, fieldscope.View(**options) as view:
        field.step(500)
        frames = []
        for thing in (field, field["v"], np.asarray(field["v"]), field["u"]):
            assert view.show(thing)
            frames.append(view.frame())
    assert [np.array_equal(frame, frames[0]) for frame in frames] == [True, True, True, False]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"source": "heet"}, "neither a built-in field"),
        ({"source": None}, "needs a source"),
        ({"source": "missing.field"}, "cannot read the field file"),
        ({"source": "my.field"}, "my.field:2: error: the input 'a' has no values: give it an array"),
        ({"size": (0, 4)}, "positive width and height"),
        ({"size": (45, 67), "init": {"u": START}}, "may be transposed"),
        ({"init": {"v": START}}, "no channel or input 'v'"),
        ({"params": {"alpa": 1}}, "no parameter 'alpa'; it has alpha"),
        ({"params": {"alpha": 100}}, "takes alpha from"),
        ({"params": {"alpha": float("nan")}}, "finite"),
        ({"boundary": "wall"}, "periodic, clamp"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options_are_refused(options, words):
    written("CHANNELS(u)\nINPUT(a)\nSTEP {}")
    with pytest.raises(fieldscope.BadArgumentError, match=words):
        Field(**{"source": "heat", "compute": "cpu", **options})


@pytest.mark.parametrize("options", [{"size": (4, 4, 4)}, {"size": (5, 5)}, {"seed": 3}])
def test_a_refusal_names_no_option_of_the_program(options):
    with Field("heat", (4, 4), compute="cpu") as field:
        field.save("c.npz")
    with pytest.raises(fieldscope.BadArgumentError, match=f"the {next(iter(options))} ") as refusal:
        Field(resume="c.npz", compute="cpu", **options)
    assert "--" not in str(refusal.value)


def test_bad_calls_leave_it_usable_and_a_closed_one_refuses():
    field = Field(written(ADDING), init={"u": START}, compute="cpu")
    for wrong in (lambda: field["v"], lambda: field.measure("u"), lambda: field.params["k"]):
        with pytest.raises(KeyError, match=r"^my has no .*; it has"):
            wrong()
    with pytest.raises(ValueError, match="no channel or input 'added'"):
        field["added"] = START
    with pytest.raises(ValueError, match=r"needs the field's shape \(45, 67\)"):
        field["u"] = START[1:]
    with pytest.raises(ValueError, match="needs the field's shape"):
        field.reset({"u": START.T})
    with pytest.raises(AttributeError):
        field.params.gain = 2
    with pytest.raises(ValueError, match="steps must be"):
        field.step(-1)
    with pytest.raises(ValueError, match="will not be replaced"):
        field.save("my.field")
    assert np.array_equal(field["u"], START)
    field.close()
    field.close()
    with pytest.raises(fieldscope.Error, match="closed"):
        field.step()


def test_a_files_warnings_become_pythons():
    with pytest.warns(RuntimeWarning, match="my.field:2: warning"):
        Field(written("CHANNELS(u)\nSTEP { next.u = x / width; }"), compute="cpu").close()
    with pytest.warns(RuntimeWarning, match="input.npy has detail that float32 cannot hold"):
        Field("heat", init={"u": saved(1e-50 * START.astype(float))}, compute="cpu").close()


def test_threads_take_turns():
    with Field(written(ADDING), (64, 64), compute="cpu") as field:
        even = []

        def work():
            for _ in range(200):
                field.step()
                even.append(np.ptp(np.asarray(field["u"])) == 0)

        threads = [threading.Thread(target=work) for _ in range(3)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert (field.steps, even) == (600, [True] * 600)


def energy_after(steps):
    with Field("cahn-hilliard", (512, 512), compute="cpu") as field:
        field.step(steps)
        return field.measure("energy")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_sweep_in_forked_children_after_a_run_in_the_parent():
    expected = energy_after(10)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(energy_after, [10]).get(60) == expected


def test_on_cuda_it_needs_no_display_and_gives_everything_back():
    script = """
import ctypes, numpy, fieldscope
with fieldscope.Field("acoustic", (67, 45), init={"p": numpy.eye(45, 67)}, compute="cuda") as field:
    before = field["p"]
    field.step(7)
    field["change"] = before
    assert before.__dlpack_device__() == (2, 0)
    assert before.__cuda_array_interface__["strides"] == (68 * 4, 4)
    assert numpy.array_equal(field["change"], numpy.eye(45, 67)) and not numpy.array_equal(field["p"], before)
    capsule = field["speed"].__dlpack__(stream=1)
assert numpy.array_equal(before, numpy.eye(45, 67))
live = ctypes.CDLL("libcuda.so.1").double_live
del before
assert live() > 0
del capsule
assert live() == 0
"""
    variables = environment(
        "double", DISPLAY=None, PYTHONPATH=ROOT / "python", __EGL_VENDOR_LIBRARY_FILENAMES="none"
    )
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_the_example_in_c(path):
    assert (BUILD / "example-sweep").exists()
    rows = [line.split(",") for line in call(program="example-sweep", path=path).out.splitlines()[1:]]
    with Field("cahn-hilliard", (128, 128), params={"mixture": 0.2}, compute="cpu") as field:
        field.step(5000)
        assert float(dict(rows)["0.2"]) == pytest.approx(field.measure("energy"), rel=1e-3)


@pytest.mark.gpu
def test_pytorch_shares_memory_both_ways():
    torch = pytest.importorskip("torch")
    start = torch.rand(300, 257, device="cuda", dtype=torch.float64).T.requires_grad_()
    with Field(written(ADDING), init={"u": start}) as field:
        u = torch.from_dlpack(field["u"])
        assert u.data_ptr() == field["u"].__cuda_array_interface__["data"][0]
        assert torch.equal(u, start.float())
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(200_000_000)
            u.fill_(5)
        field.step(2)
        assert field.measure("total") == 7 * u.numel()
        field["rate"] = torch.full((257, 300), 3, device="cuda", dtype=torch.bfloat16)
        field.step()
        last = torch.as_tensor(field["u"], device="cuda")
    gc.collect()
    assert (u == 5).all()
    assert (last == 10).all()
    with pytest.raises(fieldscope.BadArgumentError, match="computes on the CPU"):
        Field("heat", init={"u": start}, compute="cpu")


@pytest.mark.gpu
@pytest.mark.parametrize("width", [64, 67])
def test_cupy_and_jax_share_memory_both_ways(width, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    cupy, jnp = pytest.importorskip("cupy"), pytest.importorskip("jax.numpy")
    start = START[:, :width]
    with Field("gray-scott", init={"u": cupy.asarray(start)[::-1], "v": jnp.asarray(start)}) as field:
        address = field["v"].__cuda_array_interface__["data"][0]
        assert cupy.from_dlpack(field["v"]).data.ptr == cupy.asarray(field["v"]).data.ptr == address
        assert np.array_equal(cupy.asarray(field["u"]).get(), start[::-1])
        dense = jnp.from_dlpack(field["v"] if width == 64 else field["v"].padded())
        assert dense.unsafe_buffer_pointer() == address
        field.step(10)
    assert np.array_equal(dense[:, :width] * 2, 2 * start)


IN_GERMAN = """
import locale, numpy as np, fieldscope
def results():
    with fieldscope.Field("my.field", (8, 8), params={"gain": 0.25}, compute="cpu") as field:
        field.step(2)
        with fieldscope.View(headless=True, resolution=(400, 300), range="0.1:0.9", extent=(0, 0.5)) as view:
            view.show(field)
            return dict(field.params), view.frame().tobytes()
before = results()
locale.setlocale(locale.LC_ALL, "de_DE")
assert locale.str(0.5) == "0,5"
assert results() == before and before[0] == {"gain": 0.25, "rate": 1.5}
assert locale.str(0.5) == "0,5"
"""


def test_a_host_may_have_a_decimal_comma():
    written(
        "CHANNELS(u) PARAM(gain, 0.5, 0, 1 / 1.25) PARAM(rate, 1.5) STEP { next.u = u + 0.1 * gain * x; }"
    )
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"], check=True)
    variables = environment(LOCPATH=Path.cwd(), PYTHONPATH=ROOT / "python")
    subprocess.run([sys.executable, "-c", IN_GERMAN], env=variables, check=True)


def test_a_host_that_ignores_its_children_still_hears_the_compiler():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        Field(written("CHANNELS(u) STEP { next.u = 8.25; }"), (2, 2), compute="cpu").close()
        with pytest.raises(fieldscope.Error, match=r"my\.field:1: error.*oops"):
            Field(written("CHANNELS(u) STEP { next.u = oops; }"), (2, 2), compute="cpu")
    finally:
        signal.signal(signal.SIGCHLD, before)
