-- A factory: watches the temperature of machines while they run, and notices those
-- that fall silent. In this folder: freshet run line.sql

CREATE TABLE limits (machine text PRIMARY KEY, warn integer, stop integer);
INSERT INTO limits VALUES ('press', 70, 90), ('oven', 220, 250);

CREATE STREAM switches (ts timestamp, machine text, running boolean) WITH (time = 'ts');
CREATE STREAM readings (ts timestamp, machine text, temp integer) WITH (time = 'ts');

-- Readings count while a machine runs, once it has had 20 seconds to settle.
CREATE STREAM working AS
SELECT r.* FROM readings r GATED BY switches s ON s.machine = r.machine WHEN s.running LOCKOUT 20 SECONDS;

CREATE STREAM alarms (at time, machine text, what text);
CREATE ROUTER thresholds AS INSERT FIRST
  WHEN temp >= stop THEN INTO alarms VALUES (ts::time, machine, 'stop at ' || temp)
  WHEN temp >= warn THEN INTO alarms VALUES (ts::time, machine, 'warn at ' || temp)
SELECT ts, machine, temp, warn, stop FROM working JOIN limits USING (machine);

-- Each reading is also a heartbeat. A machine leaves this window 30 seconds after its last.
CREATE STREAM silent AS DSTREAM(SELECT DISTINCT machine FROM readings [RANGE 30 SECONDS]);
CREATE ROUTER heartbeats AS INSERT INTO alarms SELECT element_time::time, machine, 'no heartbeat' FROM silent;

REPLAY read_file('switches.csv') BY ts INTO switches, read_file('readings.csv') BY ts INTO readings;
CLOSE STREAM switches;
CLOSE STREAM readings;

SELECT * FROM alarms;
