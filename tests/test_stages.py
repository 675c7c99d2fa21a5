"""Stages, inputs and wide stencils: fused, plain and NumPy agree to the bit."""

from pathlib import Path

import numpy as np
import pytest
from harness import ENGINES, GPU, ROOT
from rules import Rule
from stepping import WARPS, run_cases

# Channels, inputs, LETs, the reach of an AT, and whether a GPU fuses so much, if all agree on that.
SHAPES = [
    (1, 0, 1, 1, True),
    (2, 1, 0, 4, True),
    (1, 2, 3, 1, True),
    (3, 1, 2, 2, True),
    (5, 0, 1, 3, True),
    (1, 1, 0, 1, True),
    (32, 0, 0, 1, None),
    (2, 1, 12, 4, False),
]
SMALL = [(1, 1), (2, 3), (9, 1), (1, 11), (8, 8)]
SIZES = {
    "cpu": [*SMALL, (67, 45), (256, 700)],
    "warps": [*SMALL, (259, 30), (260, 13)],
    "gpu": [*SMALL, (67, 45), (333, 257), (512, 300), (1030, 41)],
}


@pytest.mark.parametrize("path", ["cpu", WARPS, GPU])
@pytest.mark.parametrize("seed", range(len(SHAPES)))
def test_random_rules_match_numpy(path, seed):
    *shape, fuses = SHAPES[seed]
    if path == "warps" and shape[0] > 16:
        pytest.skip("too slow a lane at a time")
    rule = Rule(seed, *shape)
    Path("rule.field").write_text(rule.text())
    ways = [("plain", [13]), ("fused", [13]), ("fused", [1, 2, 3, 7])]
    cases = [(size, b, *way) for size in SIZES[path] for b in ("periodic", "clamp") for way in ways]
    results = run_cases("rule.field", path, cases)
    for i, (case, (_, measures, state)) in enumerate(zip(cases, results)):
        if i % len(ways) == 0:
            expected, expected_measures = rule.run(*case[:2], 13)
        assert np.array_equal(state, expected), case
        assert measures == expected_measures, case
    assert len(np.unique(state)) > 100
    assert fuses is None or (results[-1][0] > 0) == (fuses or path == "cpu")


NOISY = """CHANNELS(u)
INIT { next.u = RANDOM(); }
LET(kick) { return RANDOM() - 0.5 + 0.1 * sin(u); }
LET(other) { return RANDOM() - 0.5; }
STEP { next.u = 0.9 * u + 0.1 * (AT(1, 0).kick - AT(0, -2).kick) + 0.01 * AT(-1, 1).other * RANDOM(); }
MEASURE(shared, mean) { return (kick - 0.1 * sin(u)) * other; }
MEASURE(spread, rms) { return other; }
"""


@pytest.mark.parametrize("path", ["cpu", WARPS, GPU])
def test_a_let_is_one_random_field_however_it_is_read(path):
    Path("noisy.field").write_text(NOISY)
    ways = [("plain", [9]), ("fused", [9]), ("fused", [4, 5])]
    results = run_cases("noisy.field", path, [((130, 100), "clamp", *way) for way in ways])
    for _, measures, state in results[1:]:
        assert state.tobytes() == results[0][2].tobytes()
        assert measures == results[0][1]
    assert results[0][1] == pytest.approx([0, 12**-0.5], abs=0.005)


REAL_EQUATIONS = {
    **dict.fromkeys(["cahn-hilliard", "acoustic"]),
    **dict.fromkeys(["shallow-water", "kuramoto-sivashinsky", "spinodal"], ROOT / "examples" / "fields"),
    "wide-wave": ROOT / "assets" / "bench",
}


@pytest.mark.parametrize("path", ENGINES)
@pytest.mark.parametrize("name", REAL_EQUATIONS)
def test_the_real_equations_fuse_and_keep_their_bits(path, name):
    source = REAL_EQUATIONS[name] / f"{name}.field" if REAL_EQUATIONS[name] else name
    ways = [("plain", [61]), ("fused", [61]), ("fused", [7, 1, 53])]
    cases = [((301, 260), boundary, *way) for boundary in ("periodic", "clamp") for way in ways]
    results = run_cases(source, path, cases)
    for i, (depth, measures, state) in enumerate(results):
        _, plain_measures, plain = results[i - i % len(ways)]
        assert (state.tobytes(), measures) == (plain.tobytes(), plain_measures), cases[i]
        assert np.isfinite(state).all()
        assert state[0].std() > 0
        assert depth > (name not in ("shallow-water", "wide-wave"))
