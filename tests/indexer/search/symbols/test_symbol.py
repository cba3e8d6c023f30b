import pytest

from indexer.errors import KartotekaError
from indexer.search.symbols.symbol import Symbol


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" save() ", "save"),
        ("def save", "save"),
        ("@cached", "cached"),
        ("::ns::Cart::add", "ns.Cart.add"),
        ("Cart#valid?", "Cart.valid?"),
        ("Cart.#secret", "Cart.#secret"),
        ("App\\Cart->add", "App.Cart.add"),
        ("A::operator()", "A.operator()"),
        ("A::operator->", "A.operator->"),
        ("M:run", "M.run"),
        ("test:unit", "test:unit"),
        ("Cart.fetch!/1", "Cart.fetch!"),
    ],
)
def test_a_symbol_is_read_as_each_language_writes_it(written, meant):
    assert str(Symbol.parse(written)) == meant


@pytest.mark.parametrize("written", [" ", "Cart.", "a\nb"])
def test_what_is_no_name_is_refused(written):
    with pytest.raises(KartotekaError, match="is not a name"):
        Symbol.parse(written)
