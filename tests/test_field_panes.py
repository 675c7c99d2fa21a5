"""Panes of a field file, which needs a C compiler and so cannot run under Wine."""

import numpy as np
from harness import drive, run, state, written

BARE = ["--view", "flat", "--no-hud"]


def test_keys_and_the_brush_act_on_the_pane_under_the_pointer():
    options = [written("CHANNELS(u, v)\nSTEP { next.u = u; next.v = v; }\n"), "--size", "32x32", *BARE]
    both = [*options, "--show", "u,v", "--steps-per-frame", 0]
    panes = drive(["move 40 9", "l", "key 261"], *both, resolution="64x32").report["panes"]
    assert [pane["title"] for pane in panes] == ["u", "u"]
    assert [pane["scale"] for pane in drive(["move 40 9", "l", "l"], *both).report["panes"]] == [
        "linear",
        "symlog",
    ]
    assert [pane["scale"] for pane in drive("ll", *both).report["panes"]] == ["symlog", "symlog"]
    events = ["move 36.5 9.5", "press left shift", "release"]
    drive(events, *both, "--dump-field", "after.npy", resolution="64x32")
    channels, rows, columns = np.nonzero(np.load("after.npy") != state(*options))
    assert (set(channels), rows.mean(), columns.mean()) == ({1}, 9, 4)


def test_a_let_in_one_pane_does_not_leak_into_another():
    source = written(
        "CHANNELS(u)\nINIT { next.u = x; }\nLET(twice) { return 2 * u; }\nSTEP { next.u = u; }\n"
        "SHOW(a) { return twice; }\nSHOW(b) { return -3 * twice; }\n"
    )
    panes = run(source, "--size", "11x3", "--show", "a,b,u", "--range", "p0:p100").report["panes"]
    assert [pane["range"] for pane in panes] == [[0, 20], [-60, 0], [0, 10]]
