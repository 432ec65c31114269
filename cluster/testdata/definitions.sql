CREATE STREAM bad (k text) WITH (partition_by = 'sym') -- fails
CREATE STREAM bad (k text) WITH (partitions = 4) -- fails
CREATE STREAM bad (k text) WITH (partition_by = 'k', partitions = 0) -- fails
CREATE STREAM bad (k float8) WITH (partition_by = 'k') => 0A000
CREATE STREAM s (ts bigint, k text, v int CHECK (v >= 0)) WITH (time = 'ts', on_late = 'reject', partition_by = 'k', partitions = 2)
CREATE STREAM plain (v int)
CREATE STREAM a (k int) WITH (partition_by = 'k', partitions = 2, retention = '0')
CREATE TABLE t (k text PRIMARY KEY, w int)
CREATE MATERIALIZED VIEW bad AS SELECT k, nothing FROM s -- fails
CREATE VIEW positive AS SELECT * FROM s WHERE v > 0
CREATE MATERIALIZED VIEW n AS SELECT k, count(*), sum(10 / (v - 1)) FROM positive GROUP BY k
CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM a
CREATE MATERIALIZED VIEW few AS SELECT count(DISTINCT k) FROM a
CREATE MATERIALIZED VIEW sums AS SELECT sum(v) FROM plain
INSERT INTO s VALUES (5, 'a', 2), (6, 'b', 1), (7, 'c', 3)
INSERT INTO s VALUES (1, 'a', 2), (8, 'b', 2)
INSERT INTO s VALUES (9, 'a', -1) -- fails
INSERT INTO s VALUES (9000000000000, 'a', 2), (9, 'b', 2)
INSERT INTO a SELECT g % 50 FROM generate_series(1, 300000) g
INSERT INTO plain VALUES (1), (2)
SELECT * FROM total, few, sums
SELECT * FROM n
SELECT object, reason FROM freshet.rejects
CREATE MATERIALIZED VIEW late AS SELECT k, count(*) FROM a GROUP BY k -- fails
INSERT INTO t VALUES ('a', 1)
INSERT INTO t VALUES ('a', 2) -- fails
INSERT INTO t VALUES ('a', 2) ON CONFLICT (k) DO UPDATE SET w = t.w + 5
ALTER TABLE t ADD COLUMN z int DEFAULT 7
SELECT * FROM t
TRUNCATE plain, t
SELECT * FROM t, sums
ALTER STREAM s RENAME COLUMN k TO key
ALTER STREAM s SET (lateness = '1 second')
ALTER MATERIALIZED VIEW total RENAME TO everything
COMMENT ON MATERIALIZED VIEW n IS 'by key'
SHOW CREATE STREAM s
SELECT * FROM freshet.live('live', 'SELECT max(v) FROM s')
CREATE STREAM routed (v int)
CREATE ROUTER r AS INSERT INTO routed SELECT v FROM s
CHECKPOINT
SELECT count(*), min(state), max(lag) FROM freshet.partitions => 3|serving|0

-- What a cluster refuses
ALTER STREAM s SET (partitions = 3) -- fails
ALTER STREAM s ADD COLUMN more int => 0A000
TRUNCATE s => 0A000
CREATE OR REPLACE VIEW positive AS SELECT ts, key AS k, v FROM s WHERE v > 1 => 0A000
CREATE OR REPLACE MATERIALIZED VIEW everything AS SELECT count(*) FROM a WHERE k > 1 => 0A000
CREATE OR REPLACE MATERIALIZED VIEW everything AS SELECT count(*) FROM a => CREATE
CREATE MATERIALIZED VIEW bad AS SELECT v FROM s [ROWS 1] JOIN n ON true => 0A000
CREATE MATERIALIZED VIEW bad WITH (history = 'none') AS SELECT v FROM a [ROWS 1], plain [ROWS 1] => 0A000
CREATE ROUTER bad AS INSERT INTO a SELECT v FROM plain => 0A000
CREATE SINK bad FROM s WITH (connector = 'file', path = 'out') => 0A000
BACKUP TO 'x' => 0A000

CREATE ROLE ann LOGIN PASSWORD 'secret'
GRANT SELECT ON n TO ann
RESTART
INSERT INTO a VALUES (77)
INSERT INTO s VALUES (5000, 'a', 6)
SELECT * FROM everything, few
SELECT * FROM n
SELECT * FROM routed
DROP STREAM a -- fails
DROP STREAM a CASCADE
SELECT name, kind FROM freshet.dataflow
