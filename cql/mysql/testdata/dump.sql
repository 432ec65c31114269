/*M!999999\- enable the sandbox mode */ 
-- MariaDB dump 10.19  Distrib 10.11.19-MariaDB, for debian-linux-gnu (x86_64)
--
-- Host: localhost    Database: shop
-- ------------------------------------------------------
-- Server version	10.11.19-MariaDB-0+deb12u1

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;

--
-- Table structure for table `Kinds`
--

DROP TABLE IF EXISTS `Kinds`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `Kinds` (
  `id` int(10) unsigned NOT NULL AUTO_INCREMENT COMMENT 'it''s the key; really',
  `flag` tinyint(1) NOT NULL DEFAULT 1,
  `small` smallint(6) DEFAULT NULL,
  `medium` mediumint(8) unsigned zerofill DEFAULT NULL,
  `big` bigint(20) DEFAULT NULL,
  `huge` bigint(20) unsigned DEFAULT NULL,
  `price` decimal(30,10) DEFAULT -1.5000000000 CHECK (`price` <> 0),
  `f` float DEFAULT NULL,
  `d` double DEFAULT NULL,
  `one` bit(1) DEFAULT b'0',
  `bits` bit(12) DEFAULT NULL,
  `code` char(3) CHARACTER SET latin1 COLLATE latin1_bin DEFAULT NULL,
  `name` varchar(80) CHARACTER SET utf8mb4 COLLATE utf8mb4_uca1400_ai_ci DEFAULT 'a\\b',
  `body` longtext DEFAULT NULL,
  `raw` varbinary(20) DEFAULT NULL,
  `pic` blob DEFAULT NULL,
  `size` enum('s','m','it''s') DEFAULT NULL,
  `tags` set('x','y') DEFAULT NULL,
  `doc` longtext DEFAULT NULL CHECK (json_valid(`doc`)),
  `born` date NOT NULL DEFAULT '0000-00-00',
  `seen` datetime(6) DEFAULT NULL,
  `changed` timestamp NOT NULL DEFAULT current_timestamp() ON UPDATE current_timestamp(),
  `took` time(3) DEFAULT NULL,
  `y` year(4) DEFAULT NULL,
  `u` uuid DEFAULT NULL,
  `ip` inet6 DEFAULT NULL,
  `place` point DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `code` (`code`),
  KEY `by_name` (`name`(10)),
  FULLTEXT KEY `body` (`body`)
) ENGINE=InnoDB AUTO_INCREMENT=4294967296 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='every /* common */ type';
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `Kinds`
--

LOCK TABLES `Kinds` WRITE;
/*!40000 ALTER TABLE `Kinds` DISABLE KEYS */;
INSERT INTO `Kinds` VALUES
(1,0,-32768,16777215,-9223372036854775808,18446744073709551615,12345678901234567890.0123456789,1.5,-1.25e-300,'','\n\'','Ã©','it\'s \"q\" \\ ; -- # /* :x */ ðŸ˜€','line\nfeed\r	tab\Z $$ \\','\0ÿ\'\\\"','\\x4','it\'s','x,y','{\"a\": [1, \"b\\\"c\"]}','2026-01-05','2026-01-05 10:00:00.123456','2026-01-05 10:00:00','-838:59:58.500',2026,'123e4567-e89b-12d3-a456-426614174000','::1','\0\0\0\0\0\0\0\0\0\0\0\0\0ð?\0\0\0\0\0\0\0@'),
(4294967295,1,NULL,NULL,NULL,NULL,-1.5000000000,NULL,NULL,'\0',NULL,NULL,'a\\b','','',NULL,NULL,NULL,NULL,'0000-00-00',NULL,'2000-01-01 00:00:00',NULL,NULL,NULL,NULL,NULL);
/*!40000 ALTER TABLE `Kinds` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `nothing`
--

DROP TABLE IF EXISTS `nothing`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `nothing` (
  `id` int(11) DEFAULT NULL
) ENGINE=MyISAM DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin
 PARTITION BY HASH (`id`)
PARTITIONS 2;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `nothing`
--

LOCK TABLES `nothing` WRITE;
/*!40000 ALTER TABLE `nothing` DISABLE KEYS */;
/*!40000 ALTER TABLE `nothing` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `order items`
--

DROP TABLE IF EXISTS `order items`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `order items` (
  `order` int(11) NOT NULL,
  `line no` int(11) NOT NULL,
  `kind` int(10) unsigned DEFAULT NULL,
  `qty` int(11) NOT NULL,
  `twice` int(11) GENERATED ALWAYS AS (`qty` * 2) STORED,
  PRIMARY KEY (`order`,`line no`),
  KEY `of_kind` (`kind`),
  CONSTRAINT `of_kind` FOREIGN KEY (`kind`) REFERENCES `Kinds` (`id`) ON DELETE CASCADE,
  CONSTRAINT `positive` CHECK (`qty` > 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `order items`
--

LOCK TABLES `order items` WRITE;
/*!40000 ALTER TABLE `order items` DISABLE KEYS */;
INSERT INTO `order items` VALUES
(1,1,1,3,6),
(1,2,NULL,4,8);
/*!40000 ALTER TABLE `order items` ENABLE KEYS */;
UNLOCK TABLES;
/*!50003 SET @saved_cs_client      = @@character_set_client */ ;
/*!50003 SET @saved_cs_results     = @@character_set_results */ ;
/*!50003 SET @saved_col_connection = @@collation_connection */ ;
/*!50003 SET character_set_client  = utf8mb4 */ ;
/*!50003 SET character_set_results = utf8mb4 */ ;
/*!50003 SET collation_connection  = utf8mb4_general_ci */ ;
/*!50003 SET @saved_sql_mode       = @@sql_mode */ ;
/*!50003 SET sql_mode              = '' */ ;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER at_least BEFORE INSERT ON `order items` FOR EACH ROW SET NEW.qty = greatest(NEW.qty, 1) 
*/;;
DELIMITER ;
/*!50003 SET sql_mode              = @saved_sql_mode */ ;
/*!50003 SET character_set_client  = @saved_cs_client */ ;
/*!50003 SET character_set_results = @saved_cs_results */ ;
/*!50003 SET collation_connection  = @saved_col_connection */ ;

--
-- Temporary table structure for view `totals`
--

DROP TABLE IF EXISTS `totals`;
/*!50001 DROP VIEW IF EXISTS `totals`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `totals` AS SELECT
 NULL AS `order`,
 NULL AS `half`,
 NULL AS `amount` */;
SET character_set_client = @saved_cs_client;

--
-- Final view structure for view `totals`
--

/*!50001 DROP VIEW IF EXISTS `totals`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `totals` AS select `order items`.`order` AS `order`,sum(`order items`.`qty`) / 2 AS `half`,if(count(0) > 1,'many','one') AS `amount` from `order items` group by `order items`.`order` */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

-- Dump completed
