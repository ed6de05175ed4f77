"""The folder bench/.work, where the benchmarks keep what is slow to make. It is safe to delete."""

import json
import shutil
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "bench" / ".work"


def temporary_folder() -> TemporaryDirectory[str]:
    """Makes a temporary folder on the checkout's disk. /tmp can be memory, where a commit costs nothing."""
    WORK.mkdir(exist_ok=True)
    return TemporaryDirectory(dir=WORK)


def copy_seeded(name: str, script: str, seed: Callable[[Path], dict[str, str]], folder: Path) -> dict[str, str]:
    """Copies a seeded data folder into `folder`, and returns what `seed` returned when it filled the original.

    The original is seeded again only when the migrations or the file `script` have changed.
    """
    sources = [Path(script), *sorted((ROOT / "migrations" / "versions").glob("*.py"))]
    version = sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    original = WORK / f"{name}-{version}"
    facts = original / "seeded.json"
    if not facts.exists():
        shutil.rmtree(original, ignore_errors=True)
        facts.write_text(json.dumps(seed(original)))
    shutil.copytree(original, folder, dirs_exist_ok=True)
    return json.loads(facts.read_text())
