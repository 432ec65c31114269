#!/bin/sh
# Records a MariaDB server's dumps of shop.sql and its answers to queries.sql. The
# arguments say how to reach the server, in which the database shop is replaced.
set -eu
cd "$(dirname "$0")"
fresh="DROP DATABASE IF EXISTS shop; CREATE DATABASE shop COLLATE utf8mb4_bin"
mariadb "$@" -e "$fresh"
mariadb "$@" shop <shop.sql
mysqldump "$@" --skip-dump-date shop >dump.sql
mysqldump "$@" --skip-dump-date --hex-blob --complete-insert --databases shop >dump-hex.sql
mariadb "$@" -e "$fresh"
mariadb "$@" --default-character-set=utf8mb4 --init-command="SET time_zone = '+00:00'" --batch --raw --skip-column-names shop <queries.sql >answers.tsv
