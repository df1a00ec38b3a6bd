<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.porthole</groupId>
    <artifactId>porthole</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>porthole-mcp-frontend</artifactId>

  <properties>
    <!-- Tags of the tests that need more than Java and MongoDB. Each has a profile that switches it on. -->
    <excluded.chart>chart</excluded.chart>
    <excluded.interop>interop</excluded.interop>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.porthole</groupId>
      <artifactId>porthole-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp</artifactId>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-json-jackson2</artifactId>
    </dependency>
    <dependency>
      <groupId>com.nimbusds</groupId>
      <artifactId>nimbus-jose-jwt</artifactId>
    </dependency>
    <dependency>
      <groupId>com.bucket4j</groupId>
      <artifactId>bucket4j_jdk17-core</artifactId>
      <version>8.21.0</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
      <version>1.10.0</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>1.10.0</version>
    </dependency>

    <dependency>
      <groupId>dev.porthole</groupId>
      <artifactId>porthole-demo</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <excludedGroups>${excluded.chart},${excluded.interop}</excludedGroups>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The chart's tests, which need Helm, kube-apiserver, etcd and curl. -->
    <profile>
      <id>chart</id>
      <properties>
        <excluded.chart>nothing</excluded.chart>
      </properties>
    </profile>
    <!-- Tests against other people's MCP tools, which need Node. -->
    <profile>
      <id>interop</id>
      <properties>
        <excluded.interop>nothing</excluded.interop>
      </properties>
    </profile>
  </profiles>
</project>
