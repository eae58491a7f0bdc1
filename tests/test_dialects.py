"""What `weft convert` writes, fed to the official Python SDK."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from a2ui.core import A2uiError
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.utils import validate_payload

WEFT = Path(__file__).parent.parent / "target/debug/weft"
SHARED = os.environ.get("WEFT_SHARED")


@pytest.mark.skipif(not SHARED, reason="WEFT_SHARED is not set")
@pytest.mark.parametrize("wire", ["v1.0", "0.9.1", "0.9", "0.8"])
def test_the_sdk_accepts_every_converted_example(wire: str) -> None:
    catalogs = [BasicCatalog(wire)]
    examples = sorted(Path(f"{SHARED}/a2ui/schemas/v1_0/catalogs/basic/examples").glob("*.json"))
    assert len(examples) == 43
    for example in examples:
        converted = subprocess.run([WEFT, "convert", example, "--wire", wire], capture_output=True, check=True)
        messages = [json.loads(line) for line in converted.stdout.splitlines()]
        # This one replaces components. The SDK allows what that leaves behind only in a later payload.
        first = 2 if example.stem == "incremental-dashboard" else len(messages)
        try:
            for payload in [messages[:first], *messages[first:]]:
                validate_payload(catalogs, payload)
        except A2uiError as error:
            pytest.fail(f"{example.name}: {error}")
