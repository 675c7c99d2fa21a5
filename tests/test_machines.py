"""Other people's machines: which compiler the build takes, and what a card or a view without CUDA gets."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, SANITIZED, doctor, environment, run

NVCC = shutil.which("nvcc")
KNOWN = {12: "sm_50 sm_61 sm_70 sm_120", 13: "sm_75 sm_86 sm_120"}


def script(path, body):
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def play_nvcc(folder, major, compiles=True):
    answers = f'--version) echo "release {major}.0" ;; --list-gpu-code) echo {KNOWN[major]} ;;'
    failure = "" if compiles else '*) echo "error: unsupported GNU version" >&2; exit 1 ;;'
    return script(f"{folder}/nvcc", f"case $1 in {answers} {failure} esac")


def play_driver(version, capability):
    return script("driver/nvidia-smi", f"case $1 in *version) echo {version} ;; *) echo {capability} ;; esac")


def first_on_path(*programs, **more):
    path = os.pathsep.join([*(str(program.parent) for program in programs), os.environ["PATH"]])
    return environment(PATH=path, CUDA_HOME=None, CUDA_PATH=None, FIELDSCOPE_TOOLKIT=None, **more)


def choose(env, *options):
    command = ["cmake", *options, f"-DSCRATCH={Path.cwd()}", "-P", ROOT / "cmake/Toolkit.cmake"]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("driver", "capability", "first", "why"),
    [
        ("580.95.05", "8.6", {"major": 13, "compiles": False}, "unsupported GNU version"),
        ("580.95.05", "6.1", {"major": 13}, "cannot compile for sm_61"),
        ("570.86.15", "8.6", {"major": 13}, "needs driver 580"),
    ],
)
def test_an_nvcc_that_does_not_suit_is_passed_over(driver, capability, first, why):
    second = play_nvcc("second", 12)
    done = choose(first_on_path(play_driver(driver, capability), play_nvcc("first", **first), second))
    assert done.stdout == f"-- {second} suits\n"
    assert why in done.stderr


def test_an_nvcc_that_is_named_is_kept():
    env = first_on_path(play_driver("570.86.15", "8.6"), play_nvcc("other", 12))
    done = choose(env, f"-DFSC_NVCC={play_nvcc('named', 13)}")
    assert (done.stdout, "needs driver 580" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("driver", "capability", "nvcc_works", "fetched"),
    [
        ("580.95.05", "8.6", True, "13"),
        ("580.95.05", "8.6", False, "13 12"),
        ("580.95.05", "6.1", True, "12"),
        ("580.95.05", "7.0", True, "12"),
        ("535.183.01", "8.6", True, "12"),
        ("470.256.02", "6.1", True, ""),
    ],
)
def test_which_wheels_the_scripts_fetch(driver, capability, nvcc_works, fetched):
    commands = f""". "{ROOT}/scripts/setup.sh"
        tools=$PWD
        mkdir cuda
        need_cuda_13_wheels() {{ echo 13; touch wheel; }}
        need_cuda_12_wheels() {{ echo 12; }}
        have_suitable_compiler() {{ [[ -f wheel ]] && {str(nvcc_works).lower()}; }}
        choose_cuda"""
    env = first_on_path(play_driver(driver, capability))
    assert subprocess.check_output(["bash", "-euc", commands], env=env, text=True).split() == fetched.split()


@pytest.mark.skipif(not NVCC, reason="needs nvcc")
def test_a_glibc_that_declares_cudas_own_functions():
    Path("math.h").write_text("""#include_next <math.h>
        #ifdef __USE_GNU /* as glibc 2.43 does */
        extern "C" double rsqrt(double) noexcept(true);
        #endif\n""")
    env = first_on_path(play_driver("999", "7.5"), NVCC_PREPEND_FLAGS=f"-isystem {Path.cwd()}")
    Path("empty.cu").touch()
    if subprocess.run([NVCC, "-ptx", "empty.cu"], env=env, capture_output=True).returncode == 0:
        pytest.skip("this CUDA's headers agree with glibc's")
    assert choose(env, f"-DFSC_NVCC={NVCC}").stdout == f"-- {NVCC} suits\n"


# Gray-Scott's pass of six steps spills 96 bytes on sm_90, and 144 on sm_80.
@pytest.mark.parametrize(("spilled", "depth"), [(96, 8), (144, 8), (144 + 64, 8), (512, 4)])
def test_the_depth_does_not_hang_on_a_few_spilled_bytes(spilled, depth):
    report = run("gray-scott", "--size", "64x64", path="double", env={"DOUBLE_SPILL": spilled}).report
    assert report["fusion_depth"] == depth


# The double's device memory is the host's, so a page of it is made unreadable, as the real thing is.
SHOW_DEVICE_MEMORY = """
import ctypes as c, mmap, sys
import fieldscope

driver, context, address = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64()
assert not driver.cuInit(0) and not driver.cuDevicePrimaryCtxRetain(c.byref(context), 0)
assert not driver.cuCtxPushCurrent_v2(context)
assert not driver.cuMemAlloc_v2(c.byref(address), c.c_size_t(4 * mmap.PAGESIZE))
page = address.value + -address.value % mmap.PAGESIZE
assert not c.CDLL(None).mprotect(c.c_void_p(page), c.c_size_t(mmap.PAGESIZE), 0)

class Tensor:
    __cuda_array_interface__ = {"shape": (8, 8), "typestr": "<f4", "data": (page, False), "version": 3}

with fieldscope.View(headless=True, transfer=sys.argv[1]) as view:
    view.show(Tensor())
"""


@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
@pytest.mark.parametrize("transfer", ["auto", "host"])
def test_device_memory_in_a_view_without_cuda_is_not_called_freed(transfer):
    cause = "is too old" if doctor()["kernels"] else "this build has no CUDA kernels"
    library = Path(os.environ["FIELDSCOPE_LIBRARY"])
    env = environment(
        LD_LIBRARY_PATH=library.parent / "double", DOUBLE_CUDA="old-gpu", PYTHONPATH=ROOT / "python"
    )
    command = [sys.executable, "-c", SHOW_DEVICE_MEMORY, transfer]
    error = subprocess.run(command, env=env, capture_output=True, text=True).stderr.partition("Traceback")[2]
    assert (cause if transfer == "auto" else "it was opened that way") in error
    assert "freed" not in error
