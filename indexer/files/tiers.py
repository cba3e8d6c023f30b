"""The fixed order of files: source, then tests, then generated and vendored code, each by path."""

import re

SOURCE, TESTS, GENERATED = range(3)

_TESTS = re.compile(
    r"/(?:(?:tests?|testing|selftests|__tests__|specs?|testdata|fixtures|e2e|\w+[_.-][Tt]ests|Tests)/"
    r"|(?:test_[^/]*|tests?\.\w+|conftest\.py)$)"
    r"|(?:[_.-](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)
_GENERATED = re.compile(
    r"/(?:vendor|vendored|_vendor|third[_-]?party|node_modules|site-packages|dist|generated|__generated__)/"
    r"|(?:\.min\.(?:js|css)|\.(?:js|css)\.map|\.lock|-lock\.(?:json|yaml)|/go\.sum|_pb2(?:_grpc)?\.pyi?"
    r"|\.pb\.(?:go|cc|h)|[._]generated\.\w+|\.designer\.cs)$"
)

FileKey = tuple[int, str]


def tier_of(path: str) -> int:
    """By the path alone, so that an edit never moves a file across a cursor."""
    rooted = "/" + path
    if _GENERATED.search(rooted):
        return GENERATED
    return TESTS if _TESTS.search(rooted) else SOURCE


def order_key(path: str) -> FileKey:
    return tier_of(path), path
