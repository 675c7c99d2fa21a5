"""Checkpoints."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from harness import GPU, ROOT, assert_one_message, command, drive, run, state

FIRE = ROOT / "examples" / "fields" / "forest-fire.field"


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize(
    ("source", "setting"),
    [("wave", "c2=0.31"), ("ripple", "speed=0.3"), ("cavity", "lid=0.07"), (FIRE, "growth=0.05")],
)
def test_resuming_is_as_if_never_stopped(path, source, setting):
    options = ["--size", "131x57", "--boundary", "clamp", "--seed", 9, "--set", setting]
    straight = state(source, *options, "--frames", 5, steps=7, path=path)
    state(source, *options, "--frames", 2, "--checkpoint", "c.npz", steps=7, path=path)
    state(source, "--resume", "c.npz", "--checkpoint", "c.npz", steps=7, path=path)
    assert np.array_equal(state(source, "--resume", "c.npz", "--frames", 2, steps=7, path=path), straight)


@pytest.mark.portable
def test_numpy_opens_it():
    expected = state("wave", "--size", "5x1", "--set", "c2=0.5", "--checkpoint", "saved", steps=3)
    with np.load("saved") as archive:
        assert np.array_equal(archive["state"], expected)
        assert {name: archive[name].tolist() for name in archive if name != "state"} == {
            "fieldscope_checkpoint": 1,
            "field": "wave",
            "boundary": "periodic",
            "step": 3,
            "seed": 0,
            "channels": ["u", "v"],
            "parameter_names": ["c2", "damping"],
            "parameters": [0.5, float(np.float32(0.999))],
        }
    assert run("--resume", "saved", "--steps-per-frame", 2).report["steps"] == 5


def test_a_stored_version_1_file_still_opens():
    stored = ROOT / "tests" / "golden" / "checkpoint-1.npz"
    assert np.array_equal(state("--resume", stored), np.load(stored)["state"])


def test_wrong_and_damaged_files_are_refused():
    run("wave", "--size", "30x30", "--checkpoint", "c.npz")
    good, members = Path("c.npz").read_bytes(), dict(np.load("c.npz"))
    assert_one_message(run("gray-scott", "--resume", "c.npz", status=2), "'wave', not of 'gray-scott'")
    assert_one_message(run("--resume", "c.npz", "--size", "9x9", status=2), "30x30")
    assert_one_message(run("--resume", "c.npz", "--boundary", "clamp", status=2), "periodic")
    for place in (good.index(b"w\0\0\0a"), len(good) // 2 + 1000):
        Path("bad.npz").write_bytes(good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :])
        assert_one_message(run("--resume", "bad.npz", status=2), "damaged")
    Path("bad.npz").write_bytes(good[:-30])
    assert_one_message(run("--resume", "bad.npz", status=2), "truncated")
    for change, words in [
        ({"fieldscope_checkpoint": 4}, "version 4"),
        ({"fieldscope_checkpoint": 3}, "damaged"),
        ({"state": np.ones((3, 4, 4))}, "do not agree"),
    ]:
        np.savez("bad.npz", **{**members, **change})
        assert_one_message(run("--resume", "bad.npz", status=2), words)
    np.savez("bad.npz", state=members["state"])
    assert_one_message(run("--resume", "bad.npz", status=2), "not a fieldscope checkpoint")


def test_a_kill_during_a_write_leaves_the_last_one_whole():
    options = [
        "heat",
        "--size",
        "2000x2000",
        "--headless",
        "--compute",
        "cpu",
        "--view",
        "flat",
        "--frames",
        "1e9",
    ]
    with subprocess.Popen(
        [*command(), *options, "--checkpoint", "c.npz", "--checkpoint-every", "0.001"]
    ) as process:
        try:
            wait_for(lambda: "c.npz" in os.listdir() and len(os.listdir()) > 1, "a second write to begin")
        finally:
            process.kill()
    step = np.load("c.npz")["step"]
    assert np.array_equal(state("--resume", "c.npz"), state("heat", "--size", "2000x2000", steps=step))


@pytest.mark.portable
def test_work_that_a_run_does_not_carry_on_is_kept():
    def save(*arguments):
        return run("--steps-per-frame", 1, *arguments, "--size", "4x4", "--checkpoint", "c.npz").err

    assert save("heat", "--frames", 9) == save("--resume", "c.npz") == save("heat", "--frames", 10) == ""
    assert "c.npz.1.bak" in save("heat", "--frames", 2)
    assert "c.npz.2.bak" in save("wave", "--steps-per-frame", 50)
    steps = {path.name: int(np.load(path)["step"]) for path in Path().glob("c.*")}
    assert steps == {"c.npz": 50, "c.npz.1.bak": 10, "c.npz.2.bak": 2}
    assert run("--resume", "c.npz.1.bak", "--steps-per-frame", 1).report["steps"] == 11
    assert_one_message(run("c.npz", status=2), "--resume c.npz")


def test_a_blow_up_does_not_replace_a_good_checkpoint():
    run("heat", "--size", "20x20", "--checkpoint", "c.npz")
    good = Path("c.npz").read_bytes()
    run("--resume", "c.npz", "--checkpoint", "c.npz", "--set", "alpha=1", "--steps-per-frame", 500, status=4)
    assert Path("c.npz").read_bytes() == good


@pytest.mark.parametrize("path", ["cpu", GPU])
@pytest.mark.parametrize("keys", ["k", "0", "nk", "kr0k"])
def test_nor_does_it_through_any_key(path, keys):
    run("heat", "--size", "20x20", "--steps-per-frame", 9, "--checkpoint", "c.npz", path=path)
    good = Path("c.npz").read_bytes()
    options = ["--resume", "c.npz", "--checkpoint", "c.npz", "--set", "alpha=1", "--steps-per-frame", 500]
    assert "c.npz is left as it was" in drive(keys, *options, path=path).err
    assert Path("c.npz").read_bytes() == good


def test_gaps_that_a_state_starts_with_are_no_blow_up():
    np.save("u.npy", np.where(np.arange(900).reshape(30, 30) == 0, np.nan, 1))
    run("heat", "--init", "u.npy", "--steps-per-frame", 1, "--checkpoint", "c.npz")
    for steps in (2, 500):
        run("--resume", "c.npz", "--steps-per-frame", steps, "--checkpoint", "c.npz")
        assert np.load("c.npz")["step"] == 3


@pytest.mark.parametrize(
    "other", ["--size 16x16", "--seed 2", "--set feed=0.03", "--frames 2", "--boundary clamp"]
)
def test_another_run_of_the_same_field_is_kept(other):
    options = ["gray-scott", "--size", "32x32", "--checkpoint", "q"]
    run(*options)
    first = Path("q").read_bytes()
    assert "q.1.bak" in run(*options, *other.split()).err
    assert Path("q.1.bak").read_bytes() == first


def test_so_is_the_checkpoint_from_before_a_change_of_parameters():
    run("heat", "--size", "20x20", "--checkpoint", "g")
    good = Path("g").read_bytes()
    run("--resume", "g", "--checkpoint", "g", "--set", "alpha=0.3", "--steps-per-frame", 200)
    assert 1e9 < np.load("g")["state"].max() < np.inf
    assert Path("g.1.bak").read_bytes() == good


def test_a_reset_starts_another_run():
    drive(
        ["k", "turn", "k", "r", "turn", "turn", "turn", "turn"],
        "heat",
        "--size",
        "8x8",
        "--steps-per-frame",
        1,
        "--checkpoint",
        "c",
    )
    assert {path.name: int(np.load(path)["step"]) for path in Path().glob("c*")} == {"c": 5, "c.1.bak": 3}


def test_a_field_with_a_latin_1_name_resumes():
    name = os.fsdecode(b"caf\xe9.field")
    Path(name).write_text("CHANNELS(u)\nSTEP { next.u = u + 1; }\n")
    run(name, "--size", "2x2", "--checkpoint", "c.npz")
    assert run(name, "--resume", "c.npz", "--checkpoint", "c.npz").err == ""
    assert np.load("c.npz")["step"] == 2
