from tests.support import write

RETRY = '''def retry_upload(job):
    """Sends a failed upload again."""
    prepare(job)
    job.wait(backoff)
'''
FILES = {
    "app/uploads.py": RETRY + "\nMAX_ATTEMPTS = 3\n",
    "app/views.py": "def post(job):\n" + "    retry_upload(job, MAX_ATTEMPTS)\n" * 5,
    "app/queue.py": "class Worker:\n    def Job(self): pass\n\nclass Job:\n    pass\n",
    "app/db.c": "int alloc_conn(void)\n{\n\treturn 0;\n}\n",
    "tests/test_uploads.py": RETRY.replace("retry_upload", "test_retry_upload"),
    "game/player.pl": "sub jump {\n  # прыжок игрока\n}\n",
    "data.json": '{"retry": "upload", "zebra": 1}\n',
}


def found(tools, query, **options):
    return [
        (each["file"], each["symbol"])
        for each in tools.data("search_code", query=query, **options)["results"]
    ]


def test_a_question_finds_the_definition_with_the_lines_that_match(root, local):
    write(root, FILES)
    results = local(root).data("search_code", query="where do failed uploads back off? backoff")["results"]
    scores = [each.pop("score") for each in results]
    assert scores == sorted(scores, reverse=True)
    assert results[0] == {
        "file": "app/uploads.py",
        "line": 1,
        "end_line": 4,
        "symbol": "retry_upload",
        "content": 'def retry_upload(job):\n    """Sends a failed upload again."""\n…\n    job.wait(backoff)',
    }


def test_a_name_puts_its_definition_before_any_mention(root, local):
    write(root, FILES)
    tools = local(root)
    assert found(tools, "retry_upload")[0] == ("app/uploads.py", "retry_upload")
    assert found(tools, "MAX_ATTEMPTS")[0] == ("app/uploads.py", "MAX_ATTEMPTS")
    assert found(tools, "Job")[:2] == [("app/queue.py", "Job"), ("app/queue.py", "Worker.Job")]
    assert found(tools, "Worker.Job")[0] == ("app/queue.py", "Worker.Job")


def test_tests_come_last_unless_they_are_asked_for(root, local):
    write(root, FILES)
    tools = local(root)
    assert found(tools, "retry an upload")[-1][0] == "tests/test_uploads.py"
    assert found(tools, "tests of retrying an upload")[0][0] == "tests/test_uploads.py"
    assert found(tools, "retry", file_glob="tests/**") == [("tests/test_uploads.py", "test_retry_upload")]


def test_abbreviations_and_other_languages_are_found_but_data_is_not(root, local):
    write(root, FILES)
    tools = local(root)
    assert found(tools, "allocate a connection") == [("app/db.c", "alloc_conn")]
    assert found(tools, "игроки") == [("game/player.pl", None)]
    for query in ("zebra", "?!", " "):
        assert "search_project_files" in tools.data("search_code", query=query)["hint"]
    assert "Nearest names: Worker." in tools.data("search_code", query="Workr")["hint"]


def test_equal_parts_come_in_the_order_of_their_files(root, local):
    write(root, {f"m{n:03}.py": RETRY for n in range(150)})
    assert [file for file, _ in found(local(root), "failed upload", max_results=3)] == [
        "m000.py",
        "m001.py",
        "m002.py",
    ]
