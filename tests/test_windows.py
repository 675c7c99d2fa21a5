"""What only the Windows build has."""

import subprocess
import zipfile

import pytest
from desktop import Window
from harness import BUILD, WINE, call, command, environment, transfer_of

pytestmark = [pytest.mark.portable, pytest.mark.skipif(not WINE, reason="needs the Windows build")]


def exports(name):
    text = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", BUILD / name], text=True)
    table = text.split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
    return [line.split()[-1] for line in table.splitlines() if "[" in line and "Hint" not in line]


def test_exports():
    assert "NvOptimusEnablement" in exports("fieldscope.exe")
    assert "fsc_view_show_simple" in exports("fieldscope.dll")
    assert all(
        name.startswith("fsc_") for name in exports("fieldscope.dll") + exports("fieldscope-interop.dll")
    )


def test_the_zip_stands_alone():
    (archive,) = BUILD.glob("*.zip")
    zipfile.ZipFile(archive).extractall()
    program = f"{archive.stem}/bin/fieldscope.exe"
    subprocess.run(["wine", program, "--headless", "--size", "9x9", "--dump-frames", "f.png"], check=True)
    names = zipfile.ZipFile(archive).namelist()
    assert all(
        any(name.endswith(part) for name in names)
        for part in ("fieldscope.dll", "fieldscope-interop.dll", "view.h")
    )


@pytest.mark.parametrize("path", ["cpu", "double"])
def test_the_direct3d_9_example(display, path):
    result = call(10, program="d3d9_wave", path=path, env={"FIELDSCOPE_CHECKS": "deep"})
    assert (result.out.strip(), result.err) == (f"{transfer_of(path)} path", "")
    with Window(
        [*command("d3d9_wave"), 100000], environment(path, DISPLAY=display), title="9Ex wave"
    ) as window:
        assert (window.grab()[..., 1] == 0xC0).sum() > 5000
