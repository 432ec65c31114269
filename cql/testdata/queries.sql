-- Literals and names
select 1, -1, - -1, +1, 1.5, .5, 1., 1e3, 1.5E-3, 99999999999999999999, 'it''s', E'a\tb\x41\101\u00e9', $$a'b$$, $x$ $$ $x$, U&'d\0061t\+000061', b'01', x'1F', n'abc', true, FALSE, null, $2;
select "A""b", Ünï, a.b.c, t.*, s.t.*, t.select, "select", u&"d!0061t" uescape '!', a$1, time, "time", values, changes, stream, range;
select 1 a, 2 as from, 3 "B", 4 and, 5 is, 6 at, 7 select, 8 left, 9 as year;
select;
select from t where true;
select date '2026-01-05', timestamp(3) with time zone '2026-01-05', time without time zone '10:00', timestamptz(2) '2026-01-05', double precision '1', char 'abc', character varying(3) 'x', pg_catalog.int4 '1', interval '1' day, interval '1:2' minute to second(2), interval(3) '1 s', interval '90 seconds';
select a::int, a::smallint, a::bigint, a::real, a::float, a::float(24), a::dec(5, 2), a::numeric(5, -1), a::boolean, a::char, a::char(3), a::"char", a::bpchar, a::national character varying(2), a::varchar, a::bit, a::"bit", a::bit varying(4), a::time(1) with time zone, a::timestamp, a::interval year to month, a::interval(2), a::text[], a::int[3][4], a::int array, a::int array[2], a::pg_catalog.regclass, cast(a + 1 as double precision), (-1)::int, -1::int;
-- Operators
select a or b and not c, (a or b) and c, a = b is null, (a = b) = c, a + b * c ^ d, (a + b) * c, a - (b - c), - a ^ 2, -(a ^ 2), - - a, a*-b, a != b, a || b || c, ~ a + b, (~ a) + b, @ -a, a operator(pg_catalog.~) b, operator(pg_catalog.-) a, j -> 'a' ->> 0, j #>> '{a}', j ?| array['a'], a <-> b;
select a isnull, a notnull, a is not true, a is unknown, a is distinct from b, a is not distinct from b + 1, a between 1 and 2, a not between symmetric b + 1 and c, a between (b and c) and d, a in (1, 2), a not in (select 1), a in ((select 1)), a in ((select 1), 2), a = any (b), a <> all (select 1), a = some ((select 1) union select 2), a like any (array['x']);
select a like 'x', a not ilike b escape '!', a similar to 'x', a not similar to 'x' escape '#', a collate "C", a collate pg_catalog.default, a at time zone 'UTC' at time zone z, (a, b) overlaps (c, d), a is nfc normalized, a is not normalized;
select a[1], a[1][2], a[1:2], a[:2], a[1:], a[:], (f(x))[1], $1[1], (r).f, (r).*, (r).a.b[1].c, a[1].f, (select array[1])[1], array[1, 2], array[]::int[], array[[1], [2]], array(select 1), row(), row(1), row(1, 2), (1, 2) < (3, 4);
select case when a then 1 when b then 2 else 3 end, case a when 1 then 2 end, exists (select), (select 1), ((select 1) + 1), ((select 1) union (select 2) order by 1), (values (1)), (with a as (select 1) table a);
-- Calls
select f(), count(*), count(distinct a), count(all a), s.f(a, b => 1, time := 2), concat(variadic a), string_agg(a, ',' order by b desc nulls last), percentile_cont(0.5) within group (order by a), sum(a) filter (where b) over w, left(a, 1), "coalesce"(), "rollup"(a), changes(a);
select coalesce(a, b), nullif(a, b), greatest(a), least(a, b), current_date, current_time(2), localtimestamp, current_user, user, session_user, current_catalog, current_schema, current_schema(), collation for (a), normalize(a, nfkc);
select extract(year from a), extract('Epoch' from a), extract("from" from a), position('a' || b in c), substring(a from 1 for 2), substring(a for 2 from 1), substring(a for 2), substring(a from 'x'), substring(a similar 'x' escape '#'), substring(a, 1, 2), overlay(a placing b from 1 for 2), overlay(a, b, 1), trim(a), trim(both 'x' from a), trim(leading from a), trim(trailing 'x' from a), trim(a, 'x');
select rank() over (), sum(a) over (w order by b), sum(a) over (partition by a, b order by c rows 1 preceding), sum(a) over (range between interval '1 minute' preceding and unbounded following exclude ties), sum(a) over (groups between current row and n following exclude no others), sum(a) over (rows unbounded preceding exclude current row) from t window w as (partition by a), v as (w);
-- Clauses
select distinct a from t where b group by a having c order by 1 asc, 2 using >, 3 nulls first limit 5 offset 2;
select distinct on (a, b) * from t offset 1 row fetch next 2 rows only;
select all a from t order by a fetch first (1 + 1) rows with ties;
select a from t fetch first row only;
select a from t limit all;
select grouping(a, b) from t group by distinct rollup (a, (b, c)), cube (a), grouping sets ((a, b), a, (), rollup (c)), ();
with recursive a (x) as materialized (select 1), b as not materialized (values (1), (2)) select * from a, b;
select 1 union all select 2 intersect select 3 except distinct (select 4 union select 5) order by 1;
(select 1 union select 2) intersect all (with a as (select 1) select 3 order by 1 limit 1);
((select 1) order by 1) limit 1;
table only s.t;
-- FROM
select * from a, d.s.b as c (x, y), only e, f *, (select 1) g, (select 1), lateral (select 2) as h (x), ((select 1) union select 2) i, ((values (1))) j;
select * from generate_series(1, 3) with ordinality g (n, i), lateral pg_catalog.unnest(a), f() as (a int, b text), f() r (a int), coalesce(1) c, current_date;
select * from a join b on true inner join c using (x) as u left outer join d on true right join e on true full join f on true cross join g natural join h natural left join i;
select * from a join b join c on x on y, (a join b on x) j (p, q), ((a cross join b) cross join c), ((select 1) a join b on x);
-- Windows and samplers
select * from s [now], s [Range Unbounded] a, s b [rows unbounded], s [rows 3], s [rows 3 slide 2], s [partition by a, lower(b) rows 1 slide 2];
select * from s [range 1 nanosecond], s [range 1.5 hours slide 1 minute offset -30 seconds closed right time zone 'UTC' fill], s [range interval '90 seconds'], s [range interval "2 0:0:0.0" day to second on ts], s [range "0 12:0:0.5"], s [range 2.5 on s.v];
select * from s [partition by a rows 2 range 6 seconds slide 3 seconds], s [partition by a session 10 seconds], s [session '1 minute'];
select * from s [CurrentHour], s [currentday offset 6 hours time zone 'Europe/Paris'], s [CurrentMonth time zone 'UTC' on ts], s [CurrentYear on ts];
select * from s [skip 0 rows] [partition by k every 5 rows keep last] x [every 10 seconds] [keep last] [rows 2], (select * from s) [now] q, read_stream('f.csv', time => 'ts') [every 1 row];
-- Streams
istream(select * from s [now]) difference using (a, b);
rstream(select * from dstream(select 1) [rows 1] as d, changes((select 1) union select 2) c, (istream(table s)) i, (istream(table s) order by 1) o, (istream(table s) a join b on true)) order by 1;
select * from a lookup join b on x lookup left join c latest by c.ts on y left lookup join d using (k) asof join e on z left asof join f on z asof left join g on z positional join h as latest;
select * from d gated by c when open, d x gated by c y on x.k = y.k when y.open lockout 2 seconds join t on true, (d gated by c when open) [rows 1], (d gated by c when open) g;
select * from s match_recognize (partition by k order by ts measures first(a.v) as v, running sum(b.v) as r, final last(b.v) as f, classifier() as c all rows per match with unmatched rows after match skip to first b pattern (a b+? (c|d)* e?? f{2} g{2,} h{,3}? i{1,4}|()|j*|k) within 1 minute include timeouts subset u = (a, b) define a as v > prev(v, 2), b as true) m [rows 5];
select * from s [skip 1 rows] t match_recognize (one row per match after match skip to next row pattern ((a b) (c+)+));
select * from (select 1) match_recognize (all rows per match omit empty matches after match skip to first pattern (first));
select * from s match_recognize (all rows per match show empty matches after match skip past last row pattern (a) define a as true);
select * from t as x tablesample bernoulli (2 * 5), u tablesample system ($1);
