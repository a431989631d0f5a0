"""Logs, metrics and spans. They say what happened and how long it took, never what was said."""

from __future__ import annotations

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import prometheus_client as prometheus
from opentelemetry import trace

from confiqure.declare.context import Context, Event, PermissionRequest
from confiqure.errors import DefinitionError
from confiqure.host.callback import Callback
from confiqure.host.port import Host, Verdict
from confiqure.records.outbox import iso
from confiqure.rules.masking import Scrubber

Json = dict[str, Any]

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 90)
FLUSH_MILLISECONDS = 3000
_USUAL = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class Telemetry:
    def __init__(self, spans: trace.TracerProvider | None = None) -> None:
        self.tracer = trace.get_tracer("confiqure", tracer_provider=spans)
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        ours: Json = {"namespace": "confiqure", "registry": self.registry}
        self.requests = prometheus.Histogram(
            "request_seconds", "Time to a response.", ["method", "route", "status"], buckets=BUCKETS, **ours
        )
        self.in_flight = prometheus.Gauge("open_requests", "Requests under way, with streams.", **ours)
        self.work = prometheus.Histogram(
            "work_seconds", "Turns, model calls and host calls.", ["kind", "outcome"], buckets=BUCKETS, **ours
        )
        self.tokens = prometheus.Counter("model_tokens", "Tokens that the model used.", ["side"], **ours)
        self.limited = prometheus.Counter("limited", "Times that a limit was hit.", ["limit"], **ours)

    @contextmanager
    def span(self, name: str, **options: Any) -> Iterator[trace.Span]:
        """An error is recorded by its type alone, since its message may quote a user."""
        with self.tracer.start_as_current_span(
            name, record_exception=False, set_status_on_exception=False, **options
        ) as span:
            try:
                yield span
            except Exception as error:
                span.set_attribute("error.type", type(error).__name__)
                span.set_status(trace.StatusCode.ERROR)
                raise

    @contextmanager
    def watch(self, kind: str, **names: str) -> Iterator[None]:
        started, outcome = time.perf_counter(), "failed"
        try:
            with self.span(kind, attributes={f"confiqure.{key}": name for key, name in names.items()}):
                yield
            outcome = "ok"
        finally:
            self.work.labels(kind, outcome).observe(time.perf_counter() - started)


@dataclass(frozen=True)
class WatchedHost:
    inner: Host
    telemetry: Telemetry

    async def check(self, new: Json, old: Json | None, context: Context) -> Verdict:
        with self.telemetry.watch("check", workspace=context.workspace, end=context.end):
            return await self.inner.check(new, old, context)

    async def call(self, name: str, arguments: Json, context: Context, reply: Callback[Any] | None) -> Any:
        with self.telemetry.watch("tool", workspace=context.workspace, tool=name):
            return await self.inner.call(name, arguments, context, reply)

    async def permit(self, request: PermissionRequest) -> str:
        with self.telemetry.watch("permission", workspace=request.context.workspace):
            return await self.inner.permit(request)

    async def deliver(self, event: Event) -> None:
        with self.telemetry.watch("event", workspace=event.workspace, event=event.type):
            await self.inner.deliver(event)

    def claims(self, signed: str) -> Json:
        return self.inner.claims(signed)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": iso(record.created),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        }
        line |= {name: value for name, value in vars(record).items() if name not in _USUAL}
        if record.exc_info and record.exc_info[1]:
            line["error"] = Scrubber([]).trace(record.exc_info[1])
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line["trace_id"] = trace.format_trace_id(span.trace_id)
        return json.dumps(line, default=str)


def log_as_json(level: str) -> None:
    """Libraries stay at warnings, since below that they log URLs and bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("confiqure").setLevel(level.upper())


def flush_spans() -> None:
    """Uvicorn ends the process with the signal that stopped it, so the SDK's own exit hook never runs."""
    if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
        flush(FLUSH_MILLISECONDS)


def export_spans() -> None:
    """Only where the operator has named a collector in OpenTelemetry's own variables."""
    if not any(os.environ.get(f"OTEL_EXPORTER_OTLP_{name}ENDPOINT") for name in ("", "TRACES_")):
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise DefinitionError("Exporting spans needs the `otel` extra of confiqure.") from None
    os.environ.setdefault("OTEL_SERVICE_NAME", "confiqure")
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
