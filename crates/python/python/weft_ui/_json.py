"""The plain values that come from the engine, and the JSON text that goes to it."""

import json
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, Literal, TypedDict

Message = dict[str, Any]
"""An A2UI message."""

Messages = str | bytes | Mapping[str, Any] | Iterable[Any]
"""Messages in any dialect: one, several, or their JSON or JSON Lines."""


class _Problem(TypedDict):
    severity: Literal["repair", "warning", "fault"]
    code: str
    message: str
    hint: str


class Diagnostic(_Problem, total=False):
    """A repair, warning or fault. Lines and columns count from 1."""

    line: int
    column: int
    path: str
    surfaceId: str
    componentId: str


class Event(TypedDict, total=False):
    """Something that a reply has produced. It has exactly one of these keys."""

    text: str
    message: Message
    diagnostic: Diagnostic


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    # Imported here, since they would be a good part of the package's import time.
    from dataclasses import fields, is_dataclass
    from datetime import date, time
    from decimal import Decimal
    from uuid import UUID

    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


def dumps(value: object) -> str:
    """`value` as JSON. Pydantic models, such as the official SDK's messages, are written as on the wire."""
    return json.dumps(value, default=_plain, allow_nan=False)


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return value if isinstance(value, str) else dumps(value)
