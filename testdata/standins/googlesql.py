"""BigQuery's own analyser and reference evaluator, ZetaSQL, with the features that BigQuery's manual describes.

It comes as WebAssembly, which takes most of a minute to compile the first time. Wasmtime keeps the result in its cache.
"""

import ctypes
import threading
from typing import Any

import wasmtime
from zetasql.core import wasm_client
from zetasql.core.exceptions import ServerError
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2
from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2

FEATURES = [
    "ANALYTIC_FUNCTIONS", "NUMERIC_TYPE", "BIGNUMERIC_TYPE", "JSON_TYPE", "GEOGRAPHY", "INTERVAL_TYPE", "CIVIL_TIME", "IS_DISTINCT",
    "WITH_ON_SUBQUERY", "ADDITIONAL_STRING_FUNCTIONS", "ALIASES_FOR_STRING_AND_DATE_FUNCTIONS", "DATE_TIME_CONSTRUCTORS",
    "EXTENDED_DATE_TIME_SIGNATURES", "DECIMAL_ALIAS", "SELECT_STAR_EXCEPT_REPLACE", "ALLOW_DASHES_IN_TABLE_NAME",
    "ANNOTATION_FRAMEWORK", "COLLATION_SUPPORT", "NAMED_ARGUMENTS",
]  # fmt: skip
KINDS = {"INTEGER": "INT64", "FLOAT": "DOUBLE", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}

Field = dict[str, Any]
Tables = dict[tuple[str, ...], list[Field]]


class Refusal(Exception):
    """What BigQuery would say of a statement."""


class CachingConfig(wasmtime.Config):
    def __init__(self) -> None:
        super().__init__()
        self.cache = True
        self.cranelift_opt_level = "none"


class Client(wasm_client.WasmClient):
    """The package's client copies a byte at a time."""

    def write_bytes(self, ptr: int, data: bytes) -> None:
        ctypes.memmove(ctypes.addressof(self.memory.data_ptr().contents) + ptr, data, len(data))

    def read_bytes(self, ptr: int, size: int) -> bytes:
        return ctypes.string_at(ctypes.addressof(self.memory.data_ptr().contents) + ptr, size)


wasm_client.Config = CachingConfig
client = Client(str(get_wasm_path()))
turn = threading.Lock()


def call(method: str, request: Any) -> bytes:
    try:
        with turn:
            return bytes(client._call_grpc_method("ZetaSqlLocalService_" + method, request.SerializeToString()))
    except ServerError as error:
        raise Refusal(str(error)) from None


def set_language(options: Any) -> None:
    options.product_mode = options_pb2.PRODUCT_EXTERNAL
    options.enabled_language_features.extend(options_pb2.LanguageFeature.Value("FEATURE_" + name) for name in FEATURES)


def set_type(kind: Any, field: Field) -> None:
    if field.get("mode") == "REPEATED":
        kind.type_kind, kind = type_pb2.TYPE_ARRAY, kind.array_type.element_type
    name: str = field["type"]
    kind.type_kind = type_pb2.TypeKind.Value("TYPE_" + KINDS.get(name, name))
    for part in field.get("fields", []):
        set_type(kind.struct_type.field.add(field_name=part["name"]).field_type, part)


def describe(request: Any, tables: Tables) -> None:
    """Gives a request its options, and a catalog of some tables by their paths."""
    set_language(request.options.language_options)
    set_language(request.simple_catalog.builtin_function_options.language_options)
    for path, fields in tables.items():
        catalog = request.simple_catalog
        for name in path[:-1]:
            catalog = next((inner for inner in catalog.catalog if inner.name == name), None) or catalog.catalog.add(name=name)
        table = catalog.table.add(name=path[-1])
        for field in fields:
            set_type(table.column.add(name=field["name"]).type, field)


def analyse(query: str, tables: Tables) -> None:
    """Raises a Refusal unless the query is valid, in its syntax, its names and its types."""
    request = local_service_pb2.AnalyzeRequest(sql_statement=query)
    describe(request, tables)
    call("Analyze", request)


def evaluate(query: str) -> list[list[str | int | None]]:
    """Runs a query that reads no table, and selects only text and integers."""
    request = local_service_pb2.EvaluateQueryRequest(sql=query)
    describe(request, {})
    response = local_service_pb2.EvaluateQueryResponse.FromString(call("EvaluateQuery", request))
    return [[getattr(cell, kind) if (kind := cell.WhichOneof("value")) else None for cell in row.cell] for row in response.content.table_data.row]
