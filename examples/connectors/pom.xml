<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches a Hadoop connector, and what it needs, into a folder for the command line's plugins. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>connectors</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <build>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
  </build>

  <profiles>
    <profile>
      <id>azure</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-azure</artifactId>
          <version>3.5.0</version>
        </dependency>
        <!-- The connector expects these of a Hadoop installation. -->
        <dependency>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>
          <version>33.4.8-jre</version>
        </dependency>
        <dependency>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-lang3</artifactId>
          <version>3.20.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>gcs</id>
      <dependencies>
        <dependency>
          <groupId>com.google.cloud.bigdataoss</groupId>
          <artifactId>gcs-connector</artifactId>
          <version>4.0.4</version>
          <classifier>shaded</classifier>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
