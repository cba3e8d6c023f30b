"""`search_code`: ranked search by a question or a name."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from indexer.search.ranking.code.excerpts import excerpt
from indexer.search.ranking.code.question import Question
from indexer.search.ranking.code.ranking import Ranked, rank
from indexer.search.symbols.outlines import outline_of
from indexer.search.symbols.suggestions import similar_names
from indexer.store.snapshot import Snapshot
from indexer.text.globs import Globs
from server.call import Call
from server.tools.answers import Answer, cut_line, json_chars, room
from server.tools.arguments import FileGlob, MaxResults, globs_of
from server.tools.hints import why_no_file
from server.tools.locating import LONGEST_SYMBOL
from server.tools.registry import tool

_DEFAULT_RESULTS = 10
_LONGEST_QUESTION = 2000
_DIGITS = 3


class Result(TypedDict):
    file: str
    line: int
    end_line: int
    symbol: str | None
    content: str
    score: float


class Results(Answer):
    results: list[Result]


@tool("code")
def search_code(
    call: Call,
    query: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_QUESTION, description="A question, keywords or a name")
    ],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> Results:
    """Find code by what it does when you don't know its name: "where are failed uploads retried". Returns
    the best definitions with excerpts. It ranks by words, so use those the code is likely to."""
    question, globs = Question.parse(query), globs_of(file_glob)
    snapshot = call.snapshot("code")
    ranked = rank(snapshot, question, globs, max_results, call.deadline)
    answer = Results(results=[])
    chars = room(max_results, _DEFAULT_RESULTS)
    for each in ranked:
        result = _result(snapshot, each, question)
        if (chars := chars - json_chars(result) - 1) < 0:
            answer.hint = "The answer is full, so weaker results are left out. Narrow it with file_glob."
            break
        answer.results.append(result)
    if not ranked:
        answer.hint = why_no_file(snapshot, globs) or _why_none(snapshot, question, globs)
    return answer


def _result(snapshot: Snapshot, ranked: Ranked, question: Question) -> Result:
    chunk = ranked.chunk
    content, line = excerpt(chunk, question)
    symbol = chunk.label
    if not symbol:
        first = next(outline_of(snapshot, chunk.file).definitions(line), None)
        symbol = first.name if first and first.start_line <= line and first.line <= chunk.end_line else ""
    return Result(
        file=chunk.file.path,
        line=chunk.line,
        end_line=chunk.end_line,
        symbol=cut_line(symbol) or None,
        content=content,
        score=round(ranked.score, _DIGITS),
    )


def _why_none(snapshot: Snapshot, question: Question, globs: Globs | None) -> str:
    name = question.symbol.name if question.symbol else ""
    near = similar_names(snapshot, name) if 0 < len(name) <= LONGEST_SYMBOL else []
    return (
        f"No source file{' under the glob' if globs else ''} has these words. "
        + (f"Nearest names: {cut_line(', '.join(near))}. " if near else "")
        + "Try others, or search_project_files, which also covers data and documents."
    )
