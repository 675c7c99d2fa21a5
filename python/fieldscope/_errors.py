"""The library's diagnostics, as exceptions and warnings."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

_WARNING = 1


class Error(RuntimeError):
    """A diagnostic from the library. `fieldscope explain RULE` says more about its `rule`."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class BadArgumentError(Error, ValueError):
    """An option or an array that can never work."""


class UnknownNameError(BadArgumentError, KeyError):
    """A name that a field does not have."""

    __str__ = RuntimeError.__str__  # a KeyError's would put the message in quotes


class Listener:
    """Keeps diagnostics, which arrive on the library's thread, for the caller's."""

    def __init__(self) -> None:
        self.errors: list[Error] = []
        self.warnings: list[str] = []

    def __call__(self, _user: int, pointer: Any) -> None:
        heard = pointer.contents
        rule, message, driver, fix = (
            text.decode(errors="replace")
            for text in (heard.rule, heard.message, heard.driver_error, heard.fix)
        )
        text = f"[{rule}] {message}{f' ({driver})' if driver else ''}. {fix}"
        if heard.severity != _WARNING:
            kind = BadArgumentError if rule in ("bad-argument", "bad-array") else Error
            self.errors[1:] = [kind(text, rule)]  # the first, which is the cause, and the latest
        elif heard.count == 1:
            self.warnings.append(text)

    def conclude(self, failed: bool, last_message: Callable[[], str] = str, depth: int = 1) -> None:
        """`last_message` explains a failure that came with no new diagnostic. `depth` counts the package's
        own calls since the user's."""
        errors, notes, self.errors, self.warnings = self.errors, self.warnings, [], []
        for note in notes + ([] if failed else [str(error) for error in errors]):
            warnings.warn(note, RuntimeWarning, stacklevel=2 + depth)
        if failed:
            raise errors[0] if errors else Error(last_message() or "the call failed")
