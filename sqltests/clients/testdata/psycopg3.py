"""Usage: psycopg3.py PORT. Uses each of the ways in which psycopg 3 talks to a server."""

import datetime
import decimal
import sys
import uuid

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.json import Jsonb

NOW = datetime.datetime(2026, 1, 5, 10, 0, tzinfo=datetime.timezone.utc)
VALUES = (1, 2**40, 1.5, decimal.Decimal("1.50"), "é", b"\0", True, NOW, NOW.date(), uuid.UUID(int=7), [1, None])

with psycopg.connect(f"postgresql://freshet@127.0.0.1:{int(sys.argv[1])}/freshet") as conn:
    for placeholder, binary in ("%t", False), ("%b", True):
        query = "SELECT " + ", ".join([placeholder] * len(VALUES))
        assert conn.execute(query, VALUES, binary=binary).fetchone() == VALUES
    assert conn.execute("SELECT %s -> 'a'", [Jsonb({"a": [1]})]).fetchone() == ([1],)

    info = TypeInfo.fetch(conn, "timestamptz")
    assert (info.oid, info.array_oid, info.regtype) == (1184, 1185, "timestamp with time zone")

    # executemany is a pipeline of one prepared statement.
    with conn.cursor() as cur:
        cur.executemany("INSERT INTO trades VALUES (%s, 'PY', 1, %s)", [(NOW, vol) for vol in range(10)])
        with cur.copy("COPY trades (sym, vol) FROM STDIN") as copy:
            copy.write_row(("PY", 5))
    conn.commit()
    assert conn.execute("SELECT vol FROM totals WHERE sym = %s", ["PY"], prepare=True).fetchone() == (50,)

    with conn.transaction():
        conn.execute("INSERT INTO listings (venue, sym) VALUES ('X', 'kept')")
        with conn.transaction():
            conn.execute("INSERT INTO listings (venue, sym) VALUES ('X', 'undone')")
            raise psycopg.Rollback
    with conn.cursor().copy("COPY (SELECT sym, lot FROM listings) TO STDOUT (FORMAT binary)") as copy:
        copy.set_types(["text", "numeric"])
        assert list(copy.rows()) == [("kept", 100)]

    with conn.cursor("named") as cur:
        cur.execute("SELECT vol FROM trades")
        assert cur.fetchmany(2) == [(0,), (1,)]
        assert conn.execute("SELECT name FROM pg_cursors").fetchall() == [("named",)]
        assert len(cur.fetchall()) == 9
