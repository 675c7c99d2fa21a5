"""`check` blames the program's own line, and not what nvcc and CUDA's runtime put around a launch."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from checking import needs_the_layer
from harness import BUILD, SANITIZED, call

LAUNCHES = """\
namespace demo { template <class T> __global__ void fill(T *p) { *p = 1; } }
__global__ void wave(float *p) { *p = 1; }
int main() {
    wave<<<1, 2048>>>(nullptr);
    demo::fill<float><<<1, 4096>>>(nullptr);
}
"""

# The real runtime cannot run on the double. This one has its names, and passes each launch on to the driver.
RUNTIME = """
typedef struct { unsigned x, y, z; } shape;
static shape grid, block;
static char kernel[4096];
int cuInit(unsigned), cuDevicePrimaryCtxRetain(void **, int), cuCtxPushCurrent_v2(void *);
int cuLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);
void **__cudaRegisterFatBinary(void) {
    static void *context;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent_v2(context);
    return &context;
}
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaRegisterFunction(void) {}
void __cudaInitModule(void) {}
int __cudaPushCallConfiguration(shape g, shape b) { grid = g; block = b; return 0; }
int __cudaPopCallConfiguration(void) { return 0; }
int __cudaGetKernel(void **out) { *out = kernel; return 0; }
static int libcudart_static_1(void) {
    return cuLaunchKernel(kernel, grid.x, 1, 1, block.x, 1, 1, 0, 0, 0, 0);
}
int __cudaLaunchKernel(void) { return libcudart_static_1(); }
int cudaLaunchKernel(void) { return libcudart_static_1(); }
"""


@pytest.mark.skipif(
    SANITIZED or not shutil.which("nvcc"), reason="needs nvcc, and a layer that can be preloaded"
)
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_a_launch_is_placed_at_its_chevrons(level):
    Path("launches.cu").write_text(LAUNCHES)
    Path("runtime.c").write_text(RUNTIME)
    subprocess.run(["nvcc", "-g", level, "-c", "launches.cu"], check=True)
    subprocess.run(["cc", "-c", "runtime.c"], check=True)
    subprocess.run(["c++", "launches.o", "runtime.o", BUILD / "double/libcuda.so.1"], check=True)
    call("check", "--report", "r.json", "./a.out", path="double", status=4)
    places = [Path(found["where"]).name for found in json.loads(Path("r.json").read_text())["diagnostics"]]
    assert places == ["launches.cu:4", "launches.cu:5"]


LAMBDAS = """\
#include <functional>
extern "C" int cuGraphicsMapResources(unsigned, void **, void *);
struct Frame {
    void operator()(int) const { void *none = nullptr; cuGraphicsMapResources(1, &none, nullptr); }
};
namespace { void step(std::function<void(int)> each) { each(0); } }
int main() { step(Frame{}); }
"""


@needs_the_layer
@pytest.mark.parametrize("flags", [[], ["-fsanitize=address"]], ids=["plain", "asan"])
def test_a_cpp_stack_has_whole_names_and_only_the_programs_frames(flags):
    Path("frames.cpp").write_text(LAMBDAS)
    subprocess.run(["c++", "-g", *flags, "frames.cpp", BUILD / "double/libcuda.so.1"], check=True)
    result = call("check", "./a.out", path="double", status=4)
    assert re.findall(r"^  (?:stack)? +(.+), \S+frames.cpp:(\d)$", result.err, re.MULTILINE) == [
        ("Frame::operator()", "4"),
        ("(anonymous namespace)::step", "6"),
        ("main", "7"),
    ]
    assert "std::" not in result.err


@needs_the_layer
def test_a_long_path_keeps_its_file_and_line():
    Path("deep.c").write_text(f"""
int cuGraphicsMapResources(unsigned, void **, void *);
#line 1234 "{"/folder" * 70}/deep.c"
int main(void) {{ cuGraphicsMapResources(1, &(void *){{0}}, 0); }}
""")
    subprocess.run(["cc", "-g", "deep.c", BUILD / "double/libcuda.so.1"], check=True)
    assert "/folder/deep.c:1234\n" in call("check", "./a.out", path="double", status=4).err
