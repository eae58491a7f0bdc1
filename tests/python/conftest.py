"""Builds the wheel and installs it in an empty folder, which is where these tests import it from."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDER = tempfile.TemporaryDirectory(prefix="weft-wheel-")

subprocess.run([sys.executable, "-m", "maturin", "build", "-q", "-o", FOLDER.name], cwd=ROOT, check=True)
(WHEEL,) = Path(FOLDER.name).glob("*.whl")
PIP = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--disable-pip-version-check"]
subprocess.run([*PIP, "--target", f"{FOLDER.name}/site", WHEEL], check=True)
sys.path.insert(0, f"{FOLDER.name}/site")
