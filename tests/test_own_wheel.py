"""The wheel that scripts/wheel makes, which scripts/test-wheels puts in the build folder."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from checking import program
from harness import BUILD, ROOT, environment, frame
from serving import Served, still

WHEEL = next(BUILD.glob("dist/*.whl"), None)
pytestmark = pytest.mark.skipif(not WHEEL, reason="scripts/test-wheels builds the wheel")
ON_EVERY_LINUX = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|z|stdc\+\+|gcc_s))\.so")
SHOW = """import fieldscope
with fieldscope.View(headless=True) as view:
    view.show([[1, 2], [3, 4]])
    assert view.frame().std() > 10
print(open("/proc/self/maps").read())"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a site")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, WHEEL], check=True
    )
    return folder


def binaries(site):
    return [file for file in site.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"]


def python(site, *arguments, path="auto", **keywords):
    env = environment(path, PYTHONPATH=site, FIELDSCOPE_LIBRARY=None)
    return subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True, **keywords)


def test_it_needs_nothing_but_an_old_glibc(site):
    assert WHEEL.name.endswith("manylinux_2_17_x86_64.whl") or "manylinux_2_17_x86_64." in WHEEL.name
    held = {file.name for file in binaries(site)}
    for file in binaries(site):
        listing = subprocess.check_output(["readelf", "-dV", file], text=True)
        assert not [
            name
            for name in re.findall(r"Shared library: \[(.*)\]", listing)
            if name not in held and not ON_EVERY_LINUX.match(name)
        ]
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", listing))) <= 17, file
        assert bytes(ROOT / ".tools") not in file.read_bytes(), file


def test_it_has_the_notices():
    notices = zipfile.ZipFile(WHEEL).read("fieldscope/THIRD_PARTY_NOTICES.txt").decode()
    for name in [
        "libglvnd",
        "libwebsockets",
        "libjpeg-turbo",
        "elfutils",
        "glfw",
        "openssl",
        "cJSON",
        "DejaVu",
    ]:
        assert re.search(f"===== {name}.* =====\n\n(.|\n){{300}}", notices), name


def test_the_systems_loader_comes_first_and_its_own_serves_without_one(site):
    def loader(folder):
        done = python(folder, "-c", SHOW)
        assert done.returncode == 0, done.stderr
        return re.search(r"/.*/libEGL\.so\.1", done.stdout)[0]

    assert loader(site).startswith("/usr/lib/")
    bare = Path(shutil.copytree(site, "bare")).absolute()
    for file in binaries(bare):  # as if the system's folders were empty
        file.write_bytes(file.read_bytes().replace(b":/usr/lib", b":/nil/lib"))
    assert loader(bare).startswith(str(bare))


def test_the_command_serves(site):
    options = ["wave", "--steps-per-frame", 0, "--no-hud", "--view", "flat", "--resolution", "320x200"]
    with Served(program=[site / "bin/fieldscope", "--serve", 0, *options], PYTHONPATH=site) as run:
        assert np.array_equal(still(run.url), frame(*options))


def test_check(site):
    subprocess.run(["cmake", "--build", BUILD, "--target", "raw-loaded"], check=True, capture_output=True)
    done = python(site, "-m", "fieldscope", "check", "--", *program("map_twice", "proc"), path="double")
    assert done.returncode == 4
    assert re.search(r"\[double-map\].*\n  at .*mistakes_lifecycle.c:\d+", done.stderr)
