"""Prints where sqlglot says each column of each model comes from, given a gzipped manifest and catalog."""

import gzip
import json
import logging
import sys

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage
from sqlglot.schema import MappingSchema

logging.disable(logging.WARNING)
with gzip.open(sys.argv[1]) as first, gzip.open(sys.argv[2]) as second:
    manifest, catalog = json.load(first), json.load(second)
dialect = manifest["metadata"]["adapter_type"]
tables: dict[str, dict[str, dict[str, dict[str, str]]]] = {}
known: set[tuple[str, str]] = set()
for table in [*catalog["nodes"].values(), *catalog["sources"].values()]:
    about = table["metadata"]
    columns = [column["name"] for column in sorted(table["columns"].values(), key=lambda column: column["index"])]
    tables.setdefault(about["database"], {}).setdefault(about["schema"], {})[about["name"]] = dict.fromkeys(columns, "int")
    known |= {(f"{about['schema']}.{about['name']}".lower(), column.lower()) for column in columns}
schema = MappingSchema(tables, dialect=dialect)


def origins(column: Node) -> list[tuple[str, str]]:
    """Lists the recorded columns at the ends of a column's lineage."""
    ends = {
        (f"{node.source.db}.{node.source.name}".lower(), node.name.rsplit(".", 1)[-1].strip('"').lower())
        for node in column.walk()
        if isinstance(node.source, exp.Table)
    }
    return sorted(ends & known)


found = {}
for unique_id, model in manifest["nodes"].items():
    sql = model.get("compiled_code") or model.get("compiled_sql")
    if model["resource_type"] != "model" or not sql:
        continue
    try:
        outputs = lineage(None, sql, schema=schema, dialect=dialect, trim_selects=False)
    except SqlglotError:
        continue
    found[unique_id] = {name: origins(node) for name, node in outputs.items() if name != "*" and "_col_" not in name}
json.dump(found, sys.stdout)
