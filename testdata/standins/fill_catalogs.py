"""Has pyiceberg write the same tables to a REST catalog and to Glue, with their files in an S3 bucket.

It writes what pyiceberg reads back to orders.parquet, in the working folder, and prints the first snapshot's ID in REST.
Usage: python fill_catalogs.py NAME REST_ADDRESS GLUE_ADDRESS S3_URL
NAME is that of the bucket and of the namespace.
"""

import sys
from urllib.parse import urlparse

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.table import Table


def orders(*ids: int) -> pa.Table:
    return pa.table({"id": ids, "region": [["north", "south"][i % 2] for i in ids]})


def fill(catalog: Catalog, name: str) -> Table:
    catalog.create_namespace(name)
    table = catalog.create_table((name, "orders"), orders(0).schema, f"s3://{name}/{catalog.name}/orders")
    table.append(orders(1, 2, 3))
    table.append(orders(4))
    table.delete("id = 2")
    catalog.create_table((name, "empty"), orders(0).schema, f"s3://{name}/{catalog.name}/empty")
    # A table that is dropped leaves its files, and the next one there starts again at 00000.
    place = f"s3://{name}/{catalog.name}/again"
    catalog.create_table((name, "again"), orders(0).schema, place).append(orders(1))
    catalog.drop_table((name, "again"))
    catalog.create_table((name, "again"), pa.schema({"code": pa.string()}), place)
    return table


if __name__ == "__main__":
    name, rest_address, glue_address, s3 = *sys.argv[1:4], urlparse(sys.argv[4])
    endpoint, glue_endpoint = f"http://{s3.hostname}:{s3.port}", f"http://{glue_address}"
    session = boto3.Session(s3.username, s3.password, region_name="eu-west-1")

    rest = load_catalog("rest", type="rest", uri=f"http://{rest_address}")
    written = fill(rest, name)
    rest.create_namespace((name, "inner"))
    rest.create_table((name, "inner", "a+b c"), orders(0).schema, f"s3://{name}/inner").append(orders(7))
    pq.write_table(written.scan().to_arrow(), "orders.parquet")
    print(written.snapshots()[0].snapshot_id)

    login = {"client.access-key-id": s3.username, "client.secret-access-key": s3.password, "client.region": "eu-west-1"}
    fill(load_catalog("glue", type="glue", **login, **{"glue.endpoint": glue_endpoint, "s3.endpoint": endpoint}), name)
    session.client("glue", endpoint_url=glue_endpoint).create_table(DatabaseName=name, TableInput={"Name": "hive"})
