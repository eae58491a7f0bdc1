"""The languages in which a model writes, each with its catalogs, examples and macros."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

from . import _core
from ._json import Diagnostic, Message, Messages, as_text, dumps
from .catalog import AnyCatalog, Catalog, resolve_all
from .conversation import Conversation
from .errors import A2uiValidationError
from .macros import AnyMacro, load
from .parser import Parser

_UNREADABLE = ("syntax", "invalid-message", "unknown-catalog", "unknown-component")


class InferenceFormat:
    """All that the conversations with one kind of renderer share. Make it once; it is safe across threads.

    `version` is the dialect of the messages: `1.0`, `v1.0`, `0.9.1`, `0.9` or `0.8`. A renderer's
    `capabilities` choose it too, and among the catalogs. With neither it is the first catalog's.
    """

    name: ClassVar[str]

    def __init__(
        self,
        catalogs: Iterable[AnyCatalog] = (),
        examples: Iterable[Iterable[Any]] | None = None,
        *,
        surface_id: str = "main",
        version: str | None = None,
        macros: Iterable[AnyMacro] = (),
        capabilities: Mapping[str, Any] | None = None,
        accepts_inline_catalogs: bool = False,
    ) -> None:
        offered, declared = resolve_all(catalogs), load(macros)
        self.examples = None if examples is None else list(examples)
        own_version = offered[0].protocol_version if offered and capabilities is None else None
        options = {
            "format": self.name,
            "wire": version or own_version,
            "capabilities": capabilities,
            "acceptInlineCatalogs": accepts_inline_catalogs,
            "surfaceId": surface_id,
            "examples": self.examples or [],
            "macros": [{"text": it.text, "format": it.format, "function": bool(it.run)} for it in declared],
        }
        self._setup = _core.Setup([catalog._core for catalog in offered], dumps(options))
        self._macros = dict(zip(self._setup.macro_names(), declared, strict=True))

    @property
    def catalogs(self) -> list[Catalog]:
        """The catalogs in use, as the model may write them."""
        return [Catalog(core, self.version) for core in self._setup.catalogs()]

    @property
    def version(self) -> str:
        """The dialect of its messages."""
        return self._setup.wire()

    @cached_property
    def prompt(self) -> str:
        """The system prompt. Its bytes are stable, so a provider's prefix cache hits."""
        return self._setup.prompt()

    def grammar(self, notation: Literal["gbnf", "lark"] = "gbnf", *, editing: bool = False) -> str:
        """A decoding grammar for a block of Express or Outline that makes a screen or is `editing` one."""
        return self._setup.grammar(notation, editing)

    def create_conversation(
        self, state: Mapping[str, Any] | str | None = None, *, macro_timeout: float = 30
    ) -> Conversation:
        """A conversation, empty or with the `state` that `Conversation.save` gave."""
        core = self._setup.conversation()
        if state is not None:
            core.restore(as_text(state))
        return Conversation(core, self._macros, macro_timeout)

    def create_parser(self, *, strict: bool = False) -> Parser:
        """The official SDK's view of a new conversation."""
        return Parser(self, strict)

    def decompile(self, messages: Messages) -> str:
        """Messages as the reply that would give them, tags included. Raises if a part would be lost."""
        reply = self._setup.decompile(as_text(messages))
        if unread := [it for it in reply["diagnostics"] if it["severity"] == "fault" and it["code"] in _UNREADABLE]:
            raise A2uiValidationError(unread[0]["message"], unread)
        return str(reply["text"])

    def validate(self, messages: Messages) -> list[Diagnostic]:
        """Every way in which messages break the protocol or the catalogs."""
        return self._setup.validate(as_text(messages))

    def convert(self, messages: Messages) -> list[Message]:
        """Messages of any dialect in this one, with their macros expanded."""
        return [event["message"] for event in self.create_conversation().send(messages) if "message" in event]


class ExpressFormat(InferenceFormat):
    """`name = Component(arguments)`, the official compact format."""

    name = "express"


class OutlineFormat(InferenceFormat):
    """An indented tree, in the fewest tokens."""

    name = "outline"


class DirectJsonFormat(InferenceFormat):
    """A2UI messages themselves."""

    name = "json"


class AtomFormat(InferenceFormat):
    """S-expressions."""

    name = "atom"


class ElementalFormat(InferenceFormat):
    """HTML-like elements."""

    name = "elemental"


class InferenceFormatFactory:
    """Makes a format once its catalogs are known."""

    format: ClassVar[type[InferenceFormat]]

    def __init__(self, *, surface_id: str = "main", version: str | None = None) -> None:
        self.surface_id = surface_id
        self.version = version

    def create_format(
        self, catalogs: Iterable[AnyCatalog], examples: Iterable[Iterable[Any]] | None = None, **options: Any
    ) -> InferenceFormat:
        """`options` are those of `InferenceFormat`."""
        return self.format(catalogs, examples, surface_id=self.surface_id, version=self.version, **options)


class ExpressFormatFactory(InferenceFormatFactory):
    format = ExpressFormat


class OutlineFormatFactory(InferenceFormatFactory):
    format = OutlineFormat


class DirectJsonFormatFactory(InferenceFormatFactory):
    format = DirectJsonFormat


class AtomFormatFactory(InferenceFormatFactory):
    format = AtomFormat


class ElementalFormatFactory(InferenceFormatFactory):
    format = ElementalFormat
