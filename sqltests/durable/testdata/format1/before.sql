-- Every kind of object and of plan node, with state, on both sides of a checkpoint.
CREATE STREAM trades (t int, sym text, px float8, vol bigint CHECK (vol >= 0), note text DEFAULT 'none')
  WITH (time = 't', time_unit = 's', lateness = '2 seconds', on_late = 'reject');
CREATE STREAM quotes (t int, sym text, bid numeric) WITH (time = 't', time_unit = 's');
CREATE STREAM clicks (who text, tags text[], doc jsonb) WITH (retention = '1 day');
CREATE STREAM bulk (n int);
CREATE STREAM ended (n int);
CREATE SOURCE feed INTO ended WITH (connector = 'generator', limit = 0);
CREATE STREAM big (sym text, vol bigint);
CREATE TABLE symbols (sym text PRIMARY KEY, name text UNIQUE, listed date);
CREATE TABLE latest (sym text PRIMARY KEY, px float8);
COMMENT ON TABLE symbols IS 'What can be traded';
INSERT INTO symbols VALUES ('a', 'A name longer than a word', '2020-02-29'), ('b', 'B', NULL);

CREATE FUNCTION twice(x bigint) RETURNS bigint RETURN x * 2;
CREATE AGGREGATE product(bigint) (sfunc = int8mul, stype = bigint);
CREATE VIEW priced AS SELECT sym, px * vol AS amount FROM trades;
CREATE VIEW statuses AS SELECT name, status FROM freshet.queries;
CREATE ROUTER split AS INSERT ALL WHEN vol > 2 THEN INTO big VALUES (sym, vol) WHEN true THEN INTO latest VALUES (sym, px)
  SELECT * FROM trades;

CREATE MATERIALIZED VIEW totals AS SELECT sym, sum(amount), avg(amount), count(DISTINCT amount) FROM priced GROUP BY sym;
CREATE MATERIALIZED VIEW ranged AS
  SELECT sym, min(px), max(px), stddev(px), product(twice(vol)), string_agg(note, ','), percentile_cont(0.5) WITHIN GROUP (ORDER BY px)
  FROM trades [RANGE 10 SECONDS] WHERE px > 0 GROUP BY sym HAVING count(*) > 0;
CREATE STREAM hopping AS RSTREAM(SELECT window_end, sym, sum(px), max(vol) FROM trades [RANGE 10 SECONDS SLIDE 5 SECONDS] GROUP BY sym);
CREATE STREAM slid_rows AS SELECT window_start, sym, px FROM trades [RANGE 10 SECONDS SLIDE 5 SECONDS];
CREATE STREAM candles AS SELECT window_start, sym, max(px), count(DISTINCT vol) FROM trades [RANGE 4 SECONDS SLIDE 4 SECONDS] GROUP BY sym;
CREATE STREAM changes AS CHANGES(SELECT sym, px FROM trades [PARTITION BY sym ROWS 2]);
CREATE STREAM leaving AS DSTREAM(SELECT DISTINCT sym FROM trades [ROWS 3]);
CREATE MATERIALIZED VIEW batches AS SELECT sum(vol) FROM trades [ROWS 4 SLIDE 2];
CREATE MATERIALIZED VIEW top AS SELECT sym, px FROM trades [ROWS 6] ORDER BY px DESC LIMIT 2;
CREATE MATERIALIZED VIEW ranks AS SELECT sym, rank() OVER (ORDER BY sum) FROM totals;
CREATE MATERIALIZED VIEW paired AS
  SELECT t.sym, px, bid FROM trades [RANGE 10 SECONDS] t LEFT JOIN quotes [ROWS 2] q ON t.sym = q.sym;
CREATE MATERIALIZED VIEW traded AS SELECT name FROM symbols WHERE sym IN (SELECT sym FROM trades [ROWS 1]);
CREATE MATERIALIZED VIEW either AS SELECT sym FROM trades [ROWS 2] UNION SELECT sym FROM quotes [ROWS 2] UNION VALUES ('z');
CREATE MATERIALIZED VIEW tagged AS SELECT tag, count(*), max(doc ->> 'k') FROM clicks [RANGE 1 MINUTE], unnest(tags) tag GROUP BY tag;
CREATE STREAM named AS SELECT name, 10 / vol AS share FROM trades [NOW] JOIN symbols USING (sym);
CREATE STREAM running AS SELECT sym, lag(px) OVER w, sum(vol) OVER w FROM trades WINDOW w AS (PARTITION BY sym ORDER BY t);
CREATE STREAM banded AS SELECT a.sym, px, bid FROM trades a JOIN quotes q ON a.sym = q.sym AND q.t BETWEEN a.t - 5 AND a.t + 5;
CREATE STREAM as_of AS SELECT a.sym, bid FROM trades a ASOF LEFT JOIN quotes q ON a.sym = q.sym;
CREATE STREAM looked_up AS SELECT a.sym, bid FROM trades a LOOKUP LEFT JOIN quotes q ON a.sym = q.sym;
CREATE STREAM zipped AS SELECT px, bid FROM trades POSITIONAL JOIN quotes;
CREATE STREAM gated AS SELECT * FROM trades a GATED BY quotes q ON a.sym = q.sym WHEN bid > 8;
CREATE STREAM thinned AS SELECT px FROM trades [EVERY 3 ROWS];
CREATE STREAM sessions AS SELECT sym, count(*) FROM trades [PARTITION BY sym SESSION 4 SECONDS] GROUP BY sym;
CREATE MATERIALIZED VIEW near_top AS SELECT vol FROM trades [RANGE 3 ON vol];
CREATE MATERIALIZED VIEW today AS SELECT count(*) FROM trades [CurrentDay];
CREATE STREAM dips AS SELECT * FROM trades MATCH_RECOGNIZE (
  PARTITION BY sym ORDER BY t MEASURES LAST(down.px) AS bottom, up.px AS risen
  PATTERN (head down+ up) DEFINE down AS px < PREV(px), up AS px > PREV(px));
CREATE CACHE limits (sym text PRIMARY KEY, most bigint) WITH (connector = 'redis', url = '${REDIS_URL}', key = 'limit:{sym}');
INSERT INTO limits VALUES ('a', 2);
CREATE STREAM over_limit AS SELECT sym, vol FROM trades JOIN limits USING (sym) WHERE vol > most;
CREATE SINK archive FROM over_limit WITH (connector = 'file', path = 'archive');
CREATE ROLE dashboard LOGIN;
GRANT SELECT ON totals TO dashboard;
CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM bulk;

INSERT INTO bulk SELECT n % 7 FROM generate_series(1, 66000) n;
ALTER STREAM bulk ADD COLUMN added text DEFAULT 'to a file that lacks it';
ADVANCE CLOCK BY 10 SECONDS;
INSERT INTO clicks VALUES ('ann', '{x,y}', '{"k": "v"}'), (NULL, '{y}', '[1, 2]');
INSERT INTO quotes VALUES (1, 'a', 9.50), (4, 'b', 123456789012345678.25), (9, 'a', 7);
INSERT INTO trades VALUES (1, 'a', 10.5, 1), (3, 'b', 20, 2), (2, 'a', 9, 3), (6, 'a', 8, 0), (7, 'a', 11, 4), (8, 'b', 0.1, 5), (11, 'a', 6, 1), (1, 'b', 1, 1);
CHECKPOINT;

INSERT INTO bulk (n) SELECT n % 5 FROM generate_series(1, 20000) n;
BEGIN;
UPDATE symbols SET name = 'Bee' WHERE sym = 'b';
INSERT INTO trades VALUES (12, 'b', 21, 6);
COMMIT;
ALTER TABLE symbols ADD COLUMN lot int DEFAULT 100;
CREATE TABLE dropped AS SELECT 1;
DROP TABLE dropped;
CREATE MATERIALIZED VIEW late_comer AS SELECT max(px) FROM trades [RANGE 1 MINUTE];
ADVANCE STREAM quotes TO 10;
ADVANCE CLOCK BY 30 SECONDS;
