"""A field's array, lent to NumPy, PyTorch, CuPy or JAX."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import numpy.typing as npt

from fieldscope import _arrays, _library

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class FieldArray:
    """One quantity of a Field as it was when it was asked for: float32, of shape (H, W) or (D, H, W).

    numpy.asarray makes a copy on the host. from_dlpack, in any library, makes none. The memory lasts as long
    as this object or anything made from it, whatever becomes of the field. Writing to a channel or an input
    changes the field, until the field next changes any of its kind; the field then moves on to other memory.
    """

    dtype = np.dtype(np.float32)

    def __init__(self, loan: int, layout: _library.Array, ordinal: int, check: Callable[[int], None]) -> None:
        self._loan, self._layout, self._ordinal, self._check = loan, layout, ordinal, check
        self._width: int = layout.width
        # Not at exit, where another library's array may still be in use.
        weakref.finalize(self, _library.load().fsc_loan_return, loan).atexit = False  # type: ignore[misc]

    @property
    def ndim(self) -> int:
        return 3 if self._layout.depth else 2

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._layout.depth, self._layout.height, self._layout.width)[-self.ndim :]

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes. Rows are padded unless the width is a multiple of 32, or of 4 under 256."""
        return (self._layout.layer_stride, self._layout.row_stride, self._layout.element_stride)[-self.ndim :]

    def __repr__(self) -> str:
        place = "the host" if self._ordinal < 0 else f"CUDA device {self._ordinal}"
        return f"<fieldscope.FieldArray of shape {self.shape} on {place}; numpy.asarray gives its values>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a NumPy array."""
        return np.asarray, (np.asarray(self),)

    def _fieldscope_layout(self) -> tuple[_library.Array, object]:
        return self._layout, self

    def _interface(self) -> dict[str, Any]:
        data = (self._layout.data, False)
        return {
            "version": 3,
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "data": data,
        }

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy gets a copy of a field's array; from_dlpack makes none")
        values = np.empty((*self.shape[:-1], self._width), self.dtype)
        self._check(_library.load().fsc_loan_read(self._loan, values.ctypes.data, values.size))
        if self._width < self.shape[-1]:
            values = np.pad(values, [(0, 0)] * (self.ndim - 1) + [(0, self.shape[-1] - self._width)])
        return values.astype(dtype or self.dtype, copy=False)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._ordinal < 0:
            raise AttributeError("this field computes on the CPU, so its arrays are not on a GPU")
        return self._interface()

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self._ordinal < 0 else (_DLPACK_CUDA, self._ordinal)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        del stream  # the field's work has finished, so any stream may use the array
        own_place = dl_device is None or tuple(dl_device) == self.__dlpack_device__()
        if not own_place and (copy is False or dl_device is None or dl_device[0] != _DLPACK_CPU):
            raise BufferError(f"this array is on DLPack's device {self.__dlpack_device__()}")
        if copy and own_place and self._ordinal >= 0:
            raise BufferError("take this array without copy=True, and then copy the result")
        # NumPy makes the capsule, and holds this object until its taker is done. It never reads the memory.
        holder = SimpleNamespace(__array_interface__=self._interface(), owner=self)
        values = np.asarray(holder if own_place and not copy else self)
        if self._ordinal < 0 or not own_place:
            versioned = max_version and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
            return values.__dlpack__(max_version=max_version) if versioned else values.__dlpack__()
        capsule = values.__dlpack__()
        tensor = _arrays.tensor_in(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule

    def padded(self) -> FieldArray:
        """The same memory with each row's padding as more columns, for JAX, which takes only dense arrays:
        jax.numpy.from_dlpack(array.padded())[..., :width]. The padding's values mean nothing."""
        wide = object.__new__(FieldArray)
        vars(wide).update(vars(self), _owner=self, _layout=_library.Array.from_buffer_copy(self._layout))
        wide._layout.width = self._layout.row_stride // self._layout.element_stride
        return wide
