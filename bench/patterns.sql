-- Row patterns that patterns.py runs on both Freshet and Flink: each is the rest of
-- "trades MATCH_RECOGNIZE (PARTITION BY sym ORDER BY ts", and has four measures.
-- Flink has no alternation, groups or PREV, and no greedy quantifier at the end.
-- Under WITHIN it departs from the standard if a condition reads an earlier variable: see docs/patterns.md.

-- fixed
MEASURES a.price AS m1, c.price AS m2, d.price AS m3, d.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b c d)
DEFINE b AS b.price > a.price, c AS c.price > b.price, d AS d.price < c.price;

-- greedy
MEASURES a.price AS m1, LAST(b.price) AS m2, COUNT(b.price) AS m3, c.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b+ c)
DEFINE b AS b.price < a.price, c AS c.price >= a.price;

-- reluctant
MEASURES a.vol AS m1, FIRST(b.vol) AS m2, COUNT(b.vol) AS m3, c.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b+? c)
DEFINE a AS a.vol > 800, b AS b.vol > 100, c AS c.vol > 700;

-- next_row
MEASURES FIRST(a.vol) AS m1, LAST(a.vol) AS m2, SUM(a.vol) AS m3, b.price AS m4
AFTER MATCH SKIP TO NEXT ROW PATTERN (a{2,} b)
DEFINE a AS a.vol >= 400, b AS b.vol < 400;

-- to_first
MEASURES a.vol AS m1, FIRST(b.vol) AS m2, MIN(b.price) AS m3, c.vol AS m4
AFTER MATCH SKIP TO FIRST b PATTERN (a b+ c)
DEFINE a AS a.vol > 600, b AS b.vol > 300, c AS c.vol <= 300;

-- to_last
MEASURES head.price AS m1, LAST(down.price) AS m2, COUNT(down.price) AS m3, up.price AS m4
AFTER MATCH SKIP TO LAST up PATTERN (head down+ up)
DEFINE down AS down.price < COALESCE(LAST(down.price, 1), head.price), up AS up.price > LAST(down.price);

-- bounded
MEASURES a.vol AS m1, COUNT(b.vol) AS m2, MAX(b.vol) AS m3, c.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b{2,4} c)
DEFINE a AS a.vol < 300, b AS b.vol >= 300, c AS c.vol < 300;

-- optional
MEASURES a.vol AS m1, b.vol AS m2, COUNT(c.vol) AS m3, d.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b? c* d)
DEFINE a AS a.vol > 750, b AS b.vol BETWEEN 501 AND 750, c AS c.vol BETWEEN 251 AND 500, d AS d.vol <= 250;

-- running_sum
MEASURES SUM(a.vol) AS m1, COUNT(a.vol) AS m2, AVG(a.price) AS m3, b.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a+ b)
DEFINE a AS SUM(a.vol) < 2000, b AS SUM(a.vol) + b.vol >= 2000;

-- within
MEASURES a.price AS m1, COUNT(b.price) AS m2, c.price AS m3, c.vol AS m4
AFTER MATCH SKIP PAST LAST ROW PATTERN (a b*? c) WITHIN INTERVAL '2' SECOND
DEFINE a AS a.vol > 900, b AS b.vol > 0, c AS c.vol < 200;
