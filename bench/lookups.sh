#!/bin/bash
# Times prepared reads of a view by key, alone and beside a feed that keeps changing
# it, and the feed with and without them. Given the URL of a PostgreSQL database,
# it also times reads by primary key there, in a table that it makes and drops.
set -euo pipefail
keys=${1:-100000} postgres=${2:-} seconds=5
work=$(mktemp -d)
bin/freshet serve --memory --listen 127.0.0.1:0 --http off >"$work/log" 2>&1 &
server=$!
trap 'kill $server; rm -r "$work"' EXIT
until port=$(sed -n 's/.* -p \([0-9]*\) .*/\1/p' "$work/log") && [ -n "$port" ]; do
	kill -0 $server
	sleep 0.1
done
freshet="postgres://freshet@127.0.0.1:$port/freshet"

printf '%s\n' "\\set k random(1, $keys)" 'SELECT total FROM lookup_bench WHERE k = :k' >"$work/read"
printf '%s\n' "\\set k random(1, $keys)" "INSERT INTO s SELECT (:k + i) % $keys + 1, 1 FROM generate_series(1, 100) i" >"$work/feed"
rate() { pgbench -n -M prepared -T $seconds -f "$work/$1" "$2" | sed -n 's/^tps = \([0-9]*\).*/\1/p'; }
row() { printf '%-44s %12s\n' "$@"; }

psql -Xq -v ON_ERROR_STOP=1 "$freshet" -c 'SET client_min_messages = warning' \
	-c "CREATE STREAM s (k integer, v integer) WITH (retention = '0')" \
	-c 'CREATE MATERIALIZED VIEW lookup_bench AS SELECT k, sum(v) AS total FROM s GROUP BY k' \
	-c "INSERT INTO s SELECT i, i FROM generate_series(1, $keys) i"
row "$keys keys, one connection each" 'per second'
row 'Freshet, reads of a view' "$(rate read "$freshet")"
row 'Freshet, events' "$(rate feed "$freshet")00"
rate feed "$freshet" >"$work/fed" &
row 'Freshet, reads beside the events' "$(rate read "$freshet")"
wait $!
row 'Freshet, events beside the reads' "$(cat "$work/fed")00"
if [ -n "$postgres" ]; then
	psql -Xq -v ON_ERROR_STOP=1 "$postgres" -c 'CREATE TABLE lookup_bench (k integer PRIMARY KEY, total bigint)' \
		-c "INSERT INTO lookup_bench SELECT i, i FROM generate_series(1, $keys) i" -c 'VACUUM ANALYZE lookup_bench'
	row 'PostgreSQL, reads of a table' "$(rate read "$postgres")"
	psql -Xq "$postgres" -c 'DROP TABLE lookup_bench'
fi
