"""The Python package beside the official SDK: from a reply to Python objects, and the time to import.

Each time is the best of several runs, in CPU time. The official examples need WEFT_SHARED.
"""

import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from a2ui.core.basic_catalog import BasicCatalog
from a2ui.inference_formats.express import ExpressFormatFactory
from a2ui.processor import A2uiGenerator, CatalogConfig

ROOT = Path(__file__).parent.parent
SITE = ROOT / ".tools/bench-python"


def best(run: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(run, number=1, repeat=repeat, timer=time.process_time)) * 1e3


def import_time(modules: str) -> float:
    script = f"import time; t = time.process_time(); import {modules}; print(time.process_time() - t)"
    environment = os.environ | {"PYTHONPATH": str(SITE)}
    runs = (subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(5))
    return min(map(float, runs)) * 1e3


def main() -> None:
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--upgrade"]
    subprocess.run([*pip, "--target", str(SITE), str(ROOT)], check=True)
    sys.path.insert(0, str(SITE))
    import weft_ui

    goldens = json.loads(Path(os.environ["WEFT_SHARED"], "a2ui/express-goldens/examples.json").read_text())
    replies = [f"<a2ui>\n{golden['express']}\n</a2ui>" for golden in goldens]
    catalog = BasicCatalog("v1.0")
    supported = {"supportedCatalogIds": [catalog.catalog_id]}
    generator = A2uiGenerator([CatalogConfig(catalog)], inference_format_factory=ExpressFormatFactory())
    official = generator.create_processor({"v1.0": supported})
    theirs = best(lambda: [official.parse_response(reply) for reply in replies], 5)
    generator = weft_ui.A2uiGenerator(inference_format_factory=weft_ui.ExpressFormatFactory())
    rows = []
    for wire in ("1.0", "v1.0"):
        parse = generator.create_processor({wire: supported}).parse_response
        ours = best(lambda parse=parse: [parse(reply) for reply in replies], 100)
        rows.append((f"parse_response, 43 examples, to {wire}", ours, theirs))
    sdk_modules = "a2ui.processor, a2ui.inference_formats.express"
    rows.append(("import", import_time("weft_ui"), import_time(sdk_modules)))
    print(f"{'':40}{'Weft ms':>9}{'SDK 0.9.0 ms':>14}{'Ratio':>9}")
    for name, ours, theirs in rows:
        print(f"{name:40}{ours:9.2f}{theirs:14.1f}{theirs / ours:8.1f}x")


if __name__ == "__main__":
    main()
