<!-- The Nextflow that the tests run. scripts/setup-nextflow copies these jars and what they need. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dcltool</groupId>
  <artifactId>nextflow-runtime</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nextflow</artifactId>
      <version>25.04.3</version>
      <exclusions>
        <!-- Published apart from the rest. Nothing that the tests run needs it. -->
        <exclusion>
          <groupId>io.seqera</groupId>
          <artifactId>lib-trace</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Its own libraries, each in the nearest release that Maven finds. -->
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nf-commons</artifactId>
      <version>25.04.4</version>
    </dependency>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nf-httpfs</artifactId>
      <version>25.04.4</version>
    </dependency>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nf-lang</artifactId>
      <version>25.04.0</version>
    </dependency>
  </dependencies>
</project>
