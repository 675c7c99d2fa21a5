"""The `fieldscope` command. It is apart from the package, so that it need not load NumPy."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent.with_name("fieldscope")
_NVRTC_FOLDERS = ("nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib", "nvidia/cuda_nvrtc/bin")  # in NVIDIA's wheels
_READERS = {  # in the wheels of Pillow, h5py and netCDF4
    "FIELDSCOPE_LIBTIFF": "[Pp]illow.libs/libtiff-*.so*",
    "FIELDSCOPE_LIBHDF5": "h5py.libs/libhdf5-*.so*",
    "FIELDSCOPE_LIBNETCDF": "net[Cc][Dd][Ff]4.libs/libnetcdf-*.so*",
}
_VENDOR_FOLDERS = ("/etc/glvnd/egl_vendor.d", "/usr/share/glvnd/egl_vendor.d")


def name_nvidias_egl() -> None:
    """Containers often have NVIDIA's EGL library, but not the file that tells the loader of it."""
    chosen = {"__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS"} & os.environ.keys()
    named = any(file for folder in _VENDOR_FOLDERS for file in Path(folder).glob("*nvidia*.json"))
    if os.path.exists("/dev/nvidiactl") and not chosen and not named:
        os.environ["__EGL_VENDOR_LIBRARY_DIRS"] = ":".join([str(Path(__file__).parent), *_VENDOR_FOLDERS])


def _name_nvrtc() -> None:
    places = [Path(site, folder) for site in filter(os.path.isabs, sys.path) for folder in _NVRTC_FOLDERS]
    folders = [os.environ.get("FIELDSCOPE_NVRTC_PATH"), *(str(place) for place in places if place.is_dir())]
    os.environ["FIELDSCOPE_NVRTC_PATH"] = os.pathsep.join(filter(None, folders))


def _name_readers() -> None:
    for variable, pattern in _READERS.items():
        files = (file for site in filter(os.path.isabs, sys.path) for file in Path(site).glob(pattern))
        if variable not in os.environ and (file := next(files, None)):
            os.environ[variable] = str(file)


def main() -> None:
    program = str(_PACKAGE / "bin" / "fieldscope")
    if sys.argv[1:2] != ["check"]:  # whose program must run as it would alone
        name_nvidias_egl()
        _name_nvrtc()
        _name_readers()
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
