"""A scripted agent on a2a-sdk 0.3 that speaks A2UI 0.8, and draws the same surface anew in every answer."""

import socket

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, DataPart, Part, TextPart
from a2a.utils import new_task

EXTENSION = "https://a2ui.org/a2a-extension/a2ui/v0.8"


def screen(title):
    action = {"name": "book", "context": [{"key": "name", "value": {"literalString": "Ada"}}]}
    components = {
        "page": {"Column": {"children": {"explicitList": ["title", "book"]}}},
        "title": {"Text": {"text": {"literalString": title}}},
        "label": {"Text": {"text": {"literalString": "Book"}}},
        "book": {"Button": {"child": "label", "action": action}},
    }
    listed = [{"id": name, "component": component} for name, component in components.items()]
    messages = [
        {"beginRendering": {"surfaceId": "main", "root": "page"}},
        {"surfaceUpdate": {"surfaceId": "main", "components": listed}},
    ]
    return [Part(DataPart(data=data, metadata={"mimeType": "application/json+a2ui"})) for data in messages]


class Booking(AgentExecutor):
    async def execute(self, context, event_queue):
        assert EXTENSION in context.requested_extensions
        task = context.current_task or new_task(context.message)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        if context.current_task:
            name = context.message.parts[0].root.data["userAction"]["context"]["name"]
            await updater.complete(updater.new_agent_message(screen(f"Booked for {name}")))
        else:
            await event_queue.enqueue_event(task)
            parts = [Part(TextPart(text="Here is the form.")), *screen("Not booked")]
            await updater.requires_input(updater.new_agent_message(parts), final=True)

    async def cancel(self, context, event_queue):
        raise NotImplementedError


listener = socket.create_server(("127.0.0.1", 0))
card = AgentCard(
    name="Tables",
    description="Books tables.",
    # Cards often name an address that is not the one at which they are reached.
    url="http://localhost/",
    version="1",
    capabilities={"streaming": True, "extensions": [{"uri": EXTENSION}]},
    default_input_modes=["text"],
    default_output_modes=["text"],
    skills=[],
)
app = A2AStarletteApplication(card, DefaultRequestHandler(Booking(), InMemoryTaskStore())).build()
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
