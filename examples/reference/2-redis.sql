-- The sensors looked up in Redis hashes, which seed.redis fills.
CREATE CACHE sensors (sensor_id integer PRIMARY KEY, place text, max_temperature float8)
WITH (connector = 'redis', url = '${REDIS_URL}', key = 'sensor:{sensor_id}', ttl = '1 minute');
