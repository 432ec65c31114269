CREATE STREAM s (ts bigint, k int, z timestamptz) WITH (time = 'ts', partition_by = 'k', partitions = 3)
CREATE MATERIALIZED VIEW counts AS SELECT k, count(*) AS n FROM s GROUP BY k
CREATE STREAM early AS CHANGES(SELECT sum(n) FROM counts)
INSERT INTO s SELECT g, g % 5, '2020-01-01 20:00+00' FROM generate_series(1, 20) g

-- A second stage over views starts with what they hold.
CREATE VIEW named AS SELECT * FROM counts
CREATE STREAM keys AS CHANGES(SELECT count(*) FROM named)
CREATE STREAM leaders AS ISTREAM(SELECT * FROM counts ORDER BY n DESC, k LIMIT 2)
CREATE STREAM events AS ISTREAM(SELECT count(*) FROM s)
EXPLAIN STREAM keys => Placement: in each of 3 partitions, and merged
SELECT element_time, * FROM keys
SELECT element_time, * FROM leaders
INSERT INTO s VALUES (20, 3, NULL)
INSERT INTO s VALUES (30, 9, NULL)
SELECT element_time, * FROM keys
SELECT element_time, * FROM leaders
SELECT element_time, * FROM events
SELECT element_time, * FROM early

-- Aggregates keep to the session's time zone.
CREATE FUNCTION spell(earlier text, z timestamptz) RETURNS text RETURN z::text
CREATE AGGREGATE spelt(timestamptz) (sfunc = spell, stype = text)
BEGIN
SET LOCAL timezone = 'Asia/Tokyo'
SELECT k, json_agg(z) FROM s GROUP BY k
SELECT k, jsonb_object_agg(ts, z) FROM s GROUP BY k
SELECT k, spelt(z) FROM s GROUP BY k
SELECT max(j::text) FROM (SELECT json_agg(z) OVER (PARTITION BY k ORDER BY ts) AS j FROM s) x
EXPLAIN SELECT k, last(z) FROM s GROUP BY k => Placement: in each of 3 partitions
COMMIT

-- What a whole query rejects shows at once.
CREATE MATERIALIZED VIEW shares AS SELECT 1 / (k - 7) FROM s [ROWS 2]
INSERT INTO s VALUES (40, 7, NULL)
SELECT object, reason FROM freshet.rejects

-- A view that has closed has no step left to give.
CLOSE STREAM s
CREATE STREAM never AS CHANGES(SELECT count(*) FROM counts)
SELECT * FROM never
