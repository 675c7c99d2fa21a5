"""What is installed works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, SANITIZED, read_png

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")

# As at the top of view.h.
THREE_CALLS = """#include <fieldscope/view.h>
void advance(float *);
void run(float *pressure, int nx, int ny) {
    fsc_view *view = fsc_view_open(&(fsc_view_desc){.title = "pressure"});
    while (fsc_view_show(view, &(fsc_array){.data = pressure, .width = nx, .height = ny}))
        advance(pressure);
    fsc_view_close(view);
}
"""


def output(*arguments, **variables):
    env = {name: value for name, value in os.environ.items() if name != "FIELDSCOPE_LIBRARY"} | variables
    done = subprocess.run(list(map(str, arguments)), env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def library_folder(prefix):
    return next(prefix.glob("**/libfieldscope.so")).parent


def test_the_program_and_its_manual(prefix):
    output(prefix / "bin" / "fieldscope", "--headless", "--dump-frames", "frame.png")
    assert read_png("frame.png").std() > 5
    assert r"\-\-dump\-frames" in (prefix / "share/man/man1/fieldscope.1").read_text()


@pytest.mark.parametrize("name", ["libfieldscope.so.0", "libfieldscope-interop.so.0"])
def test_only_public_names_are_exported(prefix, name):
    names = output(
        "nm", "-D", "--defined-only", "--format=just-symbols", library_folder(prefix) / name
    ).split()
    assert "fsc_buffers_map_at" in names
    assert [each for each in names if not each.startswith("fsc_")] == []
    needed = [
        line
        for line in output("readelf", "-d", library_folder(prefix) / name).splitlines()
        if "NEEDED" in line
    ]
    assert "interop" not in name or all("libc.so" in line for line in needed)


def test_building_with_pkg_config(prefix):
    folder = library_folder(prefix)
    flags = output(
        "pkg-config", "--cflags", "--libs", "fieldscope", PKG_CONFIG_PATH=str(folder / "pkgconfig")
    ).split()
    output("cc", shutil.copy(ROOT / "examples" / "host_array.c", "."), *flags, "-lm")
    output("./a.out", "frame.png", LD_LIBRARY_PATH=f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}")
    assert read_png("frame.png").std() > 10
    Path("style.c").write_text(THREE_CALLS)
    output("cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-c", "style.c", flags[0])
    for compiler in (["cc", "-std=c99"], ["c++", "-std=c++11", "-xc++"]):
        Path("field.c").write_text("#include <fieldscope/field.h>\n")
        output(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-c", "field.c", flags[0])
    output("pkg-config", "--exists", "fieldscope-interop", PKG_CONFIG_PATH=str(folder / "pkgconfig"))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_the_manuals_cuda_snippets_compile(prefix):
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("embedding.md", "interop.md"))
    snippets = re.findall(r"```cpp\n(.*?)```", pages, re.DOTALL)
    assert len(snippets) == 4
    Path("manual.cu").write_text(f"""#include <fieldscope/view.h>
        void advance(float *);
        __global__ void fill(void *) {{}}
        void run(float *pressure, int nx, int ny, unsigned vbo, cudaStream_t stream, dim3 grid, dim3 block) {{
            fsc_interop *io; fsc_buffer buffer; fsc_image image; fsc_native native; void *vertices, *rgba;
            {"".join(snippets)}
        }}""")
    output("nvcc", "-c", "manual.cu", f"-I{prefix / 'include'}")


def test_building_with_cmake(prefix):
    Path("main.cpp").write_text(
        '#include <fieldscope/interop.h>\nint main() { return !fsc_rule_find("double-map"); }\n'
    )
    shutil.copy(ROOT / "examples" / "host_array.c", ".")
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.18)
        project(user C CXX)
        find_package(fieldscope 0.1 REQUIRED)
        add_executable(checks main.cpp)
        target_link_libraries(checks fieldscope::interop)
        add_executable(viewer host_array.c)
        target_link_libraries(viewer fieldscope::fieldscope m)""")
    output("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", "out")
    output("out/checks")
    output("out/viewer", "frame.png")
    assert Path("frame.png").exists()


def test_interop_builds_alone():
    output("cmake", "-S", ROOT, "-B", "out", "-DFSC_INTEROP_ONLY=ON")
    output("cmake", "--build", "out")
    output("cmake", "--install", "out", "--prefix", "there")
    assert [path.name for path in Path("there").glob("**/*.pc")] == ["fieldscope-interop.pc"]


def test_the_debian_package():
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", os.getcwd())
    (package,) = Path().glob("*.deb")
    assert "libglfw3" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, "root")
    assert "heat" in output("root/usr/bin/fieldscope", "list", "fields")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_pip(route):
    cache = dict(
        line.split("=", 1) for line in (BUILD / "CMakeCache.txt").read_text().splitlines() if "=" in line
    )
    settings = [f"-DFSC_CUDA={'ON' if (BUILD / 'device').exists() else 'OFF'}", f"-DFSC_KERNELS_FROM={BUILD}"]
    settings += [
        f"-D{key}={value}"
        for key, value in cache.items()
        if key.startswith(("FSC_NVCC:", "FSC_CUDA_PYTHON:"))
    ]
    settings += ["-DCMAKE_C_FLAGS_RELEASE=-O0"]  # which builds several times faster
    pip = [sys.executable, "-m", "pip"]
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        output(*pip, "wheel", "--no-build-isolation", "--no-deps", ROOT, CMAKE_ARGS=" ".join(settings))
        (source,) = Path().glob("fieldscope-*.whl")
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    output(
        *pip,
        "install",
        "--no-build-isolation",
        "--no-deps",
        "--target",
        "site",
        source,
        CMAKE_ARGS=" ".join(settings),
    )
    script = "from fieldscope import View; v = View(headless=True); v.show([[1, 2], [3, 4]]); v.save('f.png')"
    output(sys.executable, "-c", script, PYTHONPATH="site")
    assert read_png("f.png").std() > 10
    assert Path("site/fieldscope/py.typed").exists()
    assert "gray-scott" in output("site/bin/fieldscope", "list", "fields", PYTHONPATH="site")
