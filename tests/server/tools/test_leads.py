"""Hints that say where to look next."""

import pytest

from tests.support import write

ENGLISH = "# Refunds\n\nA refund is sent to the card that was used, and it takes a week.\n"
RUSSIAN = "# Возвраты\n\nДеньги вернутся на ту же карту, и это займёт не больше недели.\n"
PAY = 'def pay(order):\n    raise Error(f"{order} cannot be paid with an expired "\n        "card")\n'


@pytest.mark.parametrize(
    ("page", "question", "language"),
    [
        (ENGLISH, "wie lange dauert eine Erstattung", "English"),
        (ENGLISH, "сколько идёт возврат", "English"),
        (RUSSIAN, "how long does a refund take", "Russian"),
    ],
)
def test_a_question_in_another_language_is_told_that_of_the_docs(root, local, page, question, language):
    write(root, {"docs/a.md": page})
    tools = local(root)
    assert f"mostly in {language}" in tools.data("get_doc_context", topic=question)["hint"]
    assert f"mostly in {language}" in tools.data("search_docs", query=question)["hint"]
    own = "delivery abroad" if language == "English" else "доставка через LDAP"
    assert "mostly" not in tools.data("get_doc_context", topic=own)["hint"]


def test_a_word_that_no_document_has_is_found_in_other_files_but_not_for_a_docs_caller(root, local):
    write(root, {"docs/a.md": ENGLISH, "shop.1": ".TH\n.B REFUND_CARD\n"})
    assert "is at shop.1:2" in local(root).data("get_doc_context", topic="REFUND_CARD")["hint"]
    assert "is at shop.1:2" in local(root).data("search_code", query="REFUND_CARD")["hint"]
    assert "shop.1" not in local(root, toolsets="docs").data("get_doc_context", topic="REFUND_CARD")["hint"]


def test_the_rare_word_that_no_result_has_is_named(root, local):
    files = {f"send_invoice_{n}.py": "def send_invoice(): pass\n" for n in range(3)}
    write(root, files | {f"other_{n}.py": "x = 1\n" for n in range(30)} | {"tests/z.py": "x = 1\nfax = 2\n"})
    tools = local(root)
    hint = tools.data("search_code", query="send an invoice by FAX", max_results=1)["hint"]
    assert hint == 'No result has "FAX", the rarest word. It is at tests/z.py:2.'
    assert (
        tools.data("search_code", query="send an invoice by telex")["hint"] == 'No source file has "telex".'
    )
    assert "hint" not in tools.data("search_code", query="send an invoice by fax", max_results=1)
    assert "hint" not in tools.data("search_code", query="where do we send an invoice")
    assert "in English" in tools.data("search_code", query="где отправляется счёт")["hint"]


def test_a_message_that_is_put_together_is_found_by_its_longest_part(root, local):
    write(root, {"pay.py": PAY, "NEWS.md": "Order 7 cannot be paid with an expired card\n"})
    hint = local(root, answers="compact").data(
        "search_project_files", query="Error: order 12 cannot be paid with an expired card"
    )["hint"]
    assert hint == 'No line has all of it. "cannot be paid with an expired" is at pay.py:2.'
