"""Where a compiled embedding model lies in the cache that every home shares."""

import hashlib
import json
import re
import shutil
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

RECIPE = 2
"""Raised whenever files from an earlier compiler must no longer be served."""
DOWNLOADED = "model compiling"
"""How the compiler's progress starts once the original is known to load."""
WITNESS = "Every migration needs a down step."


@dataclass(frozen=True, slots=True)
class Manifest:
    """Written last by the compiler: while it is absent, nothing else in the folder counts."""

    dimensions: int
    agreement: float | None = None
    """The mean cosine between the int8 vectors and the original's."""
    prompt: str = ""
    witness: list[float] | None = None
    """The vector of `WITNESS`. Damaged weights can load without complaint, but not reproduce it."""
    checksum: int | None = None
    fallback: str | None = None
    """Why the model could not be compiled, in which case sentence-transformers serves it."""


@dataclass(frozen=True, slots=True)
class CachedModel:
    source: str
    """What sentence-transformers is given: a hub name or a folder."""
    name: str
    """Differs whenever the vectors would: a folder's name carries a digest of its files."""
    folder: Path

    @classmethod
    def of(cls, configured: str) -> "CachedModel":
        source = configured.strip()
        name = source.removeprefix("sentence-transformers/")
        # A bare name is never looked for in the working directory: that is someone's repository.
        if source.startswith(("~", ".")) or Path(source).is_absolute():
            path = Path(source).expanduser().resolve()
            source, name = str(path), f"{path.name}@{_digest_of_files(path)}"
        slug = re.sub(r"[^\w.@-]+", "--", name)[-120:]
        return cls(
            source, name, platformdirs.user_cache_path("mind") / "models" / f"{slug}.{RECIPE}"
        )

    @property
    def graph(self) -> Path:
        return self.folder / "model.int8.onnx"

    @property
    def tokenizer(self) -> Path:
        return self.folder / "pieces.json"

    @property
    def lock(self) -> Path:
        return self.folder.with_name(self.folder.name + ".lock")

    def manifest(self) -> Manifest | None:
        try:
            return Manifest(**json.loads((self.folder / "manifest.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def checksum(self) -> int:
        """Of everything that the compiler made."""
        total = 0
        for path in (self.tokenizer, *sorted(self.folder.glob(f"{self.graph.name}*"))):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    total = zlib.crc32(block, total)
        return total

    def is_damaged(self) -> bool:
        """Reads every byte, which loading does not. `discard` is the remedy."""
        if (manifest := self.manifest()) is None or manifest.fallback is not None:
            return False
        try:
            return manifest.checksum not in (None, self.checksum())
        except OSError:
            return True

    def finish(self, manifest: Manifest) -> None:
        self._write("manifest.json", json.dumps(asdict(manifest)))

    def progress(self) -> str:
        """The compiler's latest words, for whoever waits on it in any process."""
        try:
            return (self.folder / "progress").read_text(encoding="utf-8")
        except OSError:
            return ""

    def report(self, progress: str) -> None:
        self._write("progress", progress)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _write(self, name: str, text: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{name}.draft"
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.folder / name)


def _digest_of_files(folder: Path) -> str:
    files = sorted(path for path in (*folder.glob("*"), *folder.glob("*/*")) if path.is_file())
    listing = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((str(folder), listing)).encode()).hexdigest()[:10]
