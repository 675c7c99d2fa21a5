"""The fault lab from the command line, and the same mistakes in programs that use only interop.h."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import (
    BACKGROUND,
    CUDA_FAULTS,
    FAULTS,
    FIELDS,
    GPU,
    NOT_FINITE,
    PATHS,
    ROOT,
    WILD_WRITE_PATHS,
    WINE,
    assert_one_message,
    assert_ordered_teardown,
    call,
    count_colour,
    frame,
    run,
    saved,
    transfer_of,
)

SMALL = ["heat", "--size", "45x33"]
# A launch takes seconds under Wine, and the interop suite there has OpenGL and each path.
APIS = ["d3d11", "d3d9"] if WINE else ["gl"]


@pytest.mark.portable
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gives_exactly_its_own_rule(path, fault):
    if path == "cpu" and fault in CUDA_FAULTS:
        assert_one_message(run(*SMALL, "--inject", fault, status=3), fault, "needs CUDA")
        return
    graphics = ["--graphics", "gl"] if fault == "mapped-by-graphics" else []
    result = run(
        *SMALL, *graphics, "--inject", f"{fault}@2", "--dump-frames", "frame.png", path=path, status=4
    )
    assert result.rules == [fault]
    first = result.report["diagnostics"][0]
    assert first["frame"] >= 2
    assert first["message"] in result.err or fault == "register-every-frame"
    assert re.search(r"\.c:\d+$|\.field$", first["where"])
    assert_ordered_teardown(result.report)


@pytest.mark.gpu
def test_a_played_illegal_address_on_a_real_gpu():
    test_each_fault_gives_exactly_its_own_rule("gpu-relay", "illegal-address")


@pytest.mark.parametrize("size", ["1x1", "5000x1"])
@pytest.mark.parametrize(
    "fault", ["buffer-overrun", "stale-state", "write-after-unmap", "unwritten-vertices"]
)
def test_faults_show_on_thin_fields(size, fault):
    assert run("heat", "--size", size, "--inject", fault, status=4).rules == [fault]


@pytest.mark.parametrize("path", ["double", GPU])
def test_faults_can_be_combined(path):
    together = [f for f in FAULTS if f not in ("illegal-address", "draw-while-mapped")]
    options = [word for fault in together for word in ("--inject", fault)]
    assert run(*SMALL, *options, "--frames", 4, path=path, status=4).rules == sorted(together)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("name", FIELDS)
def test_clean_runs_are_silent_under_deep_checks(path, name):
    result = run(
        name, "--size", "45x33", "--frames", 5, "--checks", "deep", "--dump-shown", "s.npy", path=path
    )
    assert (result.report["checks"], result.rules, result.err) == ("deep", [], "")


def test_repeats_are_counted_not_reprinted():
    result = run(*SMALL, "--inject", "double-map@3", "--frames", 9, status=4)
    (diagnostic,) = result.report["diagnostics"]
    assert (diagnostic["frame"], diagnostic["count"], diagnostic["severity"]) == (3, 7, "error")
    assert result.err.count("already mapped") == 1
    assert "7 times" in result.err


@pytest.mark.parametrize(
    ("fault", "colour"),
    [
        ("unwritten-vertices", NOT_FINITE),
        ("stale-state", NOT_FINITE),
        ("non-finite", NOT_FINITE),
        ("buffer-overrun", BACKGROUND),
        ("draw-while-mapped", BACKGROUND),
    ],
)
def test_damage_shows_in_the_picture(fault, colour):
    options = [*SMALL, "--view", "flat", "--no-hud"]
    damaged = frame(*options, "--inject", fault, status=4)
    assert count_colour(damaged, colour) > count_colour(frame(*options), colour)


@pytest.mark.parametrize("path", ["cpu", GPU])
def test_a_real_blow_up_is_diagnosed_but_given_nan_is_not(path):
    options = ["--set", "alpha=1", "--frames", 100, "--steps-per-frame", 1]
    result = run(*SMALL, *options, path=path, status=4)
    assert result.rules == ["non-finite"]
    step, row, column = map(
        int, re.search(r"step (\d+), the cell at row (\d+), column (\d+)", result.err).groups()
    )
    run(*SMALL, *options, "--frames", step - 1, path=path)
    run(*SMALL, *options, "--frames", step, "--dump-field", "s.npy", path=path, status=4)
    assert tuple(np.argwhere(~np.isfinite(np.load("s.npy")[0]))[0]) == (row, column)
    assert run("heat", "--init", saved([[1.0, np.nan]]), "--frames", 3, path=path).rules == []


def mistake(name, path, api="gl", checks="deep"):
    arguments = [api, transfer_of(path), name.replace("-", "_")]
    result = call(*arguments, program="mistakes", path=path, env={"FIELDSCOPE_CHECKS": checks})
    return set(re.findall(r"(?:error|warning) \[([a-z-]+)\]", result.err)), result.err


@pytest.mark.portable
@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("path", "name"),
    [
        pytest.param(path, name, marks=[pytest.mark.gpu] if path == "gpu" else [])
        for path in ("cpu", "double", "gpu")
        for name in ("none", *FAULTS)
        if name != "non-finite" and not (path == "cpu" and name in CUDA_FAULTS)
    ],
)
def test_the_checks_need_no_injection(path, api, name):
    if (name == "mapped-by-graphics" and api != "gl") or (name, api) == ("image-format", "d3d9"):
        pytest.skip(f"{api} cannot make this mistake")
    rules, text = mistake(name, path, api)
    assert rules == {name} - {"none"}, text
    assert name == "none" or re.search(r"at +tests/interop/mistakes\.c:\d+", text)


@pytest.mark.parametrize("name", ["buffer-overrun", "stale-state", "write-after-unmap", "unwritten-vertices"])
def test_it_is_the_environment_that_turns_deep_checks_on(name):
    assert mistake(name, "cpu", checks="basic")[0] == set()


@pytest.mark.parametrize("path", WILD_WRITE_PATHS)
def test_an_asynchronous_error_is_blamed_honestly(path):
    basic = mistake("illegal-address", path, checks="basic")[1]
    assert all(
        word in basic for word in ("only noticed", "fsc_smooth_rows", "fsc_scatter", "ILLEGAL_ADDRESS")
    )
    assert "fsc_take_long" not in basic  # it came before the last good wait
    deep = mistake("illegal-address", path)[1]
    assert "'fsc_scatter': this launch" in deep
    assert "fsc_smooth_rows" not in deep


@pytest.mark.parametrize("path", ["double", GPU])
@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ("double-map", "ALREADY_MAPPED"),
        ("write-after-unmap", "silence"),
        ("illegal-address", "ILLEGAL_ADDRESS"),
        ("wrong-resource-kind", "NOT_MAPPED_AS_ARRAY"),
        ("image-format", "silence"),
        ("unordered-stream", "silence"),
    ],
)
def test_unguarded_tells_what_the_driver_did(path, fault, outcome):
    result = run(*SMALL, "--inject", fault, "--unguarded", path=path, status=4)
    assert outcome in result.report["unguarded"][fault]
    assert outcome in result.err
    assert result.rules == [fault]


@pytest.mark.gpu
def test_unguarded_survives_a_crash():
    result = run(*SMALL, "--inject", "double-release", "--unguarded", path="gpu", status=4)
    assert "crash" in result.report["unguarded"]["double-release"]


def test_unguarded_maps_a_buffer_that_opengl_has_mapped():
    result = run(*SMALL, "--inject", "mapped-by-graphics", "--unguarded", path="double", status=4)
    assert (result.rules, list(result.report["unguarded"])) == (["mapped-by-graphics"], result.rules)


def test_wrong_device_is_diagnosed_but_cannot_be_injected():
    result = run(*SMALL, path="double", env={"DOUBLE_CUDA": "unshared"}, status=3)
    assert "[wrong-device] zero-copy is not available" in result.err
    assert_one_message(call(*SMALL, "--inject", "wrong-device", status=2), "list faults")


def test_unguarded_needs_a_driver():
    assert_one_message(run(*SMALL, "--inject", "double-map", "--unguarded", status=3), "--unguarded")


@pytest.mark.slow
@pytest.mark.parametrize("for_good", ["", "+"])
def test_the_program_survives_any_driver_call_failing(for_good):
    def attempt(failing):
        env = {"DOUBLE_FAIL": f"{failing}{for_good}" if failing else 0, "DOUBLE_LOG": "log"}
        options = ["wave", "--size", "5x4", "--view", "flat", "--dump-field", "s.npy"]
        result = run(*options, path="double", env=env, status=None)
        return result, *map(int, Path("log").read_text().split())

    calls = attempt(0)[1]
    assert calls > 50
    for failing in range(1, calls + 1):
        result, _, left, _ = attempt(failing)
        assert result.status in (0, 3, 4), (failing, result.err)
        assert result.rules, failing
        assert left == 0, (failing, result.err)
        assert result.report["teardown"][-1] == "destroy-context"
        assert result.report["calls"]["register"] == result.report["calls"]["unregister"]


def test_every_fault_is_listed_explained_and_documented():
    listed = json.loads(call("list", "faults", "--json").out)
    assert [fault["name"] for fault in listed] == FAULTS
    assert [fault["key"] for fault in listed[:10]] == [*"123456789", None]
    manual = (ROOT / "docs" / "faults.md").read_text()
    for fault in listed:
        assert fault["fix"] in call("explain", fault["name"]).out
        assert f"`{fault['name']}`" in manual
