-- A trading desk: replays a morning's orders and trades as one feed, splits it, and
-- values each order. In this folder: freshet run desk.sql

CREATE TABLE closes (sym text PRIMARY KEY, close numeric);
COPY closes FROM 'closes.csv' (FORMAT csv, HEADER);

CREATE STREAM feed (ts timestamp, source text, payload jsonb) WITH (time = 'ts');
CREATE STREAM orders (ts timestamp, id integer, sym text, qty integer) WITH (time = 'ts');
CREATE STREAM trades (ts timestamp, sym text, price numeric, qty integer) WITH (time = 'ts');

CREATE ROUTER split AS INSERT FIRST
  WHEN source = 'orders' THEN INTO orders DECODE payload
  WHEN source = 'trades' THEN INTO trades DECODE payload
SELECT * FROM feed;

-- Each order at the last price traded by then, and that price against yesterday's close.
CREATE STREAM valued AS
SELECT o.ts::time AS placed, o.id, o.sym, t.price, t.price * o.qty AS worth,
       round(100 * (t.price / c.close - 1), 2) AS percent_on_close
FROM orders o
  ASOF LEFT JOIN trades t ON t.sym = o.sym
  LOOKUP LEFT JOIN closes c ON c.sym = o.sym;

-- The volume-weighted average price of each minute.
CREATE STREAM vwap AS
SELECT window_start::time AS minute, sym, round(sum(price * qty) / sum(qty), 2) AS vwap, sum(qty) AS volume
FROM trades [RANGE 1 MINUTE SLIDE 1 MINUTE]
GROUP BY sym ORDER BY sym;

-- Add SPEED 10 to watch it at ten times the pace of the morning.
REPLAY read_file('orders.csv') BY ts, read_file('trades.csv') BY ts INTO feed AS JSON;
CLOSE STREAM feed;

SELECT * FROM valued;
SELECT * FROM vwap;
