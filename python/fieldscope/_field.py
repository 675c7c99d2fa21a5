"""The Field class."""

from __future__ import annotations

import ctypes as c
import itertools
import operator
import os
import time
import warnings
import weakref
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np

from fieldscope import _arrays, _library, _options
from fieldscope._errors import Error, Listener, UnknownNameError
from fieldscope._loan import FieldArray

# In the order of the C enumerations.
_BOUNDARIES = ("periodic", "clamp")
_COMPUTES = ("auto", "cuda", "cpu")
_KINDS = ("channel", "input", "quantity", "parameter", "measure or probe")
_ARRAY_SIZE = c.sizeof(_library.Array)
_MOST_STEPS = 10**12
_CALL_SECONDS = 0.05  # of stepping, between chances for Ctrl+C
_WHOLE_PASSES = 24  # steps, at any depth of fusion


def _encode(name: object) -> bytes:
    if not isinstance(name, str) or "\0" in name:
        raise TypeError(f"a name must be plain text, not {name!r}")
    return name.encode()


def _starts(
    init: Mapping[str, object] | None, *, in_3d: bool
) -> tuple[c.Array[_library.Start], list[object]]:
    """The starts, and what must be kept for as long as they are in use."""
    if not isinstance(init, (Mapping, type(None))):
        raise TypeError(
            f"init must map names to arrays or files, as in {{'u': array}}, not {type(init).__name__}"
        )
    starts, owners = [], []
    for name, value in (init or {}).items():
        if isinstance(value, (str, os.PathLike)):
            starts.append(_library.Start(_encode(name), None, _options.path(value)))
        else:
            layout, owner = _arrays.describe(value, in_3d=in_3d)
            starts.append(_library.Start(_encode(name), c.pointer(layout)))
            owners.append(owner)
    return (_library.Start * len(starts))(*starts), owners


def _close(library: c.CDLL, handle: int, _callback: object) -> None:
    """Holds on to the callback for as long as the library can call it."""
    library.fsc_field_close(handle)


class _Parameters(MutableMapping[str, float]):
    __slots__ = ("_field",)  # so that params.name = value is refused, and not taken in silence

    def __init__(self, field: Field) -> None:
        self._field = field

    def __getitem__(self, name: str) -> float:
        field, value = self._field, c.c_double()
        field._check(
            field._library.fsc_field_get_parameter(field._handle, field._known(name, "parameter"), value)
        )
        return float(str(np.float32(value.value)))  # so that 0.2 comes back as 0.2

    def __setitem__(self, name: str, value: float) -> None:
        field = self._field
        known = field._known(name, "parameter")
        field._check(field._library.fsc_field_set_parameter(field._handle, known, float(value)))

    def __delitem__(self, name: str) -> None:
        raise TypeError("a field's parameters are those of its file, and cannot be removed")

    def __iter__(self) -> Iterator[str]:
        return iter(self._field._names["parameter"])

    def __len__(self) -> int:
        return len(self._field._names["parameter"])

    def __repr__(self) -> str:
        return repr(dict(self))


class Field:
    """An equation and its state, on the GPU if there is one. It needs no display and no graphics context.

    source is a built-in field's name or a .field file. size is (width, height) or (width, height, depth),
    and arrays' shapes are the reverse. init gives channels and inputs their starts, as arrays of any library
    or as files.
    boundary is periodic or clamp; resume is a checkpoint; compute is auto, cuda or cpu; device is a CUDA
    ordinal, or else that of the starts. Any thread may use it.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        size: tuple[int, ...] | None = None,
        *,
        params: Mapping[str, float] | None = None,
        init: Mapping[str, object] | None = None,
        boundary: str | None = None,
        seed: int = 0,
        resume: str | os.PathLike[str] | None = None,
        compute: str = "auto",
        device: int | None = None,
    ) -> None:
        width, height, depth = _options.field_size(size)
        if not 0 <= operator.index(seed) < 2**32:
            raise _options.bad_argument(f"seed must be from 0 to {2**32 - 1}, not {seed}")
        starts, _owners = _starts(init, in_3d=depth > 0 or not width)
        if device is None and compute != "cpu":
            ordinals = (_arrays.cuda_ordinal(value) for value in (init or {}).values())
            device = next((ordinal for ordinal in ordinals if ordinal is not None), None)
        given = [_library.Parameter(_encode(name), float(value)) for name, value in (params or {}).items()]
        self._library = _library.load()
        self._listener = Listener()
        callback = _library.DiagnosticCallback(self._listener)
        desc = _library.FieldDesc(
            source=None if source is None else _options.path(source),
            width=width,
            height=height,
            depth=depth,
            boundary=0 if boundary is None else 1 + _options.choice("boundary", boundary, _BOUNDARIES),
            seed=seed,
            parameters=(_library.Parameter * len(given))(*given),
            parameter_count=len(given),
            starts=starts,
            start_count=len(starts),
            resume=None if resume is None else _options.path(resume),
            compute=_options.choice("compute", compute, _COMPUTES),
            device=_options.device(device),
            on_diagnostic=callback,
        )
        self._address: int = self._library.fsc_field_open_at(desc, c.sizeof(desc), _ARRAY_SIZE, b"Field")
        self._listener.conclude(failed=not self._address)
        self._finalizer = weakref.finalize(self, _close, self._library, self._address, callback)
        self._names = {kind: self._list(place) for place, kind in enumerate(_KINDS)}
        self._init = {name: value for name, value in (init or {}).items() if name in self.channels}
        self._steps_a_call = 1
        for line in self._info().warnings.decode(errors="replace").splitlines():
            warnings.warn(line, RuntimeWarning, stacklevel=2)

    def _list(self, kind: int) -> tuple[str, ...]:
        names = (self._library.fsc_field_name(self._address, kind, index) for index in itertools.count())
        return tuple(name.decode() for name in itertools.takewhile(bool, names))

    @property
    def _handle(self) -> int:
        if not self._finalizer.alive:
            raise Error("this field is closed", "stale-handle")
        return self._address

    def _check(self, status: int) -> None:
        self._listener.conclude(status != 0, depth=2)

    def _info(self) -> _library.FieldInfo:
        info = _library.FieldInfo()
        self._check(self._library.fsc_field_query_at(self._handle, info, c.sizeof(info)))
        return info

    def _known(self, name: str, *kinds: str) -> bytes:
        names = [each for kind in kinds for each in self._names[kind]]
        if not isinstance(name, str) or name not in names:
            listed = ", ".join(names) or "none"
            raise UnknownNameError(
                f"{self.name} has no {' or '.join(kinds)} {name!r}; it has {listed}", "bad-argument"
            )
        return name.encode()

    @property
    def name(self) -> str:
        return str(self._info().name.decode(errors="replace"))

    @property
    def size(self) -> tuple[int, ...]:
        """(width, height), or (width, height, depth)"""
        info = self._info()
        return (info.width, info.height, info.depth) if info.depth else (info.width, info.height)

    @property
    def steps(self) -> int:
        """The steps done so far."""
        return int(self._info().steps)

    @property
    def boundary(self) -> str:
        return _BOUNDARIES[int(self._info().boundary) - 1]

    @property
    def seed(self) -> int:
        return int(self._info().seed)

    @property
    def compute(self) -> str:
        """Where it runs: cuda or cpu."""
        return _COMPUTES[int(self._info().compute)]

    @property
    def fusion_depth(self) -> int:
        """The most steps in one pass over memory; 0 if each stage takes a pass of its own."""
        return int(self._info().fusion_depth)

    @property
    def params(self) -> MutableMapping[str, float]:
        """The parameters, which can be set."""
        return _Parameters(self)

    @property
    def channels(self) -> tuple[str, ...]:
        return self._names["channel"]

    @property
    def inputs(self) -> tuple[str, ...]:
        return self._names["input"]

    @property
    def measures(self) -> dict[str, float]:
        """Every MEASURE and PROBE of the present state."""
        return {name: self.measure(name) for name in self._names["measure or probe"]}

    def measure(self, name: str) -> float:
        """One MEASURE or PROBE of the present state."""
        value = c.c_double()
        self._check(
            self._library.fsc_field_measure(self._handle, self._known(name, "measure or probe"), value)
        )
        return value.value

    def step(self, steps: int = 1) -> None:
        """Ctrl+C stops it between two steps, and `steps` then tells how far it came."""
        left = operator.index(steps)
        if not 0 <= left <= _MOST_STEPS:
            raise _options.bad_argument(f"steps must be from 0 to {_MOST_STEPS}, not {steps}")
        while left:  # in short calls, because Python cannot interrupt one into C
            now, started = min(left, self._steps_a_call), time.perf_counter()
            self._check(self._library.fsc_field_step(self._handle, now))
            fitting = min(int(now * _CALL_SECONDS / max(time.perf_counter() - started, 1e-6)), 64 * now)
            self._steps_a_call = fitting - fitting % _WHOLE_PASSES or max(fitting, self.fusion_depth, 1)
            left -= now

    def reset(self, init: Mapping[str, object] | None = None) -> None:
        """Goes back to step 0. Without `init`, the channels' first starts are read again, as they are now.
        Parameters stay, and so do inputs that were given."""
        starts, _owners = _starts(self._init if init is None else init, in_3d=len(self.size) == 3)
        self._check(
            self._library.fsc_field_reset_at(self._handle, starts, len(starts), _ARRAY_SIZE, b"reset")
        )

    def _borrow(self, name: bytes | None) -> FieldArray:
        layout = _library.Array()
        loan = self._library.fsc_field_borrow_at(self._handle, name, layout, _ARRAY_SIZE)
        self._check(not loan)
        listener = self._listener  # and not the field, which a loan must not keep open
        return FieldArray(loan, layout, self._info().device, lambda status: listener.conclude(status != 0))

    def _fieldscope_layout(self) -> tuple[_library.Array, object]:
        return self._borrow(None)._fieldscope_layout()

    def __getitem__(self, name: str) -> FieldArray:
        """A channel, an input, a LET or a SHOW."""
        return self._borrow(self._known(name, "quantity"))

    def __setitem__(self, name: str, array: Any) -> None:
        """Copies an array of the field's shape into a channel or an input, or fills that with a number."""
        known = self._known(name, "channel", "input")
        if np.isscalar(array):
            array = np.broadcast_to(array, self.size[::-1])
        layout, _owner = _arrays.describe(array, in_3d=len(self.size) == 3)
        self._check(self._library.fsc_field_write_at(self._handle, known, layout, _ARRAY_SIZE, b"Field"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names["quantity"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint, for `resume` here or the program's --resume."""
        kept_as = c.create_string_buffer(4096)
        self._check(self._library.fsc_field_save(self._handle, _options.path(path), kept_as, len(kept_as)))
        if kept_as.value:
            kept = os.fsdecode(kept_as.value)
            text = f"{os.fspath(path)} held a later step or other work, which is kept as {kept}"
            warnings.warn(text, RuntimeWarning, stacklevel=2)

    def close(self) -> None:
        """Arrays that were taken from it stay valid. Closing twice does nothing."""
        self._init = {}
        self._finalizer()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Field cannot be copied or pickled; save() it, and open another with resume=")

    def __repr__(self) -> str:
        if not self._finalizer.alive:
            return "<fieldscope.Field, closed>"
        size = "x".join(map(str, self.size))
        return f"<fieldscope.Field {self.name}, {size} on {self.compute}, step {self.steps}>"

    def __enter__(self) -> Field:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
