"""Exceptions, under the official SDK's names."""

from collections.abc import Sequence
from typing import Any

from ._json import Diagnostic


class A2uiError(ValueError):
    """Any error of Weft's. `line`, `column` and `hint` are those of its first diagnostic."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.diagnostics = list(diagnostics)
        self.line = diagnostics[0].get("line") if diagnostics else None
        self.column = diagnostics[0].get("column") if diagnostics else None
        self.hint = self.help_message = diagnostics[0]["hint"] if diagnostics else None

    def __str__(self) -> str:
        place = f"line {self.line}, column {self.column}: " if self.line else ""
        return place + self.message + (f"\n  hint: {self.hint}" if self.hint else "")


class A2uiCatalogError(A2uiError):
    """A catalog or a macro cannot be used, or the renderer has none of the catalogs."""


class A2uiValidationError(A2uiError):
    """An option, an example, a message or an action is not valid."""


class A2uiParseError(A2uiError):
    """Text cannot be read."""


class A2uiCompilationError(A2uiError):
    """A reply gave nothing to show or, when strict, had a diagnostic."""

    raw_content: str = ""
    partial_results: Sequence[Any] = ()


class A2uiCompilationParseError(A2uiCompilationError, A2uiParseError):
    """Its first fault is in its syntax."""


class A2uiCompilationValidationError(A2uiCompilationError, A2uiValidationError):
    """Its first fault is against the catalog."""
