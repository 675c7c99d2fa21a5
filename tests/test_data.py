"""Arrays and height maps as people really save them."""

import io
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import GPU, SANITIZED, assert_one_message, command, run, saved, shown, state
from PIL import Image

RNG = np.random.default_rng(5)


def npy(header, body=b"", version=1):
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + body


def npy_of(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def assert_loads_as(spec, expected):
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(state(spec), np.asarray(expected).astype(np.float32), strict=True)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"])
def test_every_type(code, order):
    """Random bits, so every kind of value comes up: huge, subnormal, infinite and NaN."""
    dtype = np.dtype(order + code)
    array = np.frombuffer(RNG.bytes(3 * 61 * 67 * dtype.itemsize), dtype).reshape(3, 61, 67)
    array = array.view(np.uint8) > 99 if code == "?" else array
    with np.errstate(invalid="ignore"):
        assert_loads_as(saved(np.asfortranarray(array) if order == ">" else array), array)


@pytest.mark.parametrize("fortran", [False, True])
@pytest.mark.parametrize(
    ("shape", "read_as"),
    [
        ((6,), (1, 1, 6)),
        ((6, 1), (1, 6, 1)),
        ((1, 4, 5), (1, 4, 5)),
        ((4, 5, 1), (1, 4, 5)),
        ((1, 1, 4, 1, 5), (1, 4, 5)),
        ((1, 2, 4, 5, 1), (2, 4, 5)),
    ],
)
def test_shapes(shape, read_as, fortran):
    array = RNG.random(shape)
    assert_loads_as(saved(np.asfortranarray(array) if fortran else array), array.reshape(read_as))


@pytest.mark.parametrize(
    ("version", "header"),
    [
        (1, "{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 3L), }     \n"),
        (1, '{"shape":(2,3),"fortran_order":False,"descr":"<i2"}'),
        (1, "{u'descr': u'=h', u'fortran_order': False, u'shape': (2, 3,)}\n"),
        (2, "{'descr': 'int16', 'fortran_order': False, 'shape': (2, 3)}" + " " * 70000 + "\n"),
        (3, "{ 'descr' : '<i2' ,\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) }\n"),
    ],
    ids=["python2", "tight", "unicode", "long", "spaced"],
)
def test_header_spellings(version, header):
    Path("X.NPY").write_bytes(npy(header, np.arange(6, dtype="<i2").tobytes(), version))
    assert_loads_as("X.NPY", [[[0, 1, 2], [3, 4, 5]]])


@pytest.mark.portable
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives(save):
    grid = RNG.random((40, 50))
    save("one.npz", dx=0.5, axis=np.arange(50), column=np.ones((3, 1)), elevation=grid)
    save("two.npz", a=grid, b=2 * grid)
    assert_loads_as("one.npz", [grid])
    assert_loads_as("two.npz:b", [2 * grid])
    assert_one_message(run("two.npz", status=2), "two.npz:MEMBER", "(40, 50)", "\n  a ", "\n  b ")
    assert_one_message(run("one.npz:height", status=2), "no member 'height'", "elevation")
    assert_one_message(run("one.npz:dx", status=2), "single number")


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_slices_and_initial_states(path):
    cube = RNG.random((3, 4, 5), np.float32)
    assert np.array_equal(shown(saved(cube), "--slice", 2, "--dump-vertices", "v.npy", path=path), cube[2])
    assert np.array_equal(np.load("v.npy")[..., 2], cube[2])
    assert np.array_equal(state("heat", "--init", "input.npy", "--slice", 1, path=path), cube[1:2])
    assert_one_message(run("input.npy", "--slice", 3, path=path, status=2), "0 to 2")
    assert_one_message(run("wave", "--init", "input.npy", path=path, status=2), "(3, 4, 5)", "2 channels")
    assert_one_message(run("input.npy", "--size", "4x5", path=path, status=2), "5x4")


def test_height_maps():
    grey, colour = RNG.integers(0, 256, (9, 11), np.uint8), RNG.integers(0, 256, (9, 11, 4), np.uint8)
    deep = RNG.integers(0, 65536, (9, 11), np.uint16)
    luminance = colour[..., :3] @ [0.2126, 0.7152, 0.0722]
    palette = Image.fromarray(colour[..., :3]).quantize(16)
    for image, expected in [
        (Image.fromarray(grey), grey),
        (Image.fromarray(deep), deep),
        (Image.fromarray(grey).convert("LA"), grey),
        (Image.fromarray(grey > 99), 255 * (grey > 99)),
        (Image.fromarray(colour), luminance),
        (palette, np.asarray(palette.convert("RGB")) @ [0.2126, 0.7152, 0.0722]),
    ]:
        image.save("MAP.PNG")
        np.testing.assert_allclose(shown("MAP.PNG"), expected, rtol=1e-6)


def png_claiming(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(9))) + chunk(b"IEND", b"")


def zipped(member):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.npy", member)
    return buffer.getvalue()


GOOD = npy_of(np.ones((20, 20)))
LIAR = npy("{'descr': '<f8', 'fortran_order': False, 'shape': (900000, 900000)}", bytes(64))
BAD_FILES = {
    "complex.npy": (npy_of(np.ones((2, 2), np.clongdouble)), "c32"),
    "structured.npy": (npy_of(np.zeros(2, [("a", "f4"), ("b", "i4")])), "structured"),
    "objects.npy": (npy_of(np.array([{}, 1], object)), "pickled"),
    "strings.npy": (npy_of(np.array(["a"])), "strings"),
    "nothing.npy": (npy_of(np.ones((0, 3))), "empty"),
    "four.npy": (npy_of(np.ones((2, 2, 2, 2))), "(2, 2, 2, 2)"),
    "short.npy": (GOOD[:-1], "truncated"),
    "stump.npy": (GOOD[:20], "truncated"),
    "liar.npy": (LIAR, "only 64 follow"),
    "overflow.npy": (
        npy(f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({2**32}, {2**32})}}"),
        "truncated",
    ),
    "negative.npy": (npy("{'descr': '<f8', 'fortran_order': False, 'shape': (-1, 2)}"), "'shape'"),
    "future.npy": (npy("{}", version=9), "version 9"),
    "blank.npy": (b"", "empty"),
    "text.npy": (b"1,2\n3,4\n", "not in the .npy"),
    "photo.png": (b"\xff\xd8\xff\xe0 JFIF", "JPEG"),
    "liar.png": (png_claiming(900000, 900000), "cannot hold"),
    "short.png": (png_claiming(20, 20), "truncated"),
    "liar.npz": (zipped(LIAR), "only 64 follow"),
    "short.npz": (zipped(GOOD)[:900], "truncated"),
    "flipped.npz": (zipped(GOOD).replace(b"\xf0\x3f", b"\xf1\x3f", 1), "CRC"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_named(name):
    contents, cause = BAD_FILES[name]
    Path(name).write_bytes(contents)
    result = run(name, status=2)
    assert_one_message(result, name)
    assert cause in result.err.replace(name, "")


def test_values_too_large_for_float32_are_counted():
    assert_one_message(
        run(saved([[1e300, -1e39, np.inf, 3e38]]), "--dump-field", "f.npy"), "2 values", "float32"
    )


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has memory of its own")
def test_loading_takes_memory_near_the_result():
    def peak(name):
        options = ["--headless", "--compute", "cpu", "--view", "flat", "--resolution", "64x48"]
        # Through a fresh Python, because a child's peak starts from its parent's, and ours is large.
        measure = (
            "import os,subprocess,sys;p=subprocess.Popen(sys.argv[1:]);print(os.wait4(p.pid,0)[2].ru_maxrss)"
        )
        return 1024 * int(
            subprocess.check_output([sys.executable, "-c", measure, *command(), name, *options])
        )

    np.savez_compressed("large.npz", np.asfortranarray(np.ones((5000, 5000), ">f8")))
    tiny = saved([[1.0]])
    peak(tiny)  # the first run compiles the shaders, and later ones find them in the driver's cache
    assert 1.9e8 < peak("large.npz") - peak(tiny) < 2.2e8
