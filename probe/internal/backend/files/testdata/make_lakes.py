"""Writes the tables under lakes/ with deltalake and pyiceberg.

Beside each table, NAME.STATE.parquet holds what that library reads from it.
Usage: python make_lakes.py
"""

import datetime as dt
import json
import shutil
import struct
import uuid
import zlib
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from pyiceberg import manifest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
from pyiceberg.typedef import Record
from pyiceberg.types import LongType, StringType
from pyroaring import BitMap64

OUT = Path(__file__).parent / "lakes"
WAREHOUSE = Path("/tmp/warehouse")
REGIONS = ["north", "a b/c=d%", None]


def orders(ids: range) -> pa.Table:
    start = dt.datetime(2031, 1, 5, tzinfo=dt.UTC)
    return pa.table(
        {
            "id": pa.array(ids, pa.int32()),
            "region": pa.array([REGIONS[i % 3] for i in ids], pa.string()),
            "fee": pa.array([Decimal(i) / 4 for i in ids], pa.decimal128(9, 2)),
            "at": [start + dt.timedelta(microseconds=i) for i in ids],
            "box": [{"w": i, "tags": ["x", None]} if i % 4 else None for i in ids],
            "counts": pa.array([[("k", i)] for i in ids], pa.map_(pa.string(), pa.int64())),
        }
    )


def expect_delta(name: str, version: int) -> None:
    table = DeltaTable(OUT / name, version=version)
    rows = QueryBuilder().register("t", table).execute("select * from t").read_all()
    pq.write_table(pa.table(rows), OUT / f"{name}.{version}.parquet")


def delta_history() -> None:
    path = OUT / "delta"
    write_deltalake(path, orders(range(6)), partition_by=["region"])
    DeltaTable(path).delete("id = 3")
    DeltaTable(path).create_checkpoint()
    wider = orders(range(6, 7)).append_column("note", pa.array(["new"]))
    write_deltalake(path, wider, mode="append", schema_mode="merge")
    DeltaTable(path).update({"fee": "fee + 1"}, predicate="id = 1")
    for version in range(4):
        expect_delta("delta", version)


def commit(name: str, version: int, *actions: dict[str, Any]) -> None:
    lines = "".join(json.dumps(action) + "\n" for action in actions)
    (OUT / name / "_delta_log" / f"{version:020}.json").write_text(lines)


def first_action(name: str, kind: str) -> Any:
    lines = (OUT / name / "_delta_log" / f"{0:020}.json").read_text().splitlines()
    return next(action[kind] for action in map(json.loads, lines) if kind in action)


def delta_mapping(name: str, mode: str) -> None:
    """deltalake cannot rename a column, so that commit is written here."""
    settings = {"delta.columnMapping.mode": mode}
    write_deltalake(OUT / name, orders(range(2)), partition_by=["region"], configuration=settings)
    metadata = first_action(name, "metaData")
    schema = json.loads(metadata["schemaString"])
    fields = {field["name"]: field for field in schema["fields"]}
    fields["fee"]["name"], fields["at"]["name"] = "at", "fee"
    fields["box"]["type"]["fields"][0]["name"] = "width"
    commit(name, 1, {"metaData": metadata | {"schemaString": json.dumps(schema)}})
    expect_delta(name, 1)


def z85(data: bytes) -> str:
    digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(digits[word // 85**n % 85] for (word,) in words for n in range(4, -1, -1))


def delta_vectors() -> None:
    """deltalake reads deletion vectors but writes none: one inline, then one in a file."""
    write_deltalake(OUT / "vectors", orders(range(8)), configuration={"delta.enableDeletionVectors": "true"})
    add, name = first_action("vectors", "add"), uuid.uuid4()
    for version, rows in [(1, [1, 7]), (2, [0, 1, 4, 7])]:
        bitmap = struct.pack("<I", 1681511377) + BitMap64(rows).serialize()
        vector: dict[str, Any] = {"storageType": "i", "pathOrInlineDv": z85(bitmap)}
        if version == 2:
            vector = {"storageType": "u", "pathOrInlineDv": z85(name.bytes), "offset": 1}
            framed = struct.pack(">BI", 1, len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
            (OUT / "vectors" / f"deletion_vector_{name}.bin").write_bytes(framed)
        removed = add
        add = add | {"deletionVector": vector | {"sizeInBytes": len(bitmap), "cardinality": len(rows)}}
        commit("vectors", version, {"add": add}, {"remove": removed})
        expect_delta("vectors", version)
    DeltaTable(OUT / "vectors").create_checkpoint()


class DeleteManifestWriter(manifest.ManifestWriterV2):
    def content(self) -> manifest.ManifestContent:
        return manifest.ManifestContent.DELETES


def add_deletes(table: Table, content: manifest.DataFileContent, rows: pa.Table) -> None:
    """pyiceberg reads delete files but writes none, so its parts are put together here."""
    parent, number = table.metadata.snapshots[-1], table.metadata.next_sequence_number()
    path, listing = f"{table.location()}/data/{number}.parquet", f"{table.location()}/metadata/list-{number}.avro"
    pq.write_table(rows, path)
    file = manifest.DataFile.from_args(
        content=content,
        file_path=path,
        file_format=manifest.FileFormat.PARQUET,
        partition=Record(),
        record_count=len(rows),
        file_size_in_bytes=Path(path.removeprefix("file://")).stat().st_size,
    )
    output = table.io.new_output(f"{table.location()}/metadata/deletes-{number}.avro")
    with DeleteManifestWriter(table.spec(), table.schema(), output, number, "deflate") as deletes:
        deletes.add(manifest.ManifestEntry.from_args(snapshot_id=number, data_file=file))
    with manifest.write_manifest_list(2, table.io.new_output(listing), number, parent.snapshot_id, number, "deflate") as out:
        out.add_manifests([*parent.manifests(table.io), deletes.to_manifest_file()])
    snapshot = Snapshot(
        snapshot_id=number,
        parent_snapshot_id=parent.snapshot_id,
        sequence_number=number,
        manifest_list=listing,
        summary=Summary(Operation.DELETE),
        schema_id=table.schema().schema_id,
    )
    main = SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=number)
    table.catalog.commit_table(table, (), (AddSnapshotUpdate(snapshot=snapshot), main))
    table.refresh()


def expect_iceberg(table: Table) -> None:
    pq.write_table(table.scan().to_arrow(), OUT / f"{table.name()[-1]}.{table.metadata.current_snapshot_id}.parquet")


def iceberg(catalog: SqlCatalog) -> None:
    """The last snapshot has equality deletes that name no column, which no reader can apply."""
    table = catalog.create_table("shop.iceberg", orders(range(1, 2)).schema)
    table.append(orders(range(6)))
    expect_iceberg(table)
    table.delete("id = 3")
    with table.update_schema() as change:
        change.rename_column("fee", "price").rename_column("box.w", "width").delete_column("region")
        change.update_column("id", LongType())
    with table.update_schema() as change:
        change.add_column("region", StringType()).add_column(("box", "depth"), LongType())
    table.append(pa.Table.from_pylist([{"id": 9, "region": "south"}], table.schema().as_arrow()))
    expect_iceberg(table)
    largest = max((task.file for task in table.scan().plan_files()), key=lambda file: file.record_count)
    positions = pa.table({"file_path": [largest.file_path] * 2, "pos": [0, 3]})
    add_deletes(table, manifest.DataFileContent.POSITION_DELETES, positions)
    expect_iceberg(table)
    add_deletes(table, manifest.DataFileContent.EQUALITY_DELETES, pa.table({"id": [1]}))
    keep(table)


def iceberg_imported(catalog: SqlCatalog) -> None:
    """Format version 1, partitioned, with a file that has no field IDs."""
    rows = pa.table({"id": [1], "day": [dt.date(2031, 1, 5)], "at": [dt.time(6, 30)], "code": pa.array([b"ab"], pa.binary(2))})
    table = catalog.create_table("shop.iceberg1", rows.schema, properties={"format-version": "1"})
    with table.update_spec() as spec:
        spec.add_identity("day")
    table.append(rows)
    pq.write_table(rows.set_column(0, "id", [[2]]), f"{table.location()}/data/imported.parquet")
    table.add_files([f"{table.location()}/data/imported.parquet"])
    with table.update_schema() as change:
        change.rename_column("id", "key")
    table.append(rows.set_column(0, "key", [[3]]))
    expect_iceberg(table)
    keep(table)


def keep(table: Table) -> None:
    folder = OUT / table.name()[-1]
    shutil.move(WAREHOUSE.joinpath(*table.name()), folder)
    for old in sorted((folder / "metadata").glob("*.metadata.json"))[1:-2]:
        old.unlink()


if __name__ == "__main__":
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    WAREHOUSE.mkdir()
    try:
        delta_history()
        delta_mapping("mapped", "name")
        delta_mapping("numbered", "id")
        delta_vectors()
        catalog = SqlCatalog("local", uri="sqlite://", warehouse=WAREHOUSE.as_uri())
        catalog.create_namespace("shop")
        iceberg(catalog)
        iceberg_imported(catalog)
    finally:
        shutil.rmtree(WAREHOUSE)
