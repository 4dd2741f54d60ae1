"""Drops each source column of a built Postgres project, and holds driftline's impact against what dbt does."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import psycopg2
from dbt.cli.main import dbtRunner

connection = psycopg2.connect(os.environ["PGURL"])
connection.autocommit = True
cursor = connection.cursor()
catalog = json.loads(Path("target/catalog.json").read_text())
scratch = ["--target-path", "scratch", "--log-level", "none", "--no-write-json"]


def predict(source: str, column: str) -> dict[str, Any]:
    """Returns the models that driftline says the drop reaches, by name."""
    check = subprocess.run(["driftline", "check", "--json"], capture_output=True, check=False)
    entry = json.loads(check.stdout)["sources"][0]["entries"][source]
    (impact,) = entry["leaves"][0]["detail"]["impacts"]
    assert (impact["column"], impact["change"]) == (column, "dropped"), impact
    return {node["name"]: node for node in impact.get("reached", []) if node["kind"] == "model"}


def lost_columns(model: str) -> set[str]:
    cursor.execute(f"SELECT * FROM dev.{model} LIMIT 0")
    return set(catalog["nodes"][f"model.jaffle_shop.{model}"]["columns"]) - {c.name for c in cursor.description}


dropped = broke = 0
for source_id, table in catalog["sources"].items():
    for column in table["columns"]:
        cursor.execute("DROP SCHEMA raw CASCADE;" + Path("raw.sql").read_text())
        cursor.execute(f"ALTER TABLE raw.{table['metadata']['name']} DROP {column}")
        reached = predict(source_id.split(".", 2)[2], column)
        results: Any = dbtRunner().invoke(["run", "--select", "path:models/crm", *scratch]).result
        built = {r.node.name: r.status == "success" for r in results if r.node.config.materialized != "ephemeral"}
        assert len(built) == 5, built
        messages = [r.message for r in results]
        for model, succeeded in built.items():
            said = reached.get(model, {})
            assert (said.get("effect") == "breaks") != succeeded, (column, model, said, messages)
            assert not succeeded or lost_columns(model) == set(said.get("columns", [])), (column, model, said)
        dropped += 1
        broke += not all(built.values())
print(f"{dropped} columns dropped, {broke} broke a model")
