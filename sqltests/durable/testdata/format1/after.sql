INSERT INTO trades VALUES (14, 'a', 5, 2), (16, 'a', 12, 3), (19, 'b', 3, 7), (25, 'a', 4, 1);
INSERT INTO quotes VALUES (15, 'b', 2.5), (24, 'a', 3);
INSERT INTO clicks VALUES ('bob', '{x}', '{"k": "w"}');
DELETE FROM symbols WHERE sym = 'a';
ADVANCE CLOCK BY 40 SECONDS;
SELECT added, count(*) FROM bulk GROUP BY 1;
SUBSCRIBE changes WITH (after = 3, limit = 5);
SELECT has_table_privilege('dashboard', 'totals', 'select'), has_table_privilege('dashboard', 'trades', 'select');
CHECKPOINT;
