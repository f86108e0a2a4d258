import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import contracts from "../snippets/brief.json";
import interfaces from "../snippets/briefskill.json";
import markdown from "../snippets/markdown.json";
import { programFromEnvironment, scratchFolder, write } from "./support";

const SKILL = "Skill";

/** The text that is left when every default is accepted. */
function expand({ body }: { body: string[] }): string {
  const defaults = new Map([["0", ""]]);
  return body
    .join("\n")
    .replaceAll("${TM_FILENAME_BASE}", SKILL)
    .replace(
      /\$\{(\d+)(?::([^}]*)|\|([^,]*),[^}]*)\}/g,
      (_, stop: string, text?: string, choice?: string) => {
        defaults.set(stop, text ?? choice ?? "");
        return `$${stop}`;
      },
    )
    .replace(
      /\$(\d+)/g,
      (_, stop: string) => defaults.get(stop) ?? assert.fail(`$${stop} has no default`),
    );
}

const files = [
  ...Object.values(interfaces).map((snippet) => ({ snippet, name: `${SKILL}.briefskill` })),
  ...Object.values(contracts).map((snippet) => ({ snippet, name: `${snippet.prefix}.brief` })),
  ...Object.values(markdown).map((snippet) => ({
    snippet,
    name: "isFileTemplate" in snippet ? "PROJECT_SPEC.md" : `${snippet.prefix}.md`,
  })),
];

test("the snippets expand to a project with neither errors nor warnings", (t) => {
  const project = scratchFolder(t);
  for (const { snippet, name } of files) write(path.join(project, name), expand(snippet));

  const check = spawnSync(programFromEnvironment("BRIEF"), ["check"], {
    cwd: project,
    encoding: "utf8",
  });
  assert.ifError(check.error);
  // The count shows that no Markdown was passed over for holding no block.
  assert.match(
    check.stdout + check.stderr,
    new RegExp(`^Checked ${String(files.length)} files.*: no problems`),
  );
});
