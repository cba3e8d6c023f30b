import pytest

from indexer.text.formats import is_document


@pytest.mark.parametrize(
    "path",
    [
        "a.md",
        "src/A.MD",
        "a.mdx",
        "x/a.rst",
        "a.adoc",
        "README",
        "lib/readme.txt",
        "README.Debian",
        "docs/a.txt",
        "pkg/doc/sub/a.txt",
        "Documentation/a.txt",
        "docs/howto/system-requirements-explained.txt",
    ],
)
def test_documents_are_known_by_path(path):
    assert is_document(path)


@pytest.mark.parametrize(
    "path",
    [
        "a.txt",
        "md",
        "docs/conf.py",
        "docs/requirements.txt",
        "docs/requirements-dev.txt",
        "doc/CMakeLists.txt",
        "docker/a.txt",
        "readme.py",
        "README.png",
        "readme_test.go",
        "a.md/b.c",
    ],
)
def test_other_files_are_not_documents(path):
    assert not is_document(path)
