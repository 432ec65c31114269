CREATE STREAM s (ts bigint, k text, v int, f float8) WITH (time = 'ts', time_unit = 's', partition_by = 'k', partitions = 3)
CREATE STREAM q (ts bigint, k text, bid int) WITH (time = 'ts', time_unit = 's', lateness = '2 seconds', partition_by = 'k', partitions = 3)
CREATE STREAM a (k int, v int) WITH (partition_by = 'k', partitions = 2)
CREATE TABLE t (k text PRIMARY KEY, w int)
INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 3), ('a long key', 4)
INSERT INTO s VALUES (1, 'a', 1, 0.1), (2, 'b', 2, 1e300), (3, 'c', 3, 0.2), (4, 'a long key', 4, -1e300), (5, NULL, NULL, NULL), (6, 'd', 5, 0.3)

-- Queries that keep to the key
CREATE MATERIALIZED VIEW ranged AS SELECT k, count(*) AS n, sum(v) AS total FROM s [RANGE 5 SECONDS] GROUP BY k
CREATE MATERIALIZED VIEW above AS SELECT k, n * w AS weight FROM ranged JOIN t USING (k)
CREATE STREAM bars AS RSTREAM(SELECT k, window_start, max(v) FROM s [RANGE 4 SECONDS SLIDE 4 SECONDS] GROUP BY k)
CREATE STREAM weighed AS SELECT ts, k, v * w AS x FROM s JOIN t USING (k)
CREATE MATERIALIZED VIEW joined AS SELECT s.k, v, bid FROM s [PARTITION BY k ROWS 1] JOIN q [PARTITION BY k ROWS 1] ON s.k = q.k
CREATE MATERIALIZED VIEW hopping AS SELECT k, window_end, count(*) FROM s [RANGE 6 SECONDS SLIDE 1 SECOND] GROUP BY k
CREATE STREAM sessions AS CHANGES(SELECT k, window_start, count(*) FROM s [PARTITION BY k SESSION 3 SECONDS] GROUP BY k)
CREATE MATERIALIZED VIEW quoted AS SELECT k, sum(bid) FROM q [RANGE 5 SECONDS] GROUP BY k
CREATE MATERIALIZED VIEW paced AS SELECT k, count(*) FROM a [RANGE 2 SECONDS SLIDE 2 SECONDS] GROUP BY k
CREATE MATERIALIZED VIEW recent AS SELECT k, sum(v) FROM a [RANGE 5 SECONDS] GROUP BY k
EXPLAIN MATERIALIZED VIEW ranged => Placement: in each of 3 partitions$
EXPLAIN MATERIALIZED VIEW above => Placement: in each of 3 partitions$
EXPLAIN MATERIALIZED VIEW joined => Placement: in each of 3 partitions$
EXPLAIN STREAM bars => Placement: in each of 3 partitions$

-- Two stages
CREATE MATERIALIZED VIEW overall AS SELECT count(*) AS n, count(v) AS c, sum(v) AS sv, avg(v) AS av, sum(f) AS sf, avg(f) AS af, min(k), max(v) FROM s
CREATE MATERIALIZED VIEW lately AS SELECT v % 2 AS odd, count(*), sum(f) FROM s [RANGE 5 SECONDS] GROUP BY 1 HAVING count(*) > 1
CREATE STREAM totals AS ISTREAM(SELECT window_start, window_end, count(*), sum(v) FROM s [RANGE 4 SECONDS SLIDE 2 SECONDS])
CREATE MATERIALIZED VIEW best AS SELECT k, sum(v) AS total FROM s GROUP BY k ORDER BY total DESC NULLS LAST, k LIMIT 2
CREATE MATERIALIZED VIEW arrived AS SELECT count(*), sum(v) FROM a [RANGE 5 SECONDS]
EXPLAIN MATERIALIZED VIEW overall => Placement: in each of 3 partitions, and merged in a second stage, because it groups rows across partition keys
EXPLAIN STREAM totals => Placement: in each of 3 partitions, and merged in a second stage
EXPLAIN MATERIALIZED VIEW best => Placement: in each of 3 partitions, and merged in a second stage, because it ranks rows
EXPLAIN SELECT v, count(*) FROM s GROUP BY v => Placement: in each of 3 partitions, and merged in a second stage

-- Whole
CREATE MATERIALIZED VIEW latest AS SELECT k, v FROM s [ROWS 3]
CREATE MATERIALIZED VIEW middle AS SELECT median(n), count(DISTINCT total) FROM ranged
CREATE STREAM steps AS SELECT ts, v - lag(v) OVER () AS step FROM s
CREATE STREAM scaled AS SELECT ts, step * w AS x FROM steps JOIN t ON k = 'a'
EXPLAIN MATERIALIZED VIEW latest => Placement: whole on one node, because a window looks across partition keys
EXPLAIN SELECT * FROM t => Placement: whole on one node, because it reads nothing that is partitioned

SELECT * FROM ranged
SELECT * FROM above
SELECT * FROM overall
SELECT * FROM lately
SELECT * FROM latest
SELECT * FROM middle
INSERT INTO a VALUES (1, 1), (2, 2), (3, 3), (4, 4)
ADVANCE CLOCK BY '3 seconds'
INSERT INTO a VALUES (1, 10), (4, 40)
SELECT * FROM arrived
ADVANCE CLOCK BY '2 seconds'
SELECT * FROM recent
SELECT * FROM arrived
SELECT element_time, * FROM a
SELECT * FROM a [RANGE 5 SECONDS]
UPDATE t SET w = 10 WHERE k = 'a'
INSERT INTO q VALUES (3, 'a', 30), (2, 'b', 20), (9, 'a', 90), (14, 'c', 140)
INSERT INTO s VALUES (7, 'a', 7, 0.7)
SELECT * FROM ranged
SELECT * FROM above
SELECT * FROM middle
SELECT * FROM lately

-- A late row fails its statement before any partition has written.
BEGIN
INSERT INTO s VALUES (8, 'b', 8, 0.8)
COMMIT
INSERT INTO s VALUES (1, 'a', 0, 0) -- fails
INSERT INTO s VALUES (9, 'a', 0, 0), (9, 'b', 0, 0), (9, 'd', 0, 0), (1, 'c', 0, 0) -- fails
INSERT INTO s VALUES (9, 'a', 0, 0), (9, 'b', 0, 0), (9, 'd', 0, 0), (1, 'c', 0, 0) -- fails
RESTART
BEGIN
INSERT INTO t VALUES ('d', 5)
INSERT INTO s VALUES (9, 'd', 9, 0.9), (10, 'c', 1, 1), (12, 'b', 2, 1.2)
SELECT * FROM t
COMMIT
SELECT * FROM ranged
SELECT * FROM ranged WHERE k = 'b'
SELECT * FROM above
SELECT * FROM joined
SELECT * FROM overall
SELECT * FROM lately
SELECT * FROM best
SELECT * FROM latest
SELECT * FROM middle
SELECT element_time, * FROM bars
SELECT element_time, * FROM weighed
SELECT element_time, * FROM totals
SELECT * FROM steps
INSERT INTO s VALUES (12, 'a', 3, 0); UPDATE t SET w = 100 WHERE k = 'a'
SELECT * FROM scaled

-- One-shot queries
SELECT string_agg(ts::text, ',') FROM s
SELECT count(*), sum(f), avg(v), avg(f) FROM s
SELECT k, count(*) FROM s GROUP BY k ORDER BY 2 DESC, 1 LIMIT 3
SELECT v, count(*), max(k) FROM s WHERE ts > 2 GROUP BY v
SELECT DISTINCT v % 3 FROM s
SELECT * FROM s [RANGE 5 SECONDS]
SELECT * FROM s [ROWS 2]
SELECT window_start, count(*) FROM s [RANGE 4 SECONDS SLIDE 4 SECONDS]
ISTREAM(SELECT sum(v) FROM s [ROWS 2])
SELECT s.ts, x FROM s JOIN weighed ON s.ts = weighed.ts
SELECT * FROM s JOIN latest USING (k, v) JOIN t USING (k)
SELECT 1 / (v - 7) FROM s -- fails
SELECT name, frontier, closed, events, waiting FROM freshet.streams WHERE name IN ('s', 'q', 'steps')
SELECT name, status FROM freshet.queries
CREATE TABLE kept AS SELECT k, count(*) FROM s GROUP BY k
SELECT * FROM kept

-- Subscriptions
SUBSCRIBE weighed WITH (after = 2, limit = 3)
BEGIN
DECLARE c CURSOR FOR SUBSCRIBE s
DECLARE d CURSOR FOR SUBSCRIBE best
FETCH ALL d
ADVANCE STREAM s TO 12
COMMIT
CLOSE STREAM s
INSERT INTO s VALUES (20, 'a', 0, 0) -- fails
SUBSCRIBE totals WITH (after = 0)
SUBSCRIBE s WITH (after = 7)
SELECT element_time, * FROM bars
SELECT * FROM hopping
SELECT element_time, * FROM sessions
SELECT * FROM quoted
BEGIN; INSERT INTO q VALUES (13, 'b', 5); CLOSE STREAM q; COMMIT
SELECT * FROM quoted
SELECT * FROM paced
CLOSE STREAM a => 0A000
