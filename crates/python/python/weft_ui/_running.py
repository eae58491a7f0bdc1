"""Runs the function macros that the engine asks for."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from . import _core
from ._json import Event, dumps
from .conversation import Chunk
from .macros import Macro

logger = logging.getLogger("weft_ui")

Call = dict[str, Any]


class Runner:
    def __init__(self, core: _core.Conversation, macros: Mapping[str, Macro], timeout: float) -> None:
        self.core = core
        self.macros = macros
        self.timeout = timeout

    def wait(self, output: list[Any]) -> list[Event]:
        """The events, once every call in `output` and every call that follows from those has its answer."""
        while calls := _calls(output):
            later = [call for call in calls if self.macros[call["name"]].is_async]
            for call in calls:
                if not self.macros[call["name"]].is_async:
                    self._answer(call, self._bound(call))
            if later:
                # This thread may be running a loop already.
                with ThreadPoolExecutor(1) as thread:
                    context, work = contextvars.copy_context(), self._run_all(later)
                    thread.submit(context.run, asyncio.run, work).result()
            output = self.core.output()
        return _events(output)

    async def stream(self, chunks: AsyncIterable[Chunk] | str | bytes) -> AsyncGenerator[Event, None]:
        # One task reads all the chunks, since a provider's stream may not move between tasks.
        steps: asyncio.Queue[Callable[[], list[Any]] | asyncio.Task[None]] = asyncio.Queue()
        tasks: set[asyncio.Task[None]] = set()

        def start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
            tasks.add(task := asyncio.create_task(work))
            task.add_done_callback(steps.put_nowait)
            return task

        async def read() -> None:
            if isinstance(chunks, str | bytes):
                return steps.put_nowait(partial(self.core.read, chunks, False))
            async for chunk in chunks:
                steps.put_nowait(partial(self.core.read, chunk or "", False))
                await steps.join()

        reader = start(read())
        try:
            while tasks:
                step = await steps.get()
                if isinstance(step, asyncio.Task):
                    tasks.remove(step)
                    output = self.core.read("", True) if step is reader else self.core.output()
                else:
                    output = step()
                while calls := _calls(output):
                    for call in calls:
                        start(self._run(call))
                    output = self.core.output()
                for event in _events(output):
                    yield event
                steps.task_done()
            reader.result()
        finally:
            for task in tasks:
                task.cancel()
            self.core.close()

    async def _run_all(self, calls: list[Call]) -> None:
        await asyncio.gather(*map(self._run, calls))

    async def _run(self, call: Call) -> None:
        run = self._bound(call)
        work = asyncio.ensure_future(run() if self.macros[call["name"]].is_async else asyncio.to_thread(run))
        try:
            done, _ = await asyncio.wait([work], timeout=self.timeout)
        finally:
            work.cancel()
        if done and not work.cancelled():
            self._answer(call, work.result)
        else:
            self.core.fail(call["id"], f"it gave no answer in {self.timeout} seconds")

    def _bound(self, call: Call) -> Callable[[], Any]:
        run = self.macros[call["name"]].run
        assert run, "only function macros are called"
        return partial(run, call["arguments"])

    def _answer(self, call: Call, result: Callable[[], Any]) -> None:
        try:
            self.core.answer(call["id"], dumps(result()))
        except Exception as error:
            logger.debug("the macro %s raised", call["name"], exc_info=True)
            self.core.fail(call["id"], repr(error))


def _calls(output: list[Any]) -> list[Call]:
    return [item["call"] for item in output if "call" in item]


def _events(output: list[Any]) -> list[Event]:
    for item in output:
        if "error" in item:
            logger.error("%s", item["error"])
    return [item for item in output if "error" not in item]
