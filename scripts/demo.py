"""`make demo`: indexes this checkout, and asks the real server questions as a reader and as an editor."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from server.cli.verify.connection import Connection, to_new_server
from server.settings import load_settings

CHECKOUT = Path(__file__).resolve().parents[1]
INDEX_DIR = CHECKOUT / "index_data"
PRIVATE_NOTE = "corpus/notes.md"


@contextmanager
def server_for(role: str) -> Iterator[Connection]:
    show(f"\n=== kartoteka serve --role {role} ===")
    flags = {"root": [str(CHECKOUT)], "index_dir": str(INDEX_DIR), "role": role, "toolsets": "code,docs"}
    flags["idle_timeout"] = "0"
    with ExitStack() as stack:
        connection = to_new_server(stack, flags, load_settings(flags))
        show(f"Tools: {', '.join(connection.tools)}")
        yield connection


def show(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def ask(server: Connection, question: str, tool: str, **arguments: object) -> Any:
    """The answer's data, or its error."""
    began = time.monotonic()
    envelope: Any = server.call(tool, arguments).structured_content
    took = (time.monotonic() - began) * 1000
    show(f"\n{question}\n> {tool} {json.dumps(arguments, ensure_ascii=False)}  ({took:.0f} ms)")
    answer = envelope["data"] or envelope["error"]
    for line in lines_of(answer):
        show(f"  {line}".rstrip())
    return answer


def lines_of(answer: dict[str, Any]) -> Iterator[str]:
    for field, value in answer.items():
        if field in ("query", "topic", "symbol", "next_cursor"):
            continue
        if isinstance(value, list) and value:
            yield f"{field}:"
            yield from (f"  {item_text(item)}" for item in value)
        elif isinstance(value, str) and "\n" in value:
            yield f"{field}:"
            yield from (f"  | {line}" for line in value.splitlines())
        else:
            yield f"{field}: {json.dumps(value, ensure_ascii=False)}"


def item_text(item: dict[str, Any]) -> str:
    if "line" not in item:
        return json.dumps(item, ensure_ascii=False)
    label = item.get("heading") or item.get("symbol") or item.get("content") or ""
    return f"{item['file']}:{item['line']}  {label}  {item.get('url') or ''}"


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"\nThe demo failed: expected {what}.")


def private_word() -> str:
    """It is read from the note, since this file is indexed too and a reader would find it here."""
    return str(re.findall(r"«(\w+)»", (CHECKOUT / PRIVATE_NOTE).read_text("utf-8"))[0])


def about_the_project(server: Connection) -> None:
    found = ask(
        server,
        "Where is the root set?",
        "search_in_files",
        query="PROJECT_ROOT",
        file_glob="*.py",
        max_results=3,
    )
    expect(found.get("matches"), "a match")
    found = ask(
        server, "Who loads the settings?", "find_symbol_usages", symbol="load_settings", max_results=4
    )
    expect(found.get("definitions"), "a definition")
    found = ask(server, "Which code does this?", "search_code", query="parse the manifest", max_results=3)
    expect(found.get("results"), "a result")
    topic = "перенаправление со старого адреса"
    found = ask(server, "What does the library say?", "get_doc_context", topic=topic, max_chars=1000)
    expect(found.get("matched_file") == "corpus/urls.md", "the lesson on addresses")
    found = ask(server, "Can a path leave the project?", "read_file_snippet", path="../../etc/passwd")
    expect(found.get("code") == "path_outside_project", "a refusal")


def about_the_private_note(server: Connection, *, visible: bool) -> None:
    listed = ask(server, "Which documents are there?", "list_documents")
    expect(any(row["id"] == "notes" for row in listed["documents"]) == visible, "the role's documents")
    found = ask(server, "Is the private code name anywhere?", "search_project_files", query=private_word())
    expect(bool(found["matches"]) == visible, "a match" if visible else "no match")


def main() -> None:
    show("=== kartoteka index ===")
    index = ["index", "--root", str(CHECKOUT), "--index-dir", str(INDEX_DIR)]
    expect(subprocess.run([sys.executable, "-m", "kartoteka", *index]).returncode == 0, "an index")
    with server_for("reader") as server:
        about_the_project(server)
        about_the_private_note(server, visible=False)
    with server_for("editor") as server:
        about_the_private_note(server, visible=True)
    show("\nThe editor found the private note, and the reader saw no trace of it.")
    show("Next: open this folder in VS Code or Cursor, or run `kartoteka install CLIENT` in your project.")


if __name__ == "__main__":
    main()
