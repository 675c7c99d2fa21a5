"""The public macros take what a function would, from C and from C++, and evaluate each argument once."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, SANITIZED, run, written

HEADERS = sorted(ROOT.glob("*/include/fieldscope/*.h"))
IO, BUFFER, STREAM = ("fsc_interop *", "io"), ("fsc_buffer", "buffer"), ("void *", "stream")
ONE, BATCH, POINTERS = ("size_t", "1"), ("const fsc_buffer *", "&buffer"), ("void **", "&pointer")
IMAGE, MIXED = ("fsc_image", "image"), ("const fsc_batch *", "&empty")
SHOWING = [("fsc_view *", "view"), ("const fsc_array *", "&array")]
PANES = [("fsc_view *", "view"), ("const fsc_pane *", "NULL"), ONE]
FIELD, NAME = ("fsc_field *", "NULL"), ("const char *", '"u"')
MISUSE = "FSC_ERROR_MISUSE"

# Each macro's result, and the type and value of its arguments. No buffer is registered, and no view is open.
CALLS = {
    "FSC_DEVICE": ("3", [("int", "2")]),
    "FSC_SERVE": ("3", [("int", "2")]),
    "fsc_interop_open": ("FSC_OK", [("fsc_interop **", "&io"), ("const fsc_interop_desc *", "&path")]),
    "fsc_interop_query": ("FSC_OK", [IO, ("fsc_interop_info *", "&info")]),
    "fsc_interop_set_checks": ("FSC_OK", [IO, ("fsc_checks", "FSC_CHECKS_DEEP")]),
    "fsc_buffer_use": (MISUSE, [IO, BUFFER, ONE]),
    "fsc_buffer_map": (MISUSE, [IO, BUFFER, STREAM, POINTERS]),
    "fsc_buffers_map": (MISUSE, [IO, ONE, BATCH, STREAM, POINTERS]),
    "fsc_buffer_unmap": (MISUSE, [IO, BUFFER]),
    "fsc_buffers_unmap": (MISUSE, [IO, ONE, BATCH]),
    "fsc_buffer_for_draw": (MISUSE, [IO, BUFFER, ("fsc_native *", "&native")]),
    "fsc_buffer_read": (MISUSE, [IO, BUFFER, ("void *", "&native"), ONE]),
    "fsc_buffer_resize": (MISUSE, [IO, BUFFER, ONE]),
    "fsc_buffer_release": ("FSC_OK", [IO, BUFFER]),
    "fsc_buffer_register": (
        "FSC_ERROR_ARGUMENT",
        [IO, ("fsc_buffer *", "&buffer"), ("const fsc_buffer_desc *", "NULL")],
    ),
    "fsc_image_map": (MISUSE, [IO, IMAGE, STREAM, ("fsc_pixels *", "&pixels")]),
    "fsc_image_unmap": (MISUSE, [IO, IMAGE]),
    "fsc_batch_map": ("FSC_ERROR_ARGUMENT", [IO, MIXED, STREAM]),
    "fsc_batch_unmap": ("FSC_ERROR_ARGUMENT", [IO, MIXED]),
    "fsc_image_for_draw": (MISUSE, [IO, IMAGE, ("fsc_native *", "&native")]),
    "fsc_image_read": (MISUSE, [IO, IMAGE, ("void *", "&native"), ONE]),
    "fsc_image_resize": (MISUSE, [IO, IMAGE, ("int", "1"), ("int", "1")]),
    "fsc_image_release": ("FSC_OK", [IO, IMAGE]),
    "fsc_image_register": (
        "FSC_ERROR_ARGUMENT",
        [IO, ("fsc_image *", "&image"), ("const fsc_image_desc *", "NULL")],
    ),
    "fsc_alloc": ("FSC_OK", [IO, ("fsc_allocation *", "&table"), ("const fsc_alloc_desc *", "&wanted")]),
    "fsc_free": ("FSC_OK", [IO, ("fsc_allocation", "table")]),
    "fsc_launch": (MISUSE, [IO, ("const fsc_launch_desc *", "&launch")]),
    "FSC_LAUNCH": ("FSC_ERROR_UNAVAILABLE", [IO, STREAM, ("double", "0"), ("int", "0")]),
    "fsc_wait": ("FSC_OK", [IO, STREAM]),
    "fsc_barrier_log_get": ("FSC_ERROR_UNAVAILABLE", [IO, ("fsc_barrier_log **", "&barriers")]),
    "fsc_interop_close": ("FSC_OK", [IO]),
    "fsc_view_open": ("NULL", [("const fsc_view_desc *", "&impossible")]),
    "fsc_view_show": ("false", SHOWING),
    "fsc_view_offer": ("false", SHOWING),
    "fsc_view_hold": ("false", SHOWING),
    "fsc_view_show_panes": ("false", PANES),
    "fsc_view_offer_panes": ("false", PANES),
    "fsc_view_hold_panes": ("false", PANES),
    "fsc_field_open": ("NULL", [("const fsc_field_desc *", "NULL")]),
    "fsc_field_query": (MISUSE, [FIELD, ("fsc_field_info *", "NULL")]),
    "fsc_field_reset": (MISUSE, [FIELD, ("const fsc_start *", "NULL"), ONE]),
    "fsc_field_write": (MISUSE, [FIELD, NAME, ("const fsc_array *", "&array")]),
    "fsc_field_borrow": ("NULL", [FIELD, NAME, ("fsc_array *", "&array")]),
}
HELPERS = {"FSC_QUOTE", "FSC_QUOTE_VALUE", "FSC_RUNTIME_ERROR", "FSC_AROUND_LAUNCH"}

PROGRAM = """
#include <fieldscope/field.h>
#include <stdio.h>

static fsc_interop *io;
static fsc_interop_desc path;
static fsc_interop_info info;
static fsc_buffer buffer;
static fsc_image image;
static fsc_pixels pixels;
static fsc_batch empty;
static fsc_native native;
static fsc_allocation table;
static fsc_alloc_desc wanted;
static fsc_launch_desc launch;
static fsc_barrier_log *barriers;
static fsc_view *view;
static fsc_view_desc impossible;
static fsc_array array;
static void *stream, *pointer;

static int evaluations[8];
static int count(int argument) { return ++evaluations[argument] < 0; }
static int cudaGetLastError(void) { return 0; }
static const char *cudaGetErrorName(int error) { return error ? "" : "cudaSuccess"; }

#ifdef __cplusplus
template <class T, int argument> struct owner {
    T value;
    int spare;
    T get() const { return count(argument), value; }
};
#endif

static void print(const char *name, bool as_expected, int arguments)
{
    printf("%s %d", name, as_expected);
    for (int i = 0; i < arguments; evaluations[i++] = 0)
        printf(" %d", evaluations[i]);
    puts("");
}

int main(void)
{
    path.graphics = FSC_GRAPHICS_NONE;
    path.transfer = FSC_TRANSFER_HOST;
    wanted.bytes = 4;
    impossible.width = -1;
    CALLS
    return 0;
}
"""


def statement(name, language):
    """The call, with arguments that have bare commas and no address."""
    result, arguments = CALLS[name]
    texts = [
        f"count({i}) ? {value} : ({kind}[]){{{value}, {value}}}[0]"
        if language == "c"
        else f"owner<{kind}, {i}>{{{value}, 0}}.get()"
        for i, (kind, value) in enumerate(arguments)
    ]
    if name == "FSC_LAUNCH":
        texts[:3] = [f"({text})" for text in texts[:3]]
    return f'print("{name}", {name}({", ".join(texts)}) == {result}, {len(arguments)});'


def test_every_macro_is_tried():
    defined = {name for header in HEADERS for name in re.findall(r"#define (\w+)\(", header.read_text())}
    assert defined - HELPERS == set(CALLS)


@pytest.mark.skipif(SANITIZED, reason="links a plain program to the library")
@pytest.mark.parametrize(
    "compiler",
    # The last passes for a compiler without GNU's extensions, such as MSVC.
    ["cc -std=c99", "c++ -std=c++11", "clang-14 -std=c11", "clang++-14 -std=c++17 -fgnuc-version=0"],
)
def test_any_argument_is_evaluated_once(compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip("this compiler is not installed")
    language = "cpp" if "++" in compiler else "c"
    source = Path(f"macros.{language}")
    source.write_text(PROGRAM.replace("CALLS", "\n    ".join(statement(name, language) for name in CALLS)))
    options = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", f"-Wl,-rpath,{BUILD}"]
    options += [f"-I{header.parent.parent}" for header in HEADERS]
    subprocess.run(
        [*compiler.split(), *options, source, BUILD / "libfieldscope.so", "-o", "macros"], check=True
    )
    done = subprocess.run(["./macros"], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [name + " 1" * (1 + len(CALLS[name][1])) for name in CALLS]
    lines = source.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "fsc_buffer_map(" in text)
    assert f"{source}:{line}\n" in done.stderr


@pytest.mark.parametrize("line", ["#define 5 u", "#undef (", '#define "a"'])
def test_a_macro_without_a_name_is_refused(line):
    assert "my.field:2" in run(written(f"CHANNELS(u)\n{line}\nSTEP {{ next.u = u; }}\n"), status=2).err
