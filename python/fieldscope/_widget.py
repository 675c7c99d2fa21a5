"""A view's link, carried over a notebook kernel's own connection."""

from __future__ import annotations

import ctypes as c
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from fieldscope import _library

_BLIND_SECONDS = 0.1  # between frames, while the kernel cannot hear the browser
_REST_SECONDS = 0.5


class Widget(anywidget.AnyWidget):
    """`is_busy` says whether a cell is running. `on_input` hears the user, and `on_rest` of a lull."""

    _esm = _library.load().fsc_link_script().decode() + Path(__file__).with_suffix(".js").read_text()
    size = traitlets.List(traitlets.Int()).tag(sync=True)
    still_class = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        link: int,
        size: tuple[int, int],
        is_busy: Callable[[], bool],
        on_input: Callable[[], None],
        on_rest: Callable[[], None],
    ) -> None:
        super().__init__(size=list(size), still_class=f"fieldscope-{uuid.uuid4().hex}")
        self._link: int | None = link
        self._link_lock = threading.Lock()
        self._is_busy, self._on_input, self._on_rest = is_busy, on_input, on_rest
        self._hears_while_busy = False
        # ipykernel 7.4 would take the browser's messages out of their subshell, to wait for the cell.
        self.comm._reply_subshell_for = None
        self.on_msg(self._hear)
        threading.Thread(target=self._relay, name="fieldscope widget", daemon=True).start()

    def say(self, text: str) -> None:
        """As if from the browser. The library checks it."""
        with self._link_lock:
            _library.load().fsc_link_send(self._link, text.encode(errors="replace"))

    def _hear(self, _widget: object, text: object, _buffers: object) -> None:
        # With subshells, messages have a thread of their own. Otherwise they wait until no cell is running.
        self._hears_while_busy = threading.current_thread() is not threading.main_thread()
        if isinstance(text, str):
            self.say(text)
            if not text.startswith("ack"):
                self._on_input()

    def _relay(self) -> None:
        library, size, last, heard_at = _library.load(), c.c_size_t(), 0, time.monotonic()
        while True:
            address = library.fsc_link_receive(self._link, _BLIND_SECONDS, size)
            message = c.string_at(address, size.value) if address else b""
            deaf = self._is_busy() and not self._hears_while_busy
            if message:
                self.send({"deaf": deaf}, [message])
                last, heard_at = int.from_bytes(message[4:8], "little"), time.monotonic()
            elif deaf:
                self.say(f"ack {last}")
            elif time.monotonic() > heard_at + _REST_SECONDS:
                self._on_rest()
            if message.startswith(b"X"):
                break
        with self._link_lock:
            library.fsc_link_close(self._link)
            self._link = None

    def bundle(self) -> Any:
        return (self._repr_mimebundle_() or [{}])[0]
