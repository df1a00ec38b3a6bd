package dev.porthole.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class SdkConfinementTest {
    @Test
    void onlyOnePackageKnowsTheMcpSdkAndReactor() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.porthole.mcp", "dev.porthole.demo..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.modelcontextprotocol..", "reactor..", "org.reactivestreams..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.porthole"));
    }
}
