"""What show() takes: an array, a batch, or several arrays with their titles and settings."""

from __future__ import annotations

import contextlib
import ctypes as c
import dataclasses
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fieldscope import _arrays, _library, _options

MOST_PANES = 16
_COPIED_BYTES = 256 << 10  # a copy of this much takes about 10 microseconds
_MOST_COMPONENTS = 4  # a last axis this short is of colours or of a vector, and no row of a picture
_FEWEST_POINTS = 100  # that an array with so few columns is taken to be more likely than a picture
_SETTINGS = ("colormap", "range", "scale", "label")
_COMPANIONS = {
    "arrows": ("arrow_x", "arrow_y"),
    "tracers": ("tracer_x", "tracer_y"),
    "height": ("height",),
    "mask": ("mask",),
}


@dataclasses.dataclass(frozen=True, eq=False)
class Pane:
    """An array with settings of its own, spelt as for View. Those that are None are the view's.
    kind is scalar, volume for (D, H, W), or rgb, vector or points, with the components along the first or the
    last axis. The rest are of the array's size. arrows and tracers are vector fields for the flat view:
    (x, y), or one array of shape (H, W, 2). height raises the surface that the array colours. Cells are blank
    where mask is not 0."""

    array: object
    colormap: str | None = None
    range: str | Sequence[float] | None = None
    scale: str | None = None
    label: str | None = None
    arrows: Any = None
    tracers: Any = None
    height: Any = None
    mask: Any = None
    kind: str | None = None


def _is_list_of_panes(shown: object) -> bool:
    """And not one array, as a list of rows."""
    if not isinstance(shown, (list, tuple)) or not shown:
        return False
    first = shown[0]
    is_ours = isinstance(first, Pane) or hasattr(first, "_fieldscope_layout")
    shape = getattr(first, "shape", ())
    return (
        is_ours
        or len(shape) > 1
        or (len(shape) == 1 and any(getattr(item, "shape", shape) != shape for item in shown))
    )


def _named(shown: object) -> list[tuple[str, object]] | None:
    if isinstance(shown, Mapping):
        return [(str(title), item) for title, item in shown.items()]
    if isinstance(shown, (list, tuple)) and _is_list_of_panes(shown):
        return [(f"[{place}]", item) for place, item in enumerate(shown)]
    return None


def keep(shown: object, room: int = _COPIED_BYTES) -> tuple[object, bool]:
    """The same to show later, and whether it is a copy. Only small NumPy arrays are copied."""
    if isinstance(shown, np.ndarray):
        return (shown.copy(), True) if shown.nbytes <= room else (shown, False)
    if isinstance(shown, Pane):
        array, copied = keep(shown.array, room)
        return dataclasses.replace(shown, array=array), copied and all(
            getattr(shown, name) is None for name in _COMPANIONS
        )
    if not (named := _named(shown)):
        return shown, False
    kept = {title: keep(item, room // len(named)) for title, item in named}
    return {title: item for title, (item, _) in kept.items()}, all(copied for _, copied in kept.values())


def _split(batch: _arrays.Batch, kind: str | None) -> list[_library.Array]:
    count, shape = batch.length, batch.shape
    kind = "volume" if batch.first.depth else kind
    if kind is None and not batch.kind and count > 1 and batch.first.width <= _MOST_COMPONENTS:
        raise ValueError(
            f"an array of shape {shape} may be colours, vectors or a batch. Say which, as "
            "Pane(a, kind='rgb'), 'vector' or 'scalar', or show one part, as a[..., 0]"
        )
    if (
        kind is None
        and not batch.kind
        and 2 <= batch.first.width <= _MOST_COMPONENTS < _FEWEST_POINTS <= batch.first.height
    ):
        warnings.warn(
            f"an array of shape {shape} is shown as a narrow picture. Say Pane(a, kind='points') if its "
            "rows are points, and otherwise kind='scalar'",
            stacklevel=1,
        )
    if count > MOST_PANES:
        raise ValueError(
            f"a batch of shape {shape} has more than the {MOST_PANES} panes of a picture; "
            f"show a[:{MOST_PANES}], or one slice, as a[{count // 2}]"
            + (
                ""
                if kind not in (None, "scalar") or batch.kind
                else ". For a volume, use view='volume' or Pane(a, kind='volume')"
            )
        )
    arrays = [_library.Array.from_buffer_copy(batch.first) for _ in range(count)]
    for place, array in enumerate(arrays):
        array.data = (array.data or 0) + place * batch.stride
    return arrays


def _components(arrows: Any) -> tuple[object, object]:
    if isinstance(arrows, (tuple, list)) and len(arrows) == 2:
        return arrows[0], arrows[1]
    shape = tuple(getattr(arrows, "shape", ()))
    if len(shape) != 3 or (shape[0] == 2) == (shape[2] == 2):
        raise ValueError(
            "it must be (x, y), or one array that is either (H, W, 2) or (2, H, W), "
            f"not {shape or type(arrows).__name__}"
        )
    return (arrows[0], arrows[1]) if shape[0] == 2 else (arrows[..., 0], arrows[..., 1])


@contextlib.contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        if not what:
            raise
        raise (TypeError if isinstance(error, TypeError) else ValueError)(f"{what}: {error}") from error


class Layout:
    """The panes as the library takes them. It keeps their arrays alive."""

    def __init__(self, shown: object, *, in_3d: bool = False) -> None:
        self._in_3d = in_3d
        self._owners: list[object] = []
        self.streams: set[int | None] = set()
        named = _named(shown)
        panes = [
            pane
            for title, item in ([("", shown)] if named is None else named)
            for pane in self._describe(title, item)
        ]
        if not 1 <= len(panes) <= MOST_PANES:
            doubled = "; a complex array takes two" if any(p.kind == _arrays.PHASE for p in panes) else ""
            raise ValueError(f"a picture has 1 to {MOST_PANES} panes, not {len(panes)}{doubled}")
        self._owners.append(panes)
        self._panes = (_library.Pane * len(panes))(*panes)

    def _describe(self, title: str, item: object) -> list[_library.Pane]:
        pane = item if isinstance(item, Pane) else Pane(item)
        settings = {
            name: _options.spelt(name, getattr(pane, name))
            for name in _SETTINGS
            if getattr(pane, name) is not None
        }
        with _blaming(f"pane '{title}'" if title else ""):
            batch, owner = _arrays.describe_batch(pane.array, pane.kind, in_3d=self._in_3d)
            arrays = _split(batch, pane.kind)
            shared = self._describe_companions(pane, in_3d=batch.first.depth > 0)
        self._owners.append(owner)
        self.streams.add(batch.first.stream)
        shared |= {name: getattr(batch, name) for name in ("components", "component_stride", "were_integers")}
        # The settings of a complex array are its magnitude's.
        aspects = [("", batch.kind, settings)]
        if batch.kind == _arrays.MAGNITUDE:
            aspects = [("magnitude", _arrays.MAGNITUDE, settings), ("phase", _arrays.PHASE, {})]
        titles = [title] if len(arrays) == 1 else [f"{title}[{place}]" for place in range(len(arrays))]
        return [
            _library.Pane(
                c.pointer(array),
                _options.spelt("title", ", ".join(filter(None, [own, aspect]))),
                kind=kind,
                **said,
                **shared,
            )
            for array, own in zip(arrays, titles)
            for aspect, kind, said in aspects
        ]

    def _describe_companions(self, pane: Pane, *, in_3d: bool) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for name, parts in _COMPANIONS.items():
            if (given := getattr(pane, name)) is None:
                continue
            with _blaming(name):
                described = [
                    _arrays.describe(part, in_3d=in_3d)
                    for part in (_components(given) if len(parts) == 2 else [given])
                ]
            self._owners.append(described)
            self.streams |= {array.stream for array, _ in described}
            members |= {part: c.pointer(array) for part, (array, _) in zip(parts, described)}
        return members

    def arguments(self, where: bytes) -> tuple[Any, ...]:
        """What follows the view, in each of the library's calls for panes."""
        return self._panes, len(self._panes), c.sizeof(_library.Pane), c.sizeof(_library.Array), where
