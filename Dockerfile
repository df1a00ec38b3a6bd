# The jars are the same on every platform, so a cross-build compiles natively.
FROM --platform=$BUILDPLATFORM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet -Dmaven.test.skip package
# The build's own start-up archive fits only the build's JDK.
RUN rm -rf mcp-frontend/target/porthole/lib/archives

FROM eclipse-temurin:25-jdk AS runtime
ARG MODULES=java.base,java.logging,java.management,java.naming,java.net.http,java.security.sasl,java.xml,jdk.naming.dns,jdk.net,jdk.unsupported
RUN jlink --add-modules "$MODULES" --no-header-files --no-man-pages --output /opt/java

FROM debian:13-slim
COPY --from=runtime /opt/java /opt/java
COPY --from=build /source/mcp-frontend/target/porthole /opt/porthole
ENV JAVA_HOME=/opt/java PATH=/opt/porthole/bin:$PATH
# The start-up archive fits only the runtime and the jars that it was made with, so it is made last.
RUN porthole --make-archive
ENV MCP_HTTP_HOST=0.0.0.0
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 3000
ENTRYPOINT ["/opt/porthole/bin/porthole"]
