-- Asks PostgreSQL how it groups each pair of operators, and prints precedence.txt:
--
--   psql -qAt -f precedence.sql > precedence.txt
--
-- Run it as a superuser; it rolls back all that it does. Line i holds operator i,
-- a tab, and a letter for each operator j that may come second: L if i binds
-- first, R if j does, and E for a syntax error.
BEGIN;

-- Let every operator apply to text, and to the result of every other.
CREATE FUNCTION one(text) RETURNS text RETURN $1;
CREATE FUNCTION pg_catalog.timezone(text, text) RETURNS text RETURN $1;
CREATE CAST (text AS boolean) WITH INOUT AS IMPLICIT;
UPDATE pg_cast SET castcontext = 'i' WHERE castsource = 'boolean'::regtype AND casttarget = 'text'::regtype;
SELECT format('CREATE OPERATOR pg_catalog.%s (function = timezone, leftarg = text, rightarg = text)', op)
FROM unnest('{+,-,*,/,%,^}'::text[]) op \gexec
SELECT format('CREATE OPERATOR pg_catalog.%s (function = one, rightarg = text)', op) FROM unnest('{+,-,~}'::text[]) op \gexec
CREATE FUNCTION mixed(text, boolean) RETURNS boolean RETURN $2;
CREATE FUNCTION mixed(boolean, text) RETURNS boolean RETURN $1;
SELECT format('CREATE OPERATOR pg_catalog.%s (function = mixed, leftarg = %s, rightarg = %s)', op, l, r)
FROM unnest('{=,<>,<,<=,>,>=}'::text[]) op, (VALUES ('text', 'boolean'), ('boolean', 'text')) t (l, r) \gexec
CREATE TEMP TABLE operands (a text, b text, c text, x text);

CREATE FUNCTION reading(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE definition text;
BEGIN
  EXECUTE format('CREATE TEMP VIEW v AS SELECT (%s) AS e FROM operands', expression);
  definition := pg_get_viewdef('v');
  DROP VIEW v;
  RETURN definition;
EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE;
END $$;

WITH op AS (
  SELECT * FROM unnest(ARRAY[
    '_ OR _', '_ AND _', 'NOT _', '_ IS NULL', '_ NOTNULL', '_ IS NOT TRUE', '_ IS DISTINCT FROM _',
    '_ = _', '_ < _', '_ != _', '_ >= _', '_ = ANY (ARRAY[x])', '_ BETWEEN x AND _', '_ NOT BETWEEN x AND _',
    '_ IN (x, x)', '_ NOT IN (SELECT x)', '_ LIKE _', '_ NOT ILIKE _', '_ LIKE x ESCAPE _', '_ SIMILAR TO _',
    '_ LIKE ALL (ARRAY[x])', '_ || _', '_ ~ _', '_ OPERATOR(pg_catalog.*) _', '~ _', 'OPERATOR(pg_catalog.-) _',
    '_ + _', '_ - _', '_ * _', '_ / _', '_ % _', '_ ^ _', '_ AT TIME ZONE _', '_ COLLATE "C"', '- _', '+ _', '_ ::varchar(9)'
  ]) WITH ORDINALITY AS t (form, n)
), pair AS (
  SELECT i.n AS i, j.n AS j, i.form,
    regexp_replace(regexp_replace(i.form, '^_', 'a'), '_$', '') AS head,
    CASE WHEN i.form LIKE '%\_' THEN 'b' ELSE '' END AS middle,
    regexp_replace(substr(j.form, 2), '_$', 'c') AS tail
  FROM op i, op j WHERE j.form LIKE '\_%'
), answer AS MATERIALIZED (
  SELECT i, j, form, reading(concat(head, middle, tail)) AS plain,
    reading(concat('(', head, middle, ')', tail)) AS l, reading(concat(head, '(', middle, tail, ')')) AS r
  FROM pair
)
SELECT form || E'\t' || string_agg(
  CASE WHEN plain = '42601' THEN 'E' WHEN l = r THEN '?' WHEN plain = l THEN 'L' WHEN plain = r THEN 'R' END, '' ORDER BY j)
FROM answer GROUP BY i, form ORDER BY i;

ROLLBACK;
