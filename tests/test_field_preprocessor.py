"""What the preprocessor hides from the compiler is hidden from the declarations too."""

import random
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ENGINES, GPU, assert_one_message, run, state

ADD_ONE = "STEP { next.u = u + 1; }\n"


def written(text):
    Path("my.field").write_text(text)
    return "my.field"


def after_a_step(text, *options, **keywords):
    return state(written(text), "--size", "1x1", *options, steps=1, **keywords).ravel().tolist()


def test_hidden_declarations_do_nothing():
    hidden = """DEFAULT(size, 7x5) CHANNELS(a, b) PARAM(k, 1) INIT { next.u = 5; } SHOW(s) { return 1; }
        BRUSH { } STEP { AT(2, 0) LAP(u * u) { it isn't C
        #include "other.h"
        #error no
        #undef KEPT"""
    text = f"#define KEPT\nDEFAULT(size, 3x2)\n#if 0\n{hidden}\n#endif\n#ifdef KEPT\nCHANNELS(u)\n#endif\n"
    assert state(written(text + ADD_ONE), steps=1).tolist() == [[[1] * 3] * 2]
    run("my.field", "--set", "k=2", status=2)
    run("my.field", "--show", "s", status=2)


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("model", [1, 2, 3, 4])
def test_one_of_several_steps(path, model):
    text = f"""CHANNELS(u)
        #define MODEL {model}
        #define AT_LEAST(n) \\
            (MODEL >= (n))
        #if !AT_LEAST(2)
        STEP {{ next.u = 1; }}
        #elif defined(MODEL) && /* a comment
            of two lines */ MODEL \\
            == 2
        PARAM(k, 2)
        STEP {{ next.u = k; }}
        #else
        #  if MODEL % 2
        PARAM(k, 3)
        #  else
        PARAM(k, 4)
        #  endif
        STEP {{ next.u = k; }}
        #endif"""
    assert after_a_step(text, path=path) == [model]


def test_a_declaration_in_a_macro_counts_where_it_is_used():
    text = """#define UNUSED INIT { next.u = 100; } DEFAULT(view, nonsense)
        #define RATE 0.25
        #define GAIN(n, ...) PARAM(gain_##n, __VA_ARGS__)
        #define size 8
        CHANNELS(u) GAIN(a, -RATE) GAIN(b, size, 0, 10) DEFAULT(size, 1x1)
        STEP { next.u = u + gain_a + gain_b; }"""
    assert after_a_step(text) == [7.75]
    assert after_a_step(text, "--set", "gain_b=1") == [0.75]


@pytest.mark.parametrize("path", ENGINES)
def test_the_compiler_decides_by_its_own_macros(path):
    text = """CHANNELS(u)
        #ifdef __CUDACC__
        STEP { next.u = 1; } SHOW(s) { return u; }
        #else
        STEP { next.u = 2; } SHOW(s) { return u; }
        #endif"""
    assert after_a_step(text, path=path) == [2 if path == "cpu" else 1]


def test_a_declaration_cannot_depend_on_the_compiler():
    result = run(written(f"CHANNELS(u)\n#ifdef __CUDACC__\nPARAM(k, 1)\n#endif\n{ADD_ONE}"), "--set", "k=2")
    assert_one_message(result, "my.field:3: warning:", "whether or not")


def test_a_line_comment_never_swallows_the_next_line():
    assert after_a_step(f"CHANNELS(u) // /\\\n{ADD_ONE}") == [1]


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_lines_are_counted_through_it_all(path):
    text = (
        "#if 0\nx\n#endif\n#define A /* 4\n5 */ 1 \\\n + 2\nCHAN\\\nNELS(u) STEP { next.u = A + \\\n  oops; }"
    )
    assert_one_message(run(written(text), path=path, status=2), "my.field:9: error:", "oops")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("#if 1\n#if 0\n#endif", 3, "no #endif"),
        ("# a remark", 3, "starts with //"),
        ("#endif", 3, "no #if"),
        ("#if 0\n#else\n#elif 1\n#endif", 5, "after the #else"),
        ("#if 1\n#error choose a model\n#endif", 4, "choose a model"),
        ("#if 0\n#else\nSTEP {}\n#endif", 5, "second STEP"),
        ("#if 0.5 > 0\n#endif", 3, "floating"),
        ("#if 0\n#endif\n#define A \\\n 1\nDEFAULT(view, top)", 7, "surface"),
        ("#define D(a) a a\n" + "D(" * 40 + "1" + ")" * 40, 4, "millions"),
    ],
)
def test_bad_directives(text, line, words):
    result = run(written(f"CHANNELS(u)\n{ADD_ONE}{text}"), status=2)
    assert_one_message(result, f"my.field:{line}: error:", words)


LEAVES = [
    "0",
    "1",
    "2",
    "7",
    "0x10",
    "010",
    "3u",
    "5L",
    "'a'",
    "A",
    "B",
    "NONE",
    "SELF",
    "F(2, A)",
    "J(1, 0)",
]
LEAVES += ["G(1, A)", "defined(A)", "defined(NONE)", "defined B"]


def condition(rng, depth):
    def inner():
        return condition(rng, depth - 1)

    if depth == 0:
        return rng.choice(LEAVES)
    sign = rng.choice(["+", "-", "*", "&", "|", "^", "&&", "||", "==", "!=", "<", ">", "<=", ">="])
    forms = [
        lambda: f"{inner()} {sign} {inner()}",
        lambda: f"({inner()} {sign} {inner()})",
        lambda: f"{rng.choice('-!~')} {inner()}",
        lambda: f"(({inner()}) {rng.choice(['/', '%', '<<', '>>'])} 3)",
        lambda: f"({inner()} ? {inner()} : {inner()})",
    ]
    return rng.choice(forms)()


def test_conditions_agree_with_the_c_compiler():
    rng = random.Random(3)
    macros = "#define A 2 + 1\n#define B (A * A)\n#define SELF SELF\n#define F(a, b) a * b\n"
    macros += "#define J(a, b) a##b\n#define G F\n"
    outcomes = []
    for _ in range(20):
        text = macros + "".join(f"#if {condition(rng, 3)}\nPARAM(p{i}, 0)\n#endif\n" for i in range(32))
        wanted = subprocess.check_output(["cc", "-w", "-E", "-"], input=text, text=True)
        subprocess.run(
            [BUILD / "tools" / "fsc-translate", written(f"{text}CHANNELS(u) {ADD_ONE}"), "out"], check=True
        )
        (arguments,) = (line for line in Path("out").read_text().splitlines() if "NAMED_ARGUMENTS" in line)
        kept = [f"p{i}," in wanted for i in range(32)]
        assert [f"float p{i}," in f"{arguments}," for i in range(32)] == kept, text
        outcomes += kept
    assert 0.2 < sum(outcomes) / len(outcomes) < 0.8


@pytest.mark.parametrize("path", ENGINES)
def test_a_number_under_the_compilers_condition_is_still_constant(path):
    text = """CHANNELS(u) INIT { next.u = x; }
        #ifdef __CUDACC__
        STEP { next.u = AT(3, 0).u; }
        #elif defined(__NO_SUCH_COMPILER)
        STEP { next.u = AT(9, 0).u; }
        #else
        STEP { next.u = AT(1 + 2, 0).u; }
        #endif"""
    assert state(written(text), "--size", "5x1", steps=1, path=path).ravel().tolist() == [3, 4, 0, 1, 2]


def test_an_offset_that_the_compiler_chooses_is_not_guessed():
    text = """CHANNELS(u) REACH(2) INIT { next.u = x; }
        STEP { next.u = AT(
        #ifdef __CUDACC__
        -
        #endif
        2, 0).u; }"""
    assert state(written(text), "--size", "5x1", steps=1).ravel().tolist() == [2, 3, 4, 0, 1]


@pytest.mark.parametrize("name", ["WINDOW", "M_SUN", "CUDAISH"])
def test_a_name_that_only_looks_like_the_compilers_hides_a_declaration(name):
    assert after_a_step(f"#ifdef {name}\nCHANNELS(a, b)\n#else\nCHANNELS(u)\n#endif\n{ADD_ONE}") == [1]


@pytest.mark.parametrize(("name", "wanted"), [("isnan", 1), ("fmax", 1), ("OURS", 0)])
def test_reads_follow_the_branch_that_the_compiler_takes(name, wanted):
    text = f"""CHANNELS(u) INIT {{ next.u = x; }} LET(a) {{ return u; }}
        #ifdef {name}
        STEP {{ next.u = AT(1, 0).a; }}
        #else
        STEP {{ next.u = a; }}
        #endif"""
    assert state(written(text), "--size", "3x1", steps=1)[0, 0, 0] == wanted


def test_a_macro_from_the_command_line_works_or_is_refused():
    text = "CHANNELS(u)\n#if OURS > 0\nSTEP { next.u = AT(1, 0).u + 2; }\n#else\nSTEP {}\n#endif\n"
    outside = {"CC": "cc -DOURS"}
    assert after_a_step(text, env=outside) == [2]
    result = run(written(text + "LET(a) { return u; }"), env=outside, status=2)
    assert_one_message(result, "my.field:2: error:", "OURS is defined outside this file")


def test_a_parameter_cannot_depend_on_the_compiler():
    text = "#ifdef __CUDACC__\n#define K 1\n#else\n#define K 2\n#endif\nCHANNELS(u) PARAM(k, K)\n"
    assert_one_message(run(written(text + ADD_ONE)), "my.field:6: warning:", "last #define, 2")
    text = "#ifndef M_PI\n#define M_PI 3.14159\n#endif\nCHANNELS(u) PARAM(k, M_PI)\n"
    assert "warning" not in run(written(text + ADD_ONE)).err


@pytest.mark.parametrize("path", ENGINES)
def test_a_files_macros_leave_the_language_alone(path):
    macros = (
        "#define max fmax\n#define top 7\n#define seed 1\n#define at 2\n#define true 1\n#define false 0\n"
    )
    text = """#ifdef __CUDACC__
        #define TWICE(u) (u + u)
        #else
        #define TWICE(u) (2 * u)
        #endif
        CHANNELS(u) INIT { next.u = x + (NOISE(x, y) < seed); } LET(a) { return TWICE(max(u, at)); }
        STEP { next.u = AT(1, 0).a; } MEASURE(top, max) { return u; }"""
    assert state(written(macros + text), "--size", "3x1", steps=1, path=path).ravel().tolist() == [4, 6, 4]
