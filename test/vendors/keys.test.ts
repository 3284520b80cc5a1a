import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder, launch, pawl, project, run, scoring } from "../support/project.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const improve = (score) => ({
  calls: [call("write_file", { path: "candidate.sh", content: scoring(score) }), call("run_eval")],
});

describe("keys and the user's defaults", () => {
  test("a key in .env is used, and reaches no record and no sandbox", async () => {
    const vendor = await startVendor((_, turn) =>
      turn === 0 ? { calls: [call("run_command", { command: "env; cat .env" })] } : {},
    );
    const dir = project({
      run: vendor.config,
      files: { ".env": `\uFEFFexport MOCK_KEY="${KEY}"\r\n`, "problem/.env": `MOCK_KEY=${KEY}` },
    });
    const { json } = await run(dir);
    expect([json.status, vendor.requests.length]).toEqual(["done", 2]);
    expect(JSON.stringify(vendor.requests)).not.toContain(KEY);
    for (const name of ["ledger.db", "ledger.jsonl", "pawl.log", "report.html"]) {
      expect(readFileSync(join(json.run_dir, name), "latin1")).not.toContain(KEY);
    }
  });

  test("a new user stores a key, picks a model, probes it, and runs a file that names no coder", async () => {
    const probed = { calls: [call("run_command", { command: "date" })] };
    const vendor = await startVendor((_, turn, prompt) =>
      turn > 0 ? {} : prompt.includes("# Goal") ? improve(5) : probed,
    );
    const home = folder({
      "config.yaml": `# mine\nproviders:\n  anthropic: { base_url: "${vendor.url}" }\n`,
    });
    const user = { PAWL_CONFIG_DIR: home, ANTHROPIC_API_KEY: "" };
    const dir = project({ run: { coders: undefined } });
    const ask = (...args) => pawl(dir, [...args, "--json"], user);
    expect((await run(dir, [], user)).stderr).toContain("pawl models --pick");

    const setting = launch(dir, ["providers", "--set-key", "anthropic", "--json"], user);
    setting.child.stdin.end(`${KEY}\n`);
    const { json, stdout, stderr } = await setting.ended;
    expect(json[0]).toMatchObject({
      name: "anthropic",
      enabled: true,
      key_from: join(home, "keys.env"),
    });
    expect(stdout + stderr).not.toContain(KEY);
    expect(statSync(join(home, "keys.env")).mode & 0o777).toBe(0o600);

    expect(
      (await ask("providers", "--enable", "anthropic,deepseek")).json.filter(
        ({ enabled }) => enabled,
      ),
    ).toHaveLength(2);
    expect((await ask("models")).json).toContainEqual(
      expect.objectContaining({ model: "anthropic/claude-sonnet-5-5", input: 2 }),
    );
    expect((await ask("models", "--pick", "antropic/x")).json.error).toContain(
      'Did you mean "anthropic"',
    );
    await ask("models", "--pick", "anthropic/claude-sonnet-5-5");
    expect(readFileSync(join(home, "config.yaml"), "utf8")).toMatch(/^# mine/);
    const [probe] = (await ask("providers", "--probe")).json;
    expect([probe.ok, probe.cost_usd]).toEqual([true, expect.closeTo(vendor.billedUsd, 9)]);
    expect(probe.cost_usd).toBeLessThan(0.01);
    expect(existsSync(join(dir, "runs"))).toBe(false);
    expect((await run(dir, [], user)).json.champion_score).toBe(5);

    writeFileSync(join(home, "keys.env"), "ANTHROPIC_API_KEY=sk-stale");
    expect(await ask("providers", "--probe")).toMatchObject({
      code: 1,
      json: [{ error: "401 Incorrect API key: Bearer [key]" }],
    });
    chmodSync(join(home, "keys.env"), 0o644);
    expect(await run(dir, [], user)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("chmod 600"),
    });
  });
});
