"""mem0, as the peer in `benchmarks.latency`. Runs in its own virtual environment, without Mind.

Arguments: a folder, a JSON file of memories, the model. Then one query a line on stdin, each
answered with the seconds that its search took.
"""

import json
import sys
import time
from pathlib import Path

from mem0 import Memory


def main() -> None:
    folder, memories, model = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    qdrant = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": model}},
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "llm": {"provider": "openai", "config": {"api_key": "never-used"}},
            "history_db_path": str(folder / "history.db"),
        }
    )
    texts, progress = json.loads(memories.read_bytes()), folder / "added"
    for place in range(int(progress.read_text()) if progress.exists() else 0, len(texts)):
        memory.add(texts[place], user_id="project", infer=False)
        progress.write_text(str(place + 1))
    print("ready", flush=True)
    for line in sys.stdin:
        started = time.perf_counter()
        found = memory.search(json.loads(line), filters={"user_id": "project"}, top_k=10)
        print(time.perf_counter() - started, len(found["results"]), flush=True)


if __name__ == "__main__":
    main()
