"""The page, in Chromium."""

import time

import numpy as np
import pytest
from desktop import wait_for
from harness import drive, frame, read_png, saved
from serving import Served, Tunnel, Watcher, canvas_pixels, chromium, frames_shown, wait_for_canvas

pytestmark = pytest.mark.slow
NOISE = np.random.default_rng(5).random((60, 80), np.float32)
SIZE = "400x300"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def open_page(url, width=400, height=300, density=1):
        contexts.append(
            browser.new_context(viewport={"width": width, "height": height}, device_scale_factor=density)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: request.url == url or errors.append(request.url))
        page.goto(url)
        return page, page.locator("canvas")

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def notice(page):
    return page.locator("[role=status]").text_content()


def test_drag_wheel_and_keys_do_as_in_a_window(visit):
    source = [saved(NOISE), "--no-hud"]
    events = [
        "c",
        "move 100.5 80.5",
        "press left",
        "move 160.5 100.5",
        "release",
        "scroll 2",
        "press other",
        "move 150.5 120.5",
    ]
    drive(events, *source, "--dump-frames", "driven.png", resolution=SIZE)
    with Served(*source) as run:
        page, canvas = visit(run.url)
        wait_for_canvas(canvas, frame(*source, resolution=SIZE))
        for key in ["Escape", "Control+v", "C"]:
            page.keyboard.press(key)
        page.mouse.move(100, 80)
        page.mouse.down()
        page.mouse.move(160, 100)
        page.mouse.up()
        page.mouse.wheel(0, -200)
        page.mouse.down(button="right")
        page.mouse.move(150, 120)
        wait_for_canvas(canvas, read_png("driven.png"))
        page.keyboard.press("q")
        run.finish()
        wait_for(lambda: notice(page), "a notice")


def test_painting_lands_under_the_pointer_on_a_dense_screen(visit):
    options = ["--view", "flat", "--no-hud", "--steps-per-frame", 0, "--dump-field", "painted.npy"]
    with Served("heat", "--init", saved(np.zeros((60, 80), np.float32)), *options) as run:
        page, canvas = visit(run.url, density=2)
        wait_for(lambda: canvas_pixels(canvas).shape == (600, 800, 3), "a dense picture")
        page.keyboard.down("Shift")
        page.mouse.click(302, 77)
        wait_for(lambda: canvas_pixels(canvas).std(axis=(0, 1)).max() > 3, "the paint")
        run.stop()
    assert np.allclose(np.argwhere(np.load("painted.npy")[0] > 0).mean(axis=0), (15, 60), atol=0.6)


def test_the_cursor_shows_a_value(visit):
    with Served(saved(NOISE), "--view", "flat") as run:
        page, canvas = visit(run.url, 640, 400)
        wait_for(
            lambda: canvas.get_attribute("data-type") == "image/png"
            and canvas_pixels(canvas).shape[0] == 400,
            "rest",
        )
        page.mouse.move(250, 150)
        wait_for(lambda: canvas_pixels(canvas)[170:173, 270:420].mean() < 45, "the label, over the noise")


def test_the_picture_follows_the_last_to_resize_and_all_see_it(visit):
    source = [saved(NOISE), "--no-hud", "--view", "flat"]
    with Served(*source) as run:
        page, canvas = visit(run.url)
        page.set_viewport_size({"width": 501, "height": 333})
        wait_for_canvas(canvas, frame(*source, resolution="501x333"))
        large, other = visit(run.url, 2560, 1600, density=2)
        wait_for(
            lambda: canvas.get_attribute("width") == other.get_attribute("width") == "3642",
            "the largest size",
        )
        large.close()
        wait_for_canvas(canvas, frame(*source, resolution="501x333"))


def test_it_says_when_it_is_cut_off_and_comes_back(visit):
    with Served("wave", "--view", "flat") as run, Tunnel(run.url) as tunnel:
        page, canvas = visit(tunnel.url)
        wait_for(lambda: frames_shown(canvas) > 3 and not notice(page), "frames")
        tunnel.stalled = True
        wait_for(lambda: "No answer" in notice(page), "a notice")
        tunnel.cut()
        wait_for(lambda: "Disconnected" in notice(page), "a notice")
        before, tunnel.is_up = frames_shown(canvas), True
        wait_for(lambda: frames_shown(canvas) > before + 3 and not notice(page), "frames again")


def test_a_slow_link_gets_fewer_frames_and_no_growing_delay(visit):
    """Every frame is noise, of about 80 KB, and the link carries two of them a second."""
    field = "CHANNELS(u) STEP { next.u = RANDOM(); }"
    with open("noise.field", "w") as file:
        file.write(field)
    options = ["--size", "400x300", "--view", "flat", "--no-hud", "--resolution", SIZE]
    with Served("noise.field", *options) as run, Tunnel(run.url, rate=160_000) as tunnel:
        page, canvas = visit(tunnel.url)
        started = time.monotonic()
        time.sleep(8)
        shown, asked = frames_shown(canvas), time.monotonic()
        page.set_viewport_size({"width": 200, "height": 150})
        wait_for(lambda: canvas.get_attribute("width") == "200", "the answer")
        delay = time.monotonic() - asked
        report = run.stop()
    assert 4 < shown < 60
    assert delay < 4
    assert report["frames"] > 20 * (asked - started)
    assert report["calls"]["map"] < report["frames"] / 3


def test_a_wrong_token_gets_no_picture(visit):
    with Served(saved(NOISE)) as first:
        page, canvas = visit(first.url[:-1])
        assert "token is missing or wrong" in page.text_content("body")
        assert canvas.count() == 0
        page, canvas = visit(first.url)
        wait_for(lambda: frames_shown(canvas), "a frame")
    with Served(saved(NOISE), port=first.port):
        wait_for(lambda: "token is missing or wrong" in notice(page), "the reason")
    with Served(saved(NOISE), port=first.port, FIELDSCOPE_TOKEN=first.url.split("=")[1]):
        wait_for(lambda: not notice(page), "the new run")


def test_a_ninth_watcher_waits_for_a_place(visit):
    with Served(saved(NOISE)) as run:
        others = [Watcher(run.url) for _ in range(8)]
        page, canvas = visit(run.url)
        wait_for(lambda: "Too many" in notice(page), "the reason")
        others[0].socket.close()
        wait_for(lambda: frames_shown(canvas), "a frame")


def test_a_title_stays_text(visit):
    name = "<img src=x onerror=alert(1)> &amp; 波.npy"
    with Served(saved(NOISE, name)) as run:
        page, _ = visit(run.url)
        wait_for(lambda: page.title() == f"{name} - fieldscope", "the title")
        assert page.locator("img").count() == 0


def test_typing_a_parameter_beside_two_panes(visit):
    with Served("gray-scott", "--size", "16x16", "--show", "u,v", "--steps-per-frame", 0) as run:
        page, canvas = visit(run.url, 900, 500)
        wait_for(lambda: frames_shown(canvas), "the first frame")
        canvas.click(position={"x": 5, "y": 5})
        for key in ("ArrowDown", "Enter", *"0.079", "Backspace", "Enter"):
            page.keyboard.press(key)
        page.keyboard.press("q")
        assert run.finish()["parameters"]["dv"] == 0.07
