"""Macros: components that the application defines and the server expands."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, overload

from .errors import A2uiCatalogError

Function = TypeVar("Function", bound=Callable[..., Any])

AnyMacro = Callable[..., Any] | str | os.PathLike[str]
"""A function under `@macro`, the text of a template, or the path of a template file or a folder of them."""

_FORMATS = {".a2ui": "express"} | {f".{name}": name for name in ("express", "outline", "json", "atom", "elemental")}
"""The format that a template file's extension names."""


class Macro(NamedTuple):
    """A declaration, and the function that answers it if there is one."""

    text: str
    format: str = "express"
    run: Callable[[Mapping[str, Any]], Any] | None = None
    is_async: bool = False


@overload
def macro(name: Function, /) -> Function: ...
@overload
def macro(
    name: str | None = None, description: str | None = None, *, template: str | None = None
) -> Callable[[Function], Function]: ...
def macro(name: Any = None, description: str | None = None, *, template: str | None = None) -> Any:
    """Makes a function, which may be async, a component. Its hints and docstring are what the model is told.

    It returns a component, a list of them, text in any format, or `{"ui": …, "data": …}`. With a
    `template` it returns the data that the template binds to.
    """
    # Only an application with macros pays for importing `inspect`.
    from inspect import iscoroutinefunction

    from ._signature import arguments, signature

    def declare(function: Function, name: str | None) -> Function:
        def run(given: Mapping[str, Any]) -> Any:
            return function(**arguments(function, given))

        async def run_async(given: Mapping[str, Any]) -> Any:
            return answer(await run(given))

        def answer(result: Any) -> Any:
            return result if template is None else {"data": result}

        text = signature(function, name, description) + (f"\n---\n{template}" if template else "")
        is_async = iscoroutinefunction(function)
        declared = Macro(text, "express", run_async if is_async else lambda it: answer(run(it)), is_async)
        function.__dict__["__weft_macro__"] = declared
        return function

    return declare(name, None) if callable(name) else lambda function: declare(function, name)


def load(macros: Iterable[AnyMacro]) -> list[Macro]:
    if isinstance(macros, str | os.PathLike) or callable(macros):
        raise TypeError("give a list of macros, not one")
    return [declared for one in macros for declared in _load(one)]


def _load(source: AnyMacro) -> list[Macro]:
    if isinstance(source, str) and "\n" in source:
        return [Macro(source)]
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        files = sorted(filter(_is_template, path.iterdir())) if path.is_dir() else [path]
        if not files:
            raise A2uiCatalogError(f"{path} has no file named *.a2ui, or after a format")
        return [_template(file) for file in files]
    declared = getattr(source, "__weft_macro__", None)
    if not isinstance(declared, Macro):
        raise A2uiCatalogError(f"{source!r} is not decorated with @macro")
    return [declared]


def _is_template(file: Path) -> bool:
    # Editors and macOS leave hidden files beside the real ones.
    return file.suffix.lower() in _FORMATS and not file.name.startswith(".") and file.is_file()


def _template(file: Path) -> Macro:
    try:
        return Macro(file.read_text("utf-8"), _FORMATS.get(file.suffix.lower(), "express"))
    except (OSError, ValueError) as error:
        raise A2uiCatalogError(f"cannot load the macro {file}: {error}") from error
