"""The Slider class."""

from __future__ import annotations

from collections.abc import Callable


class Slider:
    """What View.slider gives. Read `value` whenever you need it; assigning to it moves the slider."""

    __slots__ = ("_read", "_write", "name")

    def __init__(self, name: str, read: Callable[[], float], write: Callable[[float], None]) -> None:
        self.name, self._read, self._write = name, read, write

    @property
    def value(self) -> float:
        return self._read()

    @value.setter
    def value(self, value: float) -> None:
        self._write(value)

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"<Slider {self.name!r} at {self.value:g}>"
