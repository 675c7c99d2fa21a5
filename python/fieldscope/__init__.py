"""See a PyTorch, CuPy, JAX or NumPy array live; one on the GPU never passes through the host.

with fieldscope.View(title="pressure") as view:
    while view.show(pressure):
        advance(pressure)
"""

from fieldscope._errors import BadArgumentError, Error
from fieldscope._view import View

__all__ = ["BadArgumentError", "Error", "View"]
