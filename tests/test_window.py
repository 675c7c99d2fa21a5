"""The viewer as a real window, under the keyboard and the mouse."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from desktop import Window, virtual_display, wait_for
from harness import (
    ALL_FIELDS,
    BACKGROUND,
    CUDA_FAULTS,
    ENGINES,
    FAULTS,
    GPU,
    WILD_WRITE_PATHS,
    WINE,
    assert_ordered_teardown,
    call,
    count_colour,
    frame,
    read_png,
    saved,
    state,
)

STILL = ["--size", "48x36", "--steps-per-frame", 0]
BARE = [*STILL, "--view", "flat", "--no-hud"]


@pytest.mark.portable
@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.slow
def test_a_thousand_frames_with_resizes_register_once(display, path):
    options = [
        "heat",
        "--size",
        "40x30",
        "--frames",
        1000,
        "--steps-per-frame",
        2400 if path == "gpu" else 1200,
    ]
    with Window.of_program(
        *options, "--no-hud", "--view", "flat", "--range", "0:1", path=path, display=display, size="200x150"
    ) as window:
        for width, height in [(333, 222), (90, 60)]:
            window.xdotool("windowsize", window.id, width, height)
            wait_for(lambda w=width, h=height: window.grab().shape == (h, w, 3), "the new size")
        report = window.finish()
    assert report["calls"] == {"register": 1, "map": 1000, "unmap": 1000, "unregister": 1}
    assert_ordered_teardown(report)


@pytest.mark.portable
@pytest.mark.parametrize("path", ENGINES)
def test_the_window_shows_what_a_dump_does(display, path):
    def dumped(*more, size="480x360"):
        return frame("heat", *BARE, *more, resolution=size, path=path)

    first, grey, wide = dumped(), dumped("--colormap", "grey"), dumped("--colormap", "grey", size="700x300")
    with Window.of_program("heat", *BARE, path=path, display=display) as window:
        window.wait_until_showing(first)
        window.keys("c")
        window.wait_until_showing(grey)
        window.xdotool("windowsize", window.id, 700, 300)
        window.wait_until_showing(wide)
        window.keys("s")
        wait_for(Path("fieldscope-1.png").exists, "the screenshot")
        assert np.array_equal(read_png("fieldscope-1.png"), wide)
        seen = [wide]
        for key in ["v", "v", "v", "h", "h", "f", "Escape", "o", "o", "v"]:
            window.keys(key)
            seen.append(window.changed_from(seen[-1]))
        assert np.array_equal(seen[-1], wide)  # and no panel has left a trace
        assert_ordered_teardown(window.quit("Escape"))


@pytest.mark.parametrize("path", ENGINES)
def test_stepping_parameters_speed_and_fields(display, path):
    outputs = ["--dump-field", "end.npy", "--checkpoint", "c.npz"]
    with Window.of_program("wave", *STILL, *outputs, path=path, display=display) as window:
        window.keys(
            "period", "period", "r", "Right", "Right", "Down", "Left", "period", "period", "period", "k"
        )
        wait_for(Path("c.npz").exists, "the checkpoint")
        assert np.load("c.npz")["parameters"].tolist() == pytest.approx([0.27, 0.99])
        window.keys("n")
        wait_for(lambda: "gray-scott" in window.xdotool("getwindowname", window.id), "the next field")
        window.keys(*"n" * (len(ALL_FIELDS) - 1))
        wait_for(lambda: "wave" in window.xdotool("getwindowname", window.id), "the first field")
        assert window.quit()["calls"]["register"] == 1
    expected = state(
        "wave", "--size", "48x36", "--set", "c2=0.27", "--set", "damping=0.99", steps=3, path=path
    )
    assert np.array_equal(np.load("end.npy"), expected)

    with Window.of_program(
        "wave", "--size", "48x36", "--steps-per-frame", 1, path=path, display=display
    ) as window:
        window.keys("space", "plus", "plus", "plus", "minus", "r", "space")
        time.sleep(0.5)
        steps = window.quit()["steps"]
    assert steps > 0
    assert steps % 4 == 0


@pytest.mark.parametrize("path", ENGINES)
def test_paused_it_rests(display, path):
    with Window.of_program(path=path, display=display) as window:
        window.keys("space")
        before = window.changed_from(None)
        spent = window.cpu_seconds()
        time.sleep(2)
        assert window.cpu_seconds() - spent < 0.1
        assert np.array_equal(window.grab(), before)
        window.quit()


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("view", ["flat", "surface"])
def test_the_mouse_moves_the_camera(display, path, view):
    with Window.of_program(
        "ripple", *STILL, "--no-hud", "--view", view, path=path, display=display
    ) as window:
        seen = [window.changed_from(None)]
        for button in (1, 3):
            window.drag((200, 150), (240, 180), button)
            seen.append(window.changed_from(seen[-1]))
        if view == "flat":
            assert np.array_equal(seen[1][30:, 40:], seen[0][:-30, :-40])
        window.move(240, 180)
        window.xdotool("click", "--repeat", 4, "--delay", 20, 4)
        assert count_colour(window.changed_from(seen[-1]), BACKGROUND) < count_colour(seen[-1], BACKGROUND)
        window.keys("z")
        window.wait_until_showing(seen[0])
        window.quit()


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("view", ["flat", "surface"])
def test_painting_lands_under_the_pointer(display, path, view):
    options = [
        "--init",
        saved(np.tile(np.linspace(0, 0.3, 120), (90, 1))),
        "--steps-per-frame",
        0,
        "--range",
        "0:1",
        "--relief",
        0.001,
    ]
    options += ["--view", view, "--no-hud", "--colormap", "grey", "--dump-field", "end.npy"]
    with Window.of_program("heat", *options, path=path, display=display) as window:
        before = window.changed_from(None)
        window.keys("b")
        window.drag((200, 160), (280, 160))
        painted = np.argwhere((window.changed_from(before) - before)[..., 0] > 60)
        window.quit()
    assert painted.mean(axis=0) == pytest.approx([160, 240], abs=6)
    assert 0.9 < np.load("end.npy").max() <= 1


@pytest.mark.parametrize("path", ENGINES)
def test_the_value_under_the_pointer_and_slices(display, path):
    cube = np.zeros((3, 2, 2))
    cube[:, 1, 1], cube[:, 0, 0] = 9, [1, 2, 1]
    options = ["--view", "flat", "--dump-shown", "end.npy"]
    with Window.of_program(saved(cube), *options, path=path, display=display, size="800x600") as window:
        window.changed_from(None)
        window.move(200, 150)
        labels = []
        for _ in range(3):
            time.sleep(0.6)
            labels.append(window.grab()[172:190, 214:236])  # where the label's number is
            window.keys("bracketright")
        window.keys("bracketleft")
        window.quit()
    assert labels[0].max() > 150
    assert np.abs(labels[0] - labels[2]).max() < 10 < np.abs(labels[0] - labels[1]).max()
    assert np.array_equal(np.load("end.npy"), cube[1])


@pytest.mark.portable
@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_every_fault_toggles_on_and_off(display, path):
    correct = frame("heat", *BARE, resolution="480x360", path=path)
    usable = [f for f in FAULTS if f != "illegal-address" and (path != "cpu" or f not in CUDA_FAULTS)]
    usable = [f for f in usable if not (WINE and f == "mapped-by-graphics")]  # which Direct3D cannot make
    with Window.of_program("heat", *BARE, path=path, display=display) as window:
        for index, fault in enumerate(FAULTS):
            toggle = [str(index + 1)] if index < 9 else ["f", "Down", "Return", "f"]
            if index == 9:
                window.keys("8", "0", "f", "Down", "f")  # leaves the panel's choice just above
            if fault in usable or index >= 9:
                window.keys(*toggle)
            if fault in usable:
                window.wait_for_text(f"[{fault}]")
                window.keys(toggle[0] if index < 9 else "0")
                window.wait_until_showing(correct)
        report = window.quit()
    assert {diagnostic["rule"] for diagnostic in report["diagnostics"]} == set(usable)
    assert_ordered_teardown(report)


@pytest.mark.portable
@pytest.mark.parametrize("path", WILD_WRITE_PATHS)
def test_restart_after_cuda_is_poisoned(display, path):
    options = ["wave", *STILL, "--no-hud", "--checkpoint", "c.npz"]
    with Window.of_program(*options, path=path, display=display) as window:
        window.keys("period", "period", "Right", "c", "v")
        window.drag((200, 150), (240, 180))
        window.xdotool("windowmove", window.id, 130, 90)
        time.sleep(2.5)  # for a snapshot
        before, place = window.grab(), window.xdotool("getwindowgeometry", window.id).split("\n", 1)[1]
        window.keys("9", "y")
        window.wait_for_text("[illegal-address]")
        window.changed_from(before)  # the diagnosis
        window.keys("r")
        wait_for(Path("report.json").exists, "the old process to end")
        window.attach().wait_until_showing(before)
        assert WINE or window.xdotool("getwindowgeometry", window.id).split("\n", 1)[1] == place
        report = window.quit()
    assert (report["diagnostics"], report["steps"], report["transfer"]) == ([], 2, "zero-copy")
    assert np.load("c.npz")["parameters"][0] == pytest.approx(0.26)
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("fieldscope/restart*"))


@pytest.mark.parametrize("path", ENGINES)
def test_live_reload(display, path):
    def save_by_rename(text):
        Path("new").write_text(text)
        Path("new").rename("my rüle.field")

    rule = "CHANNELS(u)\nINIT {{ next.u = x; }}\nSTEP {{ next.u = u + {}; }}\n".format
    save_by_rename(rule(1))
    with Window.of_program(
        "my rüle.field", *BARE, "--dump-field", "end.npy", path=path, display=display
    ) as window:
        good = window.changed_from(None)
        window.keys("period")
        save_by_rename(rule("oops"))
        window.wait_for_text("my rüle.field:3: error:")
        window.changed_from(good)  # the error is in the overlay
        window.keys("period")
        time.sleep(0.3)
        Path("my rüle.field").write_text(rule(100))
        window.wait_for_text("reloaded")
        window.wait_until_showing(good)
        window.keys("period")
        time.sleep(15 if path == "gpu" else 0.3)  # the fused kernels take about 5 s to compile
        assert window.quit()["fusion_depth"] > 1
    assert np.load("end.npy")[0, 0, :2].tolist() == [102, 103]

    with Window.of_program(
        "my rüle.field", *BARE, "--dump-field", "end.npy", path=path, display=display
    ) as window:
        window.keys("period")
        save_by_rename(rule(1).replace("(u)", "(u, v)"))
        window.wait_for_text("reloaded")
        assert window.quit()["steps"] == 1
    assert np.load("end.npy").shape == (2, 36, 48)


def test_a_message_goes_away_while_the_field_runs(display):
    def has_message():
        return count_colour(window.grab()[70:110], (0x7F, 0xD1, 0xFF)) > 0

    with Window.of_program("heat", "--size", "8x8", "--view", "flat", path="cpu", display=display) as window:
        window.keys("9", "y")
        wait_for(has_message, "the message")
        wait_for(lambda: not has_message(), "the message to go", seconds=10)
        assert window.quit()["frames"] > 10


def test_a_rule_that_crashes_pauses_until_it_is_mended(display):
    rule = (
        "CHANNELS(u)\nINIT {{ next.u = x; }}\nSTEP {{ next.u = x + 0 * u + (step < 5 ? 0 : {}); }}\n".format
    )
    Path("my.field").write_text(rule("x % (int)(step - 5)"))
    options = ["my.field", "--size", "48x36", "--view", "flat", "--no-hud"]
    with Window.of_program(*options, path="cpu", display=display) as window:
        window.wait_for_text("at step 5, STEP divided an integer by zero")
        explained = window.changed_from(None)
        Path("my.field").write_text(rule(0))
        window.wait_for_text("reloaded my.field at step 5")
        window.changed_from(explained)
        assert window.quit()["steps"] > 5
    assert window.err.count("by zero") == 1


@pytest.fixture
def own_display():
    """For tests that leave their mark on it."""
    with virtual_display() as name:
        yield name


@pytest.mark.skipif(not shutil.which("openbox"), reason="needs a window manager")
def test_minimising_and_the_close_button(own_display):
    display = own_display
    with subprocess.Popen(
        ["openbox"], env={**os.environ, "DISPLAY": display}, stderr=subprocess.DEVNULL
    ) as manager:
        try:
            time.sleep(1)
            with Window.of_program("heat", *BARE, path="cpu", display=display) as window:
                before = window.changed_from(None)
                window.xdotool("windowminimize", "--sync", window.id)
                time.sleep(0.5)
                window.xdotool("windowactivate", "--sync", window.id)
                window.wait_until_showing(before)
                # The manager drops a key that comes while it is still restoring the window.
                wait_for(lambda: window.keys("alt+F4") or window.process.poll() is not None, "the close")
                assert_ordered_teardown(window.finish())
        finally:
            manager.terminate()


@pytest.mark.skipif(not shutil.which("openbox"), reason="needs a window manager")
def test_a_window_opens_after_the_window_manager_has_died(own_display):
    env = {**os.environ, "DISPLAY": own_display}
    with subprocess.Popen(["openbox"], env=env, stderr=subprocess.DEVNULL) as manager:
        try:
            ask = ["xdotool", "get_num_desktops"]
            wait_for(lambda: subprocess.run(ask, env=env, capture_output=True).returncode == 0, "openbox")
        finally:
            manager.kill()
    result = call("heat", *STILL, "--frames", 1, path="cpu", env=env)
    assert all(line.startswith("fieldscope: ") for line in result.err.splitlines())


@pytest.mark.skipif(not shutil.which("xrdb"), reason="needs xrdb")
def test_text_grows_on_a_hidpi_screen(own_display):
    display = own_display

    def title_height(dpi):
        subprocess.run(
            ["xrdb", "-nocpp", "-display", display], input=f"Xft.dpi: {dpi}\n", text=True, check=True
        )
        with Window.of_program("heat", *STILL, path="cpu", display=display, size="900x700") as window:
            rows = np.nonzero((window.changed_from(None)[:70, :80].min(axis=-1) > 200).any(axis=1))[0]
            window.quit()
        return np.split(rows, np.nonzero(np.diff(rows) > 3)[0] + 1)[0].size

    assert title_height(192) == pytest.approx(2 * title_height(96), abs=3)
