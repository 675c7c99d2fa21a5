"""A user's own rule, compiled at run time."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ENGINES,
    FIELDS,
    GPU,
    ROOT,
    assert_one_message,
    assert_ordered_teardown,
    call,
    drive,
    run,
    saved,
    shown,
    state,
    written,
)

EVERYTHING = ROOT / "tests" / "fields" / "everything.field"
MINIMAL = "CHANNELS(u)\nSTEP {\n    next.u = u + 1;\n}\n"


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("name", FIELDS)
def test_a_copy_of_a_built_in_gives_the_same_bits(path, name):
    copy = shutil.copy(ROOT / "assets" / "fields" / f"{name}.field", "copy.field")
    options = ["--size", "300x130", "--steps-per-frame", 31, "--dump-field"]
    reports = [run(source, *options, f"{i}.npy", path=path).report for i, source in enumerate([name, copy])]
    assert np.array_equal(np.load("0.npy"), np.load("1.npy"))
    assert reports[0]["fusion_depth"] == reports[1]["fusion_depth"] > 1


def everything(start, steps, boundary):
    y, x = np.indices(start.shape[1:])
    s = start.astype(int)
    for step in range(steps):
        p = np.pad(s, [(0, 0), (1, 1), (1, 1)], mode="wrap" if boundary == "periodic" else "edge")

        def at(channel, dx, dy, p=p):
            return p[channel, 1 + dy : p.shape[1] - 1 + dy, 1 + dx : p.shape[2] - 1 + dx]

        mixed = [
            at(8, -1, -1) + 2 * at(0, 1, 1) + x,
            at(0, 1, -1) + 3 * at(1, -1, 1) + y,
            at(1, 0, -1) + at(2, 0, 1) + step,
            at(2, -1, 0) + at(3, 1, 0) + x.shape[1],
        ]
        s = np.array([*np.mod(mixed, 251), np.where((x == 0) | (y == x.shape[0] - 1), 5, s[3]), *s[4:8]])
    return s


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("boundary", ["periodic", "clamp"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (257, 1), (77, 333), (400, 512)])
def test_nine_channels_diagonals_position_and_step(path, boundary, shape):
    start = np.random.default_rng(4).integers(0, 251, (9, *shape))
    actual = state(EVERYTHING, "--init", saved(start), "--boundary", boundary, steps=23, path=path)
    assert np.array_equal(actual, everything(start, 23, boundary))


@pytest.mark.parametrize("path", ENGINES)
def test_shown_quantities(path):
    corners = shown(
        EVERYTHING,
        "--size",
        "70x9",
        "--dump-field",
        "s.npy",
        "--dump-vertices",
        "v.npy",
        resolution="400x300",
        path=path,
    )
    a, b = np.load("s.npy")[:2]
    assert np.array_equal(corners, np.roll(a, (1, 1), (0, 1)) - np.roll(b, (-1, -1), (0, 1)) + np.arange(70))
    assert np.array_equal(np.load("v.npy")[..., 2], corners)
    assert np.array_equal(shown(EVERYTHING, "--size", "70x9", "--show", "b", path=path), b)


@pytest.mark.parametrize("path", ENGINES)
def test_sixteen_channels(path):
    moves = "".join(f"next.c{i} = AT({i % 3 - 1}, {i // 3 % 3 - 1}).c{(i + 1) % 16};" for i in range(16))
    source = written(f"CHANNELS({', '.join(f'c{i}' for i in range(16))}) STEP {{ {moves} }}")
    expected = np.random.default_rng(6).random((16, 50, 131), np.float32)
    actual = state(source, "--init", saved(expected), steps=5, path=path)
    for _ in range(5):
        expected = [np.roll(expected[(i + 1) % 16], (1 - i // 3 % 3, 1 - i % 3), (0, 1)) for i in range(16)]
    assert np.array_equal(actual, expected)


@pytest.mark.parametrize("path", ENGINES)
def test_random_numbers_are_seeded_independent_and_the_same_everywhere(path):
    source = written("CHANNELS(a, b) STEP { next.a = RANDOM(); next.b = RANDOM() + AT(1, 0).b; }")
    first, second = (state(source, "--size", "301x200", steps=n, path=path) for n in (1, 2))
    other = state(source, "--size", "301x200", "--seed", 1, steps=1, path=path)
    draws = np.array([first[0], first[1], second[0], other[0], np.roll(first[0], 1), np.roll(first[0], 1, 0)])
    assert 0 <= draws.min() < draws.max() < 1
    assert np.abs(np.corrcoef(draws.reshape(6, -1)) - np.eye(6)).max() < 0.02
    assert np.histogram(first[0], 10)[0].min() > 5700
    fused = state(source, "--size", "301x200", steps=19, path=path)
    assert np.array_equal(fused, state(source, "--size", "301x200", "--frames", 19, steps=1, path="cpu"))


@pytest.mark.parametrize("path", ENGINES)
def test_files_as_editors_save_them(path):
    text = "\ufeff// Größe\r\n#include <math.h>\r\nstatic float half(float a) { return a * .5; }\r\n"
    text += "CHANNELS( u /* one */ )\r\nPARAM(k,\r\n 1e-1f)\r\nSTEP { next.u = half(sqrt(16.)) + k + 0x1; }"
    Path("é $(touch pwned) 'x").mkdir()
    source = written(text, 'é $(touch pwned) \'x/a "b";`c`.FIELD')
    assert state(source, "--size", "1x1", steps=1, path=path).item() == pytest.approx(3.1)
    assert not Path("pwned").exists()


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("STEP {}", 1, "no CHANNELS"),
        ("CHANNELS(u)", 1, "no STEP"),
        ("\nCHANNELS(u, u)", 2, "twice"),
        ("CHANNELS(x)", 1, "already means"),
        (f"CHANNELS({','.join(f'c{i}' for i in range(33))})", 1, "at most 32"),
        (MINIMAL + "PARAM(k, 2, 0, 1)", 5, "outside its range"),
        (MINIMAL + "PARAM(k, half)", 5, "plain"),
        (MINIMAL + "PARAM(k, 1e39)", 5, "too large for a float"),
        (MINIMAL + "STEP {}", 5, "second STEP"),
        (MINIMAL + "/* open", 5, "never closed"),
        ("CHANNELS(u)\nSTEP {\n", 2, "never closed"),
        (MINIMAL + '#include "x.h"', 5, "#include"),
        ("CHANNELS(u)\nSTEP { next.u = LAP(u * u); }", 2, "one channel"),
        ("CHANNELS(u)\nSTEP { next.u = AT(5, 0).u; }", 2, "not 5"),
        ("CHANNELS(u)\nSTEP { next.u = AT(x % 2, -0.5).u; }", 2, "are integers"),
        (MINIMAL + "DEFAULT(view, top)", 5, "surface"),
        (MINIMAL + "DEFAULT(show, w)", 5, "channel"),
    ],
)
def test_bad_declarations(text, line, words):
    assert_one_message(run(written(text), status=2), f"my.field:{line}: error:", words)


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("next.u = oops;", "oops"),
        ("next.u = LAP(w);", "w"),
        ("next.u = missing(u);", "missing"),
        ("next.u = (;", "expected"),
    ],
)
def test_compile_errors_name_the_users_file_and_line(path, body, words):
    source = written(f"/* two\r\nlines */ CHANNELS(u)\r\nSTEP {{\r\n{body}\r\n}}\r\n", "my rüle.field")
    result = run(source, path=path, status=2)
    assert result.err.startswith("fieldscope: my rüle.field:4: error:")
    assert words in result.err.split("error:")[1]


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
@pytest.mark.parametrize("body", ["next.u = CURVE(u + u);", "next.u = AT(u, 0).u;"])
def test_misused_neighbours_never_compile(path, body):
    source = written(f"CHANNELS(u)\n#define CURVE(a) LAP(a)\nSTEP {{ {body} }}")
    assert run(source, path=path, status=2).err.startswith("fieldscope: my.field:")


@pytest.mark.parametrize("path", ENGINES)
def test_a_loop_that_reaches_too_far_is_named(path):
    rule = """CHANNELS(u) INIT {{ next.u = x; }}
        STEP {{ for (int d = -{0}; d <= {0}; d++) next.u += AT(d, 0).u > 0; }}"""
    near = state(written(rule.format(1)), "--size", "4x1", steps=1, path=path)
    assert near.ravel().tolist() == [2, 3, 5, 5]
    result = run(written(rule.format(2)), "--size", "4x1", path=path, status=4)
    assert_one_message(result, "non-finite", "an AT had an offset")


@pytest.mark.parametrize("size", ["5x4", "600x600"])
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [("100 / (int)(step - 13)", "by zero"), ("(&u)[(step == 13) * (1LL << 44)]", "index")],
)
def test_a_crash_in_a_step_keeps_the_state_before_it(size, mistake, cause):
    source = written(f"CHANNELS(u, v) STEP {{ next.u = u + 1; next.v = {mistake}; }}")
    result = run(
        source, "--size", size, "--frames", 3, "--steps-per-frame", 9, "--checkpoint", "c.npz", status=2
    )
    assert_one_message(result, "my.field: error: at step 13, STEP", cause)
    assert_ordered_teardown(result.report)
    assert result.report["steps"] == np.load("c.npz")["step"] == 13
    assert (np.load("c.npz")["state"][0] == 13).all()


@pytest.mark.parametrize("block", ["INIT { next.u = 7 % x; }", "SHOW(s) { return 7 % x; }"])
def test_a_crash_in_another_block(block):
    assert_one_message(run(written(MINIMAL + block), status=2), block[:4], "by zero")


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize(("show", "painted"), [("u", 0), ("h", 1), ("both", 0)])
def test_the_default_brush_paints_the_channel_shown(path, show, painted):
    source = written("CHANNELS(u, h) STEP {} SHOW(both) { return u + h; }")
    options = ["--size", "64x48", "--no-hud", "--view", "flat", "--show", show, "--dump-field", "after.npy"]
    drive(["move 10.5 40.5", "press left shift", "release"], source, *options, path=path)
    after = np.load("after.npy")
    assert after[painted, 40, 10] > 0.5
    assert not after[1 - painted].any()


def test_utf16_is_named():
    assert_one_message(run(written(MINIMAL.encode("utf-16")), status=2), "UTF-16")


def test_the_cache_is_used_and_mended():
    env = {"XDG_CACHE_HOME": os.getcwd()}
    without_compiler = {**env, "CC": "no-such-compiler"}
    assert_one_message(run(written(MINIMAL), env=without_compiler, status=3), "no-such-compiler")
    assert state("my.field", "--size", "1x1", steps=3, env=env).item() == 3
    (entry,) = Path("fieldscope").iterdir()
    first = entry.stat()
    assert state("my.field", "--size", "1x1", steps=4, env=env).item() == 4
    assert (entry.stat().st_ino, entry.stat().st_mtime_ns) == (first.st_ino, first.st_mtime_ns)
    entry.write_bytes(entry.read_bytes()[:3000])
    assert state("my.field", "--size", "1x1", steps=5, env=env).item() == 5
    assert state(written(MINIMAL.replace("+ 1", "+ 2")), "--size", "1x1", steps=5, env=env).item() == 10


@pytest.mark.parametrize("path", ENGINES)
def test_the_starter_runs_and_overwrites_nothing(path):
    call("new", "mine.field")
    assert np.abs(state("mine.field", steps=300, path=path)).mean() > 0.5
    written("precious", "mine.field")
    assert_one_message(call("new", "mine.field", status=2), "exists")
    assert Path("mine.field").read_text() == "precious"


@pytest.mark.parametrize("path", ENGINES)
def test_the_examples_do_what_they_say(path):
    examples = ROOT / "examples" / "fields"
    glider = np.zeros((20, 30))
    glider[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    moved = state(examples / "life.field", "--init", saved(glider), steps=100, path=path)[0]
    assert np.array_equal(moved, np.roll(glider, (25, 25), (0, 1)))

    mixed, apart = (
        state(examples / "spinodal.field", "--size", "64x64", steps=n, path=path)[0] for n in (0, 6000)
    )
    assert apart.mean() == pytest.approx(mixed.mean(), abs=1e-4)
    assert apart.std() > 0.6

    tree, fire = state(examples / "forest-fire.field", steps=400, path=path)
    assert tree[:, 256].sum() == 0 < tree.sum()
    assert fire.max() == 1
