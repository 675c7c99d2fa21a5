"""Recording, through ffmpeg."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from harness import assert_one_message, command, drive, frame, run, saved

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def stream_of(name):
    probe = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", name]
    return json.loads(subprocess.check_output(probe))["streams"][0]


def test_recording():
    options = ["ripple", "--size", "40x40", "--frames", 6, "--steps-per-frame", 20, "--no-hud"]
    last = frame(*options, "--record", "-a: b.mp4", resolution="161x121")
    probe = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", "file:-a: b.mp4"]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    assert (stream["width"], stream["height"], stream["nb_read_frames"]) == (162, 122, "6")
    raw = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", probe[-1], "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    )
    gaps = np.abs(np.frombuffer(raw, np.uint8).reshape(6, 122, 162, 3)[:, :121, :161] - last).mean(
        axis=(1, 2, 3)
    )
    assert gaps.argmin() == 5
    assert gaps[5] < 5


def test_a_missing_or_failing_ffmpeg():
    assert_one_message(run("--record", "v.mp4", env={"PATH": "/nowhere"}, status=3), "apt install ffmpeg")
    Path("ffmpeg").write_text('#!/bin/sh\n[ "$1" = -version ] || { echo no encoder; exit 1; }\n')
    Path("ffmpeg").chmod(0o755)
    result = run("--record", "v.mp4", "--frames", 30, env={"PATH": os.getcwd()}, status=3)
    assert_one_message(result, "no encoder")
    assert not Path("v.mp4").exists()


@pytest.mark.parametrize("kind", ["mp4", "mkv", "mov", "webm", "avi", "gif"])
def test_a_player_shows_the_frames_colours(kind):
    stripes = saved(np.tile(np.arange(8.0), (4, 1)))
    drawn = frame(
        stripes, "--view", "flat", "--no-hud", "--frames", 2, "--record", f"v.{kind}", resolution="256x128"
    )
    if kind not in ("avi", "gif"):
        assert stream_of(f"v.{kind}")["color_space"] == "bt709"
    decode = f"ffmpeg -v error -i v.{kind} -sws_flags accurate_rnd+full_chroma_int"
    decode += " -frames 1 -f rawvideo -pix_fmt rgb24 -"
    played = np.frombuffer(subprocess.check_output(decode.split()), np.uint8).reshape(drawn.shape)
    assert np.abs(played - drawn)[64, 16::32].max() <= (0 if kind == "gif" else 4)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "gif"])
def test_a_full_disk_leaves_the_old_video(kind):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    noise = saved(np.random.default_rng(0).random((200, 300)))
    Path(f"v.{kind}").write_text("precious")
    options = [noise, "--view", "flat", "--no-hud", "--frames", 3, "--record", f"v.{kind}"]
    result = run(
        *options, resolution="300x200", preexec_fn=limit, env={"MESA_SHADER_CACHE_DISABLE": "true"}, status=3
    )
    assert_one_message(result, f"v.{kind}", "too large")
    assert Path(f"v.{kind}").read_text() == "precious"
    assert not list(Path().glob(".fieldscope*"))


def test_a_signal_to_every_process_keeps_the_frames_so_far():
    options = "heat --size 32x32 --headless --compute cpu --resolution 64x48"
    options += " --frames 1e9 --record v.mp4 --report r.json"
    with subprocess.Popen([*command(), *options.split()]) as process:
        try:
            wait_for(lambda: list(Path().glob(".fieldscope*.mp4")) and children_of(process), "ffmpeg")
            wait_for(
                lambda: any(p.stat().st_size for p in Path().glob(".fieldscope*.mp4")), "its first bytes"
            )
            for each in [*children_of(process), process.pid]:
                os.kill(each, signal.SIGTERM)
            assert process.wait(60) == 128 + signal.SIGTERM
        finally:
            process.kill()
    assert int(stream_of("v.mp4")["nb_read_frames"]) == json.loads(Path("r.json").read_text())["frames"]


def children_of(process):
    listed = subprocess.run(["pgrep", "-P", str(process.pid), "ffmpeg"], capture_output=True, text=True)
    return [int(word) for word in listed.stdout.split()]


def test_a_frame_of_another_shape_is_not_stretched():
    options = [saved(np.ones((1, 1))), "--view", "flat", "--no-hud", "--colormap", "gray", "--range", "0:1"]
    drive(["resize 200 50"], *options, "--record", "v.mp4", resolution="100x100")
    decode = ["ffmpeg", "-v", "error", "-i", "v.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    white = np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(-1, 100, 100)[-1] > 128
    assert (white.any(axis=0).sum(), white.any(axis=1).sum()) == pytest.approx((25, 25), abs=1)
