"""A file's definitions as the target of the resolver."""

from indexer.analysis.model import Definition
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import Target, target_named, target_of
from indexer.search.symbols.definitions import Defined
from indexer.search.symbols.outlines import FileOutline
from indexer.search.symbols.symbol import Symbol


def target_for(resolver: Subtypes, outline: FileOutline, definitions: list[Definition]) -> Target:
    """The definitions share a name. In a language without facts only a name that is unique resolves."""

    def make() -> Target:
        name = definitions[0].name.rpartition(".")[2]
        is_alone = not resolver.sources.of(outline.file) and all(
            each.outline.file == outline.file and each.definition.name == definitions[0].name
            for each in target_named(resolver, Symbol((), name)).definitions
        )
        return target_of(resolver, name, [Defined(outline, each) for each in definitions], is_alone)

    return resolver.sources.kept((target_for, outline.file, *definitions), make)
