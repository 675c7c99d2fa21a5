"""TIFF, HDF5, MATLAB and NetCDF, against the Python libraries that people read them with."""

import ast
import subprocess
import sys
import time
import types
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, SANITIZED, assert_one_message, call, frame, run, saved, state, written

h5py, netCDF4, tifffile = (pytest.importorskip(name) for name in ("h5py", "netCDF4", "tifffile"))
RANDOM = np.random.default_rng(8)
TYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def values(shape, dtype="f4"):
    if np.dtype(dtype).kind == "f":
        return RANDOM.normal(size=shape).astype(dtype)
    limits = np.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max, shape, np.dtype(dtype).newbyteorder("=")).astype(dtype)


def assert_reads(spec, expected, **keywords):
    """Exactly, in the array's own type."""
    if np.ma.is_masked(expected):
        expected = expected.astype(np.result_type(expected.dtype, np.float32)).filled(np.nan)
    call("compare", spec, saved(np.asarray(expected), "expected.npy"), **keywords)


def assert_refused(spec, *words, status=2, **keywords):
    assert_one_message(run(spec, status=status, **keywords), *words)


def test_the_comparison_can_fail():
    array = values((4, 5), "i8")
    tifffile.imwrite("a.tif", array)
    array[3, 4] ^= 1
    assert_reads("a.tif", array, status=1)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("order", "<>")
def test_tiff_types(dtype, order):
    tifffile.imwrite("a.tif", values((37, 53), dtype), byteorder=order, rowsperstrip=8)
    assert_reads("a.tif", tifffile.imread("a.tif"))


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("i2", {"compression": "lzw", "predictor": True}),
        ("f4", {"compression": "zlib", "predictor": True, "tile": (32, 16)}),
        ("f8", {"compression": "zstd", "bigtiff": True, "tile": (16, 48)}),
        ("u1", {"compression": "packbits"}),
        ("u1", {"compression": "jpeg", "tile": (32, 32)}),
        ("u2", {"imagej": True}),
        ("u2", {"bitspersample": 12}),
    ],
)
def test_tiff_pages_tiles_and_compression(dtype, options):
    array = values((5, 37, 53), dtype)
    tifffile.imwrite(
        "a.tif", array % 4096 if "bitspersample" in options else array, photometric="minisblack", **options
    )
    expected = tifffile.imread("a.tif")
    assert_reads("a.tif", expected)
    assert_reads("a.tif[1::2, 30:3:-4, 20:]", expected[1::2, 30:3:-4, 20:])


def test_tiff_bits_and_bands():
    mask = values((9, 13)) > 0
    tifffile.imwrite("mask.tif", mask)
    assert_reads("mask.tif", mask)
    bands = values((2, 3, 20, 40), "u2")
    tifffile.imwrite("planes.tif", bands, photometric="rgb", planarconfig="separate", tile=(16, 16))
    tifffile.imwrite("pixels.tif", np.moveaxis(bands, 1, -1), photometric="rgb", tile=(16, 16))
    for name in ("planes.tif", "pixels.tif"):
        assert_reads(f"{name}[1]", bands[1])
        assert_reads(f"{name}[:, 2]", bands[:, 2])
        assert_refused(name, "(2, 3, 20, 40)", "[:, 0]", "page, sample, row, column")


@pytest.mark.parametrize(
    ("dtype", "text"), [("i2", "-32768"), ("f4", "-3.4028234663852886e+38"), ("f4", "-9999.9")]
)
def test_a_geotiff_has_gaps_and_its_overviews_are_no_pages(dtype, text):
    array = values((40, 60), dtype)
    array[5:9, 7] = float(text)
    with tifffile.TiffWriter("a.tif") as file:
        file.write(array, extratags=[(42113, "s", 0, text, True)])
        file.write(array[::2, ::2], subfiletype=1)
    assert_reads("a.tif", np.ma.masked_equal(array, array[5, 7]))
    assert run("a.tif").report["picture"]["blank"] == 4


@pytest.mark.parametrize("dtype", [*TYPES, ">f8", ">i2", "bool"])
def test_hdf5_types(dtype):
    array = values((37, 53)) > 0 if dtype == "bool" else values((37, 53), dtype)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("run/u", data=array, chunks=(8, 8), compression="gzip", shuffle=True)
        file["time"], file["note"], file["dangling"] = np.arange(5.0), "text", h5py.SoftLink("/nowhere")
    assert_reads("a.h5", array)


def test_an_ellipsis_may_stand_anywhere():
    a = values((3, 4, 5))
    saved(a, "a.npy")
    for index, part in [("2, ...", a[2]), ("1,...,", a[1]), ("1:, ... ,1", a[1:, :, 1]), ("...", a)]:
        assert_reads(f"a.npy[{index}]", part)
    for index in ("[1][2:4]", "[[0,1],2]", "[... 2]"):
        assert_refused(f"a.npy{index}", f"a.npy{index}: expected whole numbers")


def test_hdf5_names_parts_and_listing():
    u, v = values((2, 3, 4, 20, 30), "f8")
    with h5py.File("a.h5", "w", userblock_size=1024, libver=("v110", "v110")) as file:
        file["run/u"], file["run/v"], file["z"] = u, v, np.zeros((2, 2), "f4, i4")
        file.create_dataset("huge", (10**6, 10**6), "f4", chunks=(10, 10), fillvalue=3)
    assert_reads("a.h5:/run/v[-1]", v[-1])
    assert_reads("a.h5:run/u[..., 7]", u[..., 7])
    assert_reads("a.h5:huge[:4, 5:9]", np.full((4, 4), 3))
    assert_refused("a.h5", "a.h5:NAME", "run/u", "(3, 4, 20, 30) float64", "cannot be shown")
    assert_refused("a.h5:run", "no array 'run'", "run/v")
    assert_refused("a.h5:z", "records")
    assert_refused("a.h5:run/u[3]", "axis 0 has no 3")
    assert_refused("a.h5:huge", "choose a part", status=3)


def test_hdf5_names_a_missing_filter():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("u", data=np.zeros((40, 40)), compression="lzf")
    assert_refused("a.h5", "plug-in", "lzf")


def test_matlab_arrays_stand_as_they_do_in_matlab():
    stack = values((20, 30, 4), "f8")  # rows, columns, pages
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file["A"], file["S"], file["#refs#/a"] = stack[:, :, 0].T, stack.T, np.ones((3, 3))
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_reads("a.mat:A", stack[:, :, 0])
    assert_reads("a.mat:S", np.moveaxis(stack, 2, 0))
    assert_reads("a.mat:S[2, 3:9, ::-2]", stack[3:9, ::-2, 2])
    result = run("a.mat", status=2)
    assert "(20, 30)" in result.err
    assert "#refs#" not in result.err


def test_what_matlab_stores_as_numbers_but_is_none():
    array = values((5, 7), "f8")
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        for name, stored, kind, marks in [
            ("A", array.T, "double", {}),
            ("names", np.full((6, 3), 97, "u2"), "char", {"MATLAB_int_decode": 2}),
            ("T", np.uint32([[0xDD000000, 2, 1, 1, 1, 1]]), "table", {"MATLAB_object_decode": 3}),
            ("none", np.uint64([0, 10]), "double", {"MATLAB_empty": 1}),
        ]:
            file[name] = stored
            file[name].attrs.update(MATLAB_class=np.bytes_(kind), **marks)
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_reads("a.mat", array)
    assert_refused("a.mat:names", "class char")
    assert_refused("a.mat:T", "class table")
    assert_refused("a.mat:none", "empty")
    with h5py.File("a.mat", "r+") as file:
        del file["A"]
        file["S/jc"] = np.zeros(8, "u8")
        file["S"].attrs["MATLAB_sparse"] = 5
    assert_refused("a.mat:S", "sparse", "full()")
    assert "S/jc" not in run("a.mat", status=2).err


def write_virtual(name, sources, shape):
    layout = h5py.VirtualLayout((len(sources), *shape), "f4")
    for index, (path, member) in enumerate(sources):
        layout[index] = h5py.VirtualSource(path, member, shape)
    with h5py.File(name, "a") as file:
        file.create_virtual_dataset("all", layout)


def write_source(name, array):
    with h5py.File(name, "w") as file:
        file["u"] = array


def test_a_virtual_dataset_finds_its_sources_wherever_hdf5_does():
    array = values((6, 6, 7))
    for folder in ("run", "far", "links"):
        Path(folder).mkdir()
    for name, part in zip(["run/0.h5", "1.h5", "run/2.h5", "far/3.h5", "run/4%.h5", "run/a.h5"], array):
        write_source(name, part)
    named = ["0.h5", "1.h5", "/moved/since/2.h5", "3.h5", "4%%.h5", "."]
    write_virtual("run/a.h5", [(name, "u") for name in named], (6, 7))
    Path("links/a.h5").symlink_to("../run/a.h5")
    for name in ("run/a.h5:all", "links/a.h5:all"):
        assert_reads(name, array, env={"HDF5_VDS_PREFIX": "nowhere:far"})
    assert_reads("run/a.h5:all", array, env={"HDF5_VDS_PREFIX": "${ORIGIN}/../far"})
    assert_refused("run/a.h5:all", "3.h5:u", "missing")


def test_a_lost_source_is_not_shown_as_zeros():
    array = values((3, 6, 7))
    for index, part in enumerate(array):
        write_source(f"{index}.h5", part)
    write_virtual("a.h5", [(f"{index}.h5", "u") for index in range(3)], (6, 7))
    write_virtual("outer.h5", [("a.h5", "all")], (3, 6, 7))
    assert_reads("outer.h5", array)
    Path("1.h5").unlink()
    assert_refused("a.h5", "1.h5:u", "missing")
    assert_refused("outer.h5", "1.h5:u", "missing")
    assert_reads("a.h5[::2]", array[::2])
    h5py.File("1.h5", "w").close()
    assert_refused("a.h5[1, 2:]", "1.h5:u", "no such array")


@pytest.mark.parametrize("part", [..., slice(0, 4)])
def test_a_source_that_was_never_finished_is_not_shown_as_zeros(part):
    array = values((4, 6, 7))
    layout = h5py.VirtualLayout(array.shape, "f4")
    source = h5py.VirtualSource("0.h5", "u", array.shape)
    layout[:] = source if part is ... else source[part]
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("all", layout)
    write_source("0.h5", array)
    assert_reads("a.h5", array)
    write_source("0.h5", array[:3])
    assert_refused("a.h5[3]", "0.h5:u", "(3, 6, 7)")


def test_a_virtual_dataset_may_grow_with_its_source():
    array, growing = values((3, 6, 7)), {"shape": (1, 6, 7), "maxshape": (None, 6, 7)}
    layout = h5py.VirtualLayout(dtype="f4", **growing)
    layout[: h5py.h5s.UNLIMITED] = h5py.VirtualSource("0.h5", "u", **growing)[: h5py.h5s.UNLIMITED]
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("all", layout)
    write_source("0.h5", array)
    assert_reads("a.h5", array)


def test_a_virtual_dataset_of_itself_is_refused():
    write_virtual("a.h5", [("b.h5", "all")], (6, 7))
    write_virtual("b.h5", [("a.h5", "all")], (6, 7))
    assert_refused("a.h5", "from itself")


def test_external_values_that_are_cut_short_are_not_shown_as_zeros():
    array = values((6, 7))
    segments = [("one.bin", 16, 100), ("two.bin", 0, h5py.h5f.UNLIMITED)]
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("u", data=array, external=segments)
    assert_reads("a.h5", array)
    written(Path("two.bin").read_bytes()[:-1], "two.bin")
    assert_refused("a.h5", "two.bin", "67 bytes of 68")
    Path("two.bin").unlink()
    assert_refused("a.h5", "cannot be opened")


def write_netcdf(name, stored, attributes=None, kind="NETCDF4", group=None):
    attributes = dict(attributes or {})
    with netCDF4.Dataset(name, "w", format=kind) as file:
        file.title = "a run"
        axes = ["level", "time", "lat", "lon"][-stored.ndim :]
        for axis, length in zip(axes, stored.shape):
            file.createDimension(axis, None if axis == axes[0] else length)
        file.createDimension("ends", 2)
        file.createVariable("lon", "f4", "lon")[:] = 1
        file.createVariable("lon_bnds", "f4", ("lon", "ends"))[:] = 1
        place = file.createGroup(group) if group else file
        variable = place.createVariable(
            "t", stored.dtype, axes, fill_value=attributes.pop("_FillValue", None)
        )
        variable.set_auto_maskandscale(False)
        variable.setncatts(attributes)
        variable[:] = stored
    with netCDF4.Dataset(name) as file:
        return file[f"{group or ''}/t"][:]


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
@pytest.mark.parametrize(
    ("dtype", "special", "attributes"),
    [
        ("i2", -32767, {"scale_factor": 0.0013, "add_offset": 290.1, "_FillValue": -32767}),
        (
            "i2",
            7,
            {
                "scale_factor": np.float32(0.0013),
                "add_offset": np.float32(290.1),
                "missing_value": np.int16(7),
            },
        ),
        ("i4", 5, {"scale_factor": np.float32(0.1), "missing_value": np.int32([5, 6])}),
        ("f4", 9.969209968386869e36, {}),
        ("f4", 1e20, {"_FillValue": 1e20}),
        ("f8", 50, {"valid_range": [-1.0, 1.0]}),
        ("i2", -5, {"valid_min": np.int16(0), "add_offset": 3.0}),
        ("i1", -1, {"_Unsigned": "true", "_FillValue": -1}),
    ],
)
def test_netcdf_is_scaled_and_masked(kind, dtype, special, attributes):
    stored = values((3, 11, 14), dtype)
    stored[1, 2, 3:6] = special
    expected = write_netcdf("a.nc", stored, attributes, kind)
    assert expected.mask[1, 2, 3]
    assert_reads("a.nc", expected)


def test_netcdf_groups_axes_and_wide_integers():
    expected = write_netcdf("a.nc", values((2, 3, 11, 14), "i8"), group="model")
    assert_reads("a.nc:model/t[1, ::2, ::-1]", expected[1, ::2, ::-1])
    assert_refused("a.nc", "a.nc:model/t has shape (2, 3, 11, 14)", "level, time, lat, lon")
    assert_refused("a.nc:temp", "no array 'temp'", "lon_bnds", "model/t")


def write_each_format():
    array = values((3, 60, 70))
    tifffile.imwrite("a.tif", array, photometric="minisblack", compression="zlib")
    with h5py.File("a.h5", "w") as file:
        file["u"] = array
    write_netcdf("a.nc", array)
    write_netcdf("classic.nc", array, kind="NETCDF3_CLASSIC")
    return array, ["a.tif", "a.h5", "a.nc", "classic.nc"]


def test_a_cut_file_is_refused_at_once():
    for name in write_each_format()[1]:
        whole = Path(name).read_bytes()
        for length in (9, 100, len(whole) // 2, len(whole) - 4):
            Path(name).write_bytes(whole[:length])
            started = time.monotonic()
            assert_refused(name, name, "truncated")
            assert time.monotonic() - started < 20


def test_a_damaged_count_in_a_classic_file_never_reaches_the_library():
    write_each_format()
    whole = Path("classic.nc").read_bytes()
    for place in (4, 12, 16, whole.index(b"title") - 8, whole.index(b"lon_bnds") + 8):
        written(whole[:place] + b"\x7f" + whole[place + 1 :], "classic.nc")
        result = run("classic.nc", status=2, env={"FIELDSCOPE_LIBNETCDF": "/nowhere.so"})
        assert_one_message(result, "classic.nc is truncated")


def test_each_format_starts_a_field_and_is_no_output():
    array, names = write_each_format()
    for name in names:
        assert np.array_equal(state("heat", "--init", f"u={name}[2]")[0], array[2])
        assert "is an input" in call(f"{name}[0]", "--headless", "--dump-field", name, status=2).err


def test_no_output_replaces_a_data_file_of_any_name():
    tifffile.imwrite("big-endian.tif", values((3, 5)), byteorder=">")
    h5py.File("user-block.h5", "w", userblock_size=1024).close()
    for name in [*write_each_format()[1], "big-endian.tif", "user-block.h5"]:
        contents = Path(name).read_bytes()
        result = run("heat", "--dump-shown", written(contents, "run.0001"), status=2)
        assert_one_message(result, "will not be replaced")
        assert Path("run.0001").read_bytes() == contents


@pytest.mark.parametrize(("name", "library"), [("a.tif", "TIFF"), ("a.h5", "HDF5"), ("a.nc", "NETCDF")])
def test_a_library_is_loaded_only_for_its_files_and_is_named_if_missing(name, library):
    write_each_format()
    variable = f"FIELDSCOPE_LIB{library}"
    assert_refused(name, variable, "cannot be loaded", status=3, env={variable: "/nowhere.so"})
    assert_refused(name, "needs a later", status=3, env={variable: "libm.so.6"})
    for source, wanted in [(name, True), (saved(np.eye(3)), False)]:
        loaded = run(source, env={"LD_DEBUG": "files"}).err
        assert (f"lib{library.lower()}" in loaded) == wanted


@pytest.mark.skipif(SANITIZED, reason="the launcher is for a wheel")
def test_the_pip_command_uses_the_libraries_in_other_wheels():
    array, names = write_each_format()
    hole = np.where(array[0] > 1, -9999, array[0]).astype("f4")
    tifffile.imwrite("hole.tif", hole, extratags=[(42113, "s", 0, "-9999", True)])
    script = "import _fieldscope_launch as launch, os; launch._name_readers()\n"
    script += "print(*os.environ.items(), sep='\\n')"
    lines = subprocess.check_output(
        [sys.executable, "-c", script], env={"PYTHONPATH": str(ROOT / "python")}, text=True
    )
    variables = dict(
        pair for pair in map(ast.literal_eval, lines.splitlines()) if pair[0].startswith("FIELDSCOPE")
    )
    assert len(variables) == 3
    for name in names:
        assert_reads(name, array, env=variables)
    assert_reads("hole.tif", np.ma.masked_equal(hole, -9999), env=variables)


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("old.mat", b"MATLAB 5.0 MAT-file", "scipy.io.loadmat('old.mat')"),
        ("sky.fits", b"SIMPLE  =", "astropy.io.fits.getdata('sky.fits')"),
        ("weights.pt", b"PK\3\4", "torch.load('weights.pt'"),
        ("dump.bin", b"\1\2\3\4", "--raw TYPE:WxH"),
    ],
)
def test_other_formats_get_the_python_that_shows_them(name, contents, words):
    assert_refused(written(contents, name), words)


@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
@pytest.mark.parametrize("name", ["it's a \\ table.csv", "photo.jpg"])
def test_that_python_runs(name, monkeypatch):
    import fieldscope
    from PIL import Image

    array = np.full((6, 8), 77, np.uint8)
    Image.fromarray(array).save(name) if name == "photo.jpg" else np.savetxt(name, array, delimiter=",")
    held = []
    monkeypatch.setattr(fieldscope, "View", lambda: types.SimpleNamespace(hold=held.append))
    exec(run(name, status=2).err.splitlines()[-1].strip(), {})
    assert np.array_equal(held[0], array)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "metadata": {"axes": "TZCYX"}},
        {"ome": True, "metadata": {"axes": "ZCTYX"}},
        {"photometric": "minisblack"},
    ],
)
def test_hyperstacks_keep_their_axes(options):
    array = values((5, 6, 2, 9, 11), "u2")
    tifffile.imwrite("a.tif", array, **options)
    assert_reads("a.tif[1::2, 4, 1]", array[1::2, 4, 1])
    assert_reads("a.tif[-1, ::-2, 0, 2:, ::3]", array[-1, ::-2, 0, 2:, ::3])
    assert_refused("a.tif", "row, column")


@pytest.mark.parametrize("options", [{"truncate": True}, {"volumetric": True, "tile": (2, 16, 16)}])
def test_a_stack_without_its_pages_is_refused(options):
    tifffile.imwrite("a.tif", values((4, 21, 33), "u2"), photometric="minisblack", **options)
    assert_refused("a.tif", "lists only 1 of its images")


def test_pages_that_are_left_out_are_counted():
    for shape in [(6, 9), (21, 33), (21, 33)]:
        tifffile.imwrite("a.tif", values(shape), append=True)
    assert_one_message(run("a.tif"), "2 pages of another size")


def test_the_lowest_float_is_no_data_however_it_is_spelt():
    array = values((4, 5))
    array[1, 2] = np.finfo("f4").min
    tifffile.imwrite("a.tif", array, extratags=[(42113, "s", 0, "-3.40282e+38")])
    assert_reads("a.tif", np.ma.masked_less(array, -1e38))


@pytest.mark.filterwarnings("ignore:WARNING")
@pytest.mark.parametrize("name", ["a.nc", "wrfout_d01_2020-01-01_00:00:00", "a.nc.0001"])
def test_netcdf_by_any_name_with_limits_in_other_units(name):
    with netCDF4.Dataset(name, "w") as file:
        file.createDimension("y", 4), file.createDimension("x", 5)
        packed = file.createVariable("packed", "i2", ("y", "x"))
        packed[:] = np.arange(-10, 10).reshape(4, 5)
        packed.setncatts({"scale_factor": 0.1, "valid_range": np.array([-5.5, 5.5])})
        file.createVariable("mask", "u1", ("y", "x"))[:] = 255 * np.eye(4, 5)
    with netCDF4.Dataset(name) as file:
        assert_reads(f"{name}:packed", file["packed"][:])
    assert_reads(f"{name}:mask", 255 * np.eye(4, 5))


@pytest.mark.parametrize("fill", [-999.0, np.nan])
def test_a_fill_value_is_blank_and_an_infinity_is_not(fill):
    with netCDF4.Dataset("sea.nc", "w") as file:
        sides = [file.createDimension(name, 5) for name in "yx"]
        depth = np.ma.array(np.ones((5, 5)), mask=np.eye(5))
        depth[0, 1] = np.inf
        file.createVariable("depth", "f4", sides, fill_value=fill)[:] = depth
    picture = run("sea.nc").report["picture"]
    assert (picture["blank"], picture["not_finite"]) == (5, 1)


@pytest.mark.parametrize("dtype", ["c8", ">c16"])
def test_complex_numbers_in_hdf5(dtype):
    waves = (values((6, 7)) + 1j * values((6, 7))).astype(dtype)
    with h5py.File("waves.h5", "w") as file:
        file["psi"] = waves
    run("waves.h5:psi[1:, ::-2]", "--dump-shown", "pairs.npy")
    assert np.array_equal(np.load("pairs.npy") @ [1, 1j], waves[1:, ::-2])


def test_a_colour_tiff():
    image = values((20, 30, 3), "u1")
    tifffile.imwrite("image.tif", image, photometric="rgb")
    assert np.array_equal(frame("image.tif", "--as", "rgb", "--no-hud", resolution="30x20"), image)
