import assert from "node:assert/strict";
import path from "node:path";
import type { CodeServer } from "./code-server";
import { eventually } from "./eventually";
import type { Workbench } from "./workbench";

interface Stage {
  workbench: Workbench;
  server: CodeServer;
  project: string;
  screenshot: (name: string) => Promise<void>;
}

function starts(server: CodeServer): string[] {
  return server.log("Brief.log").match(/(?<=Starting .* from ).*/g) ?? [];
}

async function expectError(workbench: Workbench, message: RegExp): Promise<void> {
  await workbench.errorSquiggles.first().waitFor();
  await workbench.expectHover(message);
}

async function expectNoErrors(workbench: Workbench): Promise<void> {
  await workbench.errorSquiggles.first().waitFor({ state: "detached" });
}

export const scenes: Record<string, (stage: Stage) => Promise<void>> = {
  async "ordinary Markdown gets highlighted code blocks, and no message"({
    workbench,
    server,
    screenshot,
  }) {
    await workbench.open("notes.md");
    await eventually(async () => {
      assert.notEqual(await workbench.colourOf("task"), await workbench.colourOf("Sketch"));
    });
    // The extension answers this only once it has seen the open documents.
    await workbench.command("Brief: Show Log");
    await workbench.page.locator(".output-view").waitFor();
    await screenshot("markdown-fence");
    assert.equal(await workbench.messages.count(), 0);
    assert.equal(server.log("Brief.log"), "");
    await workbench.press("Control+J", "Control+B");
  },

  async "a contract says that brief is missing, whatever an untrusted workspace sets"({
    workbench,
    screenshot,
  }) {
    await workbench.open("contracts/triage.brief");
    await workbench.expectText(workbench.messages, /"brief" was not found on PATH/);
    await screenshot("missing-server");
    await workbench.pressButton("How to Install");
    await workbench.page.locator(".extension-editor", { hasText: "Write the contracts" }).waitFor();
  },

  async "the right setting brings a diagnostic"({ workbench, server, screenshot }) {
    await workbench.open("contracts/triage.brief");
    await workbench.replace('"open"', '"opened"');
    server.setMachineSettings({ "brief.server.path": "~/bin/brief" });
    await workbench.press("ArrowLeft");
    await expectError(workbench, /opened.*E\d{3}/);
    await screenshot("diagnostic");
  },

  async "a restarted server sees unsaved text"({ workbench, server }) {
    await workbench.command("Brief: Restart Language Server");
    await eventually(() => {
      assert.equal(starts(server).length, 2);
    });
    await expectError(workbench, /opened.*E\d{3}/);
    await workbench.replace('"opened"', '"open"');
    await expectNoErrors(workbench);
  },

  async "hover describes a function"({ workbench, screenshot }) {
    await workbench.goAfter("perform Tracker.close");
    await workbench.expectHover(/Close an issue/);
    await screenshot("hover");
  },

  async "hover on a task lists what it may call"({ workbench, screenshot }) {
    await workbench.goAfter("task Close");
    await workbench.expectHover(/close_issue/);
    await screenshot("hover-task");
  },

  async "completion offers a skill's functions"({ workbench, screenshot }) {
    await workbench.goAfter('"open")?;');
    await workbench.press("Enter");
    await workbench.type("perform Tracker.");
    await workbench.expectText(workbench.suggestions, /close_issue/);
    await workbench.errorSquiggles.first().waitFor();
    await screenshot("completion");
    await workbench.type("clo");
    await workbench.expectText(workbench.suggestions, /^close_issue/);
    await workbench.press("Enter");
    await workbench.expectText(workbench.code, /^ {8}perform Tracker\.close_issue\(.*"acme\/ledger", .*0\)\?;/m);
    await screenshot("completion-accepted");
    await workbench.discardEditor();
  },

  async "an Outcome Brief gets a diagnostic"({ workbench, screenshot }) {
    await workbench.open("handoffs/task-001.md");
    await workbench.replace("REVIEW", "FINISHED");
    await workbench.press("ArrowLeft");
    await expectError(workbench, /FINISHED.*E7\d\d/);
    await screenshot("diagnostic-markdown");
    await workbench.discardEditor();
  },

  async "brief.toml gets a diagnostic"({ workbench }) {
    await workbench.open("brief.toml");
    await workbench.replace('"triage"', "123");
    await workbench.press("ArrowLeft");
    await expectError(workbench, /string/);
    await workbench.discardEditor();
  },

  async "an untitled interface is checked as one, and its doc comments continue"({
    workbench,
    screenshot,
  }) {
    await workbench.newFile("briefskill");
    await workbench.type("/// One\nTwo");
    await workbench.expectText(workbench.code, /\/\/\/ Two/);
    await workbench.press("Enter", "Shift+Home");
    await workbench.type("task ");
    await workbench.press("Home");
    await expectError(workbench, /expected .interface/);
    await screenshot("untitled");
    await workbench.discardEditor();
  },

  async "a TOML extension can load the schema"({ workbench }) {
    await workbench.command("Open TOML Schemas");
    await workbench.expectText(workbench.code, /"\$schema"/);
  },

  async "a wrong setting is mended from its message"({ workbench, server, project }) {
    server.setMachineSettings({ "brief.server.path": "~/absent" });
    await workbench.expectText(workbench.messages, /no program at "~\/absent"/);
    await workbench.pressButton("Locate…");
    const program = path.resolve(project, "../bin/brief");
    await workbench.answerFileDialog(program);
    await eventually(() => {
      assert.deepEqual(starts(server).slice(2), [program]);
    });
  },

  async "once trusted, the workspace chooses the program"({ workbench, server, project }) {
    await workbench.trustWorkspace();
    await eventually(() => {
      assert.equal(starts(server).at(-1), `${project}/tools/brief`);
    });
  },
};
