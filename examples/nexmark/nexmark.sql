-- The 23 questions of the Nexmark benchmark (Tucker, Tufte, Papadimos and Maier, with the
-- additions of Apache Beam and of github.com/nexmark), asked of an auction site.
--
--   freshet test --init nexmark.sql nexmark.slt
--
-- feeds them made-up events, and checks the answers against plain SQL.

CREATE STREAM person (ts timestamp, id bigint, name text, city text, state text) WITH (time = 'ts', idle_timeout = '1 minute');
CREATE STREAM auction (ts timestamp, id bigint, item text, seller bigint, category bigint, expires timestamp)
  WITH (time = 'ts', idle_timeout = '1 minute');
CREATE STREAM bid (ts timestamp, auction bigint, bidder bigint, price bigint, channel text, url text)
  WITH (time = 'ts', idle_timeout = '1 minute');
CREATE TABLE side_input (key bigint PRIMARY KEY, value text);

-- The generator. Of each 50 events, 20 ms apart, one is a person, three are auctions and the
-- rest are bids, which favour recent auctions and people. Raise 10000 for more.
CREATE FUNCTION die(n bigint, salt bigint, sides bigint) RETURNS bigint
  RETURN ((n + 7919 * salt) * 48271 % 2147483647) * ((n + salt) * 16807 % 2147483647) % 2147483647 % sides;
CREATE VIEW ticks AS
  SELECT n, timestamp '2026-01-05 23:58:00' + n * INTERVAL '20 milliseconds' AS ts, n / 50 AS people, n / 50 * 3 + least(n % 50, 3) AS auctions
  FROM generate_series(0::bigint, 10000 - 1) n;
CREATE VIEW new_people (ts, id, name, city, state) AS
  SELECT ts, people, 'person ' || people, 'city ' || die(n, 1, 9), (ARRAY['OR', 'ID', 'CA', 'WA', 'WY', 'AZ'])[1 + die(n, 2, 6)]
  FROM ticks WHERE n % 50 = 0;
CREATE VIEW new_auctions (ts, id, item, seller, category, expires) AS
  SELECT ts, auctions, 'item ' || auctions, greatest(people - die(n, 3, 12), 0), 10 + die(n, 4, 5),
         ts + (1 + die(n, 5, 20)) * INTERVAL '1 second'
  FROM ticks WHERE n % 50 BETWEEN 1 AND 3;
CREATE VIEW new_bids AS
  SELECT ts, greatest(auctions - die(n, 6, 1 + die(n, 7, 60)), 1) AS auction, greatest(people - die(n, 8, 30), 0) AS bidder,
         (100 + die(n, 9, 900)) * (10 ^ die(n, 10, 6))::bigint AS price, (ARRAY['Apple', 'Google', 'Facebook', 'Baidu', 'other'])[1 + die(n, 11, 5)] AS channel,
         format('https://example.com/%s/%s/%s/item.htm?query=1&channel_id=%s', die(n, 12, 9), die(n, 13, 9), die(n, 14, 9), die(n, 15, 99)) AS url
  FROM ticks WHERE n % 50 > 3;

-- Every bid; its price in euros; the bids on some auctions.
CREATE STREAM q0 AS SELECT * FROM bid;
CREATE STREAM q1 AS SELECT ts, auction, bidder, 0.908 * price AS price FROM bid;
CREATE STREAM q2 AS SELECT auction, price FROM bid WHERE auction % 123 = 0;

-- Who in three states sells in category 10?
CREATE STREAM q3 AS ISTREAM(
  SELECT p.name, p.city, p.state, a.id FROM auction a JOIN person p ON a.seller = p.id
  WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA'));

-- Each auction's winning bid so far. No auction lasts a day, and saying so bounds the join.
CREATE MATERIALIZED VIEW q9 AS
  SELECT DISTINCT ON (a.id) a.id, a.seller, a.category, a.expires, b.bidder, b.price
  FROM auction a JOIN bid b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1 day' AND b.ts <= a.expires
  ORDER BY a.id, b.price DESC, b.ts;

-- The mean winning price of each category, and of each seller's last ten auctions.
CREATE MATERIALIZED VIEW q4 AS SELECT category, avg(price) FROM q9 GROUP BY category;
CREATE MATERIALIZED VIEW q6 AS
  SELECT seller, avg(price) FROM (SELECT *, row_number() OVER (PARTITION BY seller ORDER BY expires DESC, id) AS age FROM q9) newest
  WHERE age <= 10 GROUP BY seller;

-- The auctions with the most bids in the last ten seconds, and each period's highest bids.
CREATE STREAM q5 AS RSTREAM(
  SELECT window_end, auction, count(*) AS bids FROM bid [RANGE 10 SECONDS SLIDE 2 SECONDS]
  GROUP BY auction ORDER BY bids DESC FETCH FIRST 1 ROW WITH TIES);
CREATE STREAM q7 AS ISTREAM(
  SELECT ts, auction, bidder, price FROM bid [RANGE 10 SECONDS SLIDE 10 SECONDS] ORDER BY price DESC FETCH FIRST 1 ROW WITH TIES);

-- People who opened an auction in the period in which they joined.
CREATE STREAM q8 AS ISTREAM(
  SELECT id, name, window_start FROM person [RANGE 10 SECONDS SLIDE 10 SECONDS]
  WHERE id IN (SELECT seller FROM auction [RANGE 10 SECONDS SLIDE 10 SECONDS]));

-- Every bid, in a file for each minute.
CREATE SINK q10 FROM bid WITH (connector = 'file', path = 'bids/bid.csv', batch_window = '1 minute');

-- Each bidder's bids in a session, and in ten seconds of the server's clock.
CREATE STREAM q11 AS ISTREAM(
  SELECT bidder, count(*) AS bids, window_start, window_end FROM bid [PARTITION BY bidder SESSION 10 SECONDS] GROUP BY bidder);
CREATE STREAM arriving_bid (bidder bigint);
CREATE STREAM q12 AS ISTREAM(
  SELECT bidder, count(*) AS bids, window_start FROM arriving_bid [RANGE 10 SECONDS SLIDE 10 SECONDS] GROUP BY bidder);

-- Bids with reference data; large bids with some calculations.
CREATE STREAM q13 AS ISTREAM(SELECT b.ts, b.auction, b.price, s.value FROM bid [NOW] b JOIN side_input s ON b.auction % 10000 = s.key);
CREATE STREAM q14 AS
  SELECT auction, bidder, 0.908 * price AS price, length(url) - length(replace(url, 'c', '')) AS letters,
         CASE WHEN extract(hour FROM ts) BETWEEN 8 AND 18 THEN 'day' WHEN extract(hour FROM ts) IN (7, 19) THEN 'other' ELSE 'night' END AS part
  FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- Daily reports by price band: for the site, for each channel and for each auction.
CREATE VIEW banded AS SELECT *, ts::date AS day, CASE WHEN price < 10000 THEN 1 WHEN price < 1000000 THEN 2 ELSE 3 END AS band FROM bid;
CREATE MATERIALIZED VIEW q15 AS
  SELECT day, count(*) AS bids, count(*) FILTER (WHERE band = 1) AS low, count(*) FILTER (WHERE band = 2) AS middle,
         count(*) FILTER (WHERE band = 3) AS high, count(DISTINCT bidder) AS bidders, count(DISTINCT auction) AS auctions,
         count(DISTINCT bidder) FILTER (WHERE band = 3) AS high_bidders, count(DISTINCT auction) FILTER (WHERE band = 3) AS high_auctions
  FROM banded GROUP BY day;
CREATE MATERIALIZED VIEW q16 AS
  SELECT channel, day, max(to_char(ts, 'HH24:MI')) AS minute, count(*) AS bids, count(DISTINCT bidder) AS bidders,
         count(DISTINCT bidder) FILTER (WHERE band = 3) AS high_bidders, count(DISTINCT auction) FILTER (WHERE band = 1) AS low_auctions
  FROM banded GROUP BY channel, day;
CREATE MATERIALIZED VIEW q17 AS
  SELECT auction, day, count(*) AS bids, count(*) FILTER (WHERE band = 3) AS high, min(price), max(price), avg(price), sum(price)
  FROM banded GROUP BY auction, day;

-- Each bidder's last bid on each auction; each auction's ten highest.
CREATE MATERIALIZED VIEW q18 AS SELECT * FROM bid [PARTITION BY bidder, auction ROWS 1];
CREATE MATERIALIZED VIEW q19 AS
  SELECT * FROM (SELECT ts, auction, price, row_number() OVER (PARTITION BY auction ORDER BY price DESC, ts) AS place FROM bid [RANGE UNBOUNDED]) ranked
  WHERE place <= 10;

-- Bids in category 10 with their auctions.
CREATE STREAM q20 AS ISTREAM(SELECT b.ts, b.auction, b.price, a.item, a.seller FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10);

-- What a bid's channel and address say.
CREATE STREAM q21 AS
  SELECT auction, channel, coalesce((array_position(ARRAY['apple', 'google', 'facebook', 'baidu'], lower(channel)) - 1)::text,
                                    substring(url FROM '(?:&|^)channel_id=([^&]*)')) AS channel_id
  FROM bid;
CREATE STREAM q22 AS SELECT auction, split_part(url, '/', 4) AS dir1, split_part(url, '/', 5) AS dir2, split_part(url, '/', 6) AS dir3 FROM bid;
