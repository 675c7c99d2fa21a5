"""The slips of someone who thinks in Python or MATLAB are named at their line, with what to write."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import GPU, ROOT, assert_one_message, run

pytestmark = pytest.mark.slow
NEEDS_CLANG = pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
# The double cannot run a user's kernel, but NVRTC compiles it first.
COMPILERS = [
    pytest.param("cpu", {"CC": "gcc"}, id="gcc"),
    pytest.param("cpu", {"CC": "clang"}, id="clang", marks=NEEDS_CLANG),
    pytest.param("double", {}, id="nvrtc"),
    pytest.param(*GPU.values, {}, marks=GPU.marks, id="gpu"),
]
HEADING = "CHANNELS(u, v) PARAM(k, 1) HELPER float twice(float a) { return 2 * a; }\n"

# Each is one line of a STEP.
WARNED = [
    ("next.u = (x - 2)^2;", "pow(a, b)"),
    ("next.u = x^2 + y^2 < 9;", "pow(a, b)"),
    ("next.u = 10^-3;", "pow(a, b)"),
    ("next.u = x / width;", "(float)x / width"),
    ("next.u = x / width < 1;", "remainder"),
    ("next.u = sin(2 * PI * (y / height));", "remainder"),
    ("next.u = 4/3 * u;", "4.0 / 3"),
    ("next.u = x < 1/2 * width;", "remainder"),
    ("next.u = (x - width / 2) / width;", "remainder"),
    ("next.u = sin(x / 10);", "remainder"),
    ("next.u = twice(x / 10);", "remainder"),
    ("next.u = pow(u, 3 / 2);", "remainder"),
    ("next.u = (float)(x / 3);", "remainder"),
    ("next.u = x > 2 ? x / 3 : 0;", "remainder"),
    ("int n = 9; float mean = (x + y) / n;", "remainder"),
    ("float w[2] = {4 / 3, 1};", "remainder"),
    ("next.u += width / height;", "remainder"),
    ("next.u = 1e-77 * u;", "too small"),
    ("next.u = 1e-40 * u;", "too small"),
    ("next.u = fmin(u, 1e39);", "too large"),
    ("double a = 1.0 + 1e-10;", "1e-10L"),
    ("double a = 0.1;", "0.1L"),
    ("double a = u; a = a * PI;", "0.1L"),
    ("next.u = 2 < x < 5;", "a < b && b < c"),
    ("next.u = x == y == 0;", "a == b && b == c"),
    ("next.u = ~(u > 0);", "write !"),
    ("if (next.u = 0) next.v = 1;", "write =="),
    ("if (x == 0); next.v = 1;", "always runs"),
    ("next.u == 1;", "write ="),
    ("next.u = atan2(RANDOM(), RANDOM());", "variable of its own"),
    ("next.u = RANDOM() - 2 * twice(RANDOM());", "variable of its own"),
    ("int n = 2; next.u = x^n;", "pow(a, b)"),
    ("for (int n = 0; n < 3; n++) next.u += x^n;", "pow(a, b)"),
    ("next.u = x^(int)k;", "pow(a, b)"),
    ("next.u = u; + k * LAP(u);", "remove the ;"),
    ("next.u = u; - LAP(u);", "remove the ;"),
    ("u * 2;", "assign it"),
    ("next.u = 0,5*u;", "write 0.5"),
    ("next.u = u * (1,25 + v);", "write 1.25"),
    ("int a = 0.5;", "0.5 becomes 0"),
    ("int a = 1; a += 3 / 2.0;", "1.5 becomes 1"),
    ("next.u = x & 1 == 0;", "(a & b)"),
    ("int m = 12; next.u = x & m != 0;", "(a & b)"),
    ("next.u = 0 == x & 1;", "(a & b)"),
    ("next.u = 6.6e-34*6.6e-34/9.1e-31;", "gives 4.4e-67"),
    ("const float h = 6.6e-34f; next.u = h * h / 9.1e-31;", "gives 4.4e-67"),
    ("next.u = k * 1e30 / 1e-20;", "gives 1e+50"),
    ("static float t = 0; t += 0.1;", "all cells share 't'"),
    ("static int seen[2]; seen[1]++;", "all cells share 'seen'"),
    ("float a; if (x < 3) a = 7; next.u = a;", "write a = 0"),
    ("float a; if (x < 3) next.v = 1; else a = 7; next.u = a;", "write a = 0"),
    ("static float part = 0; next.u = modff(u, &part);", "all cells share 'part'"),
    ("static float room[1]; next.u = modff(u, room);", "all cells share 'room'"),
    ("next.u = x * x * x * x + y < 10000;", "pass 215"),
    ("float p = 0.1 * x; next.u = NOISE(p + 1, y);", "NOISE takes integers"),
    ("float s; for (int i = 0; i < 3; i++) s += u;", "write s = 0"),
    ("float a, b = 0; a = a + b;", "write a = 0"),
    ("next.u = NOISE((float)x / width, y);", "NOISE takes integers"),
    ("next.u = x * x * x;", "pass 1290"),
    ("int d = x - width / 2; next.u = 1 + d * d * d * d;", "pass 215"),
]
QUIET = [
    "unsigned h = x, n = 2; int s = 3; h = h ^ n; h ^= s; next.u = (h ^ s) + (h ^ h >> s);",
    "int h = 7; for (int i = 0; i < 3; i++) h = (x ^ h) ^ i; next.u = y ^ h;",
    "int a = 1e3, b = (int)2.5, c = 0.3 * width, d = 0.1 * 30; a *= 0.5;",
    "int in = x > 1; next.u = ((x & 1) == 0) + (x > 0 & y > 0) + (in & y == 0);",
    "next.u = 6.6e-34 / 9.1e-31 * 6.6e-34 + 0 * 1e-30; next.v = 6.6e-34L * 6.6e-34L / 9.1e-31L;",
    "float h = 1e-30; h = 1; next.u = h * h + fmax(0,5); int i, j; for (i = 0,j = 1; i < j; i++) (void)u;",
    "next.u = sizeof u; x > 0 && (next.v = 1); twice(u); /* \u2212 \u00d7 */",
    "int i = x / 8, j = 7 / 2; next.u = i + j;",
    "next.u = (x / 8 + y / 8) % 2;",
    "next.u = (int)u / 2 + 100 / (int)(v + 1);",
    "next.u = (x / 8 ^ y / 8) & 1;",
    "next.u = x - width / 2 + (height - 1) / 2 + 3 * width / 4;",
    "next.u = x == width / 2 || y / 4 == 1 || step / 10 > x;",
    "next.u = NOISE(x / 4, y / 4) + floor(x / 8) + (int)(x / 8) + x / 8 * 8;",
    "next.u = 4 / 2 + (float)x / width + (x + 0.5) / width + 1.0 * x / width + u / 3 + k / 2;",
    "int band = 4 * x / width; const float level[4] = {1, 2, 3, 4}; next.u = level[4 * y / height] / 2;",
    "next.u = (x ^ y) + (x ^ 1); unsigned h = x; h = (h ^ 61) ^ (h >> 16) ^ 2;",
    "double a = 1.0L + 1e-10L, b = 0.5, c = 0.1f; a += 0.1 * u;",
    "next.u = (x < 2) == (y < 2) || x < 2 == y < 2;",
    "next.u = RANDOM() + RANDOM(); next.v = RANDOM() < 0.5 && RANDOM() < 0.5 ? RANDOM() : RANDOM();",
    "float a = RANDOM(), b = RANDOM(); CELL c = {RANDOM(), RANDOM()};",
    "{ float u = 1, x = 3; u = x / 2; next.u = u; }",
    "for (int k = 0; k < 2; k++) next.u += k % 2;",
    "float a = 2, *p = &a; next.u = u **p;",
    "typedef float real; real n = 3; struct { float x; } s = {1}; s.x = 1 / n;",
    "float min = 0, pi = 3; next.u = min + pi;",
    "switch (x / 2) { case 0: next.u = 1; break; default: next.u = 2; }",
    "do next.u += 1; while (next.u < 3);",
    "if ((next.u = v)) next.v = 1;",
    "static const float w[2] = {1, 2}; float own[2]; own[0] = w[1]; next.u = own[0];",
    "float a, b, c; if (x) a = 1; else a = 2; if ((b = u) > 0) next.v = b; (c) = a + b; next.u = c;",
    "float a, whole; if (x) a = modff(u, &whole); else return; next.u = a + whole;",
    "float a; switch (x) { case 0: a = 1; break; default: a = 2; } next.u = a;",
    "float i = floor(0.1 * x), du; if (u >= 0) du = 1; if (u < 0) du = 2; next.u = NOISE(i + 1, y) * du;",
    "static int mask = 7; static float w[2] = {1, 2}; const float *p = w; next.u = p[x & mask & 1];",
    "next.u = NOISE(floor(x / k), (int)(0.1 * y)) + 1.0 * x * x * x + x * x + (x * x * x & 7);",
]
REFUSED = [
    ("u = u + 1;", "next.u ="),
    ("v += 1;", "next.v ="),
    ("k = 2;", "read-only"),
    ("x++;", "read-only"),
    ("next.u = u ** 2;", "pow(a, b)"),
    ("next.u = u^2;", "pow(a, b)"),
    ("next.u = u .* v;", "no dot"),
    ("next.u = u % 1;", "fmod"),
    ("next.u = u > 0 & v;", "&&"),
    ("next.u = u ~= 0;", "!="),
    ("next.u = u[x + 1];", "AT(dx, dy).u"),
    ("next.u = AT(1, 0);", "name a channel"),
    ("next = u + 1;", "name a channel"),
    ("next.k = 1;", "not a channel"),
    ("next.u = np.sin(u);", "bare names"),
    ("next.u = 2 * pi;", "PI"),
    ("next.u = rand();", "RANDOM()"),
    ("if u > 0: next.u = 1;", "parentheses"),
    ("# a remark", "starts with //"),
    ("next.u = 1; % remark;", "starts with //"),
    ("float x = 0.5;", "another name"),
    ("next.u = u \u2212 1;", "U+2212, a minus sign from typeset text, is not part of C; write -"),
    ("next.u = 2\u00d7u;", "write *"),
    ("next.u = k\u00b7u;", "write *"),
    ("next.u = 0.5\u00b7u;", "write *"),
    ("next.u = u\u00b2;", "a * a"),
    ("next.u = AT(1, 0).u\u00b2;", "a * a"),
    ("next.u = \u201ca\u201d;", "curly quote"),
    ("next.u = u \u2264 1;", "write <="),
    ("next.u=1 next.v=2;", "a ; is missing before 'next'"),
    ("next.u = 1\nnext.v = 2;", "a ; is missing before 'next'"),
    ("float a = LAP(u)\nfloat b = a;", "a ; is missing before 'float'"),
    ("next.u = 2(u + 1);", "* for a product"),
    ("next.u = k(u + 1);", "* for a product"),
    ("next.u = k LAP(u);", "* for a product"),
    ("float a = 0,5;", "write 0.5"),
    ("float w = u * u; next.u = LAP(w);", "a LET"),
    ("next.u = RANDOM;", "write RANDOM()"),
    ("next.u = RANDOM(0, 1);", "write RANDOM()"),
]
ONLY_IN_CPP = [
    ("next.u = abs(u);", "fabs"),
    ("next.u = max(u, v);", "fmax"),
    ("next.u = u > 0 and v > 0;", "&&"),
    ("next.u = u > 0 or v > 0;", "||"),
    ("next.u = not u;", "!"),
    ("next.u = float(x) / width;", "(float)(a)"),
]


def written(text):
    Path("my.field").write_text(text, encoding="utf-8")
    return "my.field"


def step_of(lines):
    """The lines are the third and on."""
    return written(HEADING + "STEP {\n" + "\n".join(lines) + "\n}")


def said(result, kind):
    return [(int(line), text) for line, text in re.findall(rf"my\.field:(\d+): {kind}: (.*)", result.err)]


def assert_said(result, kind, cases):
    found = said(result, kind)
    assert [line for line, _ in found] == list(range(3, 3 + len(cases))), result.err
    assert all(words in text for (_, words), (_, text) in zip(cases, found, strict=True)), result.err


def batches(cases, size):
    return [cases[i : i + size] for i in range(0, len(cases), size)]


@pytest.mark.parametrize("cases", batches(WARNED, 11))
def test_a_slip_that_compiles_is_a_warning(cases):
    result = run(step_of(f"{{ {line} }}" for line, _ in cases), "--steps-per-frame", 0)
    assert_said(result, "warning", cases)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("PARAM(tiny, 1e-77)", 3, "1e-77 is too small"),
        ("INIT { next.u = LAP(u); }", 3, "LAP is always 0"),
        ("BRUSH { next.u = AT(1, 0).u; }", 3, "no neighbour"),
        ("INIT { next.u = 1;\nnext.v = 2 * u; }", 4, "next.u"),
        ("SHOW(s) { return x / 3; }", 3, "remainder"),
        ("HELPER float part(int a, int b) {\nreturn a / b; }", 4, "remainder"),
        ("#define THIRD (1 / 3)\nSHOW(s) { return THIRD * u\n+ THIRD * v; }", 3, "remainder"),
        ("#define N 64\nSHOW(s) { return x / N; }", 4, "remainder"),
        ("#define R RANDOM()\nSHOW(s) { return R - R; }", 3, "variable of its own"),
        ("PROBE(p, u, 3/4 * width, 0)", 3, "remainder"),
        ("PROBE(p, u, width / 2, 5 / 4 * 10)", 3, "remainder"),
        ("float t = 0;\nSHOW(s) { t += 0.1; return t; }", 4, "all cells share 't'"),
        ("#if k > 0\n#endif", 3, "takes 'k' for 0"),
        ("INIT {\n  if (x == 0)\n    next.u = 1;\n    next.v = 1;\n}", 6, "the 'if' on line 4"),
    ],
)
def test_slips_outside_step(text, line, words):
    assert_one_message(run(written(f"{HEADING}STEP {{}}\n{text}")), f"my.field:{line}: warning:", words)


@pytest.mark.parametrize(("path", "env"), COMPILERS)
def test_what_is_meant_stays_quiet(path, env):
    lines = [f"{{ {line} }}" for line in QUIET] + ["#if 0", "next.u = x / width;", "#endif"]
    result = run(
        step_of(lines), "--steps-per-frame", 0, path=path, env=env, status=3 if path == "double" else 0
    )
    assert "my.field:" not in result.err


def test_a_probes_place_may_be_rounded_down():
    assert not run(written(f"{HEADING}STEP {{}} PROBE(p, u, 3 * width / 4, step / 10 + 1)")).err


@pytest.mark.parametrize("folder", ["assets", "examples", "tests/fields", "tests/released"])
def test_our_own_files_stay_quiet(folder):
    files = list((ROOT / folder).rglob("*.field"))
    assert files
    for file in files:
        size = "16x16x16" if b"DIMENSIONS(3)" in file.read_bytes() else "16x16"
        assert not run(file, "--size", size, "--steps-per-frame", 0).err


@pytest.mark.parametrize("path", ["cpu", GPU])
def test_the_advice_on_doubles_works(path):
    run(step_of(["double a = 1.0L + 1e-10L; next.u = (a - 1) * 1e10;"]), "--dump-field", "s.npy", path=path)
    assert np.load("s.npy")[0] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("path", "env"), COMPILERS)
@pytest.mark.parametrize(("line", "words"), REFUSED)
def test_a_slip_that_does_not_compile_has_its_cause(path, env, line, words):
    assert_said(run(step_of([line]), path=path, env=env, status=2), "error", [(line, words)])


@pytest.mark.parametrize(("path", "env"), COMPILERS)
def test_what_only_nvrtc_takes_is_named_by_all(path, env):
    result = run(step_of(line for line, _ in ONLY_IN_CPP), path=path, env=env, status=None)
    assert (result.status == 2) == (path == "cpu")
    assert_said(result, "error" if path == "cpu" else "warning", ONLY_IN_CPP)


@pytest.mark.parametrize(("path", "env"), COMPILERS)
def test_causes_and_other_errors_come_in_order(path, env):
    text = "HELPER float f(float a) { return k * a; }\nSTEP { next.u = oops;\nu = 1;\nnext.v = e; }"
    text += "SHOW(e) { return u; }"
    result = run(written(f"{HEADING}\n{text}"), path=path, env=env, status=2)
    assert_said(result, "error", [("", "only its arguments"), ("", "oops"), ("", "next.u"), ("", "a SHOW")])


@pytest.mark.parametrize(("path", "env"), COMPILERS)
@pytest.mark.parametrize(
    ("name", "line"), [("NAN", 3), ("linux", 3), ("M_PI", 2), ("inline", 2), ("sizeof", 3)]
)
def test_a_name_that_the_compiler_has_taken(path, env, name, line):
    declared = f"CHANNELS(u, {name})\n" if line == 2 else f"CHANNELS(u)\nPARAM({name}, 1)"
    result = run(written(f"\n{declared}\nSTEP {{ next.u = u + {name}; }}"), path=path, env=env, status=None)
    cause = f"the name '{name}' already means something to the compiler; choose another"
    if path == "cpu" or name in ("inline", "sizeof"):
        assert said(result, "error") == [(line, cause)]
    else:
        assert not said(result, "error")
        assert said(result, "warning") == [(line, f"this will not compile on the CPU: {cause}")]


@pytest.mark.parametrize(("path", "env"), COMPILERS)
def test_a_macro_with_a_parameters_name(path, env):
    result = run(written(f"{HEADING}#define k 2\nSTEP {{ next.u = k; }}"), path=path, env=env, status=2)
    assert said(result, "error")[0] == (2, "'k' is declared on line 1, so it cannot be a macro too")


@pytest.mark.parametrize("path", ["double", GPU])
def test_constants_that_nvrtc_lacks(path):
    cases = [("next.u = M_PI;", "write PI"), ("next.u = NAN;", "nanf"), ("next.u = INFINITY;", "3.4e38")]
    assert_said(run(step_of(line for line, _ in cases), path=path, status=2), "error", cases)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("STEP { next.u =\u00a0u; }", "a plain space"),
        ("STEP\u00a0{}", "a plain space"),
        ("PARAM(a, \u22121) STEP {}", "write -"),
    ],
)
def test_a_pasted_character_is_named_wherever_it_is(text, words):
    result = run(written(f"{HEADING}\n{text}"), env={"CC": "gcc"}, status=2)
    assert_said(result, "error", [(text, words)])


def test_a_declared_name_may_hold_a_superscript():
    assert not run(
        step_of(["float r\u00b2 = 4, \u03c0 = 3; next.u = r\u00b2 * \u03c0;"]), env={"CC": "gcc"}
    ).err


def test_a_file_that_starts_with_a_comma():
    assert said(run(written(",5 CHANNELS(u) STEP {}"), status=2), "error")
