"""See a PyTorch, CuPy, JAX or NumPy array live; one on the GPU never passes through the host.

with fieldscope.View(title="pressure") as view:
    while view.show(pressure):
        advance(pressure)

A Field runs an equation from a field file, and lends its arrays to those libraries.
"""

from fieldscope._arrays import MISSING
from fieldscope._errors import BadArgumentError, Error
from fieldscope._field import Field
from fieldscope._loan import FieldArray
from fieldscope._panes import Pane
from fieldscope._slider import Slider
from fieldscope._view import View

__all__ = ["MISSING", "BadArgumentError", "Error", "Field", "FieldArray", "Pane", "Slider", "View"]
