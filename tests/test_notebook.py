"""The widget, in a real JupyterLab."""

import base64
import contextlib
import json
import re
import secrets
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from harness import ROOT, environment
from serving import canvas_pixels, chromium, decode, frames_shown

pytestmark = pytest.mark.slow
OPEN = """import os, time, numpy as np, fieldscope
noise = np.random.default_rng(1).random((30, 40))
options = dict(view="flat", hud=False, colormap="grey", range=(0, 1), resolution=(400, 300))
"""
NOISE = np.random.default_rng(1).random((30, 40))
LOOP = """view = fieldscope.View(**options)
while not os.path.exists("stop"):
    view.show(np.roll(noise, int(time.time() * 20), 1))
view.show(noise);"""


def shows(pixels, values):
    expected = np.kron(255 * values, np.ones((10, 10)))[..., None]
    return pixels.shape[:2] == expected.shape[:2] and np.abs(pixels - expected).max() <= 1.5


def write_notebook(*sources):
    cells = [
        {
            "cell_type": "code",
            "id": f"c{i}",
            "source": source,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for i, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3"}
    Path("n.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})
    )


def outputs(cell):
    return json.loads(Path("n.ipynb").read_text())["cells"][cell]["outputs"]


def stills(cell):
    pictures = (output.get("data", {}).get("image/png") for output in outputs(cell))
    return [decode(base64.b64decode(picture)) for picture in pictures if picture]


def jupyter_environment():
    homes = {
        f"JUPYTER{name}_DIR": Path(name).absolute()
        for name in ["_CONFIG", "_DATA", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES"]
    }
    return environment(
        DISPLAY=None,
        WAYLAND_DISPLAY=None,
        PYTHONPATH=ROOT / "python",
        IPYTHONDIR=Path("ipython").absolute(),
        **homes,
    )


@contextlib.contextmanager
def lab(subshells):
    settings = Path("LAB_SETTINGS/@jupyterlab/apputils-extension")
    settings.mkdir(parents=True)
    (settings / "kernels-settings.jupyterlab-settings").write_text(
        json.dumps({"commsOverSubshells": subshells})
    )
    (settings / "notification.jupyterlab-settings").write_text(
        '{"fetchNews": "false", "checkForUpdates": false}'
    )
    token, log = secrets.token_hex(), Path("lab.log")
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.extension_manager=readonly",
    ]
    with log.open("w") as file:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], env=jupyter_environment(), stderr=file
        )
    try:
        site = wait_for(lambda: re.search(r"http://127.0.0.1:[1-9]\d*", log.read_text()), "JupyterLab", 120)[
            0
        ]
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 1100})
            page.set_default_timeout(120_000)
            page.goto(f"{site}/lab/tree/n.ipynb?token={token}")
            page.get_by_text("| Idle").wait_for()
            yield page
    finally:
        server.terminate()
        server.wait(60)


def run_cell(page, number):
    cell = page.locator(".jp-Notebook .jp-Cell").nth(number)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell


def save(page):
    page.keyboard.press("Control+s")
    page.wait_for_timeout(700)


@pytest.mark.parametrize("subshells", ["perCommTarget", "disabled"])
def test_a_view_is_live_during_a_loop_and_after_it(subshells):
    write_notebook(OPEN + LOOP, "view.show(1 - noise);", "view.close()")
    with lab(subshells) as page:
        cell = run_cell(page, 0)
        canvas = cell.locator(".fieldscope-view canvas")
        wait_for(lambda: frames_shown(canvas) > 10, "frames while the cell runs", 60)
        canvas.click()
        page.keyboard.press("c")  # from grey to coolwarm

        def is_coloured():
            return np.ptp(canvas_pixels(canvas), axis=2).mean() > 20

        if subshells != "disabled":
            wait_for(is_coloured, "a key while the cell runs")
        else:
            cell.get_by_text("Input waits until the cell ends").wait_for()
        Path("stop").touch()
        wait_for(is_coloured, "the key")
        cell.get_by_role("status").wait_for(state="hidden")
        for _ in range(len(list((ROOT / "assets/colormaps").iterdir())) - 1):
            page.keyboard.press("c")
        wait_for(lambda: shows(canvas_pixels(canvas), NOISE), "the loop's last array")

        page.mouse.down()
        page.mouse.move(*(canvas.bounding_box()[axis] + 260 for axis in "xy"))
        page.mouse.up()
        page.mouse.wheel(0, -400)
        wait_for(
            lambda: canvas.get_attribute("data-type") == "image/png"
            and not shows(canvas_pixels(canvas), NOISE),
            "a zoom",
        )
        page.keyboard.press("z")
        run_cell(page, 1)
        wait_for(lambda: shows(canvas_pixels(canvas), 1 - NOISE), "another cell's array")
        assert page.locator(".jp-Notebook .jp-Cell").count() == 3  # no key reached JupyterLab
        assert not cell.locator("img").is_visible()
        wait_for(lambda: save(page) or (stills(0) and shows(stills(0)[0], 1 - NOISE)), "the still picture")

        run_cell(page, 2)
        cell.locator("img").wait_for()
        assert canvas.count() == 0


def execute():
    command = [sys.executable, "-m", "nbconvert", "--execute", "--allow-errors", "--inplace", "n.ipynb"]
    done = subprocess.run(command, env=jupyter_environment(), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def widgets(cell):
    return [out for out in outputs(cell) if "application/vnd.jupyter.widget-view+json" in out.get("data", {})]


def test_a_notebook_that_is_run_without_a_browser_keeps_its_pictures():
    write_notebook(
        OPEN
        + "view = fieldscope.View(**options)\nfor i in range(999): view.show(0 * noise)\n"
        + "view.show(noise)\nview",
        "with fieldscope.View(**options) as brief:\n    brief.show(1 - noise)",
        "plain = fieldscope.View(headless=True, **options)\nplain.show(noise / 2)\nplain",
        "print(view.url)",
    )
    execute()
    for cell, values in enumerate([NOISE, 1 - NOISE, NOISE / 2]):
        (picture,) = stills(cell)
        assert shows(picture, values)
    assert [len(widgets(cell)) for cell in range(3)] == [1, 0, 1]
    assert outputs(3)[0]["text"] == ["None\n"]


def test_without_anywidget_the_extra_is_named():
    write_notebook(
        OPEN + "import sys; sys.modules['anywidget'] = None\nfieldscope.View()",
        "plain = fieldscope.View(headless=True, **options)\nplain.show(noise)\nplain",
    )
    execute()
    assert "fieldscope[notebook]" in outputs(0)[0]["evalue"]
    assert shows(stills(1)[0], NOISE)
    assert "fieldscope[notebook]" in json.dumps(outputs(1))


def test_an_interrupted_hold_leaves_its_picture():
    interrupt = "import signal, threading; threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()"
    write_notebook(f"{OPEN}view = fieldscope.View(**options)\n{interrupt}\nview.hold(noise)")
    execute()
    assert outputs(0)[-1]["ename"] == "KeyboardInterrupt"
    assert shows(stills(0)[0], NOISE)
