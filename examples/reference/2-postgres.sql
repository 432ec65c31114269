-- The sensors as a copy of a PostgreSQL table, which seed.psql fills.
CREATE TABLE sensors (sensor_id integer PRIMARY KEY, place text, max_temperature float8)
WITH (connector = 'postgres', url = '${POSTGRES_URL}', table = 'sensors', refresh = '10 seconds');
