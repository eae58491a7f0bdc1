"""examples/servers/app.py, against a local server that streams scripted replies in OpenAI's wire."""

import json
import runpy
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from fastapi.testclient import TestClient

REPLIES = [
    (
        'Found it.<a2ui>\nroot = Column([OrderStatus("1042"), stop])\n'
        'stop = Button(Text("Stop"), _, Event("stop"))\n</a2ui>'
    ),
    '<a2ui>\nstop = Text("Stopped")\n</a2ui>',
]


def test_a_full_round(tmp_path, monkeypatch):
    requests = []

    class Provider(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.rfile.read(int(self.headers["content-length"])).decode())
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for letter in REPLIES[len(requests) - 1]:
                chunk = {
                    "object": "chat.completion.chunk",
                    "choices": [{"index": 0, "delta": {"content": letter}}],
                }
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    example = Path(__file__).parents[2] / "examples/servers"
    shutil.copytree(example, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules"))
    (tmp_path / "node_modules/weft-ui/dist").mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{provider.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        with TestClient(runpy.run_path(str(tmp_path / "app.py"))["app"]) as client:
            assert "<weft-view>" in client.get("/").text
            assert "leaves tomorrow" in client.post("/chat", json={"conversation": "c", "text": "Order?"}).text
            action = {"name": "stop", "surfaceId": "main", "sourceComponentId": "stop", "context": {}}
            click = {"conversation": "c", "action": action | {"timestamp": "2026-01-01T00:00:00Z"}}
            assert "Stopped" in client.post("/chat", json=click).text
            assert client.post("/chat", json=click).status_code == 400
        provider.shutdown()
    assert "The user did" in requests[1] and "1042" in requests[1] and "leaves tomorrow" not in requests[1]
