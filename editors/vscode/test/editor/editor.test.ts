// One sitting in a real VS Code, from a first start without `brief`. Each scene rests on the last.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { createVSIX } from "@vscode/vsce";
import { chromium } from "playwright-core";
import { EXTENSION, programFromEnvironment, REPOSITORY, write } from "../support";
import { CodeServer } from "./code-server";
import { PATIENCE_MS } from "./eventually";
import { scenes } from "./scenes";
import { Workbench } from "./workbench";

const SCREENSHOTS = path.join(EXTENSION, "screenshots");

function prepareProject(home: string): string {
  const project = path.join(home, "triage");
  cpSync(path.join(REPOSITORY, "examples/triage"), project, { recursive: true });
  write(path.join(project, "notes.md"), "# Notes\n\n```brief\ntask Sketch : TaskBrief {}\n```\n");
  write(
    path.join(project, ".vscode/settings.json"),
    JSON.stringify({ "brief.server.path": "tools/brief" }),
  );
  for (const folder of [path.join(home, "bin"), path.join(project, "tools")]) {
    mkdirSync(folder);
    symlinkSync(programFromEnvironment("BRIEF"), path.join(folder, "brief"));
  }
  return project;
}

async function packageSchemaReader(folder: string): Promise<string> {
  const packagePath = path.join(folder, "schema-reader.vsix");
  const cwd = path.join(__dirname, "schema-reader");
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}

test("the VSIX in VS Code", async (t) => {
  const home = mkdtempSync(path.join(tmpdir(), "home-"));
  const project = prepareProject(home);
  rmSync(SCREENSHOTS, { recursive: true, force: true });

  const server = new CodeServer(home);
  t.after(() => server.stop());
  await server.start([path.join(EXTENSION, "brief.vsix"), await packageSchemaReader(home)]);

  // Playwright itself turns off background networking, sync and component updates.
  const browser = await chromium.launch({
    executablePath: programFromEnvironment("CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(`${server.url}/?folder=${encodeURIComponent(project)}`);
  await page.getByRole("treeitem", { name: "notes.md" }).waitFor();

  const screenshot = async (name: string) => {
    await page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`), animations: "disabled" });
  };
  const stage = { workbench: new Workbench(page, project), server, project, screenshot };
  for (const [title, play] of Object.entries(scenes)) {
    await play(stage).catch(async (cause: unknown) => {
      await screenshot("failure");
      throw new Error(`Failed: ${title}\n${server.log("Brief.log")}`, { cause });
    });
    console.log(`ok: ${title}`);
  }
  assert.equal(await stage.workbench.messages.count(), 0);
});
