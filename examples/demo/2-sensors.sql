-- Reference data. Change a row while the demo runs, and the results follow.
CREATE TABLE sensors (sensor_id int PRIMARY KEY, place text, max_temperature float8);

INSERT INTO sensors VALUES
  (1, 'boiler', 70),
  (2, 'kiln', 60),
  (3, 'dryer', 50),
  (4, 'press', 40);
