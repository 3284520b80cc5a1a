/**
 * Runs secretlint's recommended rules on a text. They are called directly, since its own runner is
 * asynchronous and sets every rule up again for each file.
 */
import { createRequire } from "node:module";
import { posix } from "node:path";
import type * as Preset from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export interface Match {
  what: string;
  offset: number;
  end: number;
}

let scan: ReturnType<typeof setUp> | undefined;

/** The rules are loaded on first use, since most commands read no project. */
export function lint(path: string, content: string): Match[] {
  scan ??= setUp();
  return scan(path, content);
}

function setUp(): (path: string, content: string) => Match[] {
  const { rules }: typeof Preset = createRequire(import.meta.url)(
    "@secretlint/secretlint-rule-preset-recommend",
  );
  const matches: Match[] = [];
  const contextOf = (ruleId: string): SecretLintRuleContext => ({
    sharedOptions: {},
    // A rule's own message quotes the secret, so only its id is kept.
    createTranslator: () => (id) => ({ message: "", messageId: String(id), data: undefined }),
    report({ message, range: [offset, end] }) {
      const what = `a credential, by secretlint's ${ruleId.replace(/^.*-rule-/, "")} rule`;
      if (message.messageId !== "AWSAccountID") matches.push({ what, offset, end });
    },
    ignore() {},
  });
  // One of the rules finds nothing, and only tells the runner which lines to pass over.
  const handlers = rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => rule.create(contextOf(rule.meta.id), { enableIDScanRule: true }));
  return (filePath, content) => {
    // Only the rule for .p12 files answers later, and those are known by their name.
    const source = { content, filePath, ext: posix.extname(filePath) } as SecretLintSourceCode;
    for (const handler of handlers) void handler.file?.(source);
    return matches.splice(0);
  };
}
