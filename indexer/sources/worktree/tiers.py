"""The fixed order of files: source, then tests, then generated and vendored code, each by path."""

import re
from functools import lru_cache

SOURCE, TESTS, GENERATED = range(3)

_TEST_FOLDER = re.compile(
    r"tests?|testing|selftests|__tests__|specs?|testdata|fixtures|e2e|\w+[_.-][Tt]ests|Tests"
)
_TEST_NAME = re.compile(
    r"^(?:test_|(?:tests?\.\w+|conftest\.py)$)|(?:[_.-](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)
_GENERATED_FOLDER = re.compile(
    r"vendor|vendored|_vendor|third[_-]?party|node_modules|site-packages|dist|generated|__generated__"
)
_GENERATED_ENDINGS = (
    *(".min.js", ".min.css", ".js.map", ".css.map", ".lock", "-lock.json", "-lock.yaml", "/go.sum"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb2_grpc.pyi", ".pb.go", ".pb.cc", ".pb.h", ".designer.cs"),
)
_GENERATED_NAME = re.compile(r"[._]generated\.\w+$")

FileKey = tuple[int, str]


@lru_cache(maxsize=8192)
def _folder_tier(folder: str) -> int:
    names = folder.split("/")
    if any(map(_GENERATED_FOLDER.fullmatch, names)):
        return GENERATED
    return TESTS if any(map(_TEST_FOLDER.fullmatch, names)) else SOURCE


def order_key(path: str) -> FileKey:
    """By the path alone, so that an edit never moves a file across a cursor."""
    folder, _, name = path.rpartition("/")
    if f"/{name}".endswith(_GENERATED_ENDINGS) or ("generated" in name and _GENERATED_NAME.search(name)):
        return GENERATED, path
    is_test = ("est" in name or "spec" in name) and _TEST_NAME.search(name)
    return _folder_tier(folder) or (TESTS if is_test else SOURCE), path
