#!/usr/bin/env python3
"""Runs the row patterns of patterns.sql on Freshet and on Flink over the benchmark's trades, and compares every row.

Flink starts once, and runs them all as one job. PEERS is the environment that compare.py describes.
"""
import argparse
import csv
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from compare import HERE, flink, run

Row = tuple[str, ...]


def union(patterns: dict[str, str], double: str) -> str:
    measures = ", ".join(f"CAST(m{i} AS {double}) AS m{i}" for i in range(1, 5))
    return "\nUNION ALL\n".join(
        f"SELECT '{name}' AS name, sym, {measures} FROM trades MATCH_RECOGNIZE (PARTITION BY sym ORDER BY ts {body}) AS m"
        for name, body in patterns.items()
    )


def rows(output: str) -> Counter[Row]:
    """Rounds the measures, since Flink's floating-point sums are not exact."""
    return Counter(
        (name.strip(), sym, *(f"{float(m) + 1e-8:.5f}" if m else "" for m in measures))
        for name, sym, *measures in csv.reader(output.splitlines())
    )


def end_open_matches(data: Path) -> None:
    """Gives each symbol a last trade above all its others. Flink never gives the matches behind one that is left open."""
    symbols = [line.partition(",")[0] for line in (data / "symbols.csv").read_text().splitlines()]
    with (data / "trades.csv").open("a") as trades:
        trades.writelines(f"2025-01-01 00:00:00.{i:03},{sym},9999.00,1\n" for i, sym in enumerate(symbols))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--freshet", type=Path, default=Path("bin/freshet"))
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=10_000)
    args = parser.parse_args()
    patterns = dict(re.findall(r"^-- (\w+)\n(.*?);", (HERE / "patterns.sql").read_text(), re.MULTILINE | re.DOTALL))
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        run(["go", "run", str(HERE / "gen/main.go"), "-rows", str(args.rows), "-out", folder], data)
        end_open_matches(data)
        script = (HERE / "freshet/schema.sql").read_text() + union(patterns, "float8")
        ours = rows(run([str(args.freshet.resolve()), "run", "--format", "csv", "-c", script], data).output.partition("\n")[2])
        (data / "patterns.sql").write_text(union(patterns, "DOUBLE"))
        theirs = rows(flink(args.peers.resolve(), data, str(data / "patterns"), "print"))
    print(f"{'pattern':12}{'Freshet':>9}{'Flink':>9}{'differ':>8}")
    different = (ours - theirs) + (theirs - ours)
    for name in patterns:
        a, b, c = (sum(n for row, n in side.items() if row[0] == name) for side in (ours, theirs, different))
        print(f"{name:12}{a:9}{b:9}{c:8}")
    for row in sorted(different)[:20]:
        print("only Freshet:" if ours[row] > theirs[row] else "only Flink:  ", *row)
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
