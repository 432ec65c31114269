-- The database of which dump.sql and dump-hex.sql are dumps. See record.sh.
SET NAMES utf8mb4;
SET sql_mode = '';
CREATE TABLE `Kinds` (
  id int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY COMMENT 'it''s the key; really',
  flag tinyint(1) NOT NULL DEFAULT 1, small smallint, medium mediumint unsigned zerofill, big bigint, huge bigint unsigned,
  price decimal(30,10) DEFAULT -1.5 CHECK (price <> 0), f float, d double, one bit(1) DEFAULT b'0', bits bit(12),
  code char(3) CHARACTER SET latin1 COLLATE latin1_bin, name varchar(80) COLLATE utf8mb4_uca1400_ai_ci DEFAULT 'a\\b', body longtext,
  raw varbinary(20), pic blob, size enum('s','m','it''s'), tags set('x','y'), doc json,
  born date NOT NULL DEFAULT '0000-00-00', seen datetime(6), changed timestamp NOT NULL DEFAULT current_timestamp() ON UPDATE current_timestamp(),
  took time(3), y year, u uuid, ip inet6, place point,
  UNIQUE KEY (code), KEY by_name (name(10)), FULLTEXT (body)
) COMMENT 'every /* common */ type';
INSERT INTO `Kinds` VALUES
  (1, 0, -32768, 16777215, -9223372036854775808, 18446744073709551615, 12345678901234567890.0123456789, 1.5, -1.25e-300, 1, b'101000100111',
   'é', 'it''s "q" \\ ; -- # /* :x */ 😀', 'line\nfeed\r\ttab\Z $$ \\', 0x00ff275c22, 0x5c7834, 'it''s', 'x,y', '{"a": [1, "b\\"c"]}',
   '2026-01-05', '2026-01-05 10:00:00.123456', '2026-01-05 10:00:00', '-838:59:58.5', 2026, '123e4567-e89b-12d3-a456-426614174000', '::1', POINT(1, 2));
INSERT INTO `Kinds` (id, changed, raw, body) VALUES (4294967295, '2000-01-01', '', '');
CREATE TABLE `order items` (
  `order` int, `line no` int, kind int unsigned, qty int NOT NULL, twice int AS (qty * 2) STORED,
  PRIMARY KEY (`order`, `line no`), CONSTRAINT of_kind FOREIGN KEY (kind) REFERENCES `Kinds` (id) ON DELETE CASCADE, CONSTRAINT positive CHECK (qty > 0)
);
INSERT INTO `order items` (`order`, `line no`, kind, qty) VALUES (1, 1, 1, 3), (1, 2, NULL, 4);
CREATE TABLE nothing (id int) ENGINE = MyISAM PARTITION BY HASH (id) PARTITIONS 2;
CREATE VIEW totals AS SELECT `order`, sum(qty) / 2 AS half, if(count(*) > 1, 'many', 'one') AS amount FROM `order items` GROUP BY `order`;
DELIMITER //
CREATE TRIGGER at_least BEFORE INSERT ON `order items` FOR EACH ROW SET NEW.qty = greatest(NEW.qty, 1)//
DELIMITER ;
