"""bundle_wheel.py WHEEL PREFIX FOLDER: makes a wheel that was built against conda's PREFIX self-contained.

Libraries that only we use are bundled by auditwheel, under private names. The graphics loaders must be the
ones that the driver and the rest of the process use, so they keep their names, and our copies come after the
system's folders on the run path.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PLATFORM = "manylinux_2_17_x86_64"
MOST_BYTES = 40_000_000
LOADERS = """libEGL.so.1 libOpenGL.so.0 libGL.so.1 libGLX.so.0 libGLdispatch.so.0
    libX11.so.6 libXext.so.6 libxcb.so.1 libXau.so.6 libXdmcp.so.6""".split()  # noqa: SIM905
SYSTEM_FOLDERS = ["/usr/local/nvidia/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"]
COMPILED_IN = {"cglm": "libcglm-dev", "stb_truetype": "libstb-dev", "DejaVu Sans Mono": "fonts-dejavu-core"}


def run(*command: object, **variables: str) -> None:
    subprocess.run([str(word) for word in command], env=os.environ | variables, stdout=sys.stderr, check=True)


def set_run_path(binary: Path, top: Path) -> None:
    own, spare = (
        os.path.relpath(top / name, binary.parent) for name in ("fieldscope.libs", "fieldscope/loaders")
    )
    run("patchelf", "--remove-rpath", binary)
    run("patchelf", "--set-rpath", ":".join([f"$ORIGIN/{own}", *SYSTEM_FOLDERS, f"$ORIGIN/{spare}"]), binary)


def forget_prefix(library: Path, prefix: Path) -> None:
    """Some read settings or load drivers from there, and on a server anybody might make it."""
    old = bytes(prefix)
    library.write_bytes(library.read_bytes().replace(old, b"/usr".rjust(len(old), b"/")))


def notice_of(library: Path, prefix: Path) -> tuple[str, str]:
    stem = f"lib/{library.name.split('.so')[0].split('-')[0]}"
    for record in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if any(name.startswith((f"{stem}.so.", f"{stem}-0.")) for name in package["files"]):
            folder = Path(package["extracted_package_dir"], "info/licenses")
            texts = [file.read_text(errors="replace") for file in sorted(folder.rglob("*")) if file.is_file()]
            if texts:
                source = f"Its source and recipe are those of conda-forge's package {package['fn']}.\n\n"
                return f"{package['name']} {package['version']} ({package['license']})", source + "\n".join(
                    texts
                )
    sys.exit(f"fieldscope: no licence was found for {library.name}")


def write_notices(file: Path, libraries: list[Path], prefix: Path) -> None:
    notices = dict(notice_of(library, prefix) for library in libraries)
    notices["cJSON"] = next(prefix.glob("source/cjson-*/LICENSE")).read_text()
    for name, package in COMPILED_IN.items():
        notices[name] = Path("/usr/share/doc", package, "copyright").read_text()
    file.write_text("".join(f"===== {name} =====\n\n{text}\n\n" for name, text in sorted(notices.items())))


def bundle(plain: Path, prefix: Path, work: Path) -> Path:
    left_out = [f"--exclude={name}" for name in LOADERS]
    repair = [
        "auditwheel",
        "repair",
        "--plat",
        PLATFORM,
        "--only-plat",
        *left_out,
        "--wheel-dir",
        work,
        plain,
    ]
    run(*repair, AUDITWHEEL_LD_LIBRARY_PATH=str(prefix / "lib"))
    run("wheel", "unpack", "--dest", work / "unpacked", *work.glob("*.whl"))
    (top,) = (work / "unpacked").iterdir()
    package = top / "fieldscope"
    (package / "loaders").mkdir()
    libraries = [Path(shutil.copy(prefix / "lib" / name, package / "loaders")) for name in LOADERS]
    libraries += (top / "fieldscope.libs").iterdir()
    for binary in [package / "libfieldscope.so", package / "bin/fieldscope", *libraries]:
        set_run_path(binary, top)
        forget_prefix(binary, prefix)
    run("patchelf", "--remove-rpath", package / "bin/libfieldscope-check.so")
    forget_prefix(package / "bin/libfieldscope-check.so", prefix)
    write_notices(package / "THIRD_PARTY_NOTICES.txt", libraries, prefix)
    (work / "packed").mkdir()
    run("wheel", "pack", "--dest-dir", work / "packed", top)
    return next((work / "packed").iterdir())


def main() -> None:
    plain, prefix, folder = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as work:
        wheel = bundle(plain, prefix, Path(work))
        if wheel.stat().st_size > MOST_BYTES:
            sys.exit(f"fieldscope: the wheel takes {wheel.stat().st_size} bytes, which is over {MOST_BYTES}")
        folder.mkdir(exist_ok=True)
        for old in folder.glob("fieldscope-*.whl"):
            old.unlink()
        print(shutil.copy(wheel, folder))


if __name__ == "__main__":
    main()
