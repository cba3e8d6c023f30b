import json

from server.unanswered import unanswered_in
from tests.support import run, write

FORGED = 'x\n2026-01-01 00:00:00,000 INFO unanswered {"question": "forged"}\x1b[31m'


def test_an_editor_lists_what_a_server_could_not_answer(root, serve, tmp_path):
    write(root, {"docs/proxy.md": "# Proxy\n\nSet the proxy.\n"})
    log = tmp_path / "log"
    server = serve(root, "--log-file", log, "--answers", "compact")
    for topic in ["kerberos password=hunter2", "Учёт в LDAP?", "proxy", FORGED, "учет в ldap"]:
        server.data("get_doc_context", topic=topic)
    assert log.read_text("utf-8").count("status=success found=false") == 4
    write(root, {"docs/ldap.md": "# LDAP\n\nУчёт ведётся в LDAP.\n"})
    lines = run("docs", "--unanswered", "--log-file", log, cwd=root).stdout.splitlines()
    assert [(line[:4].strip(), line[24:]) for line in lines] == [
        ("2", "[answered now] учет в ldap"),
        ("1", FORGED.replace("\n", "\\n").replace("\x1b", "\\x1b")),
        ("1", "kerberos password=***"),
    ]
    assert run("docs", "--where", "lang:ru", "--log-file", log, cwd=root).stdout == "docs/ldap.md:1: LDAP\n"


def test_rotated_logs_count_and_other_projects_do_not(tmp_path):
    def line(day, root, question):
        record = json.dumps({"root": str(root), "question": question})
        return f"2026-03-0{day} 10:00:00,000 INFO unanswered {record}\n"

    torn = line(2, tmp_path, "torn")[:-9] + line(2, tmp_path, "lost")
    write(
        tmp_path,
        {"log.2": line(1, tmp_path, "sso") + torn, "log": line(3, tmp_path, "SSO") + line(4, "/x", "b")},
    )
    assert unanswered_in(tmp_path / "log", tmp_path) == [
        {"question": "SSO", "count": 2, "last_asked": "2026-03-03 10:00"}
    ]
