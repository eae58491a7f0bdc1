"""A conversation: replies in, events out, and the screen that they add up to."""

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Mapping
from typing import Any

from . import _core
from ._json import Diagnostic, Event, Message, Messages, as_text
from .macros import Macro

Chunk = str | bytes | None
"""A piece of a reply, which may end anywhere. `None`, which providers send between pieces, is nothing."""


class Conversation:
    """One user's conversation. A later reply may edit what an earlier one drew.

    Make one with `InferenceFormat.create_conversation`, and give it one reply at a time. A faulty reply
    raises nothing: what can be shown is, and the rest is a diagnostic.
    """

    def __init__(self, core: _core.Conversation, macros: Mapping[str, Macro], macro_timeout: float) -> None:
        self._core = core
        self._macros = macros
        self._macro_timeout = macro_timeout

    def push(self, chunk: Chunk) -> list[Event]:
        """Reads the next chunk of a reply. It waits for the macros in it; `astream` does not."""
        return self._with_macros(self._core.read(chunk or "", False))

    def finish(self, chunk: Chunk = "") -> list[Event]:
        """Ends the reply, with its last chunk or all of it. The next `push` starts the next turn."""
        return self._with_macros(self._core.read(chunk or "", True))

    def stream(self, chunks: Iterable[Chunk] | bytes) -> Generator[Event, None, None]:
        """The events of one reply, whole or as its chunks come. If they fail, the screen is settled first."""
        try:
            for chunk in [chunks] if isinstance(chunks, str | bytes) else chunks:
                yield from self.push(chunk)
            yield from self.finish()
        except Exception:
            self._core.close()
            yield from self._with_macros(self._core.output())
            raise
        finally:
            self._core.close()

    def astream(self, chunks: AsyncIterable[Chunk] | str | bytes) -> AsyncGenerator[Event, None]:
        """As `stream`. Macros run meanwhile, the sync ones in threads."""
        from ._running import Runner

        return Runner(self._core, self._macros, self._macro_timeout).stream(chunks)

    def send(self, messages: Messages) -> list[Event]:
        """Takes in the application's own messages, and gives them in this dialect with macros expanded."""
        self._core.relay(as_text(messages), False)
        return self._with_macros(self._core.output())

    def observe(self, messages: Messages) -> list[Diagnostic]:
        """Learns of messages that reached the renderer another way, so that replies can edit them."""
        return self._core.observe(as_text(messages))

    def screen(self) -> str:
        """What is on the screen, written as a reply, for a prompt. It has nothing that a macro filled in."""
        return self._core.screen()

    def snapshot(self) -> list[Message]:
        """The messages that draw the present screen on a renderer that has nothing."""
        return self._core.snapshot()

    def for_model(self, action: Mapping[str, Any] | str) -> dict[str, Any]:
        """A renderer's action, in any dialect, without obscured values or those that a macro filled in.

        Raises `A2uiValidationError` when the screen does not offer it.
        """
        return self._core.for_model(as_text(action))

    def save(self) -> dict[str, Any]:
        """Its state between replies, as JSON values. Not for a model: it has what macros filled in."""
        return self._core.save()

    def _with_macros(self, output: list[Any]) -> list[Event]:
        if not self._macros:
            return output
        # Only an application with macros or async code pays for importing asyncio.
        from ._running import Runner

        return Runner(self._core, self._macros, self._macro_timeout).wait(output)
