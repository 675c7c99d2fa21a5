"""Describes another library's array to libfieldscope, without copying it."""

from __future__ import annotations

import contextlib
import ctypes as c
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fieldscope._library import Array

_TYPE_ORDER = ("f4", "f8", "f2", "i4", "u1", "bfloat16", "i1", "i2", "u2", "u4", "i8", "u8")  # of fsc_type
_TYPES = {code: place for place, code in enumerate(_TYPE_ORDER)} | {"b1": _TYPE_ORDER.index("u1")}
_COMPLEX_PARTS = {"c4": "f2", "c8": "f4", "c16": "f8"}
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 4: "bfloat", 5: "c", 6: "b"}
_DLPACK_CUDA_DEVICES = (2, 13)  # device and managed memory
_NOT_A_PICTURE = "an array must have 1 or 2 dimensions and not be empty; this has shape {}"
_LEGACY_STREAM = 1  # in DLPack, the CUDA array interface and the driver alike


# A NaN that is drawn as missing data: FSC_MISSING_BITS of view.h.
MISSING = float(np.array(0x7FC0D1E5, np.uint32).view(np.float32))

# For each kind: its place in fsc_kind, the axes of one picture, its possible components, and its shapes.
_KINDS = {
    "rgb": (1, 3, (3, 4), "(H, W, 3 or 4) or (3 or 4, H, W)"),
    "vector": (2, 3, (2,), "(H, W, 2) or (2, H, W)"),
    "points": (3, 2, (2, 3, 4), "(N, 2 to 4) or (2 to 4, N)"),
}
MAGNITUDE, PHASE = 4, 5


class Strided(NamedTuple):
    """An array of any shape. Each axis is a length and a stride in bytes."""

    address: int
    axes: list[tuple[int, int]]
    code: str
    stream: int | None


class Batch(NamedTuple):
    """Arrays that are alike, `stride` bytes apart."""

    first: Array
    length: int = 1
    stride: int = 0
    shape: tuple[int, ...] = ()
    kind: int = 0
    components: int = 1
    component_stride: int = 0
    were_integers: bool = False


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


_capsule_pointer = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))


def tensor_in(capsule: object) -> DLTensor:
    return DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))


def _layout(
    address: int, shape: Sequence[int], strides: Sequence[int] | None, code: str, stream: int | None
) -> Strided:
    """Strides are in bytes, or None for C order."""
    if code not in _TYPES and code not in _COMPLEX_PARTS:
        raise TypeError(
            f"a GPU array of type '{code}' cannot be used; convert it to float32 "
            "(float64, float16, bfloat16, complex, integers and bool also work)"
        )
    if strides is None:
        size = 2 if code == "bfloat16" else int(code[1:])
        strides = [size * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
    return Strided(address, list(zip(shape, strides)), code, stream)


def _take_components(array: Strided, kind: str) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """The axes of one component, and the axis of the components. The last one wins where either could be."""
    _, dimensions, counts, shapes = _KINDS[kind]
    axes = list(array.axes)
    if array.code in _COMPLEX_PARTS:
        raise TypeError(f"kind '{kind}' takes real numbers; complex ones are shown as magnitude and phase")
    for place in (-1, -dimensions) if len(axes) in (dimensions, dimensions + 1) else ():
        if axes[place][0] in counts:
            components = axes.pop(place)
            return [*axes[:-1], (1, 0), axes[-1]] if kind == "points" else axes, components
    shape = tuple(length for length, _ in array.axes)
    raise ValueError(f"kind '{kind}' takes {shapes}, or a batch of those; this has shape {shape}")


def _as_volumes(array: Strided) -> Batch:
    shape = tuple(length for length, _ in array.axes)
    if array.code in _COMPLEX_PARTS:
        raise TypeError("a 3D array must hold real numbers; take abs() of complex ones")
    axes = list(array.axes)
    while len(axes) > 4 and axes[0][0] == 1:
        del axes[0]
    if len(axes) not in (3, 4) or 0 in shape:
        raise ValueError(f"a volume is (D, H, W), or a batch of those, and not empty; this has shape {shape}")
    (length, stride), (depth, on), (height, down), (width, across) = [(1, 0), *axes][-4:]
    first = Array(
        array.address, width, height, _TYPES[array.code], True, down, across, array.stream, depth, on
    )
    return Batch(first, length, stride, shape)


def _as_batch(array: Strided, kind: str | None, *, of_bytes: bool) -> Batch:
    shape, axes, code = tuple(length for length, _ in array.axes), list(array.axes), array.code
    if kind is None and of_bytes and len(shape) in (3, 4) and shape[-1] in (3, 4) and shape[-2] > 4:
        kind = "rgb"  # as every image library has it
    place, components = 0, (1, 0)
    if kind in _KINDS:
        place, (axes, components) = _KINDS[kind][0], _take_components(array, kind)
    elif code in _COMPLEX_PARTS:
        place, components, code = MAGNITUDE, (2, int(code[1:]) // 2), _COMPLEX_PARTS[code]
    while len(axes) > 2 and kind not in _KINDS and (single := next((a for a in axes if a[0] == 1), None)):
        axes.remove(single)
    if len(axes) == 4 and min(axes[1][0], axes[3][0]) <= 4:
        raise ValueError(f"{_NOT_A_PICTURE.format(shape)}. For a batch of images, use Pane(a, kind='rgb')")
    if len(axes) not in (1, 2, 3) or 0 in shape:
        raise ValueError(_NOT_A_PICTURE.format(shape))
    (length, stride), (height, down), (width, across) = [(1, 0), (1, 0), *axes][-3:]
    first = Array(array.address, width, height, _TYPES[code], True, down, across, array.stream)
    return Batch(first, length, stride, shape, place, *components)


def _library_of(source: Any, module: str, class_name: str) -> Any:
    """That module, if the array is of its class; otherwise None. It imports nothing."""
    library = sys.modules.get(module)
    return library if isinstance(source, getattr(library, class_name, ())) else None


def _on_its_device(source: Any) -> Any:
    """A context in which the array's device is current. These libraries export the current one's streams."""
    if (torch := _library_of(source, "torch", "Tensor")) and source.is_cuda:
        return torch.cuda.device(source.device)
    if warp := _library_of(source, "warp", "array"):
        return warp.ScopedDevice(source.device)
    return source.device if _library_of(source, "cupy", "ndarray") else contextlib.nullcontext()


def _from_dlpack(source: Any) -> tuple[Strided, object]:
    # The producer orders its work before the stream that we name, and the library then waits for that stream.
    capsule = source.__dlpack__(stream=_LEGACY_STREAM)
    tensor = tensor_in(capsule)
    size, kind = tensor.bits // 8, _DLPACK_KINDS.get(tensor.code, "unknown")
    code = f"{kind}{size if len(kind) == 1 else tensor.bits}" + (
        f"x{tensor.lanes}" if tensor.lanes > 1 else ""
    )
    strides = [size * stride for stride in tensor.strides[: tensor.ndim]] if tensor.strides else None
    shape = tensor.shape[: tensor.ndim] if tensor.ndim else []
    return _layout((tensor.data or 0) + tensor.byte_offset, shape, strides, code, _LEGACY_STREAM), capsule


def _from_cuda_interface(interface: dict[str, Any]) -> Strided:
    if interface.get("mask") is not None:
        raise ValueError("a masked GPU array cannot be used; give its mask as Pane(data, mask=mask)")
    order, code = interface["typestr"][0], interface["typestr"][1:]
    code = order + code if order == ">" else code
    return _layout(
        interface["data"][0], interface["shape"], interface.get("strides"), code, interface.get("stream")
    )


def _to_numpy(source: Any) -> np.ndarray[Any, Any]:
    """Number types that NumPy lacks, such as bfloat16, become float32."""
    if _library_of(source, "torch", "Tensor") and source.is_floating_point():
        source = source if str(source.dtype).endswith(("float32", "float64")) else source.float()
    known_to_numpy = hasattr(source, "__array__") or hasattr(source, "__array_interface__")
    only_dlpack = hasattr(source, "__dlpack__") and not known_to_numpy
    values = np.from_dlpack(source) if only_dlpack else np.asanyarray(source)
    if values.dtype == np.uint16 and getattr(getattr(source, "dtype", None), "__name__", "") == "bfloat16":
        return (values.astype(np.uint32) << 16).view(np.float32)  # Warp hands out the bare bits
    if values.dtype.kind == "V" and np.can_cast(values.dtype, np.float32):  # as JAX's types can be
        return values.astype(np.float32)
    return values


def _from_host(source: Any) -> tuple[Strided, object]:
    values = _to_numpy(source)
    if values.dtype.kind not in "fiubc":
        given = values.dtype if isinstance(source, (np.ndarray, list, tuple)) else type(source).__name__
        raise TypeError(f"an array must hold numbers, not {given}")
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), MISSING)
    code = values.dtype.str[1:]
    if code not in _TYPES and code not in _COMPLEX_PARTS:  # long doubles
        code = "c16" if values.dtype.kind == "c" else "f8"
    values = np.require(values, np.dtype(code), "A")
    return _layout(values.ctypes.data, values.shape, values.strides, values.dtype.str[1:], None), values


def _export(source: Any) -> tuple[Strided, object]:
    # DLPack first: PyTorch's CUDA array interface says nothing of streams.
    if hasattr(source, "__dlpack_device__") and source.__dlpack_device__()[0] in _DLPACK_CUDA_DEVICES:
        # Not every producer can export negative strides that way.
        reversed_view = (
            isinstance(getattr(source, "strides", None), tuple) and min(source.strides, default=0) < 0
        )
        if not (reversed_view and hasattr(source, "__cuda_array_interface__")):
            return _from_dlpack(source)
    if hasattr(source, "__cuda_array_interface__"):
        return _from_cuda_interface(source.__cuda_array_interface__), source
    return _from_host(source)


def cuda_ordinal(source: Any) -> int | None:
    """Of the GPU that holds the array, where it says so."""
    kind, ordinal = source.__dlpack_device__() if hasattr(source, "__dlpack_device__") else (0, 0)
    return int(ordinal) if kind in _DLPACK_CUDA_DEVICES else None


def describe_batch(source: Any, kind: str | None = None, *, in_3d: bool = False) -> tuple[Batch, object]:
    """The array's layout, and an object that must be kept for as long as that is in use.
    With `in_3d`, three axes are a volume's, and not a batch's."""
    if kind not in (None, "scalar", *_KINDS, "volume"):
        raise ValueError(f"kind must be one of scalar, {', '.join(_KINDS)}, volume, not {kind!r}")
    if hasattr(source, "_fieldscope_layout"):  # a Field, or one of its arrays
        if kind in _KINDS:
            raise ValueError(f"a field's arrays are scalar, and not of kind '{kind}'")
        layout, owner = source._fieldscope_layout()
        return Batch(layout), owner
    if getattr(source, "requires_grad", False) and hasattr(source, "detach"):
        source = source.detach()
    with _on_its_device(source):
        # A tensor may only have noted that it is conjugated or negated.
        if _library_of(source, "torch", "Tensor"):
            source = source.resolve_conj().resolve_neg()
        array, owner = _export(source)
    if kind == "volume" or (in_3d and kind not in _KINDS and len(array.axes) > 2):
        return _as_volumes(array), owner
    # A masked array's integers have become floats by now.
    code = source.dtype.str[1:] if isinstance(source, np.ma.MaskedArray) else array.code
    return _as_batch(array, kind, of_bytes=code == "u1")._replace(were_integers=code[0] in "iu"), owner


def describe(source: Any, *, in_3d: bool = False) -> tuple[Array, object]:
    """The same, where only one array will do."""
    batch, owner = describe_batch(source, "scalar", in_3d=in_3d)
    if batch.components > 1:
        raise TypeError("this array must hold real numbers, not complex ones")
    if batch.length > 1:
        raise ValueError(
            f"this must be one (D, H, W) array, not {batch.shape}"
            if in_3d
            else _NOT_A_PICTURE.format(batch.shape)
        )
    return batch.first, owner
