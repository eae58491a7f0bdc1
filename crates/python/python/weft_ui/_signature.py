"""A Python function's hints and docstring as a macro's signature."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from . import builder
from ._json import dumps

_PLAIN: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    Any: "any",
    builder.ComponentRef: "component",
    builder.DynamicChildList: "[component]",
    builder.Action: "action",
}
_BOUND = (builder.DataBinding, builder.FunctionCall)
_SECTIONS = re.compile(r"^(?:(?:Args|Arguments|Parameters|Returns|Raises):\s*$|:\w)", re.MULTILINE)


def signature(function: Callable[..., Any], name: str | None, description: str | None) -> str:
    name = name or "".join(word[:1].upper() + word[1:] for word in function.__name__.split("_"))
    docstring = inspect.getdoc(function) or ""
    hints = get_type_hints(function, include_extras=True)
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        hint = hints.get(parameter.name, Any)
        notes = [note for note in getattr(hint, "__metadata__", ()) if isinstance(note, str)]
        meaning = " ".join(notes) or _documented(parameter.name, docstring)
        field = _field(parameter.name, hint, optional=parameter.default is not parameter.empty)
        parameters.append(field + (f" /* {meaning.replace('*/', '* /')} */" if meaning else ""))
    purpose = description or _SECTIONS.split(docstring)[0]
    return f"{name}({', '.join(parameters)}) - {' '.join(purpose.split())}"


def arguments(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The model's arguments as the hints promise them."""
    hints = get_type_hints(function)
    return {name: _converted(value, hints.get(name)) for name, value in given.items()}


def _converted(value: Any, hint: Any) -> Any:
    if isinstance(value, dict) and "@path" in value:
        return builder.DataBinding(value["@path"])
    for member in _members(hint):
        if isinstance(member, type) and issubclass(member, Enum):
            return next((option for option in member if option.value == value), value)
    return value


def _documented(name: str, docstring: str) -> str:
    """What a Google or Sphinx docstring says of a parameter, on as many lines as are indented under it."""
    entry = rf"^( +(?=\w)|(?=:param))(?::param (?:\S+ )?)?{name}(?: \(.*?\))?:(.*(?:\n\1 +.*)*)"
    found = re.search(entry, docstring, re.MULTILINE)
    return " ".join(found[2].split()) if found else ""


def _members(hint: Any) -> list[Any]:
    if get_origin(hint) is Annotated:
        return _members(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        return [member for part in get_args(hint) for member in _members(part) if member is not NoneType]
    return [hint]


def _field(name: str, hint: Any, optional: bool) -> str:
    bindable = any(member in _BOUND for member in _members(hint))
    return f"{name}{'?' * optional}{'~' * bindable}: {_type(hint)}"


def _type(hint: Any) -> str:
    written = dict.fromkeys(_member(member) for member in _members(hint) if member not in _BOUND)
    return "|".join(written) or "any"


def _member(hint: Any) -> str:
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if origin in _PLAIN:
        return _PLAIN[origin]
    if origin is Literal:
        return _options(inner)
    if is_typeddict(origin):
        fields = get_type_hints(origin).items()
        return f"{{{', '.join(_field(key, it, key in origin.__optional_keys__) for key, it in fields)}}}"
    if isinstance(origin, type):
        if issubclass(origin, Enum):
            return _options([option.value for option in origin])
        if issubclass(origin, builder.ComponentBuilderNode):
            return "component"
        if issubclass(origin, Mapping):
            return "object"
        if origin in (list, tuple) or (origin.__module__ == "collections.abc" and issubclass(origin, Iterable)):
            return f"[{_type(inner[0]) if inner else 'any'}]"
    raise TypeError(f"a model cannot write {hint!r}; use a JSON type, a Literal, an Enum or a TypedDict")


def _options(values: Iterable[Any]) -> str:
    return "|".join(dict.fromkeys(dumps(it) if isinstance(it, str) else _member(type(it)) for it in values))
