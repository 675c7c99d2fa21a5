"""--serve and View(serve=), as a bare client sees them."""

import ctypes
import io
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import fieldscope
import numpy as np
import pytest
from desktop import wait_for
from harness import (
    BUILD,
    GPU,
    PATHS,
    ROOT,
    SANITIZED,
    assert_one_message,
    assert_ordered_teardown,
    call,
    drive,
    environment,
    frame,
    read_png,
    saved,
    state,
    transfer_of,
    written,
)
from PIL import Image
from serving import URL, Served, Watcher, decode, get, still

NOISE = np.random.default_rng(3).random((48, 64), np.float32)
PLAIN = ["--view", "flat", "--no-hud", "--colormap", "grey", "--range", "0:1"]
MOVING = ["wave", "--size", "64x64", "--view", "flat", "--resolution", "320x200"]
in_python = pytest.mark.skipif(SANITIZED, reason="Python cannot load this build")


def assert_shows(pixels, values):
    """Each cell is a square of grey."""
    scale = pixels.shape[0] // values.shape[0]
    expected = np.kron(255 * values, np.ones((scale, scale)))
    assert np.abs(pixels - expected[..., None]).max() <= 1.5


@pytest.fixture
def served():
    with Served(saved(NOISE), *PLAIN, "--resolution", "256x192") as run:
        yield run
        run.stop()


@pytest.fixture
def view():
    options = {"view": "flat", "hud": False, "colormap": "grey", "range": (0, 1), "resolution": (256, 192)}
    with fieldscope.View(serve=True, **options) as opened:
        yield opened


@pytest.mark.parametrize("path", PATHS)
def test_the_picture_is_the_data_at_any_size_from_one_registration(path):
    with Served(saved(NOISE), *PLAIN, "--resolution", "256x192", path=path) as run:
        assert_shows(still(run.url), NOISE)
        watcher = Watcher(run.url)
        kind, number, jpeg = watcher.take()
        assert (kind, number, Image.open(io.BytesIO(jpeg)).format) == ("J", 1, "JPEG")
        assert np.abs(decode(jpeg) - still(run.url)).mean() < 8
        assert watcher.title == "input.npy"
        watcher.say("ack 1", "size 1920 1440 200")
        assert_shows(
            wait_for(lambda: [p] if (p := watcher.at_rest()).shape[0] == 1440 else None, "a resize")[0], NOISE
        )
        assert watcher.take_for(0.6) == []
        watcher.say(f"key {ord('q')}")
        report = run.finish()
    assert (report["transfer"], report["diagnostics"]) == (transfer_of(path), [])
    assert report["calls"]["register"] == report["calls"]["unregister"] == 1
    assert_ordered_teardown(report)
    assert len(URL.findall(run.err)) == 1
    assert f"ssh -L {run.port}:127.0.0.1:{run.port} " in run.err


@pytest.mark.parametrize("path", ["cpu", GPU])
def test_with_nobody_watching_it_steps_and_draws_nothing(path):
    with Served(
        *MOVING, "--frames", 50, "--steps-per-frame", 2, "--dump-field", "served.npy", path=path
    ) as run:
        report = run.finish()
    assert (report["frames"], report["calls"]["map"]) == (50, 0)
    assert np.array_equal(np.load("served.npy"), state("wave", "--size", "64x64", steps=100, path=path))


def test_files_and_blow_ups_need_no_watcher():
    with Served(*MOVING, "--frames", 5, "--dump-frames", "last.png", "--dump-vertices", "v.npy") as run:
        run.finish()
    assert np.array_equal(read_png("last.png"), frame(*MOVING, "--frames", 5))
    assert np.load("v.npy").shape == (64, 64, 4)
    Path("grow.field").write_text("CHANNELS(u) INIT { next.u = 2; } STEP { next.u = u * u; }")
    with Served("grow.field", "--frames", 20) as run:
        assert [d["rule"] for d in run.finish(4)["diagnostics"]] == ["non-finite"]


def test_a_silent_watcher_gets_two_frames_and_holds_up_nothing():
    with Served(*MOVING) as run:
        silent = Watcher(run.url)
        assert [taken[:2] for taken in silent.take_for(1.5, acknowledging=False)] == [("J", 1), ("J", 2)]
        silent.say("ack 0", "ack 3", "ack 4294967295")
        assert silent.take_for(0.3, acknowledging=False) == []
        eager = Watcher(run.url)
        drawn = len(eager.take_for(1))
        eager.socket.close()
        silent.say("ack 1")
        assert [taken[:2] for taken in silent.take_for(1, acknowledging=False)] == [("J", 3)]
        report = run.stop()
    assert drawn > 5
    assert report["calls"]["map"] <= drawn + 7 < report["frames"] / 2


def test_input_does_what_it_does_in_a_window():
    source = [saved(NOISE), "--no-hud", "--resolution", "320x200"]
    keys = [f"key {ord('c')}", "key 262"]
    drive(
        [keys[0], "move 100.5 80.5", "press left", "move 160.5 100.5", "release", "scroll 2"],
        *source,
        "--dump-frames",
        "driven.png",
    )
    with Served(*source) as run:
        watcher = Watcher(run.url)
        watcher.at_rest()
        watcher.say(*keys, "move 100 80", "press 1 0", "move 160 100", "release", "scroll 200")
        watcher.wait_until_showing(read_png("driven.png"))
        watcher.say("press 1 0")
        watcher.socket.close()  # which lets go of its button
        other = Watcher(run.url)
        other.say("move 5 5")
        assert np.array_equal(other.at_rest(), read_png("driven.png"))


def test_a_visitor_makes_any_fault_but_the_wild_write():
    with Served(*MOVING, path="double") as run:
        watcher = Watcher(run.url)
        by_panel = ["f", *[257] * 8, 260, "y", "f"]
        watcher.say(
            *(f"key {key if isinstance(key, int) else ord(key)}" for key in [*by_panel, "9", "y", "3"])
        )
        wait_for(lambda: "draw-while-mapped" in run.err, "the diagnostic")
        assert {d["rule"] for d in run.stop()["diagnostics"]} == {"draw-while-mapped"}
    assert "wild write" not in run.err


def test_every_request_needs_the_token(served):
    import websocket

    site, token = served.url.split("/?token=")
    assert len(token) >= 32
    queries = [
        "",
        "?token=",
        f"?token={token[:-1]}",
        f"?token={token}0",
        f"?token={token.upper()}",
        f"?not={token}",
    ]
    for query in [*queries, f"?token={token}{'x' * 300}"]:
        for path in ["/", "/frame.png", "/input.npy"]:
            status, body = get(site + path + query)
            assert (status, token.encode() in body) == (403, False), path + query
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            Watcher(f"{site}/{query}")
    assert get(f"{site}/?other=1&token={token}")[0] == 200
    for path in ["/input.npy", "/../input.npy", "/%2e%2e/etc/passwd", "/index.html"]:
        assert get(f"{site}{path}?token={token}")[0] in (403, 404)
    with Served() as second:
        assert token not in second.url


def test_host_and_origin(served):
    import websocket

    for host in ["localhost", "LOCALHOST:9999", "127.0.0.1:1", "[::1]:8000"]:
        assert get(served.url, Host=host)[0] == get(served.url, Host=host, Origin=f"http://{host}")[0] == 200
    for host in ["example.test", "localhost.example.test", "127.0.0.1.example.test", "10.0.0.1"]:
        assert get(served.url, Host=host)[0] == 403
    for origin in [
        "http://example.test",
        "null",
        "http://127.0.0.1:1",
        f"http://127.0.0.1:{served.port}.test",
        "x" * 999,
    ]:
        assert get(served.url, Origin=origin)[0] == 403
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            Watcher(served.url, origin=origin)


def listening_on(port):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]


def test_it_listens_on_loopback_unless_told(served):
    assert listening_on(served.port) == ["0100007F"]
    assert "warning" not in served.err
    with Served("--serve-host", "0.0.0.0") as wide:
        assert listening_on(wide.port) == ["00000000"]
        assert "warning: this port is open to the network" in wide.err
        assert get(wide.url, Host="server.test")[0] == 200


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("x" * 129, 1009, "128 bytes"),
        ("size 3841 2160 100", 1008, "8294400 pixels"),
        ("size 8193 1 100", 1008, "8192 a side"),
        ("size 0 10 100", 1008, "pixels"),
        ("move nan 0", 1008, "2 whole numbers"),
        ("key 999", 1008, "out of range"),
        ("open /etc/passwd", 1008, "no known kind"),
        ("", 1008, "no known kind"),
    ],
)
def test_a_bad_message_ends_only_its_own_socket(served, line, code, words):
    watcher = Watcher(served.url)
    watcher.say(line)
    closed = watcher.closing_words()
    assert closed[0] == code
    assert words in closed[1]
    assert_shows(still(served.url), NOISE)


def test_a_huge_message_is_refused_before_it_has_arrived(served):
    watcher = Watcher(served.url)
    watcher.socket.sock.sendall(b"\x81\xff" + (1 << 30).to_bytes(8, "big") + bytes(5))
    assert watcher.closing_words()[0] == 1009


def test_limits_on_connections(served):
    import websocket

    watchers = [Watcher(served.url) for _ in range(8)]
    with pytest.raises(websocket.WebSocketBadStatusException, match="503"):
        Watcher(served.url)
    silent = [socket.create_connection(("127.0.0.1", served.port), 3) for _ in range(200)]
    assert_shows(still(served.url), NOISE)
    assert silent[0].recv(1) == b""
    watchers.pop().socket.close()
    for watcher in [*watchers, Watcher(served.url)]:
        assert_shows(watcher.at_rest(), NOISE)


def test_bad_options(served):
    assert_one_message(call("--serve", served.port, status=3), f"port {served.port}", "in use")
    assert_one_message(call("--serve", 65536, status=2), "--serve", "65535")
    assert_one_message(call("--serve-host", "127.0.0.1", status=2), "needs --serve")
    assert_one_message(
        call("--serve", 0, env={"FIELDSCOPE_TOKEN": "short"}, status=2), "FIELDSCOPE_TOKEN", "32"
    )


@in_python
def test_a_view_shows_its_last_array_to_whoever_comes(view):
    assert view.url.startswith("http://127.0.0.1:")
    assert still(view.url).shape == (192, 256, 3)
    for values in [NOISE, 1 - NOISE]:
        view.show(values)
        assert_shows(still(view.url), values)
    for step in range(3000):
        view.show(NOISE * (step % 2))
    view.show(NOISE.T.reshape(48, 64))
    assert_shows(still(view.url), NOISE.T.reshape(48, 64))
    assert_shows(view.frame(), NOISE.T.reshape(48, 64))


@in_python
def test_a_view_that_nobody_watches_skips_nearly_every_show(view):
    class Counted:
        reads = 0

        def __array__(self, dtype=None, copy=None):
            Counted.reads += 1
            return NOISE

    def reads_in(seconds):
        Counted.reads, deadline = 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            view.show(Counted())
        return Counted.reads

    reads_in(0.5)
    assert reads_in(1) < 40


@in_python
def test_a_skipped_array_that_cannot_be_drawn_is_owned_up_to(view):
    """As with a C host, which keeps no array."""
    layout = fieldscope._library.Array(NOISE.ctypes.data, 64, 48)
    library = fieldscope._library.load()
    while library.fsc_view_due(view._handle):
        library.fsc_view_show(view._handle, layout)
    warned = still(view.url)
    assert np.ptp(warned, axis=2).max() > 50  # the warning's colour
    view.show(NOISE, force=True)
    assert_shows(still(view.url), NOISE)


@in_python
def test_hold_follows_the_watcher_until_it_quits(view):
    import threading

    holder = threading.Thread(target=view.hold, args=[NOISE])
    holder.start()
    watcher = Watcher(view.url)
    watcher.say("size 640 480 100")
    assert_shows(
        wait_for(lambda: [p] if (p := watcher.at_rest()).shape[0] == 480 else None, "a resize")[0], NOISE
    )
    watcher.say(f"key {ord('q')}")
    assert watcher.take()[0] == "X"
    holder.join(30)
    assert not holder.is_alive()
    assert not view.show(NOISE)


@in_python
def test_options_in_python(view):
    port = urlsplit(view.url).port
    with pytest.raises(fieldscope.Error, match="in use"):
        fieldscope.View(serve=port)
    for bad in [-1, 65536, "8000", 1.5]:
        with pytest.raises(fieldscope.BadArgumentError, match="serve must be"):
            fieldscope.View(serve=bad)
    with pytest.raises(fieldscope.BadArgumentError, match="needs a port"):
        fieldscope.View(headless=True, serve_host="127.0.0.1")
    view.close()
    with fieldscope.View(serve=port) as again, fieldscope.View(headless=True) as plain:
        assert (urlsplit(again.url).port, plain.url) == (port, None)


@in_python
def test_a_link_outlives_its_view():
    library, size = fieldscope._library.load(), ctypes.c_size_t()

    def kinds():
        while address := library.fsc_link_receive(link, 1, size):
            yield ctypes.string_at(address, 1)

    with fieldscope.View(headless=True, resolution=(64, 48)) as view:
        view.show(NOISE)
        link = view._open_link()
        assert library.fsc_link_send(link, b"size 640 480 100") == 0
        assert library.fsc_link_send(link, b"nonsense") != 0
        assert b"J" in kinds()
        assert view.frame().shape == (48, 64, 3)  # a headless view keeps its size
    assert list(kinds()) == [b"X"]
    assert library.fsc_link_send(link, b"leave") == 0
    library.fsc_link_close(link)


@in_python
def test_the_host_keeps_its_signals_and_may_exit_while_watched():
    script = """import signal, sys, fieldscope
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
status = lambda: [line for line in open('/proc/self/status') if line.startswith('SigIgn')]
before, view = status(), fieldscope.View(serve=True)
view.show([[1, 2]])
print(view.url, flush=True)
sys.stdin.readline()
assert status() == before"""
    env = environment(PYTHONPATH=ROOT / "python")
    with subprocess.Popen(
        [sys.executable, "-c", script], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as host:
        watcher = Watcher(host.stdout.readline().strip())
        watcher.at_rest()
        host.communicate("\n", 60)
    assert host.returncode == 0


def test_a_c_host():
    with Served(program=[BUILD / "example-served"]) as run:
        watcher = Watcher(run.url)
        assert len({contents for _, _, contents in watcher.take_for(4)}) > 2
        watcher.say(f"key {ord('q')}")
        assert run.process.wait(60) == 0


COUNTING = """
import fieldscope, numpy, pathlib, time
with fieldscope.View(serve=True, view="flat", hud=False, colormap="grey", range=(0, 1)) as view:
    while not pathlib.Path("stop").exists():
        view.show(numpy.random.rand(8, 8) / 2)
    view.show(numpy.ones((8, 8)))
"""


@pytest.mark.parametrize("host", ["program", "python"])
def test_a_run_that_ends_sends_its_last_picture_and_says_so(host):
    if host == "python" and SANITIZED:
        pytest.skip("Python cannot load a sanitized library")
    written("CHANNELS(u)\nSTEP { next.u = step == 399 ? 1 : RANDOM() / 2; }")
    options = [
        "my.field",
        "--size",
        "8x8",
        "--no-hud",
        "--view",
        "flat",
        "--colormap",
        "grey",
        "--range",
        "0:1",
    ]
    program = [sys.executable, "-c", COUNTING] if host == "python" else None
    with Served(*options, "--until", "step>=400", program=program, PYTHONPATH=ROOT / "python") as served:
        watcher, last = Watcher(served.url), None
        watcher.say("size 64 64 100")
        while (message := watcher.take())[0] != "X":
            watcher.say(f"ack {message[1]}")
            last = decode(message[2]) if message[0] == "J" else last
            Path("stop").touch()
        assert last.min() > 250


def test_a_quick_stroke_is_painted_from_its_start():
    import websocket

    options = [
        "--size",
        "64x48",
        "--no-hud",
        "--view",
        "flat",
        "--steps-per-frame",
        0,
        "--dump-field",
        "end.npy",
    ]
    with Served(written("CHANNELS(u)\nSTEP {}"), *options, "--resolution", "64x48") as served:
        watcher = Watcher(served.url)
        watcher.at_rest()
        lines = ["move 5 20", "press 1 1", "move 58 20", "release"]
        frames = (websocket.ABNF.create_frame(line, websocket.ABNF.OPCODE_TEXT).format() for line in lines)
        watcher.socket.sock.sendall(b"".join(frames))
        watcher.at_rest()
        served.stop()
    assert np.load("end.npy")[0, 20, 5:59].all()
