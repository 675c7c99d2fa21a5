"""LET, REACH, MEASURE, PROBE and constant expressions: what they accept, and their mistakes."""

import numpy as np
import pytest
from harness import ENGINES, assert_one_message, run, shown, state, written

STEP = "STEP { next.u = u; }"


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        (
            ["LET(a) { return b; }", "LET(b) { return LAP(c); }", "LET(c) { return AT(1, 0).b; }"],
            3,
            "b uses c, c uses b",
        ),
        (["LET(a) { return u + a; }"], 2, "cycle: a uses itself"),
        (["HELPER float f(CELL c) { return c.a; }", "LET(a) { return f(AT(1, 0)); }"], 3, "a uses itself"),
        (["LET(a) {", "float a = u;", "return a; }"], 3, "'a' is a LET; give this variable another name"),
        (["LET(a, u * u)"], 2, "write LET(a) { return ...; }"),
        (["LET(u) { return 1; }"], 2, "'u' is declared twice"),
        (["LET(a) { next.u = 1; return 1; }"], 2, "a LET has no 'next'"),
        (["LET(a) { return u; }", "INIT { next.u = a; }"], 3, "INIT cannot use the LET 'a'"),
        (["LET(a) { return u; }", "BRUSH { next.a = 1; }"], 3, "only its own block sets"),
        (["INPUT(a)", "BRUSH { next.a = 1; }"], 3, "only INIT may set"),
        (["SHOW(a) {", "return AT(0, -5).u; }"], 3, "at most 4 cells, not -5"),
        (["#define FAR 3", "LET(a) { return AT(2 * FAR, 0).u; }"], 3, "at most 4 cells, not 6"),
        (["#define A b", "LET(A) { return u; }"], 2, "'A' is declared on line 3, so it cannot be a macro"),
        (["REACH(5)"], 2, "from 1 to 4"),
        (["MEASURE(a, median) { return u; }"], 2, "sum, mean, min, max or rms"),
        (["MEASURE(step, sum) { return u; }"], 2, "first column"),
        (["MEASURE(a, sum) { return u; }", "PROBE(a, u, 0, 0)"], 3, "'a' is declared twice"),
        (["PROBE(a, v, 0, 0)"], 2, "no 'v' to probe; the field has u"),
        (["PROBE(a, u, 0)"], 2, "write PROBE(name, quantity, x, y)"),
        (["PROBE(a, u, x, 0)"], 2, "but not 'x'"),
        (["PROBE(a, u, widht / 2, 0)"], 2, "widht"),
        (["PARAM(a, 1)", "PARAM(b, 2 * a)"], 3, "'a' is not a plain, finite number; PARAM takes constants"),
        (["PARAM(a, 10^-3)"], 2, "'^' cannot be used here"),
        (
            ["MEASURE(m, sum) { return u; }", "SHOW(s) { return u / m; }"],
            3,
            "'m' is a measure of the whole field",
        ),
        (["PARAM(a, 1 / 0)"], 2, "1 / 0 is not a finite number"),
        (["PARAM(a, 2 *)"], 2, "missing"),
        (["DEFAULT(boundary, wall)"], 2, "periodic"),
        (
            ["#ifdef __CUDACC__", "#define V u", "#endif", "LET(a) { return 1; }"],
            3,
            "depends on the compiler",
        ),
        ([f"LET(a{i}) {{ return u; }}" for i in range(65)], 66, "at most 64 LET blocks"),
        ([f"INPUT(a{i})" for i in range(17)], 18, "at most 16 inputs"),
        ([f"PROBE(a{i}, u, 0, 0)" for i in range(33)], 34, "at most 32 measures and probes"),
    ],
)
def test_a_mistake_is_named_at_its_line(lines, line, words):
    result = run(written("\n".join(["CHANNELS(u)", *lines, STEP])), status=2)
    assert_one_message(result, f"my.field:{line}: error:", words)


def test_a_parameter_takes_constant_expressions():
    lines = [
        "#define N (60 + 4)",
        "PARAM(a, 1 / 3)",
        "PARAM(b, -2 * PI / N, -PI, PI)",
        "PARAM(c, pow(2, -3) * sqrt(16))",
    ]
    report = run(written("\n".join(["CHANNELS(u)", *lines, STEP]))).report
    assert report["parameters"] == pytest.approx({"a": 1 / 3, "b": -np.pi / 32, "c": 0.5}, rel=1e-7)


def test_a_file_may_suggest_its_boundary():
    written("CHANNELS(u)\nDEFAULT(boundary, clamp)\nINIT { next.u = x; }\nSTEP { next.u = AT(4, 0).u; }")
    assert state("my.field", "--size", "6x1", steps=1).ravel().tolist() == [4, 5, 5, 5, 5, 5]
    wrapped = state("my.field", "--size", "6x1", "--boundary", "periodic", steps=1)
    assert wrapped.ravel().tolist() == [4, 5, 0, 1, 2, 3]


@pytest.mark.parametrize("path", ENGINES)
def test_a_computed_offset_needs_its_reach_declared(path):
    text = "CHANNELS(u)\nINIT { next.u = x; }\nSTEP { next.u = AT(x % 4, 0).u; }\n"
    assert "declare REACH(n)" in run(written(text), "--size", "8x8", status=4, path=path).err
    hidden = "CHANNELS(u)\nLET(a) { return AT(x % 4, 0).u; }\nLET(b) { return fmax(AT(0, 1).a, 0); }\n"
    written(hidden + "STEP { next.u = fmax(b, 0); }")
    assert "declare REACH(n)" in run("my.field", "--size", "8x64", status=4, path=path).err
    u = state(written(text + "REACH(3)"), "--size", "8x8", steps=1, path=path)
    assert u[0, 0].tolist() == [0, 2, 4, 6, 4, 6, 0, 2]


@pytest.mark.parametrize("path", ENGINES)
def test_a_let_can_be_shown_and_has_its_own_edge(path):
    written(
        "CHANNELS(u)\nINIT { next.u = x * x; }\nSTEP {}\n"
        "LET(outer) { return AT(-2, 0).inner; }\nLET(inner) { return AT(1, 0).u - u; }\n"
    )
    options = ["my.field", "--size", "5x2", "--boundary", "clamp", "--show", "outer"]
    assert shown(*options, path=path)[0].tolist() == [1, 1, 1, 3, 5]
    picture = run(*options, path=path).report["picture"]
    assert (picture["minimum"], picture["maximum"]) == (1, 5)


@pytest.mark.parametrize("path", ENGINES)
def test_a_files_macros_do_not_reach_into_the_engine(path):
    macros = [
        f"#define {name} 1" for name in ("margin", "edge", "span", "dx", "reach", "phases", "pass", "rows")
    ]
    written("\n".join([*macros, "CHANNELS(u)", "STEP { next.u = u + margin + dx; }"]))
    assert (state("my.field", "--size", "3x3", steps=5, path=path) == 10).all()


@pytest.mark.parametrize("height", [1, 64])
def test_a_crash_in_a_let_leaves_the_last_good_step(height):
    written("CHANNELS(u)\nLET(a) { return 12 / (int)(3 - u); }\nSTEP { next.u = u + 1 + 0 * a; }")
    result = run(
        "my.field", "--size", f"8x{height}", "--steps-per-frame", 9, "--dump-field", "end.npy", status=2
    )
    assert_one_message(result, "at step 3", "LET", "zero")
    assert (np.load("end.npy") == 3).all()


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["DEFAULT(view, flat)", "DEFAULT(view, wire)"], "for view replaces the one on line 2"),
        (["DEFAULT(u.range, 0:1)", "DEFAULT(u.range, 0:2)"], "for u.range replaces the one on line 2"),
        (["INIT {", "DEFAULT(size, 8x8) }"], "move it out of the block"),
        (
            ["HELPER float f(CELL c) { return c.a; } LET(a) { return 1; }", "INIT { next.u = f(next); }"],
            "INIT has no LETs, so 'a' is 0",
        ),
        (["DIMENSIONS(3) DEFAULT(size, 4x4x4)", "INIT { next.u = z / depth < 1; }"], "remainder"),
    ],
)
def test_what_has_no_effect_is_a_warning(lines, words):
    assert_one_message(run(written("\n".join(["CHANNELS(u)", *lines, STEP]))), "my.field:3: warning:", words)


def test_reading_an_input_does_not_set_it():
    result = run(written(f"CHANNELS(u) INPUT(a) INIT {{ next.u = (next.a); }} {STEP}"), status=2)
    assert_one_message(result, "--init a=")
    written(f"CHANNELS(u) INPUT(a) INIT {{ (next.a) = 3; next.u = a; }} {STEP}")
    assert state("my.field", "--size", "1x1").item() == 3


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize(("heading", "size"), [("", "8x8"), ("DIMENSIONS(3)", "8x4x4")])
def test_variables_named_like_the_place_do_not_change_random_numbers(heading, size, path):
    def drawn(variables):
        written(f"CHANNELS(u) {heading} STEP {{ {{ {variables} next.u += RANDOM(); }} }}")
        return state("my.field", "--size", size, steps=2, path=path)

    plain = drawn("")
    assert len(np.unique(plain)) == plain.size
    assert np.array_equal(drawn("float x = 0, y = 0, z = 0, height = 0, step = 0;"), plain)


@pytest.mark.parametrize("path", ENGINES)
def test_a_pointer_to_a_neighbours_channel_reaches_the_others(path):
    written("CHANNELS(a, b) INIT { next.b = x; } STEP { const float *p = &AT(2, 0).a; next.a = p[1]; }")
    assert state("my.field", "--size", "4x1", steps=1, path=path)[0, 0].tolist() == [2, 3, 0, 1]
