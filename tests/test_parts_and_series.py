"""Parts of an array, raw dumps, and files or slices that are played."""

from pathlib import Path

import numpy as np
import pytest
from harness import GPU, assert_one_message, call, drive, run, saved, shown, state, written
from PIL import Image

pytestmark = pytest.mark.portable
BLOCK = np.random.default_rng(9).normal(size=(3, 4, 50, 60))
PARTS = [
    "1",
    "-1, 2",
    ":, 0",
    "..., 7",
    "..., 2,",
    "2, :, ::-1, 5:40:3",
    "0, 0, 3",
    "1:, 3, -10:-60:-7, :999",
    "0,:,:,:1",
]


@pytest.mark.parametrize("part", PARTS)
def test_brackets_choose_what_numpys_do(part):
    saved(eval(f"BLOCK[{part}]"), "expected.npy")
    saved(BLOCK, "c.npy"), saved(np.asfortranarray(BLOCK.astype(">f8")), "f.npy")
    np.savez_compressed("a.npz", u=BLOCK, other=BLOCK)
    for name in ("c.npy", "f.npy", "a.npz:u"):
        call("compare", f"{name}[{part}]", "expected.npy")


def test_a_picture_can_be_cut_and_a_name_may_have_brackets():
    grey = np.arange(48, dtype=np.uint8).reshape(6, 8)
    Image.fromarray(grey).save("a.png")
    assert np.array_equal(shown("a.png[::-1, 2:5]"), grey[::-1, 2:5])
    Path(saved(grey)).rename("u.npy[1]")
    assert np.array_equal(shown("u.npy[1]"), grey)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("3", "axis 0 has no 3"),
        ("0,0,0,0,0", "fewer axes"),
        ("0, 5:5", "is empty"),
        ("0,x", "whole numbers"),
        ("::0", "whole numbers"),
        ("0,0,0,0", "a single number"),
        (":", "[:, 0]"),
    ],
)
def test_bad_parts_are_refused(part, words):
    assert_one_message(run(f"{saved(BLOCK)}[{part}]", status=2), words)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("float32", "<f4"), ("f8", "<f8"), ("f32be", ">f4"), (">i2", ">i2"), ("u8", "u1"), ("int64", "<i8")],
)
def test_raw_dumps(name, dtype):
    array = abs(40 * BLOCK[0]).astype(dtype)
    array.tofile("u.bin")
    assert np.array_equal(shown("u.bin", "--raw", f"{name}:60x50x4", "--slice", 2), array[2].astype("f4"))
    assert np.array_equal(
        state("heat", "--init", "u=u.bin[:50]", "--raw", f"{name}:60x200")[0], array[0].astype("f4")
    )


def test_a_fortran_record_is_read_between_its_markers():
    array = BLOCK[0, 0].astype("f4")
    marker = np.int32(array.nbytes).tobytes()
    assert np.array_equal(
        shown(written(marker + array.tobytes() + marker, "fort.10"), "--raw", "f4:60x50"), array
    )
    assert (
        "12008 bytes"
        in run(written(array.tobytes() + bytes(8), "fort.10"), "--raw", "f4:60x50", status=2).err
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["u.bin", "--raw", "f4:60x50"], ["24000 bytes", "takes 12000", "a type of 64 bits", "suit 60x50x2"]),
        (["u.bin", "--raw", "f8:61x50"], ["takes 24400"]),
        (["u.bin", "--raw", "real:60x50"], ["TYPE:WxH"]),
        (["input.npy", "--raw", "f8:60x50"], ["the run has none"]),
    ],
)
def test_a_raw_size_that_does_not_match_is_refused(options, words):
    BLOCK[0, 0].tofile("u.bin")
    saved(BLOCK[0, 0])
    assert_one_message(run(*options, status=2), *words)


def write_series(numbers=(1, 2, 9, 10, 100)):
    Path("run").mkdir()
    return [saved(np.full((4, 6), n, "u1" if n == 1 else "f8"), f"run/u_{n}.npy") for n in numbers]


def played(*options, **keywords):
    run(*options, "--play", "--view", "flat", "--dump-shown", "out-%02d.npy", **keywords)
    return [np.load(path)[0, 0] for path in sorted(Path().glob("out-*.npy"))]


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("by_pattern", [False, True])
def test_files_play_in_natural_order(path, by_pattern):
    names = sorted(write_series())
    assert played(*(["run/u_*.npy"] if by_pattern else names), path=path) == [1, 2, 9, 10, 100]
    picture = run("run/u_*.npy", "--play", path=path).report["picture"]
    assert (picture["minimum"], picture["maximum"]) == (100, 100)


def test_slices_play_from_the_one_named_and_come_round():
    stack = saved(np.arange(4)[:, None, None] * np.ones((4, 3, 5)))
    assert played(stack, "--slice", 1) == [1, 2, 3]
    assert played(stack, "--frames", 6) == [0, 1, 2, 3, 0, 1]


def test_a_pattern_takes_a_member_and_a_part():
    for n in (1, 2):
        np.savez(f"t{n}.npz", u=n * BLOCK, v=BLOCK)
    assert played("t?.npz:u[1, 2]") == pytest.approx([BLOCK[1, 2, 0, 0], 2 * BLOCK[1, 2, 0, 0]])


def test_files_are_read_only_when_their_turn_comes():
    write_series()
    written("broken", "run/u_9.npy"), saved(np.ones((5, 6)), "run/u_10.npy")
    assert played("run/*.npy", "--frames", 2) == [1, 2]
    assert "run/u_9.npy is not in the" in run("run/*.npy", "--play", status=2).err
    result = drive(["]", "]"], "run/*.npy", "--dump-shown", "end.npy")
    assert (result.report["source"], np.load("end.npy")[0, 0]) == ("u_100.npy", 100)
    assert "run/u_10.npy is 6x5, and the series is 6x4" in result.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["run/v_*.npy"], "no file matches run/v_*.npy"),
        (["run/u_1.npy", "run/u_3.npy"], "cannot read run/u_3.npy"),
        (["run/u_1.npy", "heat"], "two sources"),
        (["run/u_1.npy", "--play"], "is one picture"),
        (["heat", "--play"], "a field runs by itself"),
        (["run/*.npy", "--dump-field", "run/u_10.npy"], "is an input"),
        (["run/u_9.npy", "run/u_10.npy", "--play", "--dump-shown", "run/../run/u_%d.npy"], "is an input"),
    ],
)
def test_bad_series_are_refused_and_left_alone(options, words):
    before = [Path(name).read_bytes() for name in write_series()]
    assert_one_message(run(*options, status=2), words)
    assert [Path(f"run/u_{n}.npy").read_bytes() for n in (1, 2, 9, 10, 100)] == before


@pytest.mark.parametrize(
    "numbers",
    [
        ["_-10", "_-5", "_0", "_1e-05", "_0.05", "_0.1", "_0.25", "_1", "_1.5", "_10"],
        ["-1", "-2", "-10"],
        ["1.2.3", "1.2.10", "1.10.0"],
        ["_2020-01-31", "_2020-02-01", "_2021-01-01"],
    ],
)
def test_times_in_names_are_read_as_numbers(numbers):
    for place, number in enumerate(numbers):
        saved(np.full((3, 4), place), f"t{number}.npy")
    assert played("t*.npy") == list(range(len(numbers)))


def test_a_forgotten_value_does_not_cost_the_first_of_a_series():
    names = write_series()
    before = Path(names[0]).read_bytes()
    assert_one_message(run("--dump-shown", *names, status=2), "will not be written over")
    assert Path(names[0]).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "options"),
    [("u.npy", ["u.npy[0]"]), ("u.npy", ["u.npy[0, ::2, ::2]"]), ("u.bin", ["u.bin", "--raw", "f4:12x8"])],
)
def test_writing_the_state_over_more_than_was_read_keeps_the_file(name, options):
    saved(np.ones((4, 8, 12), "f4"), "u.npy")
    np.ones((8, 12), "f4").tofile("u.bin")
    before = Path(name).read_bytes()
    run("heat", "--init", *options, "--dump-field", name)
    assert [path.read_bytes() for path in Path().glob("*.bak")] == [before]
