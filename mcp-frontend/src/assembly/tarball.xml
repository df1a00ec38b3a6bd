<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>tarball</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/porthole/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/porthole</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <excludes>
        <exclude>bin/**</exclude>
        <!-- A class-data archive fits only the JDK and the folder that it was made for. -->
        <exclude>lib/archives/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
