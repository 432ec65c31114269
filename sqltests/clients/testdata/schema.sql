-- What every client finds.
CREATE STREAM trades (ts timestamp, sym text, price double precision, vol bigint);
CREATE MATERIALIZED VIEW totals AS SELECT sym, sum(vol)::bigint AS vol FROM trades [RANGE 1 HOUR] GROUP BY sym;
CREATE TABLE listings (
  venue varchar(4),
  sym text,
  isin char(12) UNIQUE,
  lot numeric(8, 2) NOT NULL DEFAULT 100 CHECK (lot > 0),
  tags text[],
  PRIMARY KEY (venue, sym)
);
CREATE VIEW venues AS SELECT DISTINCT venue FROM listings;
CREATE FUNCTION notional(price float8, vol bigint) RETURNS float8 RETURN price * vol;
COMMENT ON STREAM trades IS 'Every trade';
COMMENT ON COLUMN listings.lot IS 'Shares in a lot';
