"""What the official Python SDK writes in each format, compiled by `weft` and by the SDK itself."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.inference_formats._shared import to_message_dicts, to_message_models
from a2ui.inference_formats.experimental.atom import AtomFormat
from a2ui.inference_formats.experimental.elemental import ElementalFormat

WEFT = Path(__file__).parent.parent / "target/debug/weft"
SHARED = os.environ.get("WEFT_SHARED")
FORMATS = {"atom": AtomFormat, "elemental": ElementalFormat}
# The SDK's faults, both with a template whose child comes in a later message.
# It reads its own Atom for one as a list of two ids, and leaves the child out of its Elemental.
MISREAD = {("atom", "gallery-recipe-card"), ("atom", "gallery-incremental")}
MISWRITTEN = {("elemental", "gallery-incremental")}

pytestmark = [
    pytest.mark.skipif(not SHARED, reason="WEFT_SHARED is not set"),
    pytest.mark.filterwarnings("ignore:.*experimental"),
]


def weft(*arguments: str, given: str) -> str:
    done = subprocess.run([WEFT, *arguments], input=given, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{done.stderr}\n{given}"
    return done.stdout


def messages(*arguments: str, given: str) -> list[Any]:
    return [json.loads(line) for line in weft(*arguments, given=given).splitlines()]


def examples(wire: str) -> list[list[Any]]:
    files = sorted(Path(f"{SHARED}/a2ui/schemas/v1_0/catalogs/basic/examples").glob("*.json"))
    assert len(files) == 43
    return [messages("convert", "--wire", wire, given=file.read_text()) for file in files]


def tidy(value: Any) -> Any:
    """Without what the SDK's compilers add or lose: empty contexts and arguments, and outer spaces."""
    if isinstance(value, dict):
        return {key: tidy(inner) for key, inner in value.items() if inner != {}}
    if isinstance(value, list):
        return [tidy(item) for item in value]
    return value.strip() if isinstance(value, str) else value


def screen(stream: list[Any]) -> Any:
    """The one surface that the messages leave: its id and options, its data, and what its root reaches."""
    reply = weft("decompile", "--format", "json", given=json.dumps(stream))
    [message] = json.loads(reply.strip().removeprefix("<a2ui-json>").removesuffix("</a2ui-json>"))
    surface = message["createSurface"]
    listed = {component["id"]: component for component in surface["components"]}
    surface["components"], pending = {}, ["root"]
    while pending:
        if component := listed.pop(pending.pop(), None):
            surface["components"][component["id"]] = component
            pending += re.findall(r'"([^"]*)"', json.dumps(component))
    return tidy(surface)


@pytest.mark.parametrize("name", FORMATS)
def test_the_sdks_own_output_compiles_as_it_does_there(name: str) -> None:
    parser = FORMATS[name]([BasicCatalog("v1.0")]).parser
    for example in examples("v1.0"):
        text = parser.decompile(to_message_models(example))
        ours = messages("compile", "--format", name, given=f"<a2ui>\n{text}\n</a2ui>")
        surface_id = example[0]["createSurface"]["surfaceId"]
        if (name, surface_id) in MISREAD:
            assert screen(ours) == screen(example), text
        elif (name, surface_id) in MISWRITTEN:
            assert "Missing component" in text
            assert "rc_button" in screen(ours)["components"]
        else:
            assert screen(ours) == screen(to_message_dicts(parser.compile(text))), text


@pytest.mark.parametrize("wire", ["v1.0", "0.9", "0.8"])
def test_direct_json_in_any_dialect_compiles_to_what_it_says(wire: str) -> None:
    for example in examples(wire):
        reply = f"<a2ui-json>\n{json.dumps(example, indent=2)}\n</a2ui-json>"
        assert screen(messages("compile", "--chunk", "64", given=reply)) == screen(example), reply
