CREATE STREAM readings (ts timestamp, sensor_id integer, temperature float8) WITH (time = 'ts');
