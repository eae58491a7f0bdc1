"""Weft compiles a model's streaming reply into A2UI.

>>> conversation = ExpressFormat().create_conversation()
>>> conversation.finish('<a2ui>root = Text("Hi")</a2ui>')[0]["message"]["createSurface"]["components"]
[{'id': 'root', 'component': 'Text', 'text': 'Hi'}]
"""

from typing import Any

from . import builder
from ._json import Diagnostic, Event, Message
from .catalog import (
    BasicCatalog,
    Catalog,
    CatalogConfig,
    CatalogTransformer,
    ComponentPruningTransformer,
    FunctionPruningTransformer,
)
from .conversation import Conversation
from .errors import (
    A2uiCatalogError,
    A2uiCompilationError,
    A2uiCompilationParseError,
    A2uiCompilationValidationError,
    A2uiError,
    A2uiParseError,
    A2uiValidationError,
)
from .formats import (
    AtomFormat,
    AtomFormatFactory,
    DirectJsonFormat,
    DirectJsonFormatFactory,
    ElementalFormat,
    ElementalFormatFactory,
    ExpressFormat,
    ExpressFormatFactory,
    InferenceFormat,
    InferenceFormatFactory,
    OutlineFormat,
    OutlineFormatFactory,
)
from .generator import A2uiGenerator, A2uiRequestProcessor, MacroExpander
from .macros import macro
from .parser import A2uiPart, Parser, ResponsePart, TextPart
from .skills import Skill, SkillGenerator, SkillSet

__all__ = [
    "A2uiCatalogError",
    "A2uiCompilationError",
    "A2uiCompilationParseError",
    "A2uiCompilationValidationError",
    "A2uiError",
    "A2uiGenerator",
    "A2uiParseError",
    "A2uiPart",
    "A2uiRequestProcessor",
    "A2uiValidationError",
    "AtomFormat",
    "AtomFormatFactory",
    "BasicCatalog",
    "Catalog",
    "CatalogConfig",
    "CatalogTransformer",
    "ComponentPruningTransformer",
    "Conversation",
    "Diagnostic",
    "DirectJsonFormat",
    "DirectJsonFormatFactory",
    "ElementalFormat",
    "ElementalFormatFactory",
    "Event",
    "ExpressFormat",
    "ExpressFormatFactory",
    "FunctionPruningTransformer",
    "InferenceFormat",
    "InferenceFormatFactory",
    "MacroExpander",
    "Message",
    "OutlineFormat",
    "OutlineFormatFactory",
    "Parser",
    "ResponsePart",
    "Skill",
    "SkillGenerator",
    "SkillSet",
    "TextPart",
    "macro",
]


def __getattr__(name: str) -> Any:
    """The builders of the built-in catalogs, such as `Card`, import from here too."""
    if not builder.is_built_in(name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(builder, name)
