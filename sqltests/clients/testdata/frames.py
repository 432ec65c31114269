"""Usage: frames.py PORT. Writes a data frame to a table and to a stream with pandas, and reads them back."""

import sys

import pandas as pd
import sqlalchemy as sa

engine = sa.create_engine(f"postgresql+psycopg2://freshet@127.0.0.1:{int(sys.argv[1])}/freshet")
frame = pd.DataFrame(
    {
        "ts": pd.to_datetime(["2026-01-05 10:00:00", "2026-01-05 10:00:01", "2026-01-05 10:00:02"]),
        "sym": ["A", "B", "A"],
        "price": [1.5, None, 2.5],
        "vol": [10, 20, 30],
    }
)

# The second round finds the table, reflects it and drops it.
for _ in range(2):
    frame.to_sql("My Frame", engine, if_exists="replace", index_label="n")
pd.testing.assert_frame_equal(pd.read_sql_table("My Frame", engine).drop(columns="n"), frame)

frame.to_sql("trades", engine, if_exists="append", index=False, method="multi")
pd.testing.assert_frame_equal(pd.read_sql("trades", engine), frame)
assert [len(part) for part in pd.read_sql("SELECT * FROM trades", engine, chunksize=2)] == [2, 1]
totals = pd.read_sql("SELECT * FROM totals WHERE vol > %(least)s ORDER BY sym", engine, params={"least": 0})
assert totals.to_numpy().tolist() == [["A", 40], ["B", 20]]
