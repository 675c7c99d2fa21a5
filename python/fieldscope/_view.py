"""The View class."""

from __future__ import annotations

import ctypes as c
import math
import operator
import os
import threading
import time
import warnings
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from fieldscope import _arrays, _library

# In the order of the C enumerations.
_VIEWS = ("surface", "flat", "wire", "points")
_TRANSFERS = ("auto", "zero-copy", "staged", "host", "cuda")
_GRAPHICS = ("auto", "gl", "d3d11")
_CHECKS = ("basic", "deep")
_WARNING = 1


class Error(RuntimeError):
    """A diagnostic from the library. `fieldscope explain RULE` says more about its `rule`."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class BadArgumentError(Error, ValueError):
    """An option or an array that can never work."""


def _choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise BadArgumentError(f"{name} must be one of {', '.join(choices)}, not {value!r}", "bad-argument")
    return choices.index(value)


class _Listener:
    """Keeps diagnostics, which arrive on the library's thread, for the caller's."""

    def __init__(self) -> None:
        self.errors: list[Error] = []
        self.warnings: list[str] = []

    def __call__(self, _user: int, pointer: Any) -> None:
        heard = pointer.contents
        rule, message, driver, fix = (
            text.decode(errors="replace")
            for text in (heard.rule, heard.message, heard.driver_error, heard.fix)
        )
        text = f"[{rule}] {message}{f' ({driver})' if driver else ''}. {fix}"
        if heard.severity != _WARNING:
            kind = BadArgumentError if rule in ("bad-argument", "bad-array") else Error
            self.errors[1:] = [kind(text, rule)]  # the first, which is the cause, and the latest
        elif heard.count == 1:
            self.warnings.append(text)

    def conclude(self, failed: bool) -> None:
        errors, notes, self.errors, self.warnings = self.errors, self.warnings, [], []
        for note in notes + ([] if failed else [str(error) for error in errors]):
            warnings.warn(note, RuntimeWarning, stacklevel=3)
        if failed:
            raise errors[0] if errors else Error("CUDA is unusable until the process restarts")


def _close(library: c.CDLL, handle: int, _callback: object) -> None:
    """Holds on to the callback for as long as the library can call it."""
    library.fsc_view_close(handle)


class View:
    """A window, or a headless picture, that shows 2D arrays. Any thread may use it.

    view is surface, flat, wire or points; colormap is viridis, magma, grey or coolwarm; range fixes the
    colours; transfer is auto, zero-copy, staged or host; device is a CUDA ordinal, or else the current one.
    A window draws only as often as costs the caller about 3% of its time, unless every_frame is set.
    """

    def __init__(
        self,
        title: str | None = None,
        *,
        headless: bool = False,
        resolution: tuple[int, int] | None = None,
        view: str = "surface",
        colormap: str = "viridis",
        range: tuple[float, float] | None = None,
        hud: bool = True,
        every_frame: bool = False,
        transfer: str = "auto",
        graphics: str = "auto",
        device: int | None = None,
        checks: str = "basic",
    ) -> None:
        if not isinstance(title, (str, type(None))):
            raise TypeError(f"the title must be a string, not {type(title).__name__}; arrays go to show()")
        width, height = map(operator.index, resolution or (0, 0))
        if resolution and not (0 < width < 2**31 and 0 < height < 2**31):
            raise BadArgumentError(
                f"resolution must be a positive width and height, not {resolution}", "bad-argument"
            )
        if range and not -math.inf < range[0] < range[1] < math.inf:
            raise BadArgumentError(f"range must be finite and rising, not {range}", "bad-argument")
        if device is not None and not 0 <= device < 2**16:
            raise BadArgumentError(f"device must be a CUDA ordinal, not {device}", "bad-argument")
        try:
            self._library = _library.load()
        except OSError as error:
            raise Error(f"cannot load libfieldscope: {error}") from error
        self._listener = _Listener()
        callback = _library.DiagnosticCallback(self._listener)
        desc = _library.ViewDesc(
            title=title.encode() if title else None,
            headless=bool(headless),
            width=width,
            height=height,
            mode=_choice("view", view, _VIEWS),
            colormap=colormap.encode(),
            low=range[0] if range else 0,
            high=range[1] if range else 0,
            no_hud=not hud,
            every_frame=bool(every_frame),
            graphics=_choice("graphics", graphics, _GRAPHICS),
            transfer=_choice("transfer", transfer, _TRANSFERS),
            checks=_choice("checks", checks, _CHECKS),
            device=0 if device is None else device + 1,
            on_diagnostic=callback,
        )
        self._address: int = self._library.fsc_view_open(desc)
        self._listener.conclude(failed=not self._address)
        self._finalizer = weakref.finalize(self, _close, self._library, self._address, callback)

    @property
    def _handle(self) -> int:
        if not self._finalizer.alive:
            raise Error("this view is closed", "stale-handle")
        return self._address

    @property
    def transfer(self) -> str:
        """The path in use: zero-copy, staged or host."""
        return _TRANSFERS[int(self._library.fsc_view_transfer(self._handle))]

    def show(self, array: object) -> bool:
        """Draws the array if a frame is due. False once the window was closed."""
        if not self._library.fsc_view_due(self._handle):
            return True
        layout, _owner = _arrays.describe(array)
        while True:
            shown = bool(self._library.fsc_view_offer_at(self._handle, layout, c.sizeof(layout), b"show"))
            if not (shown and self._library.fsc_view_paused(self._handle)):
                break
            time.sleep(1 / 120)  # here, because Python cannot interrupt a call into C
        self._listener.conclude(
            failed=not shown and self._library.fsc_view_status(self._handle, None, 0) != 0
        )
        return shown

    def hold(self, array: object) -> None:
        """Shows the array until the window is closed. Ctrl+C closes the view."""
        layout, _owner = _arrays.describe(array)
        handle, results, done = self._handle, [], threading.Event()

        def wait() -> None:
            results.append(self._library.fsc_view_hold(handle, layout))
            done.set()

        if layout.stream == 2:  # the per-thread default stream, which only this thread can wait for
            self._library.fsc_view_show(handle, layout)
        # On another thread, because Python cannot interrupt a call into C.
        threading.Thread(target=wait, daemon=True).start()
        try:
            while not done.wait(0.2):
                pass
        except BaseException:
            self.close()
            raise
        self._listener.conclude(failed=not results[0] and self._finalizer.alive)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the last frame as a PNG."""
        self._listener.conclude(failed=self._library.fsc_view_save(self._handle, os.fsencode(path)) != 0)

    def frame(self) -> npt.NDArray[np.uint8]:
        """The last frame, as (height, width, 3) RGB."""
        width, height = c.c_int(), c.c_int()
        pixels = np.empty((0, 0, 3), np.uint8)
        while True:  # once to learn the size, and again if the window is resized meanwhile
            address = pixels.ctypes.data if pixels.size else None
            status = self._library.fsc_view_read(self._handle, address, pixels.size, width, height)
            if width.value == 0 or pixels.shape == (height.value, width.value, 3):
                self._listener.conclude(failed=status != 0)
                return pixels
            self._listener.errors.clear()
            pixels = np.empty((height.value, width.value, 3), np.uint8)

    def close(self) -> None:
        """Tears the view down in order. Closing twice does nothing."""
        self._finalizer()

    def __enter__(self) -> View:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
