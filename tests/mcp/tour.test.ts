// The tour's commands as they are written. Each line that it shows must be in what they print.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Project } from "./support/project.ts";
import { PACKAGE } from "./support/servers.ts";

const tour = fs.readFileSync(path.join(PACKAGE, "../../docs/tour.md"), "utf8");
const steps = [...tour.matchAll(/^```sh\n(.*?)^```\n\n```text\n(.*?)^```$/gms)];

test("the tour goes as it says, in a clean home", () => {
  assert.equal(steps.length, tour.split("```sh").length - 1, "a step shows no output");
  // With no network, npx finds the package only because a folder above has it installed.
  const above = new Project();
  fs.symlinkSync(path.join(PACKAGE, "node_modules"), above.path("node_modules"));
  const project = new Project({}, above.folder);
  project.env.HOME = new Project().folder;
  for (const [, script = "", shown = ""] of steps) {
    // Some steps are meant to fail, so the output tells how each went.
    const printed = project.run("bash", "-c", `exec 2>&1\n${script}exit 0`).split("\n");
    for (const line of shown.trimEnd().split("\n")) {
      const parts = line.split("…").map((part) => part.trim());
      const isThere = printed.some((it) => parts.every((part) => it.includes(part)));
      assert.ok(isThere, `no \`${line}\` in:\n${printed.join("\n")}`);
    }
  }
});
