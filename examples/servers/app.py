"""FastAPI and OpenAI's own SDK, with Weft between the model and the page."""

import json
import os
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from openai import AsyncOpenAI
from pydantic import BaseModel
from weft_ui import A2uiError, Conversation, OutlineFormat, macro

HERE = Path(__file__).parent


@macro(template='root = Card(Column([Text($/order, "caption"), Text($/state)]))')
async def order_status(order: str) -> dict[str, str]:
    """The live state of an order."""
    return {"state": "Packed, and leaves tomorrow"}  # Fetch it here. The model never sees it.


app, client, weft = FastAPI(), AsyncOpenAI(), OutlineFormat(macros=[order_status])
chats: dict[str, tuple[Conversation, list[Any]]] = defaultdict(
    lambda: (weft.create_conversation(), [{"role": "system", "content": weft.prompt}])
)


class Input(BaseModel):
    conversation: str
    text: str = ""
    action: dict[str, Any] | None = None


async def reply(history: list[Any], said: str, screen: str) -> AsyncIterator[str]:
    asked = {"role": "user", "content": f"On the screen now:\n{screen}\n{said}" if screen else said}
    model, pieces = os.environ.get("MODEL", "gpt-5-mini"), []
    async with await client.chat.completions.create(model=model, messages=[*history, asked], stream=True) as stream:
        async for chunk in stream:
            if chunk.choices and (piece := chunk.choices[0].delta.content):
                pieces.append(piece)
                yield piece
    history += [{"role": "user", "content": said}, {"role": "assistant", "content": "".join(pieces)}]


@app.post("/chat")
async def chat(sent: Input) -> StreamingResponse:
    conversation, history = chats[sent.conversation]
    try:
        said = f"The user did: {json.dumps(conversation.for_model(sent.action))}" if sent.action else sent.text
    except A2uiError as error:
        raise HTTPException(400, str(error)) from error
    events = conversation.astream(reply(history, said, conversation.screen()))
    return StreamingResponse((json.dumps(it) + "\n" async for it in events), media_type="application/x-ndjson")


app.mount("/weft", StaticFiles(directory=HERE / "node_modules/weft-ui/dist"))
app.mount("/", StaticFiles(directory=HERE / "public", html=True))
