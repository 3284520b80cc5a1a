import { CACHE_FOLDER } from "../../../kinds/optimize/schemas/problem.ts";
import { limits } from "../../../shared/base/limits.ts";
import type { Project } from "./project.ts";
import { NOTHING, type Tooling } from "./tooling.ts";

const CLASSPATH = `${CACHE_FOLDER}/classpath`;

/** A JVM sizes its heap by the whole machine's memory, and would then pass the sandbox's limit. */
const JVM_ENV = {
  JAVA_TOOL_OPTIONS: `-XX:MaxRAM=${limits.sandbox.memoryMb}m -XX:MaxRAMPercentage=40`,
};

export function java(project: Project): Tooling {
  const { paths, read } = project;
  const hasJmh = paths.some((path) => /\.(java|kt)$/.test(path) && /@Benchmark\b/.test(read(path)));
  if (paths.includes("pom.xml")) return maven(project, hasJmh);
  const build = read("build.gradle") || read("build.gradle.kts");
  return build ? gradle(project, hasJmh && /champeau(\.gradle)?\.jmh/.test(build)) : NOTHING;
}

/** Both tools fetch what a task needs only as it runs, so the set-up starts the tests, whatever their result. */
function maven({ read }: Project, hasJmh: boolean): Tooling {
  const isTimed = hasJmh && read("pom.xml").includes("jmh-core");
  // A project often generates JMH's classes only under a profile.
  const profiles = read("pom.xml").match(/<profile>.*?<\/profile>/gs) ?? [];
  const [, id] = /<id>([\w.-]+)</.exec(profiles.find((text) => /jmh/i.test(text)) ?? "") ?? [];
  const mvn = isTimed && id ? `mvn -B -q -P${id}` : "mvn -B -q";
  // The jars' paths are kept relative, since each sandbox may be somewhere else.
  const listJars = `${mvn} dependency:build-classpath -Dmdep.outputFile=${CLASSPATH} -Dmdep.localRepoProperty=${CACHE_FOLDER}/maven`;
  const command = `java -cp "target/test-classes:target/classes:$(cat ${CLASSPATH})" org.openjdk.jmh.Main`;
  return {
    setup: `${mvn} test-compile && mvn -B -q --fail-never test -Dsurefire.timeout=1${isTimed ? ` && ${listJars}` : ""} && mvn -B -q clean`,
    build: `${mvn} -o test-compile`,
    check: "mvn -B -q -o test",
    benchmarks: isTimed ? [{ command, isSelfTimed: true }] : [],
    // The plugins that look for a licence in every file would find none in the cache.
    env: {
      ...JVM_ENV,
      MAVEN_OPTS: `-Dmaven.repo.local=$PWD/${CACHE_FOLDER}/maven -Drat.skip -Dlicense.skip`,
    },
  };
}

function gradle({ paths, hasProgram }: Project, isTimed: boolean): Tooling {
  // The wrapper would put all of Gradle into the cache, which every launch gets.
  const program = paths.includes("gradlew") && !hasProgram("gradle") ? "./gradlew" : "gradle";
  const start = `${program} --no-daemon --no-build-cache -q`;
  const tasks = isTimed ? "testClasses jmhJar" : "testClasses";
  return {
    setup: `${start} ${tasks} && (${start} test; ${start} clean)`,
    build: `${start} --offline ${tasks}`,
    check: `${start} --offline test`,
    benchmarks: isTimed ? [{ command: "java -jar build/libs/*-jmh.jar", isSelfTimed: true }] : [],
    env: { ...JVM_ENV, GRADLE_USER_HOME: `$PWD/${CACHE_FOLDER}/gradle` },
  };
}
