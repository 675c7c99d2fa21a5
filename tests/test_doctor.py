"""Each thing that can stand in the way: doctor gives the cure, and the viewer runs with the same reason."""

import json
from pathlib import Path

import pytest
from harness import WINE, assert_one_message, call, doctor, read_png, run

OTHER_GPU = {"DOUBLE_CUDA": "unshared", "force_gl_renderer": "Intel Graphics"}  # a Mesa setting


def needs_mesa():
    if "llvmpipe" not in doctor()["contexts"][0]["renderer"]:
        pytest.skip("plays a machine whose OpenGL is Mesa's")


@pytest.mark.parametrize(
    ("problem", "env", "windowed", "transfer", "cure"),
    [
        ("no-device", {"DOUBLE_CUDA": "no-device"}, False, "host", "CUDA_VISIBLE_DEVICES"),
        ("driver-too-old", {"DOUBLE_CUDA": "old-driver"}, False, "host", "Update"),
        ("gpu-too-old", {"DOUBLE_CUDA": "old-gpu"}, False, "host", "FSC_CUDA_ARCHITECTURES"),
        ("wsl2", {"DOUBLE_CUDA": "unshared", "WSL_DISTRO_NAME": "Ubuntu"}, False, "staged", "Windows build"),
        ("no-nvidia-egl", {"DOUBLE_CUDA": "unshared"}, False, "staged", "NVIDIA_DRIVER_CAPABILITIES"),
        ("software-gl", {"DOUBLE_CUDA": "unshared"}, True, "staged", "VirtualGL"),
        ("other-gpu", OTHER_GPU, True, "staged", "__NV_PRIME_RENDER_OFFLOAD=1"),
    ],
)
def test_obstacles(display, problem, env, windowed, transfer, cure):
    if windowed or problem == "no-nvidia-egl":
        needs_mesa()
    env = {**env, "DISPLAY": display}
    report = json.loads(call("doctor", "--json", path="double", env=env).out)
    (found,) = [each for each in report["problems"] if each["name"] == problem]
    assert cure in found["cure"]
    assert [(each["transfer"], each["round_trip"]) for each in report["contexts"]] == [
        (transfer, "passed")
    ] * 2
    assert found["cure"] in call("doctor", path="double", env=env).out

    options = [
        "heat",
        "--size",
        "9x9",
        "--frames",
        2,
        "--report",
        "r.json",
        *([] if windowed else ["--headless"]),
    ]
    assert_one_message(call(*options, path="double", env=env), found["reason"])
    outcome = json.loads(Path("r.json").read_text())
    assert (outcome["transfer"], outcome["fallback_reason"], outcome["frames"]) == (
        transfer,
        found["reason"],
        2,
    )
    assert_one_message(call(*options, "--transfer", "zero-copy", path="double", env=env, status=3), cure)


def test_no_driver():
    if doctor()["driver"]:
        pytest.skip("this machine has a driver")
    assert "no-driver" in [each["name"] for each in doctor()["problems"]]
    assert run("--size", "9x9", path="auto").report["compute"] == "cpu"
    assert_one_message(run("--compute", "cuda", path="auto", status=3), "CUDA is not available")


def test_a_failed_registration_falls_back_to_staged():
    env = {"DOUBLE_CUDA": "register-fails"}
    report = run("--size", "9x9", path="double-auto", env=env).report
    assert (report["transfer"], report["frames"]) == ("staged", 1)
    assert "failed" in call("doctor", path="double", env=env, status=3).out


def test_a_missing_device_is_no_fallback():
    assert_one_message(run("--device", 7, path="double-auto", status=3), "no CUDA device 7")


@pytest.mark.parametrize("name", [None, ":987"])
def test_no_display_writes_a_picture_and_says_where(name):
    env = {"DISPLAY": name, "WAYLAND_DISPLAY": None}
    assert "no-display" in call("doctor", "--json", env=env).out
    result = call("--size", "64x64", "--resolution", "200x150", env=env)
    assert "no display" in result.err
    assert str(Path("fieldscope-1.png").resolve()) in result.out
    assert read_png("fieldscope-1.png").std() > 10


@pytest.mark.portable
@pytest.mark.parametrize("path", ["double", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_a_healthy_machine_makes_every_round_trip(display, path):
    report = json.loads(call("doctor", "--json", path=path, env={"DISPLAY": display}).out)
    assert len(report["contexts"]) == (3 if WINE else 2)
    for context in report["contexts"]:
        assert (context["transfer"], context["round_trip"], context["on_cuda_device"]) == (
            "zero-copy",
            "passed",
            True,
        )
    assert report["devices"][0]["name"]
