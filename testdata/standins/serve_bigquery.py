"""The part of BigQuery's REST API that driftline uses. SQLGlot parses each statement as GoogleSQL, and DuckDB runs it.

The one project is "test-project". Like BigQuery, it may answer before a job is complete, and with a page of no rows.
"""

import base64
import datetime
import json
import re
from typing import Any

import duckdb
import sqlglot
from serving import Reply, Request, serve

PAGE_ROWS, PAGE_NAMES = 3000, 5
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
QUOTED = re.compile(r"""(['"`])(?:\\.|(?!\1).)*\1""")
TYPES = {
    "boolean": "BOOLEAN", "double": "FLOAT", "float": "FLOAT", "decimal": "NUMERIC", "varchar": "STRING", "blob": "BYTES",
    "date": "DATE", "time": "TIME", "timestamp": "DATETIME", "timestamp with time zone": "TIMESTAMP", "interval": "INTERVAL",
}  # fmt: skip

Json = dict[str, Any]
database = duckdb.connect(config={"autoinstall_known_extensions": False, "lambda_syntax": "ENABLE_SINGLE_ARROW"})
database.execute("""SET GLOBAL TimeZone = 'UTC'; ATTACH ':memory:' AS "test-project" """)
jobs: dict[str, Json] = {}


class Failure(Exception):
    """Takes a status, a reason and a message."""


def field(name: str, kind: Any) -> Json:
    if kind.id == "list":
        return {**field(name, kind.children[0][1]), "mode": "REPEATED"}
    if kind.id == "struct":
        return {"name": name, "type": "RECORD", "fields": [field(*child) for child in kind.children]}
    return {"name": name, "type": "JSON" if str(kind) == "JSON" else TYPES.get(kind.id, "INTEGER")}


def cell(value: Any) -> Json:
    if isinstance(value, list):
        return {"v": [cell(element) for element in value]}
    if isinstance(value, dict):
        return {"v": {"f": [cell(part) for part in value.values()]}}
    if isinstance(value, bytes):
        value = base64.b64encode(value).decode()
    elif isinstance(value, bool | float):
        value = json.dumps(value)
    elif isinstance(value, datetime.datetime):
        value = (value - EPOCH) // datetime.timedelta(microseconds=1) if value.tzinfo else value.isoformat()
    return {"v": None if value is None else str(value)}


def run(statement: str, dataset: str = "main", *values: str) -> tuple[Json, list[Any]]:
    with database.cursor() as cursor:
        cursor.execute(f'USE "test-project"."{dataset}"').execute(statement, values)
        return {"fields": [field(name, kind) for name, kind, *_ in cursor.description or []]}, cursor.fetchall()


def unescape(quoted: re.Match[str]) -> str:
    """GoogleSQL escapes a name as it does a string, which SQLGlot does not know."""
    return re.sub(r"\\([\\`])", lambda escape: escape[1].replace("`", "``"), quoted[0]) if quoted[0][0] == "`" else quoted[0]


def insert_job(job: Json) -> Json:
    query, name = job["configuration"]["query"], job["jobReference"]["jobId"]
    if name in jobs:
        raise Failure(409, "duplicate", f"Already Exists: Job {name}")
    parsed = [statement for statement in sqlglot.parse(QUOTED.sub(unescape, query["query"]), read="bigquery") if statement]
    kind = "SCRIPT" if len(parsed) > 1 else "SELECT" if isinstance(parsed[0], sqlglot.exp.Query) else parsed[0].key.upper()
    sql, dataset = ";".join(statement.sql("duckdb") for statement in parsed), query.get("defaultDataset", {}).get("datasetId", "main")
    statistics: Json = {"statementType": kind}
    if not job["configuration"].get("dryRun"):
        schema, rows = run(sql, dataset)
        jobs[name] = {"schema": schema, "rows": rows, "polled": False}
    elif kind == "SELECT":
        statistics["schema"] = run(f"SELECT * FROM ({sql}) LIMIT 0", dataset)[0]
    return {**job, "statistics": {"query": statistics}}


def results(name: str, token: str | None) -> Json:
    job = jobs[name]
    page: Json = {"jobReference": {"jobId": name}, "jobComplete": job["polled"]}
    job["polled"] = True
    if page["jobComplete"]:
        start, end = (int(token), int(token) + PAGE_ROWS) if token else (0, 0)
        page |= {"schema": job["schema"], "totalRows": str(len(job["rows"]))}
        page["rows"] = [{"f": [cell(value) for value in row]} for row in job["rows"][start:end]]
        page["pageToken"] = str(end) if end < len(job["rows"]) else None
    return page


def listing(key: str, items: list[Json], token: str | None) -> Json:
    end = int(token or 0) + PAGE_NAMES
    return {key: items[end - PAGE_NAMES : end], "nextPageToken": str(end) if end < len(items) else None}


def tables(dataset: str) -> dict[str, str]:
    return dict(run("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = ? ORDER BY 1", "main", dataset)[1])


def route(request: Request) -> Json:
    _, _, _, project, *path = request.path
    token = request.query.get("pageToken")
    if project != "test-project":
        raise Failure(404, "notFound", f"Not found: Project {project}")
    match path:
        case ["datasets"]:
            names = run("SELECT DISTINCT table_schema FROM information_schema.tables ORDER BY 1")[1]
            return listing("datasets", [{"datasetReference": {"datasetId": name}} for (name,) in names], token)
        case ["datasets", dataset, "tables"]:
            return listing("tables", [{"tableReference": {"tableId": name}} for name in tables(dataset)], token)
        case ["datasets", dataset, "tables", name] if name in tables(dataset):
            schema = run(f"SELECT * FROM {sqlglot.exp.to_identifier(name, quoted=True).sql()} LIMIT 0", dataset)[0]
            return {"type": tables(dataset)[name].removeprefix("BASE "), "schema": schema}
        case ["jobs"]:
            return insert_job(json.loads(request.body))
        case ["queries", name]:
            return results(name, token)
        case ["jobs", _, "cancel"]:
            return {}
    raise Failure(404, "notFound", "Not found: Table " + ".".join(path[1::2]))


def answer(request: Request) -> Reply:
    try:
        return 200, {}, json.dumps(route(request)).encode()
    except (Failure, duckdb.Error, sqlglot.errors.SqlglotError) as error:
        status, reason, message = error.args if isinstance(error, Failure) else (400, "invalidQuery", str(error))
        return status, {}, json.dumps({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}).encode()


serve(answer)
