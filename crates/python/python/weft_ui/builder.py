"""Components as Python values, for macros to return.

Any component or function of any catalog can be imported by its name with a capital, and takes its
properties by keyword: `Card(child=Text(text=FormatString(value="Hi ${/name}")))`. Each is a plain dict,
and is checked against the catalog when the macro is expanded.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NewType

from .catalog import Catalog

_MARKED = {"checks", "accessibility", "metadata", "catalogId"}


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


class _Fields(dict[str, Any]):
    def __init__(self, **fields: Any) -> None:
        super().__init__({_camel_case(name): value for name, value in fields.items() if value is not None})


class ComponentBuilderNode(dict[str, Any]):
    """A component. Subclasses are named after theirs."""

    def __init__(self, **properties: Any) -> None:
        kind = type(self).__name__
        declared = _Fields(**properties) if kind in _built_in("components") else properties
        super().__init__({f"@{key}" if key in _MARKED else key: it for key, it in declared.items()})
        self["component"] = kind


class DataBinding(dict[str, Any]):
    """The value at a path of the data model."""

    def __init__(self, path: str) -> None:
        super().__init__({"@path": path})

    @property
    def path(self) -> str:
        return str(self["@path"])


class FunctionCall(dict[str, Any]):
    """A call of one of the catalog's functions."""

    def __init__(self, call: str, args: Mapping[str, Any] | None = None) -> None:
        super().__init__({"@call": call, "args": dict(args or {})})


class DynamicChildList(dict[str, Any]):
    """One child, repeated for each item of the list at `path`."""

    def __init__(self, path: str, template: "Child") -> None:
        super().__init__(path=path, componentId=template)


class Action(_Fields):
    """`Action(event=ActionEvent(…))` or `Action(function_call=…)`."""


class ActionEvent(_Fields):
    """`ActionEvent(name=…, context=…, user_message=…)`."""


class CheckRule(_Fields):
    """`CheckRule(condition=…, message=…)`."""


AccessibilityAttributes = ChoicePickerOption = TabItem = _Fields

ComponentRef = NewType("ComponentRef", str)
"""A component that the model gave as an argument. Put it where it should show."""

Child = ComponentBuilderNode | ComponentRef
ChildList = Sequence[Child] | DynamicChildList
DynamicString = str | DataBinding | FunctionCall
DynamicNumber = float | DataBinding | FunctionCall
DynamicBoolean = bool | DataBinding | FunctionCall
DynamicStringList = Sequence[str] | DataBinding | FunctionCall
DynamicValue = str | float | bool | Sequence[Any] | DataBinding | FunctionCall


@cache
def _built_in(section: str) -> frozenset[str]:
    return frozenset(Catalog.extended().to_json()[section])


def is_built_in(name: str) -> bool:
    """Whether a built-in catalog has this component or function, or this module this helper."""
    function = name[:1].lower() + name[1:]
    known = name in globals() or name in _built_in("components") or function in _built_in("functions")
    return name[:1].isupper() and known


@cache
def __getattr__(name: str) -> Any:
    if not name[:1].isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    function = name[0].lower() + name[1:]
    if function in _built_in("functions"):
        return lambda **args: FunctionCall(function, _Fields(**args))
    return type(name, (ComponentBuilderNode,), {})
