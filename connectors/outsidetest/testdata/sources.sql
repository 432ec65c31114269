CREATE STREAM s (n bigint) WITH (time = 'n', lateness = '0');
CREATE SOURCE a INTO s WITH (connector = 'nats', url = '${UNSET_URL}', subject = 'events', credentials = '${UNSET_CREDS}');
CREATE SOURCE b INTO s WITH (connector = 'kafka', brokers = '${UNSET_BROKERS}', topic = 'events', user = 'u', password = '${UNSET}');
CREATE SOURCE c INTO s WITH (connector = 'mqtt', url = 'mqtt://127.0.0.1:1', topic = 'events/#')
AS SELECT (payload->>'n')::bigint FROM message;
