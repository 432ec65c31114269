-- Every 2 seconds, each place's average over the last 10.
CREATE STREAM temperatures AS RSTREAM(
  SELECT s.place,
         round(avg(r.temperature)::numeric, 1) AS average,
         count(*) AS readings,
         avg(r.temperature) > s.max_temperature AS too_hot
  FROM readings [RANGE 10 SECONDS SLIDE 2 SECONDS] r
  JOIN sensors s USING (sensor_id)
  GROUP BY s.place, s.max_temperature
);

SUBSCRIBE temperatures;
