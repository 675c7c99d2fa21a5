"""The View class."""

from __future__ import annotations

import contextlib
import ctypes as c
import importlib.util
import inspect
import math
import os
import tempfile
import threading
import time
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, SupportsFloat

import numpy as np
import numpy.typing as npt

from fieldscope import _library, _notebook, _options, _panes
from fieldscope._errors import BadArgumentError, Error, Listener
from fieldscope._slider import Slider

# In the order of the C enumerations.
_VIEWS_OF_3D = ("volume", "iso", "slices")
_VIEWS = ("surface", "flat", "wire", "points", "line", *_VIEWS_OF_3D)
_TRANSFERS = ("auto", "zero-copy", "staged", "host", "cuda")
_GRAPHICS = ("auto", "gl", "d3d11")
_REDUCTIONS = ("auto", "mean", "max", "min")
_CHECKS = ("basic", "deep")
# The options of View that set() can change.
_SETTINGS = (
    *("title", "hud", "view", "colormap", "range", "scale", "reduce", "extent", "label", "theme", "profile"),
    *("arrow_scale", "tracer_count", "tracer_step", "level", "opacity", "clip", "cuts", "box"),
    *("camera", "relief"),
)
_PER_THREAD_STREAM = 2  # CUDA's per-thread default stream
_QUIET_SECONDS = 0.15  # with no show for this long, a served view draws the one that it skipped


class _Default(str):
    """Equal to its text, but told apart from that text when a caller passes it."""


_UNCHOSEN = _Default("surface")


class _Skipped(NamedTuple):
    """The array of a show that a window did not draw, in case its frame is asked for."""

    array: object
    may_have_changed: bool

    @classmethod
    def keep(cls, array: object) -> _Skipped:
        kept, copied = _panes.keep(array)
        return cls(kept, not copied)


def _has_display() -> bool:
    return os.name == "nt" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _catch_up(reference: weakref.ref[View]) -> None:
    """A loop's last show is usually skipped, and it is the one that watchers want."""
    before = None
    while (view := reference()) and view._finalizer.alive:
        if view._skipped and view._skipped is before:
            view._refresh()
        before = view._skipped
        del view
        time.sleep(_QUIET_SECONDS)


def _close(library: c.CDLL, handle: int, _callback: object) -> None:
    """Holds on to the callback for as long as the library can call it."""
    library.fsc_view_close(handle)


class View:
    """A window, a web page, a notebook's widget or a headless picture that shows arrays.

    view is surface, flat, wire, points or line; colormap is one of `fieldscope list colormaps`; range fixes
    the colours, or is percentiles such as "p1:p99", or "shared" for one automatic range in all panes; scale
    is linear, log or symlog; extent is (x0, x1) or (x0, x1, y0, y1), from the first column and row to the
    last; label is the colour bar's; theme is dark or light; profile is "row", "column" or, say, "row:20", for
    a curve under the picture. camera is (azimuth, elevation, zoom); relief is a surface's height, as a share
    of its longer side.
    Without a view it is a surface, until a vector field turns it flat. arrow_scale is the value of a Pane's
    longest arrow. tracer_step is the cells that a flow of 1 carries its tracer_count tracers in one show.
    With a view of volume, iso or slices, an array (D, H, W) is 3D and not a batch, and the extent may have
    z0 and z1 too. level is the isosurface's value; opacity is the volume's; clip is (x0, x1, y0, y1, z0, z1)
    and cuts is (x, y, z), as shares of each side; box is the sides' proportions.
    record names a video, such as "run.mp4", which gets a frame for each show and is complete after close().
    transfer is auto, zero-copy, staged or host; device is a CUDA ordinal, or else each array's own.
    reduce says what stands for a block of cells: auto, mean, max or min.
    A window draws only as often as costs the caller about 3% of its time, unless every_frame is set.
    serve is True or a port: browsers then watch at `url`, with no window. serve_host is where it listens.
    In a notebook, displaying a view gives a live widget, and so does View() where there is no display.
    set() changes how the picture looks; the other options are fixed. Any thread may use it.
    """

    def __init__(
        self,
        title: str | None = None,
        *,
        headless: bool = False,
        resolution: tuple[int, int] | None = None,
        view: str = _UNCHOSEN,
        colormap: str = "viridis",
        range: str | Sequence[float] | npt.NDArray[Any] | None = None,
        hud: bool = True,
        every_frame: bool = False,
        transfer: str = "auto",
        graphics: str = "auto",
        device: int | None = None,
        checks: str = "basic",
        reduce: str = "auto",
        serve: bool | int | None = None,
        serve_host: str | None = None,
        scale: str | None = None,
        extent: str | Sequence[float] | None = None,
        label: str | None = None,
        theme: str | None = None,
        profile: str | None = None,
        arrow_scale: float | None = None,
        record: str | os.PathLike[str] | None = None,
        tracer_count: int | None = None,
        tracer_step: float | None = None,
        level: float | None = None,
        opacity: float | None = None,
        clip: str | Sequence[float] | None = None,
        cuts: str | Sequence[float] | None = None,
        box: str | Sequence[float] | None = None,
        camera: str | Sequence[float] | None = None,
        relief: float | None = None,
    ) -> None:
        if not isinstance(title, (str, type(None))):
            raise TypeError(f"the title must be a string, not {type(title).__name__}; arrays go to show()")
        width, height = _options.size("resolution", resolution)
        low, high = _options.colour_range(None if isinstance(range, str) else range)
        ordinal = _options.device(device)
        self._library = _library.load()
        self._listener = Listener()
        self._sliders: dict[str, float] = {}  # as last read, for after the close
        self._recording = record is not None
        self._in_3d = False
        self._set_since_show = False
        if view is _UNCHOSEN and level is not None:
            view = "iso"
        self._skipped: _Skipped | None = None
        self._last: object = None  # the last array that was drawn, in a notebook
        self._turn = threading.RLock()  # so that no other thread draws an old array over a new one
        self._output: _notebook.Output | None = None
        self._size = (width, height) if width else (_notebook.WIDTH, _notebook.HEIGHT)
        self._may_be_displayed = bool(_notebook.shell())
        port = _options.serve(serve)
        for_notebook = not port and not headless and self._may_be_displayed and not _has_display()
        if for_notebook and not importlib.util.find_spec("anywidget"):
            raise Error(
                f"there is no display, and a live view in a notebook needs: {_notebook.INSTALL}",
                "unavailable",
            )
        if for_notebook:
            port, (width, height) = _options.SERVE_LINKS, self._size
        callback = _library.DiagnosticCallback(self._listener)
        desc = _library.ViewDesc(
            title=title.encode() if title else None,
            headless=bool(headless),
            width=width,
            height=height,
            mode=_options.choice("view", view, _VIEWS),
            colormap=colormap.encode(),
            range=(low, high),
            reduce=_options.choice("reduce", reduce, _REDUCTIONS),
            no_hud=not hud,
            every_frame=bool(every_frame),
            graphics=_options.choice("graphics", graphics, _GRAPHICS),
            transfer=_options.choice("transfer", transfer, _TRANSFERS),
            checks=_options.choice("checks", checks, _CHECKS),
            device=ordinal,
            on_diagnostic=callback,
            serve=port,
            serve_host=None if serve_host is None else serve_host.encode(),
        )
        self._address: int = self._library.fsc_view_open_at(desc, c.sizeof(desc), b"View")
        self._listener.conclude(failed=not self._address)
        self._finalizer = weakref.finalize(self, _close, self._library, self._address, callback)
        self._served = bool(port)
        later: dict[str, object] = {
            "scale": scale,
            "extent": extent,
            "label": label,
            "theme": theme,
            "profile": profile,
            "arrow_scale": arrow_scale,
            "tracer_count": tracer_count,
            "tracer_step": tracer_step,
            "level": level,
            "opacity": opacity,
            "clip": clip,
            "cuts": cuts,
            "box": box,
            "camera": camera,
            "relief": relief,
            "view": None if view is _UNCHOSEN else view,
            "range": range if isinstance(range, str) else None,
        }
        try:
            self.set(**{name: value for name, value in later.items() if value is not None})
            if record is not None:
                self._check(self._library.fsc_view_record(self._address, _options.path(record)))
        except BaseException:
            self._finalizer()
            raise
        if port:
            threading.Thread(
                target=_catch_up, args=[weakref.ref(self)], name="fieldscope", daemon=True
            ).start()
        if for_notebook:
            self._display(once_a_cell=True)

    def __setattr__(self, name: str, value: object) -> None:
        """An assignment that looks like an option must not be taken in silence. Subclasses have their own."""
        if type(self) is View and not name.startswith("_") and not callable(getattr(View, name, None)):
            if name in inspect.signature(View).parameters:
                other = f", or call view.set({name}=...)" if name in _SETTINGS else ""
                raise AttributeError(f"{name} cannot be assigned to; pass it as View({name}=...){other}")
            if name not in vars(self):
                warnings.warn(f"a View has no option '{name}'; this changes no picture", stacklevel=2)
        super().__setattr__(name, value)

    def _last_message(self) -> str:
        text = c.create_string_buffer(2048)
        self._library.fsc_view_status(self._address, text, len(text))
        return text.value.decode(errors="replace").removeprefix("fieldscope: ").strip()

    def _check(self, status: int) -> None:
        self._listener.conclude(status != 0, self._last_message, depth=2)

    def _offer(self, layout: _panes.Layout) -> bool:
        self._set_since_show = False
        return bool(self._library.fsc_view_offer_panes_at(self._handle, *layout.arguments(b"show")))

    def _is_paused(self) -> bool:
        return bool(self._library.fsc_view_paused(self._address))

    def _has_failed(self) -> bool:
        return bool(self._library.fsc_view_status(self._handle, None, 0) != 0)

    def _draw_again(self, array: object) -> None:
        layout = _panes.Layout(array, in_3d=self._in_3d)
        if self._skipped and self._skipped.array is array:
            self._skipped = None
        self._remember(array)
        self._library.fsc_view_request_frame(self._handle)
        self._offer(layout)

    def _remember(self, array: object) -> None:
        if self._may_be_displayed:
            self._last, _ = _panes.keep(array)

    def _refresh(self, *, always: bool = False) -> None:
        """Draws the array that was skipped or, if `always`, the last one. It is not the caller's call, so it
        raises nothing: an array that has been freed leaves the picture as it is."""
        if not self._turn.acquire(blocking=False):
            return
        errors = list(self._listener.errors)
        again = always and not self._recording  # where it would be one more frame
        try:
            array = self._skipped.array if self._skipped else self._last if again else None
            if array is not None:
                self._draw_again(array)
        except Exception:
            self._last = None
        finally:
            self._listener.errors = errors
            self._turn.release()

    def _draw_skipped(self) -> None:
        with self._turn:
            skipped = self._skipped
            if not skipped:
                return
            self._draw_again(skipped.array)
        # A window that is lost has drawn the frame off screen, which is all that is needed here.
        self._listener.errors = [error for error in self._listener.errors if error.rule != "unavailable"]
        self._listener.conclude(failed=bool(self._listener.errors))
        if skipped.may_have_changed:
            warnings.warn(
                "the window skipped the last show to save time, so this frame is of that array as it is now. "
                "To draw it at once, use show(array, force=True) or View(every_frame=True)",
                RuntimeWarning,
                stacklevel=3,
            )

    def _warn_of_waiting_settings(self) -> None:
        if self._set_since_show:
            warnings.warn(
                "set() came after the last show, and most settings wait for the next; show the array again",
                RuntimeWarning,
                stacklevel=3,
            )

    @property
    def _handle(self) -> int:
        if not self._finalizer.alive:
            raise Error("this view is closed", "stale-handle")
        return self._address

    @property
    def transfer(self) -> str:
        """The path in use: zero-copy, staged or host."""
        taken = int(self._library.fsc_view_transfer(self._handle))
        if not taken:
            raise Error(self._last_message())
        return _TRANSFERS[taken]

    @property
    def url(self) -> str | None:
        """Where a served view is, with its token; otherwise None."""
        text = c.create_string_buffer(512)
        return text.value.decode() if self._library.fsc_view_url(self._handle, text, len(text)) else None

    def show(self, array: object, *, force: bool = False) -> bool:
        """Draws the array, or a Field, if a frame is due, or if forced. False once the window was closed.
        A dict of titles and arrays or Panes, a list of them, or a batch (N, H, W) gives up to 16 panes."""
        if not force and not self._library.fsc_view_due(self._handle):
            vars(self)["_skipped"] = _Skipped.keep(array)  # most calls end here, so skip __setattr__
            return True
        layout = _panes.Layout(array, in_3d=self._in_3d)
        with self._turn:
            # A served frame was due, though its watcher may be busy by now.
            if force or (self._served and not self._is_paused()):
                self._library.fsc_view_request_frame(self._handle)
            shown = self._offer(layout)
            if shown:
                self._skipped = None
        if shown and self._is_paused():
            shown = self._wait_out_pause(layout)
        failed = not shown and self._has_failed()
        if not any(isinstance(error, BadArgumentError) for error in self._listener.errors):
            self._skipped = None
            self._remember(array)
        self._listener.conclude(failed, self._last_message)
        return shown

    def set(self, **settings: object) -> None:
        """Changes any of title, hud, view, colormap, range, scale, reduce, relief, camera, extent, label,
        theme, profile, arrow_scale, tracer_count, tracer_step, level, opacity, clip, cuts and box. Most wait
        for the next show. None gives a setting its default. They are set in order, so those before one that
        is refused stand."""
        for name, value in settings.items():
            key = name.replace("_", "-").encode()
            self._check(self._library.fsc_view_set(self._handle, key, _options.spelt(name, value)))
            self._set_since_show |= name not in ("title", "hud")
            if name == "view":
                self._in_3d = value in _VIEWS_OF_3D

    def slider(self, name: str, low: float, high: float, value: float | None = None) -> Slider:
        """Adds a slider beside the picture, or sets the one of that name. `value` is `low` by default."""
        key, ends = _options.spelt("name", name), (float(low), float(high))

        def write(value: float) -> None:
            self._check(self._library.fsc_view_slider(self._handle, key, *ends, float(value)))
            self._sliders[name] = float(value)

        write(low if value is None else value)
        return Slider(name, lambda: self._read_slider(name), write)

    def _read_slider(self, name: str) -> float:
        if self._finalizer.alive:
            value = self._library.fsc_view_slider_value(self._address, _options.spelt("name", name))
            self._check(math.isnan(value))
            self._sliders[name] = value
        return self._sliders[name]

    def plot(self, x: SupportsFloat | None = None, /, **values: SupportsFloat) -> None:
        """Appends to the curve of each name, beside the picture: view.plot(loss=0.3), which counts that
        name's values along x, or view.plot(step, loss=0.3)."""
        at = math.nan if x is None else _options.number("x", x)
        numbers = {name: _options.number(name, value) for name, value in values.items()}
        for name, number in numbers.items():
            self._check(self._library.fsc_view_plot(self._handle, _options.spelt("name", name), at, number))

    def _wait_out_pause(self, layout: _panes.Layout) -> bool:
        """Here, because Python cannot interrupt a call into C."""
        while self._is_paused():
            if not self._offer(layout):
                return False
            time.sleep(1 / 120)
        self._library.fsc_view_request_frame(self._handle)  # or the last offer could count as skipped
        return self._offer(layout)

    def hold(self, array: object) -> None:
        """Shows the array until the window is closed. Ctrl+C closes the view."""
        layout = _panes.Layout(array, in_3d=self._in_3d)
        with self._turn:
            self._skipped, self._set_since_show = None, False
            # For the still picture, which is all that an interrupt leaves.
            if self._output and not self._recording:
                self._draw_again(array)
        handle, results, done = self._handle, [], threading.Event()

        def wait() -> None:
            results.append(self._library.fsc_view_hold_panes_at(handle, *layout.arguments(b"hold")))
            done.set()

        if _PER_THREAD_STREAM in layout.streams:  # which only this thread can wait for
            self._library.fsc_view_show_panes_at(handle, *layout.arguments(b"hold"))
        # On another thread, because Python cannot interrupt a call into C.
        threading.Thread(target=wait, daemon=True).start()
        try:
            while not done.wait(0.2):
                pass
        except BaseException:
            self.close()
            raise
        self._listener.conclude(not results[0] and self._finalizer.alive, self._last_message)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the frame of the last show as a PNG."""
        name = _options.path(path)
        self._draw_skipped()
        self._check(self._library.fsc_view_save(self._handle, name))
        self._warn_of_waiting_settings()

    def frame(self) -> npt.NDArray[np.uint8]:
        """The frame of the last show, as (height, width, 3) RGB."""
        self._draw_skipped()
        width, height = c.c_int(), c.c_int()
        pixels = np.empty((0, 0, 3), np.uint8)
        while True:  # once to learn the size, and again if the window is resized meanwhile
            address = pixels.ctypes.data if pixels.size else None
            status = self._library.fsc_view_read(self._handle, address, pixels.size, width, height)
            if width.value == 0 or pixels.shape == (height.value, width.value, 3):
                self._check(status)
                self._warn_of_waiting_settings()
                return pixels
            self._listener.errors.clear()
            pixels = np.empty((height.value, width.value, 3), np.uint8)

    def close(self) -> None:
        """Tears the view down in order. Closing twice does nothing."""
        output, self._output = self._output, None
        if (output or self._served) and self._finalizer.alive:
            self._refresh()
        if output and self._finalizer.alive:
            output.update_still()
            output.close()
        self._skipped = self._last = None
        try:
            # A view that a fork has inherited has no path, and is the parent's to finish.
            if (
                (self._sliders or self._recording)
                and self._finalizer.alive
                and self._library.fsc_view_transfer(self._address)
            ):
                for name in self._sliders:
                    self._read_slider(name)
                self._check(self._library.fsc_view_record(self._address, None))
        finally:
            self._finalizer()

    def _open_link(self) -> int:
        link: int = self._library.fsc_link_open(self._handle)
        self._listener.conclude(not link, self._last_message)
        return link

    def _still(self) -> bytes | None:
        """The last frame as a PNG, if there is one."""
        with self._turn, tempfile.TemporaryDirectory() as folder, contextlib.suppress(Error, OSError):
            path, errors = Path(folder, "still.png"), list(self._listener.errors)
            if self._last is not None:
                self._library.fsc_view_save(self._handle, os.fsencode(path))
            self._listener.errors = errors
            return path.read_bytes()
        return None

    def _display(self, *, once_a_cell: bool) -> None:
        self._output = self._output or _notebook.Output(self, self._size)
        self._output.display(once_a_cell=once_a_cell)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not _notebook.shell() or not self._finalizer.alive or os.name == "nt":
            print(repr(self))
        elif importlib.util.find_spec("anywidget"):
            self._display(once_a_cell=False)
        else:
            self._refresh()
            display(_notebook.still_bundle(self._still()), raw=True)  # type: ignore[no-untyped-call]
            warnings.warn(f"this is a still picture; a live one needs: {_notebook.INSTALL}", stacklevel=2)

    def __enter__(self) -> View:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
