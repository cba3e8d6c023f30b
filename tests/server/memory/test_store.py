import json
import os
import random
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from indexer.errors import KartotekaError
from kartoteka.system import WINDOWS
from server.memory.format import parse, render
from server.memory.store import Store
from tests.support import CHECKOUT

FORMAT_1 = Path(__file__).with_name("format_1.json").read_bytes().replace(b"\r\n", b"\n")
# Saves keys once it is told to begin, and prints each one that is acknowledged.
WRITER = """
import sys
from server.memory.store import Store
store = Store(sys.argv[1])
print("ready", flush=True)
sys.stdin.read()
for n in range(int(sys.argv[3])):
    store.save(f"{sys.argv[2]}:{n}", n)
    print(n, flush=True)
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "memory.json"


def values(store):
    return {key: entry.value for key, entry in store.entries().items()}


def writer(file, name, count):
    command = [sys.executable, "-c", WRITER, str(file), str(name), str(count)]
    return subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_first_format_is_read_and_written_as_it_was(file):
    file.write_bytes(FORMAT_1)
    assert values(Store(file)) == {
        "default:user_name": "Алексей",
        "agent_1:plan": {"steps": [1, 2.5, None], "done": False},
        "agent_1:url:home": None,
    }
    assert render(parse(FORMAT_1)) == FORMAT_1
    Store(file).save("default:user_name", "Алексей")
    now = Store(file).entries()["default:user_name"].timestamp
    assert file.read_bytes() == FORMAT_1.replace(b"2026-05-15T10:30:00", now.encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_foreign_file_opens_and_keeps_what_is_not_ours(file, encoding):
    text = '{\r\n"имя": {"tags": [1.10], "value": 1},\r\n\t"pi": 3.14159265358979323846, "o": {"a": 1}}'
    file.write_bytes(text.encode(encoding))
    store = Store(file)
    assert values(store) == {"default:имя": 1, "default:pi": 3.141592653589793, "default:o": {"a": 1}}
    store.save("default:имя", 2)
    written = file.read_text(encoding="utf-8")
    assert '"tags": [1.10]' in written and '"pi": 3.14159265358979323846' in written
    assert json.loads(written)["default:имя"]["value"] == 2


def test_newer_of_two_spellings_answers_and_both_stay_until_the_key_changes(file):
    twice = {"a": {"value": "new", "timestamp": "2026-02"}, "default:a": {"value": 0, "timestamp": "2026-01"}}
    file.write_text(json.dumps(twice))
    store = Store(file)
    store.save("default:b", 1)
    assert values(Store(file)) == {"default:a": "new", "default:b": 1}
    assert twice.items() <= json.loads(file.read_text()).items()
    store.delete("default:a")
    assert list(json.loads(file.read_text())) == ["default:b"]


def test_edit_by_hand_is_seen_by_the_next_call_and_backed_up(file):
    store = Store(file)
    store.save("default:a", 0)
    for n in range(10):
        file.write_text(f'{{"a": {n}}}')
        assert values(store) == {"default:a": n}
    assert store.backup.read_text() == '{"a": 9}'
    file.unlink()
    assert values(store) == {}


@pytest.mark.parametrize(
    ("content", "position"),
    [
        (FORMAT_1[:95], "line 3, column 3"),
        (b"", "line 1, column 1"),
        (b"\0" * 64, "line 1, column 1"),
        (b"[]", "line 1, column 1"),
        (b'{"a": 1,\n}', "line 2, column 1"),
        (b'{"a": 1} {"b": 2}', "line 1, column 10"),
        (b'{"\\ud800": 1}', "line 1, column 2"),
        (b'{"a": ' + b"[" * 100_000, "line 1, column 7"),
        ('{\n"имя": 1}'.encode("cp1251"), "line 2, column 2"),
    ],
    ids=range(9),
)
def test_damaged_file_is_reported_and_never_overwritten(file, content, position):
    store = Store(file)
    store.save("default:a", "last")
    file.write_bytes(content)
    for action in (store.entries, store.entries, lambda: store.save("n:b", 1), lambda: store.delete("n:b")):
        with pytest.raises(KartotekaError, match=position) as caught:
            action()
        assert f"{store.path} is damaged" in caught.value.message
        assert str(store.backup) in caught.value.message
    assert file.read_bytes() == content
    file.write_bytes(store.backup.read_bytes())
    assert values(store) == {"default:a": "last"}


def test_parser_agrees_with_json_on_damaged_files():
    chance, known = random.Random(1), parse(FORMAT_1)
    for _ in range(2000):
        at = chance.randrange(len(FORMAT_1))
        content = FORMAT_1[:at] + chance.choice([b"", *(bytes([c]) for c in b'{}",: ')]) + FORMAT_1[at + 1 :]
        try:
            expected = json.loads(content)
        except ValueError:
            with pytest.raises(json.JSONDecodeError):
                parse(content, known)
        else:
            assert json.loads(render(parse(content))) == expected
            assert parse(content, known) == parse(content)


def test_blank_file_without_a_past_is_an_empty_store(file):
    file.write_text("\n")
    Store(file).save("default:a", 1)
    assert values(Store(file)) == {"default:a": 1}


def test_folder_in_place_of_the_file_is_explained(file):
    file.mkdir()
    with pytest.raises(KartotekaError, match=r"not a regular file.*--memory-file"):
        Store(file).entries()


def test_failed_write_is_not_remembered(file, monkeypatch):
    def full(path, content):
        raise OSError(28, "No space left on device")

    store = Store(file)
    store.save("default:a", 1)
    monkeypatch.setattr("server.memory.store.write_private", full)
    with pytest.raises(KartotekaError, match="No space left"):
        store.save("default:a", 2)
    assert values(store) == {"default:a": 1}


def test_full_store_can_only_shrink(file, monkeypatch):
    store = Store(file)
    store.save("default:a", "x" * 100)
    monkeypatch.setattr("server.memory.store.LARGEST_STORE", 10)
    with pytest.raises(KartotekaError, match="Delete keys"):
        store.save("default:b", 1)
    store.save("default:a", "x")
    assert store.delete("default:a")


def test_held_lock_stops_writes_but_not_reads(file, monkeypatch):
    monkeypatch.setattr("server.memory.store.LOCK_SECONDS", 0.05)
    file.write_text('{"a": 1}')
    with FileLock(f"{file}.lock"):
        assert values(Store(file)) == {"default:a": 1}
        with pytest.raises(KartotekaError, match="Another process"):
            Store(file).save("default:a", 2)


@pytest.mark.skipif(WINDOWS, reason="modes")
def test_every_file_is_private(file):
    Store(file).save("default:a", 1)
    assert {stat.S_IMODE(path.stat().st_mode) for path in file.parent.iterdir()} == {0o600}


def test_threads_read_their_own_writes_and_lose_none(file):
    def save(n):
        store.save(f"t:{n}", n)
        return store.entries()[f"t:{n}"].value

    store = Store(file)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(save, range(100))) == list(range(100))
    assert len(Store(file).entries()) == 100


def test_four_processes_writing_at_once_lose_nothing(file):
    writers = [writer(file, name, 250) for name in "abcd"]
    for process in writers:
        process.stdout.readline()
    for process in writers:
        process.stdin.close()
    for process in writers:
        with process:
            assert len(process.stdout.readlines()) == 250
    assert values(Store(file)) == {f"{name}:{n}": n for name in "abcd" for n in range(250)}


def test_fifty_kills_during_writes_lose_no_acknowledged_value(file):
    acknowledged = {}
    for name in range(50):
        with writer(file, name, 10**6) as process:
            process.stdin.close()
            lines = [process.stdout.readline() for _ in range(2)]
            # The pause only moves the kill to another point of a write.
            time.sleep(name / 10_000)
            process.kill()
            lines += process.stdout.readlines()
        acknowledged |= {f"{name}:{int(line)}": int(line) for line in lines[1:]}
        assert acknowledged.items() <= values(Store(file)).items()
    Store(file).save("default:last", 1)
    assert not [name for name in os.listdir(file.parent) if name.endswith(".tmp")]
