"""Options, exit statuses, outputs and `compare`."""

import json
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from harness import (
    ALL_FIELDS,
    GPU,
    assert_one_message,
    assert_ordered_teardown,
    call,
    command,
    environment,
    read_png,
    run,
    saved,
)
from PIL import Image


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--colourmap grey", "did you mean --colormap"),
        ("--frames", "needs a value"),
        ("--headless=1", "no value"),
        ("--size 0x5", "--size"),
        ("--size 5", "--size"),
        ("--size 4x4x4x4", "--size"),
        ("--size 4x4x4", "--size 4x4x4"),
        ("heat-3d --size 4x4", "--size 4x4"),
        ("--size 1.5x2", "--size"),
        ("--size -1x2", "--size"),
        ("--size 99999999999x1", "--size"),
        ("--frames 0", "--frames"),
        ("--frames 1e99", "--frames"),
        ("--steps-per-frame -1", "--steps-per-frame"),
        ("--seed x", "--seed"),
        ("--resolution 99999x1", "--resolution"),
        ("--range 2:1", "--range"),
        ("--range nan:1", "--range"),
        ("--view top", "wire"),
        ("--colormap jet", "viridis"),
        ("--boundary wall", "clamp"),
        ("--set feed", "NAME=VALUE"),
        ("--set feed=inf", "finite"),
        ("--set food=1", "kill"),
        ("--set feed=9", "0 to 0.2"),
        ("--show w", "u, v"),
        ("--inject typo", "list faults"),
        ("--inject double-map@0", "FRAME"),
        ("--unguarded", "--inject"),
        ("--transfer staged", "--compute cpu"),
        ("heet", "heat"),
        ("heat wave", "two sources"),
        ("gone.field", "No such file"),
        ("gone.npy", "No such file"),
        ("--init gone.npy", "gone.npy"),
        ("--resume gone", "gone"),
        ("--slice 1", "3D"),
        ("--dump-frames a%s.png", "%d"),
        ("--dump-frames %d%d.png", "%d"),
        ("--dump-frames no/%d.png", "folder"),
        ("--dump-field .", "folder"),
        ("--checkpoint no/c.npz", "no/c.npz"),
        ("--record v.txt", ".mp4"),
        ("--dump-field a.npy --dump-shown a.npy", "two outputs"),
        ("--dump-frames f.jpg", ".png"),
        ("--camera 0,90,1", "ELEVATION"),
    ],
)
def test_bad_usage_is_named_before_any_work(arguments, named):
    result = run(*arguments.split(), status=2)
    assert_one_message(result, named)
    assert (result.report["frames"], result.report["calls"]["register"], result.report["exit_status"]) == (
        0,
        0,
        2,
    )
    assert named in result.report["error"]
    assert os.listdir() == ["report.json"]


@pytest.mark.parametrize(
    "arguments",
    ["list", "list rules", "explain", "explain typo", "new", "doctor x", "bench x", "compare a.png"],
)
def test_bad_subcommands(arguments):
    assert_one_message(call(*arguments.split(), status=2))


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("size", ["1000000x1000000", "2000000000x2000000000"])
def test_a_size_past_memory(path, size):
    result = run("cavity", "--size", size, path=path, status=3)
    assert_one_message(result, size, "memory")
    assert_ordered_teardown(result.report)


def test_direct3d_is_refused_on_linux():
    assert_one_message(run("--graphics", "d3d11", status=3), "Windows")


def test_lists_and_help():
    assert [field["name"] for field in json.loads(call("list", "fields", "--json").out)] == ALL_FIELDS
    assert "feed=0.035" in call("list", "fields").out
    assert {"viridis", "magma", "grey"} < {
        each["name"] for each in json.loads(call("list", "colormaps", "--json").out)
    }
    assert all(option in call("--help").out for option in ("--dump-vertices", "--inject", "Exit status"))


def test_the_help_fits_100_columns_and_is_aligned_for_the_man_page():
    lines = call("--help").out.splitlines()
    assert [line for line in lines if len(line) > 100] == []
    options = [line for line in lines if line.startswith("  --")]
    assert len(options) > 50
    assert [line for line in options if line[34] != " " or not line[35].isalpha()] == []


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_tears_down_and_reports(path, number):
    """It arrives within the one, endless, frame."""
    options = ["--headless", "--steps-per-frame", "1e12", "--checkpoint", "c.npz", "--report", "r.json"]
    options += ["--compute", "auto" if path == "gpu" else "cpu", "--dump-frames", "last.png"]
    with subprocess.Popen([*command(), "heat", *options], env=environment(path)) as process:
        stat = Path(f"/proc/{process.pid}/stat")
        wait_for(lambda: int(stat.read_text().split()[13]) > 200, "two seconds of work")
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    report = json.loads(Path("r.json").read_text())
    assert_ordered_teardown(report)
    assert 0 < report["steps"] == np.load("c.npz")["step"]


@pytest.mark.parametrize("option", ["--dump-field", "--dump-frames", "--checkpoint", "--dump-vertices"])
def test_a_write_that_fails_midway_leaves_the_old_file(option):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    Path("old").write_text("precious")
    env = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": 0}
    result = run("heat", option, "old", resolution="800x600", preexec_fn=limit, env=env, status=3)
    assert_one_message(result, "old", "too large")
    assert Path("old").read_text() == "precious"
    assert sorted(os.listdir()) == ["old", "report.json"]
    assert_ordered_teardown(result.report)


@pytest.mark.parametrize(
    "arguments",
    [
        "my.field --checkpoint my.field",
        "my.field --report ./my.field",
        "--checkpoint my.field",
        "--report in.npy",
        "--frames 0 --report in.npy",
        "--dump-field in.png",
        "in.png --dump-frames in.png",
        "f102.png --frames 2 --dump-frames f1%02d.png",
        "heat --init f102.png --frames 102 --dump-frames ./f%d.png",
        "in.npy --dump-field in.npy",
        "in.npz:a --dump-shown in.npz",
        "heat --init in.npz:a --checkpoint in.npz",
        "heat --init in.npy --dump-vertices in.npy",
        "compare in.png in.png --diff ./in.png",
        "compare in.npz:a in.npz:a --diff in.npz",
        "heat --checkpoint ck --report ./ck",
        "heat --checkpoint ck --report here/ck",
        "heat --checkpoint ck --report dangling",
        "heat --dump-field a%d --dump-shown a7",
        "heat --frames 3 --dump-frames d%d.npy",
        "heat --frames 3 --dump-frames bare%d",
        "heat --dump-field bare2 --report bare2",
        "link.png --frames 102 --dump-frames f%d.png",
        "in.png --frames 3 --dump-frames to-in%d.png",
        "in.npy --dump-shown hard.npy",
        "heat --init in.npy --slice 0 --dump-field in.npy",
        "heat --init d2.npy --frames 2 --dump-field d%d.npy",
        "heat --init in.npy --init d2.npy",
        "heat --dump-frames f.pdf",
        "heat --report solve.py",
        "heat --dump-field u.csv",
        "heat --checkpoint c%04d.npz",
        "compare in.png in.png --diff in.npy",
    ],
)
def test_no_output_replaces_an_input(arguments):
    call("new", "my.field")
    np.savez("in.npz", a=np.load(saved(np.ones((2, 2)), "in.npy")))
    for name in ("in.png", "f102.png"):
        Image.new("L", (2, 2)).save(name)
    for name in ("d2.npy", "bare2"):
        Path(name).write_bytes(Path("in.npy").read_bytes())
    for name, target in {
        "link.png": "f102.png",
        "to-in3.png": "in.png",
        "here": ".",
        "dangling": "ck",
    }.items():
        Path(name).symlink_to(target)
    Path("solve.py").write_text("import numpy")
    os.link("in.npy", "hard.npy")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}

    before = files()
    assert_one_message(call(*arguments.split(), *["--headless"] * ("compare" not in arguments), status=2))
    assert files() == before


def test_a_state_may_be_written_back():
    run("heat", "--init", saved([[0.0, 1.0]], "u.npy"), "--dump-field", "u.npy", "--steps-per-frame", 1)
    assert np.load("u.npy").ravel() == pytest.approx([0.4, 0.6])


def test_an_input_that_holds_more_than_the_state_is_kept():
    fine = 1e9 + np.random.default_rng(0).random((4, 4))
    assert "kept as" in run("heat", "--init", saved(fine, "u.npy"), "--dump-field", "u.npy").err
    assert np.array_equal(np.load("u.npy.1.bak"), fine)


def test_but_not_once_it_has_blown_up():
    options = ["--dump-field", "u.npy", "--set", "alpha=1", "--steps-per-frame", 900]
    assert "left as it was" in run("heat", "--init", saved([[0.0, 1.0]], "u.npy"), *options, status=4).err
    assert np.load("u.npy").tolist() == [[0, 1]]


@pytest.mark.portable
def test_arrays_may_be_numbered():
    options = ["wave", "--size", "6x5", "--view", "flat", "--steps-per-frame", 2]
    run(
        *options,
        "--frames",
        3,
        "--dump-field",
        "u%04d.npy",
        "--dump-shown",
        "s%d.npy",
        "--dump-vertices",
        "v%d.npy",
    )
    assert len(os.listdir()) == 3 * 3 + 1
    run(*options, "--frames", 2, "--dump-field", "100%.npy")
    assert np.array_equal(np.load("u0002.npy"), np.load("100%.npy"))
    assert np.array_equal(np.load("s2.npy"), np.load("v2.npy")[..., 2])


def test_an_output_that_is_given_twice_gets_a_note():
    assert_one_message(
        run("--dump-field", "a.npy", "--dump-field", "b.npy"), "b.npy is written", "a.npy is not"
    )


@pytest.mark.slow
def test_advice_on_a_blow_up_names_what_was_changed():
    options = ["--size", "256x96", "--set", "reynolds=200", "--set", "inflow=0.2", "--steps-per-frame", 1500]
    fix = run("cylinder", *options, status=4).report["diagnostics"][0]["fix"]
    assert "inflow from 0.2 back toward 0.1, the size from 256x96 back toward 512x192" in fix
    run("cylinder", *options, "--set", "inflow=0.1")


def test_links_and_devices_are_written_through():
    Path("link.npy").symlink_to(saved([0], "real.npy"))
    run("heat", "--size", "3x2", "--dump-field", "link.npy")
    assert Path("link.npy").is_symlink()
    assert np.load("real.npy").shape == (1, 2, 3)
    assert json.loads(call("--headless", "--size", "3x2", "--report", "/dev/stdout").out)["frames"] == 1


def test_progress_shows_only_on_a_terminal():
    options = ["--headless", "--compute", "cpu", "--size", "8x8", "--frames", "3"]
    master, terminal = pty.openpty()
    subprocess.run([*command(), *options], stderr=terminal, check=True)
    assert b"frame 1 of 3" in os.read(master, 4096)
    assert call(*options).err == ""


@pytest.mark.portable
def test_unicode_paths():
    Path("größe 場").mkdir()
    source = saved([[1.0, 2.0]], "größe 場/données.npy")
    report = run(source, "--dump-frames", "größe 場/é%d.png", "--dump-field", "größe 場/ü.npy").report
    assert report["source"] == "données.npy"
    run("heat", "--init", source, "--checkpoint", "größe 場/ç.npz")
    run("--resume", "größe 場/ç.npz")
    assert sorted(os.listdir("größe 場")) == sorted(["données.npy", "é1.png", "ü.npy", "ç.npz"])
    assert "größe" in call("größe 場/no.npy", status=2).err


@pytest.mark.portable
def test_compare_arrays():
    a = np.zeros((2, 4, 5), np.float32)
    a[0, 0, 0] = np.nan
    b = a.copy()
    b[1, 2, 3] = 0.5
    saved(a, "a.npy"), saved(b, "b.npy"), saved(a[:, :3], "short.npy"), saved(np.nan_to_num(a), "finite.npy")
    assert "identical" in call("compare", "a.npy", "a.npy").out
    assert (
        "0.5, at row 2, column 3, in slice 1"
        in call("compare", "a.npy", "b.npy", "--diff", "d.png", status=1).out
    )
    assert np.argwhere(read_png("d.png").any(axis=-1)).tolist() == [[2, 3]]
    call("compare", "a.npy", "b.npy", "--tolerance", "0.5")
    call("compare", "a.npy", "b.npy", "--tolerance=0.49", status=1)
    call("compare", "a.npy", "finite.npy", "--tolerance", "1e30", status=1)
    assert "(2, 3, 5)" in call("compare", "a.npy", "short.npy", status=1).out
    call("compare", "a.npy", "d.png", status=2)


def test_compare_frames():
    pixels = np.full((6, 7, 3), 100, np.uint8)
    Image.fromarray(pixels).convert("L").save("a.png")
    pixels[4, 1, 2] = 109
    Image.fromarray(pixels).convert("RGBA").save("b.png")
    assert "9, at row 4, column 1, in blue" in call("compare", "a.png", "b.png", status=1).out
    call("compare", "a.png", "b.png", "--tolerance", 9)
    call("compare", "a.png", "gone.png", status=2)


def test_a_run_without_a_display_says_how_many_steps_it_takes():
    options = [
        "heat",
        "--size",
        "8x8",
        "--resolution",
        "64x48",
        "--dump-field",
        "u.npy",
        "--report",
        "r.json",
    ]
    env = {"DISPLAY": None, "WAYLAND_DISPLAY": None}
    said = call(*options, env=env).err
    steps = json.loads(Path("r.json").read_text())["steps"]
    assert all(words in said for words in (f"takes {steps} steps", "--headless", "--frames"))
    assert "steps" not in call(*options, "--frames", 1, env=env).err
