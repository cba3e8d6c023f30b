"""Ranking texts that come with the request."""

from indexer.api.requests import RankTexts
from indexer.engine.inquiry import Inquiry
from indexer.search.ranking.texts import rank_texts


def best_texts(inquiry: Inquiry, request: RankTexts) -> list[str]:
    return rank_texts(request.query, {key: (name, body) for key, (name, body) in request.texts.items()})
