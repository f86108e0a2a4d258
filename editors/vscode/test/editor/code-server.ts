// A code-server of its own, with the VSIX installed and no `brief` on its PATH.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import path from "node:path";
import { programFromEnvironment, read, write } from "../support";
import { eventually } from "./eventually";

// The network namespace is the test's own, so the port is free.
const ADDRESS = "127.0.0.1:8765";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "window.commandCenter": false,
  "window.title": "${activeEditorShort}",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  readonly url = `http://${ADDRESS}`;
  private readonly data: string;
  private child: ChildProcess | undefined;

  constructor(private readonly home: string) {
    this.data = path.join(home, "code-server");
  }

  async start(vsixFiles: string[]): Promise<void> {
    const program = programFromEnvironment("CODE_SERVER");
    const env = { ...process.env, HOME: this.home, EXTENSIONS_GALLERY: "{}" };
    const data = ["--user-data-dir", this.data];
    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];

    write(path.join(this.data, "User/settings.json"), JSON.stringify(SETTINGS));
    this.setMachineSettings({});
    execFileSync(
      program,
      [...data, ...vsixFiles.flatMap((file) => ["--install-extension", file])],
      { env },
    );
    this.child = spawn(program, [...data, ...offline, "--auth", "none", "--bind-addr", ADDRESS], {
      env,
      detached: true,
      stdio: ["ignore", "ignore", "pipe"],
    });
    let complaints = "";
    this.child.stderr?.on("data", (text) => (complaints += String(text)));
    await eventually(() => fetch(`${this.url}/healthz`)).catch((cause: unknown) => {
      throw new Error(`code-server did not start.\n${complaints}`, { cause });
    });
  }

  async stop(): Promise<void> {
    if (this.child?.pid === undefined || this.child.exitCode !== null) return;
    // The whole group, which holds the extension host and the language server.
    process.kill(-this.child.pid, "SIGKILL");
    await once(this.child, "exit");
  }

  /** In a remote window, these are the user's settings for whatever depends on the machine. */
  setMachineSettings(settings: object): void {
    write(path.join(this.data, "Machine/settings.json"), JSON.stringify(settings));
  }

  log(name: string): string {
    const logs = path.join(this.data, "logs");
    return readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((file) => path.basename(file) === name)
      .map((file) => read(logs, file))
      .join("");
  }
}
