"""A view in a notebook's output: a live widget, and under it a still picture for the saved file."""

from __future__ import annotations

import base64
import contextlib
import sys
import weakref
from typing import Any, Protocol

WIDTH, HEIGHT = 880, 495  # in the page's pixels, for a view that names no resolution
INSTALL = "pip install 'fieldscope[notebook]'"


class Shown(Protocol):
    """What this needs of a View."""

    def _open_link(self) -> int: ...
    def _refresh(self, *, always: bool = False) -> None: ...
    def _still(self) -> bytes | None: ...
    def _is_paused(self) -> bool: ...


def shell() -> Any:
    """The IPython shell, if this is a notebook's kernel; otherwise None."""
    ipython = sys.modules.get("IPython")
    found = ipython.get_ipython() if ipython else None
    return found if hasattr(found, "kernel") else None


def still_bundle(png: bytes | None, html_class: str = "") -> dict[str, str]:
    if not png:
        return {"text/plain": ""}
    data = base64.b64encode(png).decode()
    tag = f'<img class="{html_class}" style="max-width:100%" alt="a view" src="data:image/png;base64,{data}">'
    return {"text/html": tag, "image/png": data}


class Output:
    """Every place where one view is displayed. It needs anywidget, and does not keep the view alive."""

    def __init__(self, view: Shown, size: tuple[int, int]) -> None:
        from IPython.display import DisplayHandle

        from fieldscope._widget import Widget

        self._view = weakref.ref(view)
        self._busy, self._heard_input, self._displayed_by_this_cell = True, False, False
        self._last_still: bytes | None = None
        new_handle: Any = DisplayHandle
        self._live, self._still = new_handle(), new_handle()
        self._widget = Widget(view._open_link(), size, lambda: self._busy, self._hear_input, self._hear_rest)
        self._hooks = {"pre_run_cell": self._begin_cell, "post_run_cell": self._end_cell}
        for event, hook in self._hooks.items():
            shell().events.register(event, hook)

    def display(self, *, once_a_cell: bool) -> None:
        if not self._displayed_by_this_cell:
            self._live.display(self._widget.bundle(), raw=True)
            self._still.display(still_bundle(self._last_still, self._widget.still_class), raw=True)
            self.update_still()
        self._displayed_by_this_cell = once_a_cell

    def update_still(self) -> None:
        view = self._view()
        png = view._still() if view else None
        if png and png != self._last_still:
            self._last_still = png
            self._still.update(still_bundle(png, self._widget.still_class), raw=True)

    def close(self) -> None:
        """Leaves only the still picture."""
        for event, hook in self._hooks.items():
            with contextlib.suppress(ValueError, AttributeError):  # the kernel is shutting down
                shell().events.unregister(event, hook)
        self._live.update({"text/plain": ""}, raw=True)
        self._widget.close()

    def _begin_cell(self, _info: object) -> None:
        self._busy, self._displayed_by_this_cell = True, False
        view = self._view()
        if view and view._is_paused():  # or the cell would wait for a key that the kernel may not hear
            self._widget.say(f"key {ord(' ')}")

    def _end_cell(self, _result: object) -> None:
        self._busy = False
        if view := self._view():
            view._refresh()
            self.update_still()
        else:
            self.close()

    def _hear_input(self) -> None:
        """Between cells nothing is changing the array, so it can be read again: for a zoom, or the cursor."""
        view = self._view()
        self._heard_input = True
        if view and not self._busy:
            view._refresh(always=True)

    def _hear_rest(self) -> None:
        if self._heard_input and not self._busy:
            self._heard_input = False
            self.update_still()
