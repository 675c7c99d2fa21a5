"""INPUT and --init NAME=FILE, through resets, reloads and checkpoints."""

from pathlib import Path

import numpy as np
import pytest
from desktop import Window
from harness import ENGINES, GPU, assert_one_message, drive, run, saved, shown, state, written

LAKE = """CHANNELS(water, seen)
INPUT(ground)
INPUT(slope)
INIT {
    next.slope = AT(1, 0).ground - ground;
    next.seen = water + 2 * AT(0, 1).slope;
    next.water = 7;
}
STEP { next.water = water + ground; }
"""
GROUND, WATER = np.random.default_rng(5).integers(0, 99, (2, 30, 41))


def given():
    return ["--init", f"ground={saved(GROUND, 'ground.npy')}", "--init", f"water={saved(WATER, 'water.npy')}"]


@pytest.mark.parametrize("path", ENGINES)
def test_init_sees_what_is_given_and_leaves_it_alone(path):
    slope = np.roll(GROUND, -1, 1) - GROUND
    water, seen = state(written(LAKE), *given(), steps=3, path=path)
    assert np.array_equal(water, WATER + 3 * GROUND)
    assert np.array_equal(seen, WATER + 2 * np.roll(slope, -1, 0))
    assert np.array_equal(shown("my.field", *given(), "--show", "slope", path=path), slope)


@pytest.mark.parametrize("path", ENGINES)
def test_next_holds_what_is_given_whatever_init_writes(path):
    init = "next.ground = 1; next.water = 5; next.before = next.water - next.ground;"
    written(f"CHANNELS(water, before)\nINPUT(ground)\nINIT {{ {init} }}\nSTEP {{}}")
    assert np.array_equal(state("my.field", *given(), path=path), [WATER, WATER - GROUND])
    assert state("my.field", "--size", "1x1", path=path).ravel().tolist() == [5, 4]


@pytest.mark.parametrize("path", ENGINES)
def test_gaps_in_an_input_are_told(path):
    holed = saved(np.where(GROUND == 7, np.nan, GROUND))
    result = run(
        written(LAKE), *given()[2:], "--init", f"ground={holed}", "--steps-per-frame", 0, status=0, path=path
    )
    count = (GROUND == 7).sum()
    assert f"my.field:2: warning: the input 'ground' is NaN or infinite in {count} cells" in result.err


def test_reading_a_channel_in_init_is_warned_of_only_if_it_is_not_given():
    assert "warning" not in run(written(LAKE), *given()).err
    assert "my.field:6: warning: in INIT, 'water' is always 0" in run("my.field", *given()[:2]).err


def test_a_whole_state_and_a_slice_go_with_named_files():
    both = ["--init", saved(np.stack([WATER, -WATER])), *given()[:2]]
    assert np.array_equal(state(written(LAKE), *both, steps=1), [WATER + GROUND, -WATER])
    np.savez("all.npz", layers=np.stack([WATER, GROUND]))
    assert np.array_equal(
        state("my.field", "--init", "ground=all.npz:layers", "--slice", 1, steps=1)[0], 7 + GROUND
    )


def test_a_file_whose_name_has_an_equals_sign_still_opens():
    saved(WATER, "u=1.npy"), saved(GROUND, "1.npy"), saved(-WATER, "a=b.npy")
    assert np.array_equal(state("heat", "--init", "u=1.npy")[0], WATER)
    assert np.array_equal(state("heat", "--init", "u=a=b.npy")[0], -WATER)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], ["my.field:2: error:", "'ground' has no values", "--init ground=FILE"]),
        (
            ["ground=ground.npy", "slope=turned.npy"],
            ["my.field:3:", "(30, 41)", "turned.npy", "(41, 30)", "transposed"],
        ),
        (["ground=deep.npy"], ["my.field:2:", "needs a 2D array", "(2, 30, 41)", "--slice"]),
        (["grund=ground.npy"], ["no channel or input 'grund'", "water, seen, ground, slope"]),
        (["ground=ground.npy", "ground=turned.npy"], ["'ground' is given two starts"]),
        (["ground=missing.npy"], ["cannot read missing.npy"]),
        (["ground="], ["NAME=FILE"]),
    ],
)
def test_missing_and_misshapen_inputs_are_refused(options, words):
    saved(GROUND, "ground.npy"), saved(GROUND.T, "turned.npy"), saved(np.stack([GROUND, WATER]), "deep.npy")
    assert_one_message(run(written(LAKE), *(f"--init={option}" for option in options), status=2), *words)


def test_no_output_lands_on_a_named_file():
    assert "is an input" in run(written(LAKE), *given(), "--dump-field", "water.npy", status=2).err
    assert np.array_equal(np.load("water.npy"), WATER)


@pytest.mark.parametrize("path", ENGINES)
def test_a_checkpoint_holds_the_inputs_and_a_reset_keeps_them(path):
    state(written(LAKE), *given(), "--checkpoint", "run.npz", steps=2, path=path)
    Path("ground.npy").unlink()
    with np.load("run.npz") as archive:
        assert archive["fieldscope_checkpoint"] == 2
        assert archive["input_names"].tolist() == ["ground", "slope"]
        assert archive["given_inputs"].tolist() == ["ground"]
        assert np.array_equal(archive["inputs"][0], GROUND)
    assert np.array_equal(state("my.field", "--resume", "run.npz", steps=3, path=path)[0], WATER + 5 * GROUND)

    drive([" ", "r", "."], "my.field", "--resume", "run.npz", "--dump-field", "end.npy", path=path)
    assert np.array_equal(np.load("end.npy")[0], 7 + GROUND)

    other = ["--resume", "run.npz", "--init"]
    assert np.array_equal(
        state("my.field", *other, "ground=water.npy", steps=1, path=path)[0], 2 * WATER + 2 * GROUND
    )
    assert (
        "run.npz.1.bak"
        in run("my.field", *other, "ground=water.npy", "--checkpoint", "run.npz", path=path).err
    )
    assert "only inputs" in run("my.field", *other, "water=water.npy", status=2, path=path).err


@pytest.mark.parametrize(("channels", "version"), [(16, 1), (32, 2)])
def test_a_checkpoint_is_of_version_1_while_that_can_hold_it(channels, version):
    names = [f"c{i}" for i in range(channels)]
    written(f"CHANNELS({', '.join(names)})\nSTEP {{ next.{names[-1]} += 1; }}")
    state("my.field", "--size", "3x2", "--checkpoint", "run.npz", steps=2)
    assert np.load("run.npz")["fieldscope_checkpoint"] == version
    assert state("my.field", "--resume", "run.npz", steps=1)[:, 0, 0].tolist() == [0] * (channels - 1) + [3]


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_a_built_in_with_an_input_resumes_to_the_bit(path):
    options = ["acoustic", "--init", f"speed={saved(1 + GROUND / 100)}", "--set", "sponge=5"]
    whole = state(*options, steps=90, path=path)
    state(*options, "--checkpoint", "run.npz", steps=41, path=path)
    assert state("--resume", "run.npz", steps=49, path=path).tobytes() == whole.tobytes()
    assert whole.any()


@pytest.mark.parametrize("path", ENGINES)
def test_inputs_outlast_reloads_that_add_stages_and_rename_them(display, path):
    first = "CHANNELS(water)\nINPUT(ground)\nSTEP { next.water = water + ground; }\n"
    edits = [
        first.replace("+ ground", "+ twice") + "LET(twice) { return 2 * ground; }\n",
        "CHANNELS(water, added)\nINPUT(rock, extra)\nINIT { next.extra = 10 * rock; }\n"
        "STEP { next.water = water + extra; }\nMEASURE(total, sum) { return water; }\n",
    ]
    options = [written(first), *given(), "--steps-per-frame", 0, "--dump-field", "end.npy"]
    with Window.of_program(*options, path=path, display=display) as window:
        window.changed_from(None)
        Path("ground.npy").unlink()
        written(first + "INPUT(absent)\n")
        window.wait_for_text("my.field:4: error: the input 'absent' has no values")
        for step, edit in enumerate(edits):
            written(edit)
            window.wait_for_text(f"reloaded my.field at step {step}")
            before = window.changed_from(None)
            window.keys("period")
            window.changed_from(before)
        report = window.quit()
    assert report["steps"] == 2
    assert np.array_equal(np.load("end.npy")[0], WATER + 12 * GROUND)
