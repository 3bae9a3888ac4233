"""An extractor command that is answered through files, by a model that no program can call.

    python benchmarks/mailbox.py FOLDER

Each request is written, exactly as Mind sent it, to FOLDER/NN.request.txt. The command then waits
for FOLDER/NN.answer.json to hold valid JSON, and prints it. A request that was asked before keeps
its number and its answer, so a run can be repeated.
"""

import itertools
import json
import sys
import time
from pathlib import Path


def post(folder: Path, request: bytes) -> Path:
    """Returns where the answer is to come."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / f"{number:02}.request.txt"
        if not path.exists():
            (draft := folder / ".draft").write_bytes(request)
            draft.rename(path)
        if path.read_bytes() == request:
            break
    return folder / f"{number:02}.answer.json"


def collect(path: Path) -> bytes:
    """A file that is still being written is not yet valid."""
    while True:
        try:
            json.loads(answer := path.read_bytes())
        except (OSError, ValueError):
            time.sleep(0.2)
        else:
            return answer


if __name__ == "__main__":
    sys.stdout.buffer.write(collect(post(Path(sys.argv[1]), sys.stdin.buffer.read())))
