"""fakesnow, with the errors that Snowflake gives where it has none. The password is "secret".

As in Snowflake, DESCRIBE gives the columns that a view was created with.
"""

import asyncio
import importlib
import json
import re
import sys
from collections import defaultdict
from typing import Any

import duckdb
import pyarrow.compute
import sqlglot
import uvicorn
from sqlglot import exp
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

connect = duckdb.connect


def connect_offline(database: str, config: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    return connect(database, config={**config, "autoinstall_known_extensions": False})


duckdb.connect = connect_offline  # type: ignore[assignment]

server = importlib.import_module("fakesnow.server")  # which connects as it loads
arrow = importlib.import_module("fakesnow.arrow")
to_struct = arrow.timestamp_to_sf_struct


def to_nullable_struct(stamps: Any) -> Any:
    """fakesnow would send a NULL timestamp as 1970."""
    return pyarrow.compute.if_else(stamps.is_valid(), to_struct(stamps), None)


arrow.timestamp_to_sf_struct = to_nullable_struct  # type: ignore[attr-defined]

transforms = importlib.import_module("fakesnow.transforms")
to_decimal, integer_precision, to_timestamp = transforms.to_decimal, transforms.integer_precision, transforms.to_timestamp


def with_more_functions(call: exp.Expr) -> Any:
    """fakesnow reads no hexadecimal digits, counts no bytes of text, and formats no time of day."""
    if isinstance(call, exp.ToNumber) and set(call.text("format")) == {"X"}:
        return exp.cast(exp.DPipe(this=exp.Literal.string("0x"), expression=call.this.transform(with_more_functions)), "BIGINT")
    if isinstance(call, exp.ByteLength):
        return exp.Anonymous(this="strlen", expressions=[call.this.transform(with_more_functions)])
    if isinstance(call, exp.TimeToStr) and isinstance(call.this, exp.Cast) and call.this.is_type("time"):
        call.set("this", exp.Add(this=exp.cast(exp.Literal.string("1970-01-01"), "DATE"), expression=call.this))
    return to_decimal(call)


def keeping_digits(kind: exp.Expr) -> Any:
    """fakesnow would cast to 64 bits in place of 38 digits."""
    return kind if isinstance(kind.parent, exp.Cast) and kind.parent.this.is_string and kind.expressions else integer_precision(kind)


def keeping_nanoseconds(cast: exp.Expr) -> Any:
    """fakesnow drops them. DuckDB has a type that keeps them, though only for a timestamp with no zone."""
    is_fine = isinstance(cast.parent, exp.TimeToStr) or re.search(r"\.\d{7}", cast.name)
    if isinstance(cast, exp.Cast) and cast.is_type("timestamp", "timestampntz") and is_fine:
        cast.set("to", exp.DataType.build("TIMESTAMP_NS", dialect="duckdb"))
    return to_timestamp(cast)


transforms.to_timestamp = keeping_nanoseconds  # type: ignore[attr-defined]
transforms.to_decimal, transforms.integer_precision = with_more_functions, keeping_digits  # type: ignore[attr-defined]
transforms.trim_cast_varchar = lambda call: call  # type: ignore[attr-defined]  # which would trim spaces, whatever it was asked


def failure(code: str, message: str) -> Response:
    return JSONResponse({"data": {}, "code": code, "message": message, "success": False})


def is_script(text: str) -> bool:
    return any(token.token_type == sqlglot.TokenType.SEMICOLON for token in sqlglot.tokenize(text, read="snowflake")[:-1])


async def login(request: Request) -> Response:
    data = (await request.json())["data"]
    if data.get("PASSWORD") != "secret" and not data.get("TOKEN"):
        return failure("390100", "Incorrect username or password was specified.")
    return await server.login_request(request)


turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # a session of fakesnow's runs one statement at a time
descriptions: dict[tuple[str, str], Response] = {}  # of views, by schema and name


def key_of(request: Request, name: str) -> tuple[str, str]:
    table = sqlglot.exp.to_table(name, dialect="snowflake")
    return table.db or server.to_conn(server.to_token(request)).schema, table.name


async def run(request: Request, statement: str) -> Response:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": json.dumps({"sqlText": statement}).encode()}

    return await server.query_request(Request(request.scope, receive))


async def query(request: Request) -> Response:
    statement = (await request.json())["sqlText"]
    async with turns[request.headers.get("Authorization", "")]:
        described = re.fullmatch(r"DESCRIBE TABLE (.*)", statement)
        if described and descriptions and (stored := descriptions.get(key_of(request, described[1]))):
            return stored
        response = await answer(request)
        if view := re.match(r"CREATE (?:OR REPLACE )?VIEW (\S+) AS", statement):
            descriptions[key_of(request, view[1])] = await run(request, f"DESCRIBE TABLE {view[1]}")
        return response


async def answer(request: Request) -> Response:
    asked = await request.json()
    if asked.get("parameters", {}).get("MULTI_STATEMENT_COUNT") == 1 and is_script(asked["sqlText"]):
        return failure("000008", "The actual statement count did not match the desired statement count 1.")
    response = await server.query_request(request)
    reply = json.loads(bytes(response.body)) if len(response.body) < 10_000 else {}
    if asked.get("describeOnly") and not reply.get("success", True):  # which is asked only of a view
        return failure("002037", "SQL compilation error:\nFailure during expansion of view: " + reply["message"])
    if response.status_code == 500:
        return failure("001003", "SQL compilation error: " + reply.get("message", ""))
    if missing := re.search(r"Table with name (.*) does not exist", reply.get("message") or ""):
        return failure("002003", f"SQL compilation error:\nTable '{missing[1]}' does not exist or not authorized.")
    return response


routes = [Route("/session/v1/login-request", login, methods=["POST"]), Route("/queries/v1/query-request", query, methods=["POST"])]
uvicorn.run(Starlette(routes=routes + server.routes), host="127.0.0.1", port=int(sys.argv[1]))
