"""The library as MCP resources, with id completion and a prompt that answers from the docs.

Nothing is registered ahead: each request reads the snapshot of its own caller.
"""

import logging
import weakref
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, unquote

from fastmcp import FastMCP
from fastmcp.exceptions import PromptError, ResourceError, ValidationError
from fastmcp.prompts import Prompt
from fastmcp.resources import Resource, ResourceTemplate, TextResource
from fastmcp.server.providers import Provider
from fastmcp.utilities.versions import VersionSpec
from mcp.types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    ResourceTemplateReference,
)
from pydantic import AnyUrl, Field

from indexer.api import KartotekaError
from indexer.api.requests import FetchDocument, ListTitles
from server.call import Call
from server.envelope import Envelope, invoke
from server.mcp.service import Service
from server.tools.prompt import cited_answer_prompt
from server.tools.registry import tools_of

R = TypeVar("R")

PREFIX = "kartoteka://library/"
TEMPLATE = PREFIX + "{id}"
MARKDOWN = "text/markdown"
MOST_COMPLETIONS = 100  # the protocol's limit
_LISTED_TEMPLATE = ResourceTemplate(
    uri_template=TEMPLATE,
    name="library",
    description="A library document by id",
    mime_type=MARKDOWN,
    parameters={},
)


def add_library(app: FastMCP, service: Service) -> None:
    library = _Library(service)
    app.add_provider(library)
    app.add_completion_handler(library.complete)


class _Library(Provider):
    def __init__(self, service: Service) -> None:
        super().__init__()
        # fastmcp's caches keep a prompt's function, and must not keep a closed connection's threads.
        self._service: Service = weakref.proxy(service)
        self._prompt = Prompt.from_function(
            self._answer,
            name="answer_from_docs",
            description="Answer a question from the project's documentation, with citations",
        )

    async def complete(
        self,
        ref: PromptReference | ResourceTemplateReference,
        argument: CompletionArgument,
        context: CompletionContext | None,
    ) -> Completion | None:
        if not isinstance(ref, ResourceTemplateReference) or (ref.uri, argument.name) != (TEMPLATE, "id"):
            return None
        ids = list(await self._titles(argument.value))
        return Completion(values=ids[:MOST_COMPLETIONS], total=len(ids), has_more=len(ids) > MOST_COMPLETIONS)

    async def get_tasks(self) -> Sequence[Any]:
        """fastmcp would list the resources to find them, at its start, when there is no caller."""
        return []

    async def _list_resources(self) -> Sequence[Resource]:
        return [_resource(id, title, "") for id, title in (await self._titles("")).items()]

    async def _get_resource(self, uri: str, version: VersionSpec | None = None) -> Resource | None:
        def read(call: Call) -> Resource | None:
            page = call.ask(FetchDocument(unquote(uri.removeprefix(PREFIX))))
            return _resource(page["id"], page["title"], page["content"]) if page else None

        return await self._run(read, None) if uri.startswith(PREFIX) else None

    async def _list_resource_templates(self) -> Sequence[ResourceTemplate]:
        return [_LISTED_TEMPLATE] if self._offered else []

    async def _get_resource_template(
        self, uri: str, version: VersionSpec | None = None
    ) -> ResourceTemplate | None:
        """The template only advertises the form. A private id, like an unknown one, matches nothing."""
        return None

    async def _list_prompts(self) -> Sequence[Prompt]:
        return [self._prompt] if self._offered else []

    @property
    def _offered(self) -> bool:
        return "docs" in self._service.caller().toolsets

    async def _titles(self, id_start: str) -> dict[str, str]:
        return await self._run(lambda call: call.ask(ListTitles(id_start)), {})

    async def _run(self, work: Callable[[Call], R], nothing: R) -> R:
        try:
            return await self._service.run(
                lambda call: work(call) if "docs" in call.caller.toolsets else nothing
            )
        except KartotekaError as error:
            raise ResourceError(error.message) from None

    async def _answer(
        self, question: Annotated[str, Field(description="What to look up in the docs")]
    ) -> str:
        if not question.strip():
            raise ValidationError("The question is empty. Say what to look up.", log_level=logging.DEBUG)
        tool = tools_of(["docs"])["get_doc_context"]

        def ask(call: Call) -> Envelope:
            call.full = True
            return invoke(tool, call, {"topic": question})

        try:
            envelope = await self._service.run(ask)
        except KartotekaError as error:
            raise PromptError(error.message) from None
        if fault := envelope["error"]:
            kind = ValidationError if fault["code"] in ("invalid_argument", "too_large") else PromptError
            raise kind(fault["message"], log_level=logging.DEBUG)
        return cited_answer_prompt(question, envelope["data"])


def _resource(id: str, title: str, text: str) -> Resource:
    uri = AnyUrl(PREFIX + quote(id, safe=""))
    return TextResource(uri=uri, name=id, title=title, mime_type=MARKDOWN, text=text)
