"""/metrics for Prometheus. A label is a tool's name, an error's code, or a root that the caller may see."""

from collections.abc import Iterable, Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector
from starlette.responses import Response
from starlette.types import ASGIApp, Scope

from indexer.api import KartotekaError
from indexer.api.requests import ReportRoots
from indexer.api.results import RootState
from server.call import Call, Caller
from server.mcp.gate import Refusal
from server.mcp.service import Service

METRICS_PATH = "/metrics"

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25)
_OF_A_ROOT = {
    "files": ("index_files", "Files in a root's index"),
    "text_bytes": ("index_text_bytes", "Their text"),
    "disk_bytes": ("index_disk_bytes", "A root's index on disk"),
    "unread_seconds": ("index_lag_seconds", "How long changed files have been waiting to be read"),
    "building_seconds": ("index_building_seconds", "How long the build under way has lasted"),
    "problems": ("index_problems", "The problems that index_status names"),
}


class Metrics:
    def __init__(self, service: Service) -> None:
        self._service, self._process = service, ProcessCollector(registry=None)
        self._registry = registry = CollectorRegistry()
        self._calls = Counter("kartoteka_calls", "Calls that have ended", ["tool"], registry=registry)
        self._errors = Counter(
            "kartoteka_call_errors", "Those that did not succeed", ["tool", "code"], registry=registry
        )
        self._seconds = Histogram(
            "kartoteka_call_seconds", "From arrival to answer", ["tool"], buckets=_BUCKETS, registry=registry
        )
        under_way = Gauge("kartoteka_calls_under_way", "Calls that run or wait", registry=registry)
        under_way.set_function(lambda: len(service.jobs) - 1)  # the scrape is one of them
        service.count_call = self._count

    def _count(self, tool: str, outcome: str, seconds: float) -> None:
        self._calls.labels(tool).inc()
        self._seconds.labels(tool).observe(seconds)
        if outcome != "success":
            self._errors.labels(tool, outcome).inc()

    async def route(self, scope: Scope, caller: Caller) -> ASGIApp:
        if caller.name is None:
            raise Refusal(401, "Metrics need a token. Start the server with --tokens.")
        encode, content_type = choose_encoder(dict(scope["headers"]).get(b"accept", b"").decode("latin-1"))

        def scrape(call: Call) -> bytes:
            # The memory of the process would tell of the roots that are hidden.
            process = self._process.collect() if caller.roots is None else ()
            return encode(_Scrape([*self._registry.collect(), *_gauges(call.ask(ReportRoots())), *process]))

        try:
            return Response(await self._service.run(scrape, caller=caller), media_type=content_type)
        except KartotekaError as error:
            raise Refusal(503, error.message) from None


class _Scrape(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def _gauges(roots: list[RootState]) -> Iterator[Metric]:
    yield GaugeMetricFamily("kartoteka_roots", "The roots that are served", len(roots))
    for field, (name, meaning) in _OF_A_ROOT.items():
        gauge = GaugeMetricFamily(f"kartoteka_{name}", meaning, labels=["root"])
        for root in roots:
            if isinstance(value := root.get(field), int | float):
                gauge.add_metric([root["name"]], value)
        yield gauge
