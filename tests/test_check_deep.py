"""`fieldscope check --checks deep`, which looks at the contents of memory."""

import re

import pytest
from checking import (
    CORRECT,
    MISTAKES,
    ONLY_IN,
    ONLY_ON_THE_DOUBLE,
    SETTINGS,
    assert_names,
    check,
    needs_the_layer,
    only_diagnostic,
    program,
    read_cases,
    unchecked,
)
from harness import BUILD, GPU

pytestmark = needs_the_layer
DEEP = ("--checks", "deep")
DEEP_MISTAKES = read_cases("deep_mistakes.c")
DEEP_CORRECT = read_cases("deep_correct.c")

# A buffer has 64 vertices of 16 bytes, or 16 rows of 16 pixels.
MESSAGES = {
    "write_past_the_end": "holds 1024 bytes, and kernel 'fill' wrote up to 64 bytes past its end",
    "write_before_the_start": "up to 16 bytes before its start",
    "clear_one_byte_too_many_of_a_buffer_object": "cuMemsetD8 wrote up to 1 byte past its end",
    "leave_the_tail_unwritten": "reads 64 vertices for 'at', and 10 of them, from number 54 on, were not",
    "leave_doubles_unwritten": "number 63 was not",
    "leave_w_unwritten_for_the_fixed_pipeline": "for gl_Vertex, and number 63 was not",
    "leave_packed_colours_unwritten": "for gl_Color, and 32 of them, from number 32 on",
    "index_an_unwritten_vertex": "reads 4 vertices for 'at', and number 40 was not",
    "draw_an_unwritten_instance": "reads 3 instances for 'at', and number 32 was not",
    "draw_unwritten_vertices_indirectly": "reads 5 vertices for 'at', and 3 of them, from number 32 on",
    "draw_unwritten_vertices_among_several_ranges": "reads 10 vertices.* 2 of them, from number 50",
    "upload_unwritten_rows": "reads 256 pixels, and 32 of them, from row 14 on",
    "leave_a_column_of_a_matrix_unwritten": "for 'model' at location 5, and 32 of them, from number 32 on",
    "copy_what_another_buffer_has_discarded": r"64 of them.* were copied from buffer \d+ after a map",
    "step_a_discarded_buffer_in_place": r"are NaN. If a kernel reads buffer \d+, that is why",
    "leave_one_vertex_of_a_large_buffer_unwritten": (
        "reads 100000 vertices for 'at', and number 21845 was not"
    ),
    "compute_float_pixels_from_new_memory": "64 of them, from row 0 on, are NaN.* kernel 'twice' read 1024",
    "draw_an_infinite_vertex": "reads 10 vertices for 'at', and number 5 is infinite",
    "draw_an_infinite_half_from_a_binding": "number 3 is infinite",
    "draw_a_nan_from_an_allocation_with_spare_room": "number 0 is NaN$",
    "copy_new_memory_into_vertices": "32 of them, from number 32 on, came from an allocation",
    "copy_new_memory_into_pixels": "256 of them, from row 0 on, came from an allocation",
    "compute_vertices_from_new_memory": "64 of them.* kernel 'twice' read 1024 bytes",
    "step_partly_written_memory_in_place": "2 of them, from number 62 on.* read 32 bytes",
    "forget_to_write_on_the_second_run": "kernel 'twice' read 1024 bytes",
}
OVERRUNS = [name for name, case in DEEP_MISTAKES.items() if case.rule == "buffer-overrun"]


def runs_of(names, ways=("proc",)):
    for name in names:
        for way in ways if name not in ONLY_IN else []:
            yield pytest.param(name, way, "double")
            if name not in ONLY_ON_THE_DOUBLE:
                yield pytest.param(name, way, "gpu", marks=pytest.mark.gpu)


@pytest.mark.parametrize(("name", "way", "path"), list(runs_of(DEEP_MISTAKES, ["linked", "proc-per-thread"])))
def test_a_mistake_in_the_contents_is_named_once(name, way, path):
    result = check(program(name, way), *DEEP, path=path, status=4)
    diagnostic = only_diagnostic(result)
    assert_names(diagnostic, DEEP_MISTAKES[name])
    assert re.search(MESSAGES[name], diagnostic["message"])
    assert "fsc_" not in diagnostic["fix"]
    assert (result.report["program_status"], result.report["notes"]) == (0, []), result.out
    assert "GL error 0x0" in result.out


@pytest.mark.parametrize("name", sorted({*DEEP_MISTAKES} - {*OVERRUNS}))
def test_basic_checks_do_not_look_at_contents(name):
    assert check(program(name)).rules == []


@pytest.mark.parametrize("name", OVERRUNS)
def test_an_overrun_is_made_only_into_a_guard_band(name):
    assert re.search("gave up.*LEAST_BAND", unchecked(program(name)).stdout)


@pytest.mark.parametrize(("name", "way", "path"), list(runs_of(CORRECT | DEEP_CORRECT)))
def test_a_correct_program_cannot_tell(name, way, path):
    alone = unchecked(program(name, way), path, SETTINGS.get(name))
    assert alone.returncode == 0, alone.stdout + alone.stderr
    assert not re.search("GL error 0x[^0]", alone.stdout)
    result = check(program(name, way), *DEEP, path=path, env=SETTINGS.get(name, {}), status=None)
    assert (result.report["diagnostics"], result.report["notes"]) == ([], []), result.err
    assert (result.status, result.out) == (0, alone.stdout)


@pytest.mark.parametrize(("name", "way", "path"), list(runs_of(MISTAKES)))
def test_a_basic_mistake_gains_no_second_diagnostic(name, way, path):
    result = check(program(name, way), *DEEP, path=path, env=SETTINGS.get(name, {}), status=4)
    assert_names(only_diagnostic(result), MISTAKES[name])


@pytest.mark.parametrize("path", ["double", GPU])
def test_an_overrun_hides_no_other_mistake(path):
    result = check(program("write_past_the_end_and_draw_while_mapped"), *DEEP, path=path, status=4)
    assert result.rules == ["buffer-overrun", "draw-while-mapped"]


def test_a_draw_costs_what_it_reads_and_not_what_it_spans():
    def milliseconds(*options):
        return int(check(program("time_scattered_draws"), *options).out.split()[0])

    assert milliseconds(*DEEP) < 25 * milliseconds()


def test_a_stream_that_stays_busy_is_not_waited_for():
    result = check(program("keep_a_stream_busy"), *DEEP)
    assert result.out.endswith("finished\n")
    assert "a stream stayed busy" in result.report["notes"][0]
    assert "no mistakes found" not in result.err


def test_the_copies_of_buffers_are_freed(tmp_path):
    def left(*options):
        check(program("three_frames"), *options, env={"DOUBLE_LOG": tmp_path / "log"})
        return (tmp_path / "log").read_text().split()[1]

    assert left(*DEEP) == left()


@pytest.mark.parametrize("path", ["double", GPU])
@pytest.mark.parametrize("view", ["flat", "surface"])
def test_fieldscope_itself_is_clean_and_draws_the_same(path, view, tmp_path):
    def picture(*options):
        run = f"heat --headless --size 40x30 --resolution 64x48 --frames 5 --transfer zero-copy --view {view}"
        file = tmp_path / "frame.png"
        result = check(
            [BUILD / "fieldscope", *run.split(), "--no-hud", "--dump-frames", file], *options, path=path
        )
        assert result.report["notes"] == []
        return file.read_bytes()

    assert picture(*DEEP) == picture()
