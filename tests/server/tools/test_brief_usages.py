"""What a compact first page of usages leaves to the next."""

from tests.support import write


def test_a_members_common_name_in_prose_waits_for_the_next_page(root, local):
    code = "class Cart:\n    def total(self): ...\n\n\nCart().total()\n"
    write(root, {"cart.py": code, "a.html": "{{ cart.total }}", "b.txt": "The total is due."})
    tools = local(root, answers="compact")
    first = tools.data("find_symbol_usages", symbol="Cart.total")
    assert list(first["usages"]) == ["cart.py", "a.html"] and "all in code" in first["hint"]
    rest = tools.data("find_symbol_usages", symbol="Cart.total", cursor=first["next_cursor"])
    assert list(rest["usages"]) == ["b.txt"]
    assert "b.txt" in tools.data("find_symbol_usages", symbol="total")["usages"]
