"""libfieldscope, as declared in fieldscope/view.h and field.h."""

from __future__ import annotations

import ctypes as c
import functools
import os
import sys
from pathlib import Path
from typing import Any

from _fieldscope_launch import name_nvidias_egl

from fieldscope._errors import Error


class Diagnostic(c.Structure):
    _fields_ = (
        ("rule", c.c_char_p),
        ("severity", c.c_int),
        ("message", c.c_char_p),
        ("label", c.c_char_p),
        ("where", c.c_char_p),
        ("earlier", c.c_char_p),
        ("driver_error", c.c_char_p),
        ("fix", c.c_char_p),
        ("count", c.c_uint64),
    )


DiagnosticCallback = c.CFUNCTYPE(None, c.c_void_p, c.POINTER(Diagnostic))


class ViewDesc(c.Structure):
    _fields_ = (
        ("title", c.c_char_p),
        ("headless", c.c_int),
        ("width", c.c_int),
        ("height", c.c_int),
        ("mode", c.c_int),
        ("colormap", c.c_char_p),
        ("low", c.c_float),
        ("high", c.c_float),
        ("no_hud", c.c_int),
        ("every_frame", c.c_int),
        ("graphics", c.c_int),
        ("transfer", c.c_int),
        ("checks", c.c_int),
        ("device", c.c_int),
        ("on_diagnostic", DiagnosticCallback),
        ("user", c.c_void_p),
        ("range", c.c_double * 2),
        ("reduce", c.c_int),
        ("serve_host", c.c_char_p),
        ("serve", c.c_int),
    )


class Array(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("width", c.c_int64),
        ("height", c.c_int64),
        ("type", c.c_int),
        ("exact_strides", c.c_int),
        ("row_stride", c.c_int64),
        ("element_stride", c.c_int64),
        ("stream", c.c_void_p),
        ("depth", c.c_int64),
        ("layer_stride", c.c_int64),
    )


class Pane(c.Structure):
    _fields_ = (
        ("array", c.POINTER(Array)),
        ("title", c.c_char_p),
        ("colormap", c.c_char_p),
        ("range", c.c_char_p),
        ("scale", c.c_char_p),
        ("label", c.c_char_p),
        ("arrow_x", c.POINTER(Array)),
        ("arrow_y", c.POINTER(Array)),
        ("tracer_x", c.POINTER(Array)),
        ("tracer_y", c.POINTER(Array)),
        ("height", c.POINTER(Array)),
        ("mask", c.POINTER(Array)),
        ("kind", c.c_int),
        ("components", c.c_int),
        ("component_stride", c.c_int64),
        ("were_integers", c.c_int64),
    )


class Parameter(c.Structure):
    _fields_ = (("name", c.c_char_p), ("value", c.c_double))


class Start(c.Structure):
    _fields_ = (("name", c.c_char_p), ("array", c.POINTER(Array)), ("file", c.c_char_p))


class FieldDesc(c.Structure):
    _fields_ = (
        ("source", c.c_char_p),
        ("width", c.c_int64),
        ("height", c.c_int64),
        ("boundary", c.c_int),
        ("seed", c.c_uint32),
        ("parameters", c.POINTER(Parameter)),
        ("parameter_count", c.c_size_t),
        ("starts", c.POINTER(Start)),
        ("start_count", c.c_size_t),
        ("resume", c.c_char_p),
        ("compute", c.c_int),
        ("device", c.c_int),
        ("stop", c.c_void_p),
        ("on_diagnostic", DiagnosticCallback),
        ("user", c.c_void_p),
        ("depth", c.c_int64),
    )


class FieldInfo(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("width", c.c_int64),
        ("height", c.c_int64),
        ("steps", c.c_int64),
        ("boundary", c.c_int),
        ("seed", c.c_uint32),
        ("compute", c.c_int),
        ("device", c.c_int),
        ("fusion_depth", c.c_int),
        ("shown", c.c_char_p),
        ("warnings", c.c_char_p),
        ("depth", c.c_int64),
    )


@functools.cache
def load() -> c.CDLL:
    """The library beside this file, or the one that FIELDSCOPE_LIBRARY names."""
    name_nvidias_egl()
    name = "fieldscope.dll" if sys.platform == "win32" else "libfieldscope.so"
    try:
        library = c.CDLL(os.environ.get("FIELDSCOPE_LIBRARY") or str(Path(__file__).with_name(name)))
    except OSError as error:
        raise Error(f"cannot load libfieldscope: {error}") from error
    view, link, size = c.c_void_p, c.c_void_p, c.POINTER(c.c_int)
    field, loan, text, count, number = c.c_void_p, c.c_void_p, c.c_char_p, c.c_size_t, c.POINTER(c.c_double)
    panes = [view, c.POINTER(Pane), count, count, count, text]
    prototypes: tuple[tuple[Any, Any, list[Any]], ...] = (
        (library.fsc_view_open_at, view, [c.POINTER(ViewDesc), c.c_size_t, c.c_char_p]),
        (library.fsc_view_due, c.c_bool, [view]),
        (library.fsc_view_request_frame, None, [view]),
        (library.fsc_view_show, c.c_bool, [view, c.POINTER(Array)]),
        (library.fsc_view_show_panes_at, c.c_bool, panes),
        (library.fsc_view_offer_panes_at, c.c_bool, panes),
        (library.fsc_view_hold_panes_at, c.c_bool, panes),
        (library.fsc_view_paused, c.c_bool, [view]),
        (library.fsc_view_slider, c.c_int, [view, text, c.c_double, c.c_double, c.c_double]),
        (library.fsc_view_slider_value, c.c_double, [view, text]),
        (library.fsc_view_plot, c.c_int, [view, text, c.c_double, c.c_double]),
        (library.fsc_view_record, c.c_int, [view, text]),
        (library.fsc_view_set, c.c_int, [view, c.c_char_p, c.c_char_p]),
        (library.fsc_view_save, c.c_int, [view, c.c_char_p]),
        (library.fsc_view_read, c.c_int, [view, c.c_void_p, c.c_size_t, size, size]),
        (library.fsc_view_status, c.c_int, [view, c.c_char_p, c.c_size_t]),
        (library.fsc_view_transfer, c.c_int, [view]),
        (library.fsc_view_close, None, [view]),
        (library.fsc_view_url, c.c_bool, [view, c.c_char_p, c.c_size_t]),
        (library.fsc_link_open, link, [view]),
        (library.fsc_link_send, c.c_int, [link, c.c_char_p]),
        (library.fsc_link_receive, c.c_void_p, [link, c.c_double, c.POINTER(c.c_size_t)]),
        (library.fsc_link_close, None, [link]),
        (library.fsc_link_script, c.c_char_p, []),
        (library.fsc_field_open_at, field, [c.POINTER(FieldDesc), count, count, text]),
        (library.fsc_field_close, None, [field]),
        (library.fsc_field_query_at, c.c_int, [field, c.POINTER(FieldInfo), count]),
        (library.fsc_field_name, text, [field, c.c_int, count]),
        (library.fsc_field_step, c.c_int, [field, c.c_int64]),
        (library.fsc_field_reset_at, c.c_int, [field, c.POINTER(Start), count, count, text]),
        (library.fsc_field_set_parameter, c.c_int, [field, text, c.c_double]),
        (library.fsc_field_get_parameter, c.c_int, [field, text, number]),
        (library.fsc_field_measure, c.c_int, [field, text, number]),
        (library.fsc_field_write_at, c.c_int, [field, text, c.POINTER(Array), count, text]),
        (library.fsc_field_borrow_at, loan, [field, text, c.POINTER(Array), count]),
        (library.fsc_field_save, c.c_int, [field, text, text, count]),
        (library.fsc_loan_read, c.c_int, [loan, c.c_void_p, count]),
        (library.fsc_loan_return, None, [loan]),
    )
    for function, result, parameters in prototypes:
        function.restype, function.argtypes = result, parameters
    return library
