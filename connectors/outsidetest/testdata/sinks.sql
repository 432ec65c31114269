CREATE STREAM orders (customer text, amount integer);
CREATE MATERIALIZED VIEW totals AS SELECT customer, sum(amount) AS total FROM orders GROUP BY customer;

CREATE SINK archive FROM orders WITH (connector = 'file', path = 'never-written', batch_window = '1 hour');
CREATE SINK copy FROM totals WITH (connector = 'postgres', url = '${UNSET_URL}', table = 'totals');
CREATE SINK feed FROM totals WITH (connector = 'kafka', brokers = '${UNSET_BROKERS}', topic = '${UNSET_TOPIC}', key = 'customer');
CREATE SINK bus FROM orders WITH (connector = 'nats', url = '${UNSET_URL}', subject = 'orders.{customer}');
CREATE SINK pager (what text) WITH (connector = 'webhook', url = '${UNSET_URL}', authorization = 'Bearer ${UNSET_TOKEN}');
CREATE ROUTER large AS INSERT ALL WHEN amount > 100 THEN INTO pager VALUES (customer || ' spent ' || amount) SELECT * FROM orders;
