"""Usage: asyncpg_pool.py PORT. asyncpg leaves every parameter's type to the server, and looks array types up."""

import asyncio
import sys

import asyncpg

LIVE = "SELECT * FROM freshet.live('lots', 'SELECT sym, count(*) AS n FROM trades [ROWS 100] GROUP BY sym') q"


async def main(port: int) -> None:
    async with asyncpg.create_pool(f"postgresql://freshet@127.0.0.1:{port}/freshet", min_size=8, max_size=8) as pool:
        await pool.executemany("INSERT INTO trades (sym, vol) VALUES ($1, $2)", [("A", vol) for vol in range(10)])
        assert await pool.fetchval("SELECT array_agg(vol) FROM trades WHERE vol = ANY($1)", [2, 3, 99]) == [2, 3]

        upsert = "INSERT INTO listings (venue, sym) VALUES ($1, $2) ON CONFLICT (venue, sym) DO UPDATE SET lot = $3"
        await pool.executemany(upsert, [("X", "A", 1), ("X", "A", 2)])
        assert await pool.fetchval("SELECT lot FROM listings") == 2

        answers = await asyncio.gather(*(pool.fetchval(f"SELECT n FROM ({LIVE}) s LIMIT $1", 1) for _ in range(32)))
        assert answers == [10] * 32

        # A cursor is a portal that is read a few rows at a time.
        async with pool.acquire() as conn, conn.transaction():
            assert [row["vol"] async for row in conn.cursor("SELECT vol FROM trades", prefetch=3)] == list(range(10))


asyncio.run(main(int(sys.argv[1])))
