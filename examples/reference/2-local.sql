-- The sensors in a table of Freshet's own.
CREATE TABLE sensors (sensor_id integer PRIMARY KEY, place text, max_temperature float8);

INSERT INTO sensors VALUES (1, 'boiler', 70), (2, 'kiln', 60), (3, 'dryer', 50);
