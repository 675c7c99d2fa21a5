"""`fieldscope check`, on the programs in tests/check, which make only raw CUDA and OpenGL calls."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from checking import (
    CORRECT,
    GLX_WAYS,
    MISTAKES,
    ONLY_IN,
    ONLY_ON_THE_DOUBLE,
    PER_THREAD_WAYS,
    SETTINGS,
    USUAL_WAYS,
    assert_names,
    check,
    needs_the_layer,
    only_diagnostic,
    place,
    program,
    read_cases,
    unchecked,
)
from harness import BUILD, GPU, assert_one_message, call, environment

pytestmark = needs_the_layer
on_each_driver = pytest.mark.parametrize("path", ["double", GPU])

NO_CALLS = {"register": 0, "map": 0, "unmap": 0, "unregister": 0}


IN_EVERY_WAY = """map_twice draw_while_mapped sample_a_mapped_texture delete_a_registered_buffer
    draw_on_another_thread launch_a_struct_after_unmap copy_in_after_unmap copy_to_an_array_after_unmap
    draw_a_mapped_buffer_object launch_on_a_non_blocking_stream launch_past_the_bounds three_frames
    buffer_objects texture_frame ordered_by_an_event every_way_to_copy default_work_and_a_per_thread_unmap
    share_group_on_two_threads the_same_name_in_an_unrelated_context""".split()  # noqa: SIM905
# What the message must say: a limit, a cost or a cause.
MESSAGES = {
    "register_every_frame": r"\d ms",
    "enlarge_a_registered_buffer": r"1024.*2048|2048.*1024",
    "give_a_registered_texture_another_format": r"16 x 16.*(another format|refuses glTexImage2D)",
    "give_a_registered_texture_fixed_storage": r"16 x 16.*(5 x 7|0 x 0)",  # NVIDIA's driver leaves it empty
    "define_a_registered_texture_at_the_same_size": r"16 x 16, so NVIDIA's OpenGL refuses glTexImage2D",
    "map_beside_a_global_capture": r"another stream",
    "map_in_a_capture": r"^the stream",
    "be_refused_by_the_runtime_itself": r"grid of 3 x 70000 x 5 is outside",
    "hand_a_thread_only_the_gl_context": r"CUDA context",
    "keep_the_pointer_of_a_buffer_that_was_replaced": r"after it was unregistered",
    "register_three_channels": r"RGB8",
    "register_an_empty_buffer": r"no storage",
    "launch_too_many_threads": r"1024",
    "launch_past_the_bounds": r"256",
    "launch_a_library_kernel_past_the_bounds": r"256",
    "launch_too_tall_a_grid": r"65535",
    "launch_with_too_much_shared_memory": r"49152",
}
# The driver refuses these, and its error is part of the diagnostic.
REFUSED = """map_twice unmap_twice unregister_while_mapped destroy_the_context_first map_on_another_thread
    ask_an_image_for_a_pointer register_a_name_of_nothing launch_too_many_threads free_twice""".split()  # noqa: SIM905
SIGNALS = {
    "unregister_twice": signal.SIGSEGV,
    "crash_after_a_mistake": signal.SIGSEGV,
    "be_killed_after_a_mistake": signal.SIGKILL,
    "keep_a_texture_object_and_be_killed": signal.SIGKILL,
}


def runs_of(cases):
    for name in cases:
        more = ["dlsym", *PER_THREAD_WAYS, *GLX_WAYS] if name in IN_EVERY_WAY else []
        for way in ONLY_IN.get(name, USUAL_WAYS + more):
            yield pytest.param(name, way, "double")
            if name not in ONLY_ON_THE_DOUBLE:
                yield pytest.param(name, way, "gpu", marks=pytest.mark.gpu)


def settings_for(request, name, way, path):
    if not way.endswith("-glx"):
        return SETTINGS.get(name, {})
    if path == "gpu" and not os.environ.get("FIELDSCOPE_TEST_DISPLAY"):
        pytest.skip("needs a display whose OpenGL is NVIDIA's, in FIELDSCOPE_TEST_DISPLAY")
    return {"DISPLAY": request.getfixturevalue("display")}


def test_the_tables_name_real_cases():
    named = {*IN_EVERY_WAY, *ONLY_IN, *ONLY_ON_THE_DOUBLE, *SETTINGS, *MESSAGES, *REFUSED, *SIGNALS}
    assert named <= {*read_cases("*.c")}
    assert [name for name, case in MISTAKES.items() if not case.rule] == []


@pytest.mark.parametrize(("name", "way", "path"), list(runs_of(MISTAKES)))
def test_a_mistake_is_named_once(request, name, way, path):
    result = check(program(name, way), path=path, env=settings_for(request, name, way, path), status=4)
    diagnostic = only_diagnostic(result)
    assert_names(diagnostic, MISTAKES[name])
    assert re.search(MESSAGES.get(name, "."), diagnostic["message"])
    assert diagnostic["fix"]
    assert name not in REFUSED or "CUDA_ERROR_" in diagnostic["driver_error"]
    assert "fsc_" not in diagnostic["message"] + diagnostic["fix"]
    assert MISTAKES[name].where in str(diagnostic["stack"])
    assert result.err.count(diagnostic["message"]) == 1
    assert result.report["program_status"] == (
        128 + SIGNALS[name] if name in SIGNALS else int("give_up" in name)
    ), result.out


@pytest.mark.parametrize(("name", "way", "path"), list(runs_of(CORRECT)))
def test_a_correct_program_is_left_alone(request, name, way, path):
    settings = settings_for(request, name, way, path)
    alone = unchecked(program(name, way), path, settings)
    assert alone.returncode == 0, alone.stdout + alone.stderr
    assert not re.search("GL error 0x[^0]", alone.stdout)
    result = check(program(name, way), path=path, env=settings, status=None)
    assert result.report["diagnostics"] == [], result.err
    assert (result.status, result.out) == (0, alone.stdout)
    calls = result.report["calls"]
    assert calls["register"] == calls["unregister"] > 0
    assert calls["map"] == calls["unmap"] or name == "map_two_in_one_call"


def test_the_double_crashes_and_keeps_errors_like_the_driver():
    assert unchecked(program("unregister_twice")).returncode == -signal.SIGSEGV
    assert "after CUDA's calls, 0x500" in unchecked(program("keep_a_pending_gl_error")).stdout


@on_each_driver
def test_the_default_stream_is_the_legacy_one_unless_asked(path):
    check(program("rely_on_a_per_thread_default_stream", "proc"), path=path)


@on_each_driver
def test_the_report(path):
    clean = check(program("three_frames"), path=path).report
    assert clean["calls"] == {"register": 1, "map": 3, "unmap": 3, "unregister": 1}
    assert (clean["diagnostics"], clean["program_status"]) == ([], 0)

    diagnostic = only_diagnostic(check(program("draw_while_mapped_every_frame"), path=path, status=4))
    keys = {
        "rule",
        "severity",
        "message",
        "label",
        "where",
        "earlier",
        "driver_error",
        "fix",
        "frame",
        "count",
    }
    assert set(diagnostic) >= {*keys, "stack"}
    assert (diagnostic["severity"], diagnostic["count"]) == ("error", 50)
    assert diagnostic["stack"][0] == diagnostic["where"]
    assert place(diagnostic["stack"][1]).startswith("main.c:")
    assert diagnostic["earlier_stack"][0] == diagnostic["earlier"]


@on_each_driver
def test_objects_with_their_own_histories_are_named_apart(path):
    found = check(program("delete_three_buffers_in_one_helper"), path=path, status=4).report["diagnostics"]
    assert [(d["rule"], place(d["earlier"]).split(":")[0], d["count"]) for d in found] == [
        ("buffer-deleted-first", "several.c", 1),
        ("buffer-deleted-first", "scene.c", 2),
    ]


def test_an_earlier_call_in_a_helper_comes_with_its_callers():
    result = check(program("delete_three_buffers_in_one_helper"), status=4)
    assert re.search(r"earlier \S+scene.c:\d+, from \S+scene.c:\d+, from \S+several.c:\d+\n", result.err)


@on_each_driver
def test_an_object_has_the_label_that_the_program_gave_it(path):
    found = check(program("draw_labelled_buffers_while_mapped"), path=path, status=4).report["diagnostics"]
    assert [d["label"].split(maxsplit=2)[2] for d in found] == ["(%s?[2J?ab)", "(positions)"]


def test_of_the_formats_that_count_channels_only_three_is_reported():
    result = check(program("register_formats_that_are_counts_of_channels"), status=4)
    diagnostic = only_diagnostic(result)
    assert (diagnostic["rule"], diagnostic["count"]) == ("image-format", 1)
    assert "0x0003" in diagnostic["message"]


def test_two_draws_in_one_map_are_one_mistake():
    assert only_diagnostic(check(program("map_two_and_unmap_one"), status=4))["count"] == 3


def test_one_call_counts_once():
    assert only_diagnostic(check(program("draw_four_columns_from_one_mapped_buffer"), status=4))["count"] == 1


def test_a_program_that_fails_is_not_blamed_for_what_it_left():
    result = check(program("fail_while_registered"), status=1)
    assert result.rules == []
    assert "not counted as leaks" in result.report["notes"][0]


def test_explain_gives_the_fix_in_a_programs_own_terms():
    for name in ["enlarge_a_registered_buffer", "leave_registered_at_exit", "map_twice"]:
        diagnostic = only_diagnostic(check(program(name), status=4))
        assert call("explain", diagnostic["rule"]).out.count(diagnostic["fix"]) == 1


def test_the_timing_case_is_clean():
    assert "microseconds a frame" in check(program("time_frames")).out


def test_a_diagnostic_is_printed_and_a_summary_closes_the_run():
    result = call("check", "--", *program("map_twice"), path="double", status=4)
    case = MISTAKES["map_twice"]
    assert all(words in result.err for words in ["[double-map]", case.where, case.earlier, "ALREADY_MAPPED"])
    assert re.match(r"fieldscope\b.*\b1\b", result.err.splitlines()[-1])
    assert "fieldscope" not in result.out
    assert list(Path.cwd().iterdir()) == []


def test_the_program_keeps_its_streams():
    result = check(["sh", "-c", "cat; echo to stderr >&2"], input="to stdout\n")
    assert result.out == "to stdout\n"
    assert "to stderr\n" in result.err


def test_the_program_gets_its_arguments_as_they_are():
    arguments = ["--help", "--", "--report", "", "two words", "--version", "-h"]
    assert check(["printf", "%s\n", *arguments]).out.splitlines() == arguments


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (program("fail_with_status_7"), 7),
        (program("abort_while_registered"), 128 + signal.SIGABRT),
        (["sh", "-c", "exit 2"], 2),
        (["sh", "-c", "kill -TERM $$"], 128 + signal.SIGTERM),
        (["sh", "-c", "kill -PIPE $$"], 128 + signal.SIGPIPE),
    ],
)
def test_the_status_is_the_programs_own(arguments, status):
    report = check(arguments, status=status).report
    assert (report["diagnostics"], report["program_status"]) == ([], status)


def test_a_program_that_cannot_be_started():
    Path("text").write_text("not a program\n")
    Path("folder").mkdir()
    for name in ["./missing", "not-on-the-path", "./text", "./folder"]:
        assert_one_message(call("check", "--", name, status=2), name)


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ([], "PROGRAM"),
        (["--"], "PROGRAM"),
        (["--ignore", "double-map,no-such-rule", "--", "touch", "ran"], "no-such-rule"),
        (["--checks", "thorough", "--", "touch", "ran"], "thorough"),
        (["--colour", "--", "touch", "ran"], "--colour"),
    ],
)
def test_a_wrong_command_line_starts_nothing(arguments, word):
    assert word.lower() in call("check", *arguments, status=2).err.lower()
    assert not Path("ran").exists()


def test_a_report_that_cannot_be_written_is_found_before_the_run():
    result = call("check", "--report", "missing/report.json", "--", "touch", "ran", status=None)
    assert result.status != 0
    assert_one_message(result, "missing/report.json")
    assert not Path("ran").exists()


def test_a_static_program_cannot_be_observed():
    assert "static" in call("check", "--", BUILD / "raw-static", status=3).err
    on_path = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
    assert "static" in call("check", "--", "raw-static", env=on_path, status=3).err


@on_each_driver
def test_no_interop_is_not_called_clean(path):
    for arguments, status in [(program("use_cuda_alone"), 0), (["false"], 1)]:
        result = check(arguments, path=path, status=status)
        assert re.search(r"\bno\b.*interop", result.err)
        assert result.report["calls"] == NO_CALLS
    assert not re.search(r"\bno\b.*interop", check(program("three_frames"), path=path).err)


@on_each_driver
@pytest.mark.parametrize("way", USUAL_WAYS)
def test_external_memory_is_said_to_be_out_of_scope(path, way):
    assert "external memory" in check(program("import_external_memory", way), path=path).err


def test_ignore():
    for rules in ["double-map", "draw-while-mapped,double-map"]:
        result = check(program("map_twice"), "--ignore", rules)
        assert result.rules == []
        assert MISTAKES["map_twice"].where not in result.err
        assert result.report["ignored"] == {"double-map": 1}
        assert "[double-map] was ignored" in result.err
        assert "no mistakes found" not in result.err
    assert check(program("map_two_and_unmap_one"), "--ignore", "draw-while-mapped", status=4).rules == [
        "double-map"
    ]
    assert check(program("map_twice"), "--ignore", "draw-while-mapped", status=4).rules == ["double-map"]
    check(program("crash_after_a_mistake"), "--ignore", "unmap-unmapped", status=128 + signal.SIGSEGV)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("enlarge_and_draw_while_mapped", "buffer-reallocated", "draw-while-mapped"),
        ("register_twice_and_draw_while_mapped", "double-register", "draw-while-mapped"),
        ("delete_and_never_unregister", "buffer-deleted-first", "leaked-registration"),
        ("map_a_pair_of_which_one_is_mapped", "double-map", "unmap-unmapped"),
    ],
)
def test_an_ignored_rule_hides_no_other(name, first, second):
    assert check(program(name), status=4).rules == [first]
    assert check(program(name), "--ignore", first, status=4).rules == [second]


@on_each_driver
def test_leaks(path):
    name = "leave_an_allocation_to_the_exit"
    assert_names(only_diagnostic(check(program(name), "--leaks", path=path, status=4)), CORRECT[name])
    check(program("free_an_address_that_came_back"), "--leaks", "--checks", "basic", path=path)


def test_a_leak_names_the_object_that_is_left():
    result = check(program("leak_one_of_three"), "--leaks", status=4)
    registration, allocation = result.report["diagnostics"]
    assert (registration["label"], registration["count"]) == (result.out.strip(), 1)
    assert allocation["message"].startswith("2.0 KiB")


@on_each_driver
@pytest.mark.parametrize("checks", ["basic", "deep"])
def test_a_reset_releases_what_was_in_the_context(path, checks):
    name = "reset_the_device_and_start_again"
    assert check(program(name, "proc"), "--leaks", "--checks", checks, path=path).rules == []


@on_each_driver
@pytest.mark.parametrize(
    "name", ["destroy_a_context_and_leak_in_another", "reset_the_device_and_leak_in_another_context"]
)
def test_the_end_of_one_context_leaves_the_others_alone(path, name):
    diagnostic = only_diagnostic(check(program(name), "--leaks", path=path, status=4))
    assert_names(diagnostic, read_cases("resets.c")[name])
    assert diagnostic["count"] == 1


@on_each_driver
def test_child_processes_are_checked(path):
    children = [shlex.join(program(name)) for name in ["map_twice", "three_frames", "unmap_twice"]]
    result = check(["sh", "-c", f"cd /; {' & '.join(children)} & wait"], path=path, status=4)
    assert result.rules == ["double-map", "unmap-unmapped"]
    assert result.report["calls"]["register"] == 3
    assert result.report["program_status"] == 0


def test_a_child_that_inherits_no_descriptors_is_checked():
    parent = "import subprocess, sys; subprocess.run(sys.argv[1:], close_fds=True)"
    result = check([sys.executable, "-c", parent, *program("map_twice")], status=4)
    assert_names(only_diagnostic(result), MISTAKES["map_twice"])


def test_stopping_the_command_stops_the_program_and_keeps_the_findings():
    script = f"{shlex.join(program('map_twice'))} >/dev/null; echo ready; exec sleep 100"
    arguments = [BUILD / "fieldscope", "check", "--report", "check.json", "--", "sh", "-c", script]
    with subprocess.Popen(arguments, env=environment("double"), stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"ready\n"
        command.terminate()
        assert command.wait(60) == 4
    report = json.loads(Path("check.json").read_text())
    assert report["program_status"] == 128 + signal.SIGTERM
    assert_names(report["diagnostics"][0], MISTAKES["map_twice"])


@pytest.mark.parametrize(("strip", "name"), [("--strip-debug", "map_twice"), ("--strip-all", "stripped")])
def test_without_debug_information_a_place_is_an_offset(strip, name):
    subprocess.run(["objcopy", strip, BUILD / "raw-linked", "stripped"], check=True)
    diagnostic = only_diagnostic(check(["./stripped", "map_twice", "linked"], status=4))
    for text in diagnostic["where"], diagnostic["earlier"]:
        assert name in text
        assert re.search(r"\+0x[0-9a-f]+", text)
    assert diagnostic["where"] != diagnostic["earlier"]


@on_each_driver
def test_another_preloaded_library_keeps_working(path):
    overlay = {"LD_PRELOAD": BUILD / "libraw-interposer.so"}
    for name in ["three_frames", "draw_through_the_global_scope"]:
        alone = unchecked(program(name), path, overlay)
        assert alone.stdout.count("the interposer saw a draw") == 3
        assert check(program(name), path=path, env=overlay).out == alone.stdout
    result = check(program("draw_while_mapped"), path=path, env=overlay, status=4)
    assert_names(only_diagnostic(result), MISTAKES["draw_while_mapped"])


@on_each_driver
@pytest.mark.parametrize("name", read_cases("loading.c"))
def test_a_constructor_may_call_cuda_while_another_thread_does(path, name):
    library = {"RAW_PLUGIN": BUILD / "libraw-constructor.so"}
    result = check(program(name, "proc"), "--ignore", "bad-launch", path=path, env=library)
    assert result.out.endswith("finished\n")


@on_each_driver
@pytest.mark.parametrize("view", ["flat", "surface"])
def test_fieldscope_itself_is_clean(path, view):
    options = f"heat --headless --size 32x32 --resolution 64x48 --frames 5 --transfer zero-copy --view {view}"
    report = check([BUILD / "fieldscope", *options.split()], "--leaks", path=path).report
    assert report["diagnostics"] == []
    assert report["calls"]["map"] == report["calls"]["unmap"] >= 5
