"""A scripted agent on a2a-sdk 1.x that speaks A2UI 1.0, and waits for a click within its task."""

import socket

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Part, Task, TaskState
from google.protobuf.json_format import MessageToDict, ParseDict
from starlette.applications import Starlette

EXTENSION = "https://a2ui.org/a2a-extension/a2ui/v1.0"
BASIC = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json"


def screen(title):
    action = {"event": {"name": "book", "context": {"name": "Ada"}}}
    components = [
        {"id": "root", "component": "Column", "children": ["title", "book"]},
        {"id": "title", "component": "Text", "text": title},
        {"id": "label", "component": "Text", "text": "Book"},
        {"id": "book", "component": "Button", "child": "label", "action": action},
    ]
    surface = {"surfaceId": "main", "catalogId": BASIC, "components": components}
    part = {"data": [{"version": "1.0", "createSurface": surface}], "mediaType": "application/a2ui+json"}
    return ParseDict(part, Part())


class Booking(AgentExecutor):
    async def execute(self, context, event_queue):
        assert EXTENSION in context.requested_extensions
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if context.current_task:
            name = MessageToDict(context.message.parts[0].data)[0]["action"]["context"]["name"]
            await updater.complete(updater.new_agent_message([screen(f"Booked for {name}")]))
        else:
            status = {"state": TaskState.TASK_STATE_SUBMITTED}
            await event_queue.enqueue_event(Task(id=context.task_id, context_id=context.context_id, status=status))
            parts = [Part(text="Here is the form."), screen("Not booked")]
            await updater.requires_input(updater.new_agent_message(parts))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


listener = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{listener.getsockname()[1]}"
card = AgentCard(
    name="Tables",
    description="Books tables.",
    version="1",
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[{"id": "book", "name": "Book", "description": "Books a table.", "tags": ["a2ui"]}],
    supported_interfaces=[{"url": f"{url}/rpc", "protocol_binding": "JSONRPC", "protocol_version": "1.0"}],
    capabilities={"streaming": True, "extensions": [{"uri": EXTENSION}]},
)
handler = DefaultRequestHandler(Booking(), InMemoryTaskStore(), card)
app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/rpc")])
print(url, flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
