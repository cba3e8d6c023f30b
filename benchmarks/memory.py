"""How `get` and `save` grow with the memory, beside a store that loads and dumps its JSON file each time.

    python -m benchmarks.memory [--folder DIR] [--rounds N]

The peer takes no lock, keeps no backup and never waits for the disk. `write` is the floor for a durable
save: the same bytes written once and flushed. Times are medians in milliseconds, without MCP.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from server.memory.store import Store
from server.private_file import write_private

SIZES = (100, 1_000, 10_000)
KEY = "default:key 50"
VALUE = {"note": "Выпуск по вторникам, after the tests pass", "tags": ["release", "team"], "count": 3}
TIMESTAMP = "2026-05-15T10:30:00"
# Longer than any file system's timestamp tick, within which `get` must compare the file's content.
SETTLING_SECONDS = 3.1


class PlainStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, key: str) -> object:
        return json.loads(self._path.read_bytes())[key]["value"]

    def save(self, key: str, value: object) -> None:
        data = json.loads(self._path.read_bytes())
        data[key] = {"value": value, "timestamp": TIMESTAMP}
        self._path.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")


def median_ms(action: Callable[[], object], rounds: int, before: Callable[[], object] = tuple) -> float:
    times = []
    for _ in range(rounds):
        before()
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def measure(folder: Path, keys: int, rounds: int) -> dict[str, tuple[float, float]]:
    """For each operation, our time and the peer's."""
    facts = {f"default:key {n}": {"value": VALUE, "timestamp": TIMESTAMP} for n in range(keys)}
    content = json.dumps(facts, ensure_ascii=False).encode()
    ours, theirs = folder / f"ours-{keys}.json", folder / f"peer-{keys}.json"
    ours.write_bytes(content)
    theirs.write_bytes(content)
    store, other, peer = Store(ours), Store(ours), PlainStore(theirs)
    stamps = iter(range(10**9))

    def get() -> object:
        return store.entries()[KEY].value

    def save(into: Store | PlainStore = store) -> None:
        into.save(KEY, VALUE | {"count": next(stamps)})

    assert get() == peer.get(KEY)
    time.sleep(SETTLING_SECONDS)
    peer_get, peer_save = median_ms(lambda: peer.get(KEY), rounds), median_ms(lambda: save(peer), rounds)
    floor = median_ms(lambda: write_private(folder / "floor", content), rounds)
    gets = {
        "get": (median_ms(get, 100 * rounds), peer_get),
        "get just after a save": (median_ms(get, rounds, save), peer_get),
        "get after another server's save": (median_ms(get, rounds, lambda: save(other)), peer_get),
    }
    saving = median_ms(save, rounds)
    return gets | {"save": (saving, peer_save), "save, beside write": (saving, floor)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folder", help="on the disk to measure; default: the temporary folder")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        results = {keys: measure(Path(folder), keys, options.rounds) for keys in SIZES}
    print("| Operation | Keys | Kartoteka, ms | Peer, ms | Ratio |\n|---|---|---|---|---|")
    for operation in results[SIZES[0]]:
        for keys in SIZES:
            ours, theirs = results[keys][operation]
            print(f"| {operation} | {keys:,} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2g} |")


if __name__ == "__main__":
    main()
