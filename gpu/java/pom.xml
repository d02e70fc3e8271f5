<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes the jar, which CMake builds. `mvn install:install-file -Dfile=warproom.jar` finds this inside it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>warproom</groupId>
  <artifactId>warproom</artifactId>
  <version>@PROJECT_VERSION@</version>
  <packaging>jar</packaging>
  <name>Warproom</name>
  <description>Sorts, multiplies matrices and runs your own kernels on a lab's GPUs, from JDK 17 on Linux.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>
</project>
