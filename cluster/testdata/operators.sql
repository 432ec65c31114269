-- Each kind of operator, in partitions. Times are distinct and even, and ranges odd.
CREATE STREAM s (ts bigint, k int, v int, d numeric, r real) WITH (time = 'ts', time_unit = 's', partition_by = 'k', partitions = 3)
CREATE STREAM q (ts bigint, k int, bid int) WITH (time = 'ts', time_unit = 's', lateness = '10 seconds', partition_by = 'k', partitions = 3)
CREATE TABLE t AS SELECT k, k * 10 AS w FROM generate_series(1, 4) k
INSERT INTO s SELECT g * 40, g * g % 7, g * 37 % 11, g / 4.0, g * 0.1 FROM generate_series(1, 60) g
CREATE STREAM lagged AS SELECT ts, v - lag(v) OVER (PARTITION BY k) AS step FROM s
CREATE STREAM thinned AS SELECT ts FROM s [PARTITION BY k EVERY 3 ROWS]
CREATE STREAM rises AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k MEASURES a.ts AS since, b.v AS top PATTERN (a b) DEFINE b AS b.v > a.v)
CREATE STREAM priced AS SELECT s.ts, bid FROM s ASOF JOIN q ON s.k = q.k AND s.ts >= q.ts
CREATE STREAM near AS SELECT s.ts, bid FROM s LEFT JOIN q ON s.k = q.k AND q.ts BETWEEN s.ts - 101 AND s.ts + 101
CREATE STREAM united AS SELECT ts, k FROM s UNION ALL SELECT ts, k FROM q
CREATE STREAM gone AS DSTREAM(SELECT k, max(v) FROM s [RANGE 301 SECONDS] GROUP BY k)
CREATE STREAM shifts AS CHANGES(SELECT count(*), max(v) FROM s [RANGE 301 SECONDS])
CREATE STREAM minutes AS RSTREAM(SELECT k, count(*) AS n FROM s [RANGE 5 MINUTES SLIDE 5 MINUTES] GROUP BY k)
CREATE STREAM hours AS ISTREAM(SELECT window_start, sum(n) FROM minutes [RANGE 20 MINUTES SLIDE 20 MINUTES])
CREATE MATERIALIZED VIEW hourly AS SELECT k, window_start, sum(d) FROM s [CurrentHour] GROUP BY k
CREATE MATERIALIZED VIEW hour AS SELECT window_start, sum(d), avg(d), sum(r) AS sr, avg(r) AS ar, bool_or(v = 3), count(*) FILTER (WHERE v > 5) FROM s [CurrentHour]
CREATE MATERIALIZED VIEW named AS SELECT s.k, v, w FROM s [PARTITION BY k ROWS 2] LEFT JOIN t USING (k)
CREATE MATERIALIZED VIEW unseen AS SELECT t.k FROM t LEFT JOIN s [RANGE 81 SECONDS] USING (k) WHERE v IS NULL
CREATE MATERIALIZED VIEW unquoted AS SELECT k, v FROM s [RANGE 401 SECONDS] WHERE NOT EXISTS (SELECT FROM q [RANGE 101 SECONDS] WHERE q.k = s.k)
CREATE MATERIALIZED VIEW seen AS SELECT DISTINCT v FROM s [RANGE 201 SECONDS]
CREATE MATERIALIZED VIEW spread AS SELECT max(sum) - min(sum), count(*) FROM hourly
CREATE MATERIALIZED VIEW tops AS SELECT k, ts FROM (SELECT k, ts, row_number() OVER (PARTITION BY k ORDER BY v DESC, ts) AS n FROM s [RANGE 901 SECONDS]) x WHERE n <= 2
CREATE MATERIALIZED VIEW above AS SELECT k, ts FROM s [RANGE 301 SECONDS] WHERE v > (SELECT avg(v) FROM s [RANGE 301 SECONDS])
CREATE MATERIALIZED VIEW crossed AS SELECT s.ts, bid FROM s [RANGE 201 SECONDS] JOIN q [RANGE 201 SECONDS] ON s.v = q.k
EXPLAIN STREAM lagged => Placement: in each of 3 partitions$
EXPLAIN STREAM rises => Placement: in each of 3 partitions$
EXPLAIN STREAM priced => Placement: in each of 3 partitions$
EXPLAIN STREAM near => Placement: in each of 3 partitions$
EXPLAIN STREAM hours => Placement: in each of 3 partitions, and merged
EXPLAIN MATERIALIZED VIEW hour => Placement: in each of 3 partitions, and merged
EXPLAIN MATERIALIZED VIEW unseen => Placement: whole
INSERT INTO q SELECT g * 60 + 2, g % 5, g FROM generate_series(1, 70) g
INSERT INTO s SELECT g * 40, g * g % 7, g * 37 % 11, g / 4.0, g * 0.1 FROM generate_series(61, 100) g
DELETE FROM t WHERE k = 2
INSERT INTO s VALUES (4040, 5, 5, 1.50, 'Infinity')
SELECT * FROM lagged
SELECT * FROM thinned
SELECT * FROM rises
SELECT * FROM priced
SELECT element_time, * FROM near
SELECT * FROM united
SELECT element_time, * FROM gone
SELECT element_time, * FROM shifts
SELECT element_time, * FROM hours
SELECT * FROM hourly
SELECT * FROM hour
SELECT * FROM named
SELECT * FROM unseen
SELECT * FROM unquoted
SELECT * FROM seen
SELECT * FROM spread
SELECT * FROM tops
SELECT * FROM above
SELECT * FROM crossed
SELECT s.ts, bid FROM s ASOF JOIN q ON s.k = q.k AND s.ts >= q.ts
SELECT count(*), max(step) FROM lagged [RANGE 501 SECONDS] JOIN s [RANGE 501 SECONDS] USING (ts)
SELECT k, max(v), current_user FROM s WHERE ts > 3000 AND now() > '1999-01-01' GROUP BY k
ADVANCE STREAM s TO 7300
SELECT * FROM hour
SELECT * FROM spread
SELECT element_time, * FROM hours
SELECT element_time, * FROM shifts
