package dev.porthole.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.constructors;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.porthole.gate.Bounds;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.OwnCommands;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The arrows of the design, held over the product's classes. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("dev/porthole/demo/"))
            .importPackages("dev.porthole");

    private static final DescribedPredicate<JavaClass> OURS = resideInAPackage("dev.porthole..");
    private static final DescribedPredicate<JavaClass> VALUES = in("command", "ejson", "pem", "policy", "scope");
    private static final DescribedPredicate<JavaClass> GUARD =
            in("guard", "query", "plan", "view", "hazard", "catalog", "gate");
    private static final DescribedPredicate<JavaClass> NETWORK = in("wire", "cluster");
    private static final DescribedPredicate<JavaClass> FACADE = in("proxy");
    private static final DescribedPredicate<JavaClass> PROXY =
            VALUES.or(GUARD).or(NETWORK).or(FACADE);
    // Whatever is not the proxy's, so that a new package is held to the frontend's rules.
    private static final DescribedPredicate<JavaClass> FRONTEND = OURS.and(not(PROXY));

    private static DescribedPredicate<JavaClass> in(String... packages) {
        return resideInAnyPackage(
                Stream.of(packages).map(name -> "dev.porthole." + name + "..").toArray(String[]::new));
    }

    @Test
    void theGuardUsesOnlyValuesAndLibrariesThatCompute() {
        classes()
                .that(GUARD)
                .should()
                .onlyDependOnClassesThat(GUARD.or(VALUES)
                        .or(resideInAnyPackage(
                                "java.lang",
                                "java.lang.invoke",
                                "java.lang.runtime",
                                "java.math",
                                "java.nio.charset",
                                "java.text",
                                "java.time..",
                                "java.util",
                                "java.util.concurrent",
                                "java.util.function",
                                "java.util.regex",
                                "java.util.stream",
                                "java.nio",
                                "org.bson..",
                                "org.jspecify..")))
                .check(PRODUCT);
    }

    @Test
    void neitherTheGuardNorItsValuesReachTheNetworkFilesOrTheProcess() {
        noClasses()
                .that(GUARD.or(VALUES))
                .should()
                .dependOnClassesThat(
                        NETWORK.or(FACADE)
                                .or(resideInAnyPackage(
                                        "io.netty..",
                                        "java.net..",
                                        "java.nio.file..",
                                        "java.nio.channels..",
                                        "org.slf4j.."))
                                .or(
                                        nameMatching(
                                                "java\\.io\\.(File.*|RandomAccessFile|PrintStream)|java\\.lang\\.(Process.*|Runtime|Thread)|java\\.util\\.concurrent\\..*(Executor|Future|Pool).*")))
                .check(PRODUCT);
    }

    @Test
    void theGuardReadsNoClockAndNoEnvironment() {
        noClasses()
                .that(GUARD)
                .should()
                .callMethodWhere(
                        target(nameMatching("now|nanoTime|currentTimeMillis|getenv|getProperty|random|randomUUID")))
                .check(PRODUCT);
    }

    @Test
    void onlyTheGuardConstructsAGuardedCommand() {
        classes()
                .that(type(GuardedCommand.class))
                .should()
                .haveModifier(JavaModifier.FINAL)
                .check(PRODUCT);
        constructors()
                .that()
                .areDeclaredIn(GuardedCommand.class)
                .should()
                .notBePublic()
                .andShould()
                .notBeProtected()
                .andShould()
                .onlyBeCalled()
                .byClassesThat(in("plan"))
                .check(PRODUCT);
    }

    @Test
    void theProductUsesNoDriverClientAndNoDriverInternals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "com.mongodb.internal..",
                        "com.mongodb.client..",
                        "com.mongodb.reactivestreams..",
                        "dev.porthole.demo..")
                .check(PRODUCT);
    }

    @Test
    void theProxyKnowsNothingOfMcpOrTheFrontend() {
        noClasses()
                .that(PROXY)
                .should()
                .dependOnClassesThat(FRONTEND.or(resideInAnyPackage("io.modelcontextprotocol..", "reactor..")))
                .check(PRODUCT);
    }

    @Test
    void theFrontendUsesOnlyTheFacadeAndValueTypes() {
        noClasses()
                .that(FRONTEND)
                .should()
                .dependOnClassesThat(NETWORK.or(GUARD.and(not(name("dev.porthole.query.CheckedQuery"))))
                        .or(resideInAPackage("com.mongodb..")))
                .check(PRODUCT);
    }

    @Test
    void onlyTheOperatorsCommandsUseTheInspector() {
        classes()
                .that(name("dev.porthole.proxy.Inspector"))
                .should()
                .onlyHaveDependentClassesThat(FACADE.or(in("cli")))
                .because("it reads without a policy")
                .check(PRODUCT);
    }

    @Test
    void onlyTheInspectorAsksForWholeDocuments() {
        methods()
                .that()
                .areDeclaredIn(OwnCommands.class)
                .and()
                .haveNameMatching("sample|firstMatch")
                .should()
                .onlyBeCalled()
                .byClassesThat(name("dev.porthole.proxy.Inspector"))
                .check(PRODUCT);
        constructors()
                .that()
                .areDeclaredIn(Bounds.Sample.class)
                .should()
                .onlyBeCalled()
                .byClassesThat(type(OwnCommands.class))
                .check(PRODUCT);
    }

    @Test
    void whatIsTrustedLeansOnNothingThatChecksOrOptimises() {
        classes()
                .that(in("view", "hazard", "catalog", "gate"))
                .should()
                .onlyDependOnClassesThat(
                        in("view", "hazard", "catalog", "gate").or(VALUES).or(not(OURS)))
                .check(PRODUCT);
    }

    @Test
    void theCheckerKnowsLeniencyOnlyAsAnInterface() {
        classes()
                .that(in("query.lenient"))
                .should()
                .onlyHaveDependentClassesThat(in("query.lenient", "guard"))
                .check(PRODUCT);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.porthole.(**)").should().beFreeOfCycles().check(PRODUCT);
    }
}
