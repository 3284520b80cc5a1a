import { expect, test } from "vitest";
import { fromContainer } from "./docker-engine.ts";

test("under Docker Desktop, a proxy on this machine's loopback gets the name that containers know", () => {
  const env = { HTTPS_PROXY: "http://me:pw@127.0.0.1:3128", NO_PROXY: "localhost" };
  expect(fromContainer({ isDesktop: true }, env)).toEqual({
    ...env,
    HTTPS_PROXY: "http://me:pw@host.docker.internal:3128",
  });
  expect(fromContainer({ isDesktop: false }, env)).toEqual(env);
});
