"""Checks a View's or a Field's options, and turns them into the C library's values."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fieldscope._errors import BadArgumentError

SERVE_LINKS = -1
# What a setting of None stands for.
_DEFAULTS = {
    "extent": "none",
    "label": "",
    "scale": "linear",
    "theme": "dark",
    "profile": "off",
    "arrow_scale": "auto",
    "tracer_count": "auto",
    "tracer_step": "auto",
    "level": "auto",
    "opacity": "1",
    "clip": "0:1,0:1,0:1",
    "cuts": "0.5,0.5,0.5",
    "box": "auto",
    "camera": "24,38,1",
    "relief": "0.14",
    "view": "surface",
    "colormap": "viridis",
    "reduce": "auto",
    "title": "",
}


def bad_argument(message: str) -> BadArgumentError:
    return BadArgumentError(message, "bad-argument")


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise bad_argument(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def _pair(name: str, value: Any, convert: Callable[[Any], Any]) -> tuple[Any, ...]:
    """Two numbers, from a sequence or from any library's array."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise bad_argument(f"{name} must be two numbers, not {value!r}") from None
    return convert(first), convert(second)


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, (tuple, list)) and not value)


def size(name: str, value: object) -> tuple[int, int]:
    if _is_unset(value):
        return 0, 0
    width, height = _pair(name, value, operator.index)
    if not (0 < width < 2**31 and 0 < height < 2**31):
        raise bad_argument(f"{name} must be a positive width and height, not {value}")
    return width, height


def field_size(value: Any) -> tuple[int, int, int]:
    """The depth is 0 in 2D."""
    if not hasattr(value, "__len__") or len(value) != 3:
        return *size("size", value), 0
    depth = operator.index(value[2])
    if not 0 < depth < 2**31:
        raise bad_argument(f"size must be a positive width, height and depth, not {value}")
    return *size("size", (value[0], value[1])), depth


def device(ordinal: int | None) -> int:
    if ordinal is not None and not 0 <= ordinal < 2**16:
        raise bad_argument(f"device must be a CUDA ordinal, not {ordinal}")
    return 0 if ordinal is None else ordinal + 1


def path(value: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(value)
    if b"\0" in name:
        raise bad_argument(f"a file's name cannot hold a null character: {value!r}")
    return name


def number(name: str, value: Any) -> float:
    """From any library's array of one element too."""
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise bad_argument(f"{name} must be one real number: {error}") from error


def colour_range(value: object) -> tuple[float, float]:
    if _is_unset(value):
        return 0, 0
    low, high = _pair("range", value, float)
    if not -math.inf < low < high < math.inf:
        raise bad_argument(f"range must be finite and rising, not {value}")
    return low, high


def serve(value: object) -> int:
    if value is None or isinstance(value, bool):
        return int(bool(value))
    port = operator.index(value) if hasattr(value, "__index__") else -1
    if not 0 <= port < 2**16:
        raise bad_argument(f"serve must be True, or a port from 0 to 65535, not {value!r}")
    return port + 1


def spelt(name: str, value: Any) -> bytes:
    """A setting of a view, as the command line has it."""
    if isinstance(value, str):
        text = value
    elif name == "hud":
        text = "on" if value else "off"
    elif name == "range":
        text = "auto" if _is_unset(value) else "{!r}:{!r}".format(*colour_range(value))
    elif value is None and name in _DEFAULTS:
        text = _DEFAULTS[name]
    elif name in ("extent", "clip"):
        ends = [repr(float(number)) for number in np.ravel(value)]
        text = ",".join(":".join(ends[first : first + 2]) for first in range(0, len(ends), 2))
    elif name in ("camera", "relief", "cuts", "box", "level", "opacity"):
        text = ",".join(repr(float(number)) for number in np.ravel(value))
    else:
        text = str(value)
    return text.replace("\0", " ").encode(errors="replace")
