"""Whatever is pressed or saved, a state, an input or a good checkpoint is not lost."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from harness import ALL_FIELDS, ENGINES, PATH_OPTIONS, command, drive, run, saved, state

START = np.random.default_rng(0).random((1, 12, 16)).astype(np.float32)
PAIR = np.concatenate([START, START + 1])
UP, DOWN, LEFT, RIGHT, ENTER, TAB, ESCAPE = (f"key {256 + place}" for place in range(7))


@pytest.mark.parametrize("presses", [1, 3, len(ALL_FIELDS)])
def test_outputs_belong_to_the_source_that_was_asked_for(presses):
    expected = state("heat", "--init", saved(START, "s.npy"), steps=5 if presses < len(ALL_FIELDS) else 10)
    options = ["--dump-field", "s.npy", "--dump-shown", "shown.npy", "--checkpoint", "c.npz"]
    drive("n" * presses + "q", "heat", "--init", "s.npy", "--steps-per-frame", 5, *options)
    for written in (np.load("s.npy"), np.load("shown.npy")[None], np.load("c.npz")["state"]):
        assert np.array_equal(written, expected)


def test_each_field_is_as_it_was_left():
    once = drive("n", saved(START), "--dump-field", "d.npy").report
    again = drive("n" * (len(ALL_FIELDS) + 2), "input.npy").report
    assert (again["source"], again["steps"]) == (once["source"], 2 * once["steps"])
    assert np.array_equal(np.load("d.npy"), START)


def test_the_wild_write_is_made_only_after_a_yes():
    options = ["heat", "--size", "8x8"]
    for keys in (["9", "turn"], "99y", ["9", ESCAPE, "y", "turn"]):
        result = drive([*keys, "turn"], *options, path="double")
        assert "can hang the GPU's drawing" in result.err
        assert (result.rules, result.report["frames"]) == ([], len(keys) + 2)
    assert drive(["9", "y", "turn"], *options, path="double").rules == ["illegal-address"]


@pytest.mark.parametrize("seed", range(12))
def test_random_keys_lose_nothing(seed):
    rng = np.random.default_rng(seed)
    run("heat", "--init", saved(START), "--steps-per-frame", 40, "--checkpoint", "c.npz")
    Path("fieldscope-1.npz").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.name != "report.json"}
    keys = [*"kkkrrnnn.+-vcamozhbsf012345670[] ", UP, DOWN, LEFT, RIGHT, TAB, ENTER]
    events = [*rng.choice([*keys, "move 30 20", "press left shift", "release", "scroll 2"], 80)]
    options = ["--resume", "c.npz"] if seed % 2 else ["--init", "input.npy", "--dump-field", "u.npy"]
    options += ["--set", f"alpha={rng.choice([0.2, 1])}", "--steps-per-frame", 20, "--size", "16x12"]
    drive(events, "heat", *options, "--checkpoint", "c.npz", "--checkpoint-every", 0.01)

    first = before.pop(Path("c.npz"))
    assert {path: path.read_bytes() for path in before} == before
    kept = list(Path().glob("c.npz*"))
    assert all(
        np.isfinite(np.load(path)["state"]).all() and np.load(path)["field"] == "heat" for path in kept
    )
    if first not in [
        path.read_bytes() for path in kept
    ]:  # then a later step of that same run has replaced it
        assert seed % 2
        assert max(np.load(path)["step"] for path in kept) > 40
    assert not list(Path().glob(".fieldscope*"))


def channels_of_sevens(names):
    sevens = " ".join(f"next.{name} = 7;" for name in names.split(", "))
    return f"CHANNELS({names})\nINIT {{ {sevens} }}\nSTEP {{ }}\n"


def edit_while_running(text, awaited, keys="", path="cpu"):
    """Runs channels a and b from PAIR, with the state written back, and saves `text` over the field file."""

    def has_printed():
        process.stdin.write("turn\n")
        process.stdin.flush()
        return awaited in Path("log").read_text()

    Path("f.field").write_text(channels_of_sevens("a, b"))
    options = ["f.field", "--init", saved(PAIR), "--headless", "--resolution", "32x24", *PATH_OPTIONS[path]]
    options += ["--dump-field", "input.npy", "--dump-shown", "s%d.npy"]
    with (
        Path("log").open("w") as log,
        subprocess.Popen(
            [*command("driven"), *options], stdin=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        wait_for(Path("s1.npy").exists, "the first frame")
        Path("new").write_text(text)
        os.replace("new", "f.field")
        wait_for(has_printed, "the reload")
        process.communicate("".join(f"key {key}\n" for key in keys))
    return np.load("input.npy")


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("keys", ["", "r"])
@pytest.mark.parametrize(
    ("channels", "planes"),
    [("a, b, c", [0, 1, None]), ("c, b, a", [None, 1, 0]), ("b", [1]), ("p, b", [0, 1])],
)
def test_channels_that_remain_keep_their_values(path, keys, channels, planes):
    end = edit_while_running(channels_of_sevens(channels), "reloaded", keys, path)
    assert np.array_equal(end, [np.full((12, 16), 7) if p is None else PAIR[p] for p in planes])
    kept = [np.load(backup).tolist() for backup in Path().glob("*.bak")]
    assert kept == ([] if 0 in planes else [PAIR.tolist()])


def test_a_new_channel_whose_start_crashes_is_refused():
    text = "CHANNELS(a, b, c)\nINIT { next.c = 5 % (x - 3); }\nSTEP { }\n"
    assert np.array_equal(edit_while_running(text, "INIT"), PAIR)
