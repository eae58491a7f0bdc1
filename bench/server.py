"""The server on loopback, beside FastAPI on the official SDK. It needs Linux and 12,000 open files.

The peer has the same three routes, keeps nothing on disk, and runs on uvloop with aiohttp. Weft stores each
event in SQLite before it sends it. The SDK streams only Direct JSON, so the peer is measured twice: streaming
that, and compiling Express whole once the reply has ended.
"""

import asyncio
import contextlib
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

import aiohttp
import uvicorn
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.inference_formats.direct_json import DirectJsonFormat
from a2ui.inference_formats.express import ExpressFormat
from a2ui.parser import A2uiPart, TextPart, to_message_dicts
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

ROOT = Path(__file__).parent.parent
RELEASE = ROOT / "target/release"
ORDER = """order{n} = Card(Column([title{n}, line{n}, open{n}]))
title{n} = Text("### Order 410{n}: walnut shelf, oiled")
line{n} = Row([Text("Packed, leaves the workshop on day {n}", "caption"), Text("12{n}.50 EUR")], "spaceBetween")
open{n} = Button(Text("Track this order"), "primary", Event("track"))
"""
BLOCK = "root = Column([order1, order2, order3])\n" + "".join(ORDER.format(n=n) for n in (1, 2, 3))
EXPRESS = f"Here are your three open orders.\n<a2ui>\n{BLOCK}</a2ui>"


class Peer:
    def __init__(self, model_url: str, streams: bool) -> None:
        self.format = (DirectJsonFormat if streams else ExpressFormat)([BasicCatalog("v1.0")])
        self.prompt = self.format.prompt_generator.generate()
        self.model_url, self.streams = model_url, streams
        self.queues: dict[str, asyncio.Queue[dict[str, object]]] = {}
        self.tasks: set[asyncio.Task[None]] = set()
        self.http: aiohttp.ClientSession | None = None

    async def create(self) -> dict[str, str]:
        name = uuid.uuid4().hex
        self.queues[name] = asyncio.Queue()
        return {"id": name}

    async def events(self, name: str) -> StreamingResponse:
        async def frames() -> AsyncIterator[str]:
            while True:
                yield f"data: {json.dumps(await self.queues[name].get())}\n\n"

        return StreamingResponse(frames(), media_type="text/event-stream")

    async def turn(self, name: str, body: dict[str, str]) -> dict[str, int]:
        task = asyncio.create_task(self.answer(self.queues[name], body["text"]))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return {"turn": 1}

    async def tokens(self, text: str) -> AsyncIterator[str]:
        self.http = self.http or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        messages = [
            {"role": "system", "content": self.prompt},
            {"role": "user", "content": text},
        ]
        async with self.http.post(self.model_url, json={"messages": messages, "stream": True}) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    yield json.loads(line[6:])["choices"][0]["delta"].get("content", "")

    async def answer(self, queue: asyncio.Queue[dict[str, object]], text: str) -> None:
        parser, reply = self.format.create_parser(), ""

        def send(parts: Sequence[object]) -> None:
            for part in parts:
                for message in to_message_dicts(part.a2ui) if isinstance(part, A2uiPart) else []:
                    queue.put_nowait({"message": message})

        async for token in self.tokens(text):
            reply += token
            if "<" not in reply:
                queue.put_nowait({"text": token})
            if self.streams:
                send(parser.parse_chunk(token))
        if not self.streams:
            send(parser.parse_response(reply))
        queue.put_nowait({"end": {"status": "done"}})

    def serve(self, port: int) -> None:
        app = FastAPI()
        app.post("/api/conversations")(self.create)
        app.get("/api/conversations/{name}/events")(self.events)
        app.post("/api/conversations/{name}/turns")(self.turn)
        uvicorn.run(app, port=port, log_level="error", timeout_keep_alive=600)


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@contextlib.contextmanager
def running(name: str, port: str, model_url: str) -> Iterator[int]:
    """Starts a fresh server, and gives its process id."""
    weft = [
        str(RELEASE / "weft"),
        "--port",
        port,
        "--data-dir",
        ".",
        "--model",
        "openai/x",
        "--base-url",
        model_url,
    ]
    command = weft if name == "weft" else [sys.executable, str(ROOT / "bench/server.py"), name, port, model_url]
    env = {"PATH": os.environ["PATH"], "WEFT_TOKEN": "bench"}
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.DEVNULL if name == "weft" else None
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", int(port))) == 0:
                        break
                time.sleep(0.05)
            time.sleep(0.5)
            yield server.pid
        finally:
            server.kill()
            server.wait()


def measure(name: str, reply: str, *job: str) -> dict[str, float]:
    port, model_port = free_port(), free_port()
    with running(name, port, f"http://127.0.0.1:{model_port}") as pid:
        command = [
            str(RELEASE / "examples/load"),
            model_port,
            f"http://127.0.0.1:{port}",
            str(pid),
            *job,
        ]
        output = subprocess.run(command, input=reply, text=True, check=True, stdout=subprocess.PIPE).stdout
    return dict(json.loads(output))


def as_direct_json(reply: str) -> str:
    prose, block = ExpressFormat([BasicCatalog("v1.0")]).create_parser().parse_response(reply)
    assert isinstance(prose, TextPart) and isinstance(block, A2uiPart)
    return f"{prose.text}\n<a2ui-json>{json.dumps(to_message_dicts(block.a2ui), separators=(',', ':'))}</a2ui-json>"


def main() -> None:
    packages = [
        "--package",
        "weft-ui-cli",
        "--package",
        "weft-ui-server",
        "--bin",
        "weft",
        "--example",
        "load",
    ]
    subprocess.run(["cargo", "build", "--quiet", "--release", *packages], cwd=ROOT, check=True)
    resource.setrlimit(resource.RLIMIT_NOFILE, (12_000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    print("10,000 open streams, each on its own conversation: KB of memory for each")
    ours, theirs = (measure(name, "", "streams", "10000", "0")["bytes"] / 1000 for name in ("weft", "whole"))
    print(f"  new                 Weft {ours:.1f}, peer {theirs:.1f}")
    print(f"  just after a turn   Weft {measure('weft', EXPRESS, 'streams', '10000', '1')['bytes'] / 1000:.1f}")

    print("200 turns at once at 100 tokens a second: ms from model chunk to client, and the server's cores")
    for name, label in (("weft", "Weft"), ("whole", "peer, Express whole")):
        figures = measure(name, "", "latency", "200")
        print(
            f"  {label:22}",
            ", ".join(f"{key} {value:.2f}" for key, value in figures.items()),
        )

    print(f"Turns a second from 32 clients, with a model that answers at once ({len(EXPRESS)} bytes of Express)")
    weft = measure("weft", EXPRESS, "turns", "5")
    print(f"  {'Weft':22} {weft['rate']:7.1f}, {weft['cpu'] * 1000:6.2f} ms of CPU each")
    peers = (
        ("stream", "peer, JSON streamed", as_direct_json(EXPRESS)),
        ("whole", "peer, Express whole", EXPRESS),
    )
    for name, label, reply in peers:
        peer = measure(name, reply, "turns", "5")
        ratios = f"Weft {weft['rate'] / peer['rate']:.0f}x, by CPU {peer['cpu'] / weft['cpu']:.0f}x"
        print(f"  {label:22} {peer['rate']:7.1f}, {peer['cpu'] * 1000:6.2f} ms of CPU each: {ratios}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        Peer(sys.argv[3], streams=sys.argv[1] == "stream").serve(int(sys.argv[2]))
    else:
        main()
