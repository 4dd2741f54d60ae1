"""Databricks' Thrift over HTTP, relayed to the Spark Thrift server whose port is the second argument.

It fills in the fields in which Databricks departs from Spark. The token is "secret". It has no store
in a cloud, so it refuses a client that offers to fetch rows from one.
"""

import io
import queue
import socket
import struct
import sys
from typing import Any, BinaryIO

from serving import Reply, Request, serve

BOOL, I32, STRING, STRUCT, MAP = 2, 8, 11, 12, 13
WIDTHS = {BOOL: 1, 3: 1, 4: 8, 6: 2, I32: 4, 10: 8}
SPARK_PROTOCOL, DISPLAY_MESSAGE, INITIAL_NAMESPACE = 9, 0x501, 0x504
PROTOCOL_WITH_CLOUD_FETCH, CAN_DOWNLOAD_RESULT = 0xA503, 0x503

# Spark ends a session with the socket that opened it, so none is ever closed.
sockets: queue.SimpleQueue[Any] = queue.SimpleQueue()


def read(data: BinaryIO, kind: int) -> Any:
    """Reads a struct as {number: (kind, value)}, a container as (header, [(kind, value)]), and the rest as bytes."""
    if kind in WIDTHS:
        return data.read(WIDTHS[kind])
    if kind == STRING:
        size = data.read(4)
        return size + data.read(int.from_bytes(size))
    if kind == STRUCT:
        fields = {}
        while kind := data.read(1)[0]:
            number = int.from_bytes(data.read(2))
            fields[number] = (kind, read(data, kind))
        return fields
    header = data.read(6 if kind == MAP else 5)
    return header, [(part, read(data, part)) for _ in range(int.from_bytes(header[-4:])) for part in header[:-4]]


def write(value: Any) -> bytes:
    if isinstance(value, dict):
        return b"".join(struct.pack(">bh", kind, number) + write(part) for number, (kind, part) in value.items()) + b"\x00"
    if isinstance(value, tuple):
        return bytes(value[0]) + b"".join(write(part) for _, part in value[1])
    return bytes(value)


def read_message(data: BinaryIO) -> tuple[bytes, dict[int, Any]]:
    return data.read(4) + read(data, STRING) + data.read(4), read(data, STRUCT)


def answer(request: Request) -> Reply:
    if request.path == ["oidc", "v1", "token"] and request.headers.get("Authorization") == "Basic aWQ6c2VjcmV0":  # id:secret
        return 200, {"Content-Type": "application/json"}, b'{"access_token": "secret", "token_type": "Bearer", "expires_in": 3600}'
    if request.headers.get("Authorization") != "Bearer secret":
        return 401, {"X-Databricks-Reason-Phrase": "Credential was not sent or was of an unsupported type"}, b""
    header, call = read_message(io.BytesIO(request.body))
    if b"ExecuteStatement" in header and call[1][1].get(CAN_DOWNLOAD_RESULT) == (BOOL, b"\x01"):
        return 400, {}, b""
    if b"OpenSession" in header:
        call[1][1][1] = (I32, SPARK_PROTOCOL.to_bytes(4))
        if schema := call[1][1].pop(INITIAL_NAMESPACE)[1].get(2):
            header_of_map, settings = call[1][1][4][1]
            settings += [(STRING, b"\0\0\0\x0cuse:database"), schema]
            call[1][1][4] = (MAP, (header_of_map[:2] + (len(settings) // 2).to_bytes(4), settings))
    try:
        spark = sockets.get_nowait()
    except queue.Empty:
        spark = socket.create_connection(("127.0.0.1", int(sys.argv[2]))).makefile("rwb")
    spark.write(header + write(call))
    spark.flush()
    header, result = read_message(spark)
    sockets.put(spark)
    reply = result[0][1]
    if b"OpenSession" in header:
        reply[2] = (I32, PROTOCOL_WITH_CLOUD_FETCH.to_bytes(4))
    if b"GetOperationStatus" in header and 5 in reply:
        reply[DISPLAY_MESSAGE] = reply[5]
    if b"FetchResults" in header and 3 in reply:  # Spark never says that there are more rows
        columns = reply[3][1].get(3, (0, (b"", [])))[1][1]
        has_rows = any(values[1][1][1] for _, column in columns for _, values in column.values())
        reply[2] = (BOOL, bytes([has_rows]))
    return 200, {"Content-Type": "application/x-thrift"}, header + write(result)


serve(answer)
