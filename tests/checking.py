"""The programs in tests/check, and how to run them under `fieldscope check`."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BUILD, ROOT, SANITIZED, WINE, call, environment

needs_the_layer = pytest.mark.skipif(
    SANITIZED or WINE, reason="the layer cannot be preloaded into these builds"
)

SOURCES = ROOT / "tests/check"


@dataclass
class Case:
    rule: str = ""
    where: str = ""
    earlier: str = ""


def read_cases(pattern):
    """A marker belongs to the case that it is in, or to the one after the function that it is in."""
    cases = {}
    for file in sorted(SOURCES.glob(pattern)):
        case, name = Case(), None
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if found := re.match(r"CASE\((\w+)\)", line):
                name = found[1]
            elif found := re.search(r"// here: (\S+)$", line):
                case.rule, case.where = found[1], f"{file.name}:{number}"
            elif line.endswith("// earlier"):
                case.earlier = f"{file.name}:{number}"
            elif line == "}" and name:
                cases[name] = case
                case, name = Case(), None
    return cases


MISTAKES = read_cases("mistakes_*.c")
CORRECT = read_cases("correct_*.c")

# The ways of reaching the two APIs are those of tests/check/reach_*.c. Every case is run in the usual ones.
USUAL_WAYS = ["linked", "proc"]
PER_THREAD_WAYS = ["proc-per-thread", "dlsym-per-thread"]
GLX_WAYS = ["linked-glx", "proc-glx", "dlsym-glx"]
ONLY_IN = {
    "destroy_the_glx_context_first": GLX_WAYS,
    "rely_on_a_per_thread_default_stream": PER_THREAD_WAYS,
    "draw_through_the_global_scope": ["linked"],
    "use_cuda_alone": [],
    "import_external_memory": [],
    "fail_with_status_7": [],
    "abort_while_registered": [],
    "keep_a_stream_busy": [],
}
# A real driver would follow a dead handle, cannot be moved to another device, and does not support a fork.
ONLY_ON_THE_DOUBLE = {
    "map_after_unregister",
    "copy_to_an_array_after_unregister",
    "make_a_surface_after_unregister",
    "launch_on_a_surface_after_unregister",
    "run_frames_after_a_copy_has_unregistered",
    "register_on_another_device",
    "fork_a_child_that_exits",
}
SETTINGS = {
    "register_on_another_device": {"DOUBLE_CUDA": "unshared"},
    "draw_through_a_plugins_default_scope": {"RAW_PLUGIN": BUILD / "libraw-plugin.so"},
    "look_up_symbols": {"RAW_PLUGIN": BUILD / "libraw-plugin.so"},
}


def program(name, way="linked"):
    file = BUILD / ("raw-linked" if way.startswith("linked") else "raw-loaded")
    return [str(file), name, way.removesuffix("-glx"), "glx" if way.endswith("-glx") else "egl"]


def check(arguments, *options, path="double", **keywords):
    report = Path("check.json")
    report.unlink(missing_ok=True)
    result = call("check", "--report", report, *options, "--", *arguments, path=path, **keywords)
    result.report = json.loads(report.read_text())
    return result


def unchecked(arguments, path="double", env=None):
    variables = environment(path, **(env or {}))
    return subprocess.run(arguments, env=variables, capture_output=True, text=True, timeout=600)


def only_diagnostic(result):
    assert len(result.report["diagnostics"]) == 1, result.out + result.err
    return result.report["diagnostics"][0]


def place(text):
    return (text or "").rpartition("/")[2]


def assert_names(diagnostic, case):
    assert case.rule in (diagnostic["rule"], "any")
    assert place(diagnostic["where"]) == case.where
    if case.earlier:
        assert place(diagnostic["earlier"]) == case.earlier
