-- A stream of readings, and a source that makes up 20 of them a second.
CREATE STREAM readings (sensor_id int, temperature float8, humidity float8);

CREATE SOURCE feed INTO readings WITH (connector = 'generator', rate = 20, keys = 4);
