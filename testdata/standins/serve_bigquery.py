"""The part of BigQuery's REST API that driftline uses.

BigQuery's own analyser must accept each query. Its reference evaluator runs those of literal rows, and DuckDB runs the rest,
by way of SQLGlot. The projects are "test-project" and "billing-project". Like BigQuery, it may answer before a job is complete,
and with a page of no rows. It lists a view with the columns that it was created with.
"""

import base64
import datetime
import json
import re
from typing import Any

import duckdb
import googlesql
import sqlglot
from serving import Reply, Request, serve
from sqlglot import exp

PROJECTS = ("test-project", "billing-project")
PAGE_ROWS, PAGE_NAMES = 3000, 5
MOST_ROWS = 150_000  # in place of 10 GB
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
QUOTED = re.compile(r"""(['"`])(?:\\.|(?!\1).)*\1""")
TYPES = {
    "boolean": "BOOLEAN", "double": "FLOAT", "float": "FLOAT", "decimal": "NUMERIC", "varchar": "STRING", "blob": "BYTES",
    "date": "DATE", "time": "TIME", "timestamp": "DATETIME", "timestamp with time zone": "TIMESTAMP", "interval": "INTERVAL",
}  # fmt: skip

Json = dict[str, Any]
Path = tuple[str, str, str]
database = duckdb.connect(config={"autoinstall_known_extensions": False, "lambda_syntax": "ENABLE_SINGLE_ARROW"})
database.execute("SET GLOBAL TimeZone = 'UTC';" + "".join(f"ATTACH ':memory:' AS \"{project}\";" for project in PROJECTS))
jobs: dict[str, Json] = {}
view_schemas: dict[Path, Json] = {}
required_filters: dict[Path, str] = {}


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


def run(statement: str, *values: str, within: tuple[str, str] = (PROJECTS[0], "main")) -> tuple[Json, list[Any]]:
    with database.cursor() as cursor:
        cursor.execute('USE "{}"."{}"'.format(*within)).execute(statement, values)
        return {"fields": [field(name, kind) for name, kind, *_ in cursor.description or []]}, cursor.fetchall()


def tables(project: str, dataset: str) -> dict[str, str]:
    listed = "SELECT table_name, table_type FROM information_schema.tables WHERE table_catalog = ? AND table_schema = ? ORDER BY 1"
    return dict(run(listed, project, dataset)[1])


def schema_of(path: Path) -> Json:
    if path[2] not in tables(*path[:2]):
        raise Failure(404, "notFound", "Not found: Table {}:{}.{}".format(*path))
    try:
        return run("SELECT * FROM {} LIMIT 0".format(".".join(exp.to_identifier(part, quoted=True).sql() for part in path)))[0]
    except duckdb.Error as error:
        raise Failure(400, "invalidQuery", f"{error}; failed to parse view '{'.'.join(path)}'") from None


def unescape(quoted: re.Match[str]) -> str:
    """GoogleSQL escapes a name as it does a string, which SQLGlot does not know."""
    return re.sub(r"\\([\\`])", lambda escape: escape[1].replace("`", "``"), quoted[0]) if quoted[0][0] == "`" else quoted[0]


def path_of(table: exp.Table, within: tuple[str, str]) -> Path:
    return table.catalog or within[0], table.db or within[1], table.name


def check(text: str, query: exp.Query, within: tuple[str, str]) -> bool:
    """Refuses a query as BigQuery would, and says whether it reads any table."""
    named = {cte.alias for cte in query.find_all(exp.CTE)}
    read = [table for table in query.find_all(exp.Table) if table.db or table.name not in named]
    paths = {tuple(part.name for part in table.parts): path_of(table, within) for table in read}
    googlesql.analyse(text, {written: schema_of(path)["fields"] for written, path in paths.items()})
    for table in read:
        column, where = required_filters.get(path_of(table, within)), table.parent_select and table.parent_select.args.get("where")
        if column and not (where and (where.this == exp.false() or any(used.name == column for used in where.find_all(exp.Column)))):
            message = f"Cannot query over table '{table.name}' without a filter over column(s) '{column}' that can be used for partition elimination"
            raise Failure(400, "invalidQuery", message)
    return bool(read)


def for_duckdb(node: exp.Expr) -> exp.Expr:
    """Spells the calls that SQLGlot leaves with another meaning."""
    if isinstance(node, exp.Format):
        padded = exp.cast(node.expressions[0], f"DECIMAL(38, {node.this.name.strip('%.f')})")
        return exp.cast(padded, "TEXT")
    if isinstance(node, exp.ByteLength):
        return exp.Anonymous(this="strlen", expressions=[node.this.transform(for_duckdb)])
    if isinstance(node, exp.Cast) and node.is_type("binary", "varbinary"):
        return exp.Anonymous(this="encode", expressions=[node.this.transform(for_duckdb)])
    if isinstance(node, exp.DataType) and node.is_type("decimal") and not node.expressions:
        return exp.DataType.build("DECIMAL(38, 9)")
    if isinstance(node, exp.Sum) and isinstance(node.this, exp.Cast) and node.this.is_type("bigdecimal"):
        node.this.set("to", exp.DataType.build("INT128"))  # whose text has no point, as a whole BIGNUMERIC's has none
    return node


def remember(created: exp.Create, within: tuple[str, str]) -> None:
    if table := created.find(exp.Table):
        path = path_of(table, within)
        if created.kind == "VIEW":
            view_schemas[path] = schema_of(path)
        if "require_partition_filter" in created.sql("bigquery").lower() and (by := created.find(exp.PartitionedByProperty)):
            required_filters[path] = by.this.name


def insert_job(project: str, job: Json) -> Json:
    query, name = job["configuration"]["query"], job["jobReference"]["jobId"]
    if name in jobs:
        raise Failure(409, "duplicate", f"Already Exists: Job {name}")
    properties = {entry["key"]: entry["value"] for entry in query.get("connectionProperties", [])}
    default = query.get("defaultDataset", {})
    within = properties.get("dataset_project_id") or default.get("projectId") or project, default.get("datasetId", "main")
    parsed = [statement for statement in sqlglot.parse(QUOTED.sub(unescape, query["query"]), read="bigquery") if statement]
    first = parsed[0]
    kind = "SCRIPT" if len(parsed) > 1 else "SELECT" if isinstance(first, exp.Query) else first.key.upper()
    is_literal = kind == "SELECT" and isinstance(first, exp.Query) and not check(query["query"], first, within) and first.find(exp.Union)
    sql = ";".join(statement.transform(for_duckdb, copy=False).sql("duckdb", copy=False) for statement in parsed)
    statistics: Json = {"statementType": kind}
    if job["configuration"].get("dryRun"):
        if kind == "SELECT":
            statistics["schema"] = run(f"SELECT * FROM ({sql}) LIMIT 0", within=within)[0]
    elif is_literal and (rows := googlesql.evaluate(query["query"])):
        jobs[name] = {"schema": {"fields": [{"name": f"f{i}_", "type": "STRING"} for i in range(len(rows[0]))]}, "rows": rows, "polled": False}
    else:
        schema, rows = run(sql, within=within)
        jobs[name] = {"schema": schema, "rows": rows, "polled": False}
        if isinstance(first, exp.Create):
            remember(first, within)
    return {**job, "statistics": {"query": statistics}}


def results(name: str, token: str | None) -> Json:
    job = jobs[name]
    page: Json = {"jobReference": {"jobId": name}, "jobComplete": job["polled"]}
    job["polled"] = True
    if len(job["rows"]) > MOST_ROWS:
        raise Failure(403, "responseTooLarge", "Response too large to return. Consider specifying a destination table in your job configuration.")
    if page["jobComplete"]:
        start, end = (int(token), int(token) + PAGE_ROWS) if token else (0, 0)
        page |= {"schema": job["schema"], "totalRows": str(len(job["rows"]))}
        page["rows"] = [{"f": [cell(value) for value in row]} for row in job["rows"][start:end]]
        page["pageToken"] = str(end) if end < len(job["rows"]) else None
    return page


def listing(key: str, items: list[Json], token: str | None) -> Json:
    end = int(token or 0) + PAGE_NAMES
    return {key: items[end - PAGE_NAMES : end], "nextPageToken": str(end) if end < len(items) else None}


def route(request: Request) -> Json:
    _, _, _, project, *path = request.path
    token = request.query.get("pageToken")
    if project not in PROJECTS:
        raise Failure(404, "notFound", f"Not found: Project {project}")
    match path:
        case ["datasets"]:
            names = run("SELECT DISTINCT table_schema FROM information_schema.tables WHERE table_catalog = ? ORDER BY 1", project)[1]
            return listing("datasets", [{"datasetReference": {"datasetId": name}} for (name,) in names], token)
        case ["datasets", dataset, "tables"]:
            return listing("tables", [{"tableReference": {"tableId": name}} for name in tables(project, dataset)], token)
        case ["datasets", dataset, "tables", name] if kind := tables(project, dataset).get(name):
            schema = view_schemas[project, dataset, name] if kind == "VIEW" else schema_of((project, dataset, name))
            return {"type": kind.removeprefix("BASE "), "schema": schema}
        case ["jobs"]:
            return insert_job(project, json.loads(request.body))
        case ["queries", name]:
            return results(name, token)
        case ["jobs", _, "cancel"]:
            return {}
    raise Failure(404, "notFound", "Not found: Table " + ".".join(path[1::2]))


def answer(request: Request) -> Reply:
    try:
        return 200, {}, json.dumps(route(request)).encode()
    except (Failure, googlesql.Refusal, duckdb.Error, sqlglot.errors.SqlglotError) as error:
        status, reason, message = error.args if isinstance(error, Failure) else (400, "invalidQuery", str(error))
        return status, {}, json.dumps({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}).encode()


serve(answer)
