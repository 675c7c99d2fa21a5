"""Real NVRTCs from NVIDIA's wheels, with the system's library cache off.

scripts/test-wheels runs these, on a build for sm_61 by CUDA 12's wheels. The double plays the card, and
cannot run what is compiled.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, environment

WHEELS = os.environ.get("FIELDSCOPE_WHEELS")
pytestmark = pytest.mark.skipif(not WHEELS, reason="scripts/test-wheels fetches what these need")

SMALL = ["--headless", "--size", "32x32", "--resolution", "64x48", "--report", "r.json"]


@pytest.fixture
def field():
    """CUDA 11 has templates named `surface` and `texture`."""
    Path("decay.field").write_text("""CHANNELS(u)
        HELPER float surface(float a) { return 0.5 * a; }
        HELPER float texture(float a) { return a * a; }
        SHOW(surface) { return texture(u); }
        STEP { next.u = surface(u); }\n""")
    return "decay.field"


def nvrtc(major):
    folder = Path(WHEELS, "cuda12" if major == 12 else f"nvrtc{major}")
    (library,) = folder.glob(f"**/libnvrtc.so.{major}*")
    return library


def without_cache(*arguments, card, driver, preload="", program=BUILD / "fieldscope"):
    """A preloaded NVRTC is found by its name, while its folder is not searched."""
    headers = subprocess.check_output(["readelf", "-l", program], text=True)
    loader = re.search(r"interpreter: (.*)\]", headers)[1]
    env = environment(
        LD_LIBRARY_PATH=BUILD / "double",
        DOUBLE_ARCHITECTURE=card,
        DOUBLE_VERSION=driver,
        XDG_CACHE_HOME=Path.cwd(),
        DISPLAY=None,
        WAYLAND_DISPLAY=None,
    )
    command = [loader, "--inhibit-cache", "--preload", preload, program, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)


def examine(**machine):
    report = json.loads(without_cache("doctor", "--json", **machine).stdout)
    return report, [problem["reason"] for problem in report["problems"] if problem["name"] == "no-nvrtc"]


def target_of(image):
    if not image.startswith(b"\x7fELF"):
        return "compute_" + re.search(rb"\.target sm_(\d+)", image)[1].decode()
    abi_version, flags = image[8], image[48:52]
    return f"sm_{flags[0] if abi_version < 8 else flags[1]}"


def cached_targets():
    return [target_of(path.read_bytes()) for path in Path().glob("fieldscope/*.cubin")]


def test_a_pascal_card_gets_kernels_from_cuda_12():
    machine = {"card": 61, "driver": 13000}
    report, problems = examine(**machine)
    assert (report["kernels"], report["nvrtc"], problems) == ("CUDA 12, sm_61 and later", True, [])
    done = without_cache("heat", *SMALL, **machine)
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("r.json").read_text())["compute"] == "cuda"


@pytest.mark.parametrize(
    ("major", "card", "driver", "target"),
    [
        (13, 86, 13000, "sm_86"),
        (13, 61, 13000, "sm_61"),  # which NVRTC 13 has dropped, so the build's own NVRTC 12 takes over
        (13, 990, 13000, "compute_121"),
        (12, 70, 12020, "sm_70"),
    ],
)
def test_a_field_file_compiles(field, major, card, driver, target):
    done = without_cache(field, *SMALL, card=card, driver=driver, preload=nvrtc(major))
    assert cached_targets() == [target] * 2, done.stderr


def test_a_field_file_compiles_with_cuda_11(field):
    machine = {"card": 61, "driver": 11080, "preload": nvrtc(11)}
    done = without_cache(field, "61", "11080", program=BUILD / "compile-field", **machine)
    assert cached_targets() == ["sm_61"] * 2, done.stderr


@pytest.mark.parametrize("damage", ["no builtins", "old card"])
def test_doctor_names_an_nvrtc_that_cannot_serve(field, damage):
    if damage == "no builtins":
        machine, cause = {"card": 86, "preload": Path(shutil.copy(nvrtc(13), ".")).resolve()}, "builtins"
    else:
        machine, cause = {"card": 30, "preload": nvrtc(13)}, "(sm_30) is too old"
    report, (reason,) = examine(**machine, driver=13000)
    assert not report["nvrtc"]
    assert cause in reason

    done = without_cache(field, *SMALL, **machine, driver=13000)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(Path("r.json").read_text())
    assert outcome["compute"] == "cpu"
    assert cause in outcome["fallback_reason"]


def test_pip_needs_no_toolkit():
    """An nvcc that fails stands for none, and the kernels are taken from the build to save time."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "user"], check=True)
    options = f"-DFSC_CUDA_ARCHITECTURES=61 -DFSC_KERNELS_FROM={BUILD}"
    env = environment(
        NVCC_PREPEND_FLAGS="--no-such-option", CMAKE_ARGS=options, SKBUILD_CMAKE_BUILD_TYPE="None"
    )
    install = [sys.executable, "-m", "pip", "--python", "user/bin/python", "install", f"{ROOT}[cuda,nvrtc]"]
    done = subprocess.run(install, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    env = environment("double", DOUBLE_ARCHITECTURE=61, DOUBLE_VERSION=13000, DISPLAY=None)
    done = subprocess.run(
        ["user/bin/fieldscope", "doctor", "--json"],
        env=env | {"LD_DEBUG": "files"},
        capture_output=True,
        text=True,
    )
    report = json.loads(done.stdout)
    assert (report["kernels"], report["nvrtc"]) == ("CUDA 12, sm_61 and later", True)
    assert re.search(r"calling init: \S*/user/\S*/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", done.stderr)


def test_pip_does_not_leave_cuda_out_in_silence():
    build = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", ROOT]
    done = subprocess.run(
        build, env=environment(NVCC_PREPEND_FLAGS="--no-such-option"), capture_output=True, text=True
    )
    assert done.returncode != 0
    assert "No CUDA compiler works here" in done.stdout + done.stderr
