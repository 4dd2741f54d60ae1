"""ClickHouse's HTTP interface around chDB, which is the real engine as a library.

Any user signs in with the password "secret", and may change no setting, as under readonly = 1.
Results may hold only text and unsigned integers.
"""

import base64
import io
import re
import sys
import threading

import chdb.session
from serving import Reply, Request, serve

BLOCK_ROWS = 4096
BLOCK_INFO = b"\x01\x00\x02\xff\xff\xff\xff\x00"
NOT_SETTINGS = {"database", "default_format", "client_protocol_version", "query_id", "quota_key"}
WIDTHS = {b"UInt8": 1, b"UInt32": 4, b"UInt64": 8}

session = chdb.session.Session(sys.argv[2])
turn = threading.Lock()


def read_size(data: io.BytesIO) -> int:
    byte = data.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * read_size(data)


def size(n: int) -> bytes:
    return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + size(n // 128)


def text(value: bytes) -> bytes:
    return size(len(value)) + value


def read_value(data: io.BytesIO, kind: bytes) -> bytes | None:
    if kind.startswith(b"Nullable") and data.read(1) == b"\x01":
        return None
    return data.read(WIDTHS[kind]) if kind in WIDTHS else text(data.read(read_size(data)))


def native(result: bytes) -> bytes:
    """Turns rows into the blocks that a server sends to a client that names its protocol's version."""
    data, blocks = io.BytesIO(result), []
    count = read_size(data) if result else 0
    names = [data.read(read_size(data)) for _ in range(count)]
    kinds = [data.read(read_size(data)) for _ in range(count)]
    while data.tell() < len(result):
        rows: list[list[bytes | None]] = []
        while data.tell() < len(result) and len(rows) < BLOCK_ROWS:
            rows.append([read_value(data, kind) for kind in kinds])
        blocks.append(BLOCK_INFO + size(count) + size(len(rows)))
        for name, kind, values in zip(names, kinds, zip(*rows)):
            nulls = bytes(value is None for value in values) if kind.startswith(b"Nullable") else b""
            blocks.append(text(name) + text(kind) + b"\x00" + nulls + b"".join(value or b"\x00" for value in values))
    return b"".join(blocks)


def failure(status: int, message: str) -> Reply:
    code = re.search(r"Code: (\d+)", message)
    return status, {"X-ClickHouse-Exception-Code": code[1] if code else "1002"}, message.encode()


def answer(request: Request) -> Reply:
    basic = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
    if request.headers.get("X-ClickHouse-Key", basic.partition(":")[2]) != "secret":
        return failure(403, "Code: 516. DB::Exception: Authentication failed: password is incorrect. (AUTHENTICATION_FAILED)")
    for name in request.query.keys() - NOT_SETTINGS:
        return failure(500, f"Code: 164. DB::Exception: Cannot modify '{name}' setting in readonly mode. (READONLY)")
    statement = request.body.decode()
    if statement.startswith("KILL QUERY"):
        return 200, {}, b""
    try:
        with turn:
            session.query(f"USE `{request.query.get('database', 'default')}`")
            return 200, {}, native(session.query(statement, "RowBinaryWithNamesAndTypes").bytes())
    except RuntimeError as error:
        return failure(500, str(error))


serve(answer)
