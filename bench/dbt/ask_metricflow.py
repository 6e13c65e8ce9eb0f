"""MetricFlow's SQL for each query on standard input, and the time it takes to write it.

The argument is dbt's target folder. This leaves flattened.json there: the same definitions as MetricFlow rewrites
them, with each aggregation in its metric, which is the shape that dbt has had since 1.12.
"""

import json
import logging
import statistics
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.postgres import PostgresSQLSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

ROUNDS = 5


class Postgres:
    """All of a client that MetricFlow needs to write SQL. The caller runs it."""

    sql_engine_type = SqlEngine.POSTGRES
    sql_plan_renderer = PostgresSQLSqlPlanRenderer()


def flatten(manifest: Any) -> str:
    flat = json.loads(manifest.json())
    for model in flat["semantic_models"]:
        model["measures"] = []
    for metric in flat["metrics"]:
        metric["type_params"].update(measure=None, input_measures=[])
    return json.dumps(flat)


def write_sql(engine: Any, query: dict[str, Any]) -> dict[str, Any]:
    request = MetricFlowQueryRequest.create(
        metric_names=query["metrics"],
        group_by_names=query["by"],
        where_constraints=query["where"],
        time_constraint_start=datetime.fromisoformat(query["from"]) if query["from"] else None,
        time_constraint_end=datetime.fromisoformat(query["until"]) - timedelta(days=1) if query["until"] else None,
        order_by_names=query["order"],
        limit=query["limit"] or None,
    )
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        sql = engine.explain(request).sql_statement.sql
        seconds.append(time.perf_counter() - started)
    return {"sql": sql, "seconds": statistics.median(seconds)}


def main() -> None:
    logging.disable(logging.WARNING)
    target = Path(sys.argv[1])
    manifest = parse_manifest_from_dbt_generated_manifest((target / "semantic_manifest.json").read_text())
    (target / "flattened.json").write_text(flatten(manifest))
    engine = MetricFlowEngine(SemanticManifestLookup(manifest), Postgres())
    json.dump([write_sql(engine, query) for query in json.load(sys.stdin)], sys.stdout)


main()
