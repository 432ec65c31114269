-- Each minute, the places whose average was over their limit. It is the same query
-- wherever the sensors live.
CREATE STREAM alerts AS RSTREAM(
  SELECT window_end, s.place, avg(r.temperature) AS average, s.max_temperature
  FROM readings [RANGE 1 MINUTE SLIDE 1 MINUTE] r
  JOIN sensors s USING (sensor_id)
  GROUP BY s.place, s.max_temperature
  HAVING avg(r.temperature) > s.max_temperature
  ORDER BY s.place
);
