// The life of the one `brief lsp` process that serves all the folders of a window.

import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { SERVED_DOCUMENTS } from "./documents";
import { offerHelp } from "./help";
import { findProgram, ProgramError, type Surroundings } from "./program";
import { serverPath } from "./settings";
import type { Status } from "./status";

const START_TIMEOUT_MS = 15_000;

export class Server {
  private client: LanguageClient | undefined;
  private lastChange = Promise.resolve();

  constructor(
    private readonly extension: vscode.Extension<unknown>,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
  ) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(() => this.start());
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  /** Changes wait for each other, or two quick restarts would leave two servers. */
  private inTurn(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change).catch((error: unknown) => {
      this.status.stopped();
      this.log.error(String(error));
      // The language client shows its own failures.
      if (error instanceof ProgramError) void offerHelp(error.message, this.extension);
    });
    return this.lastChange;
  }

  private async start(): Promise<void> {
    const { file, version } = await findProgram(serverPath(), surroundings());
    this.log.info(`Starting ${version} from ${file}`);
    this.client = new LanguageClient(
      "brief",
      "Brief",
      { command: file, args: ["lsp"] },
      { documentSelector: SERVED_DOCUMENTS, outputChannel: this.log, traceOutputChannel: this.log },
    );
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.status.running(version);
      else if (newState !== State.Starting) this.status.stopped();
    });
    // A server that never answers must not hold up the restart that would mend it.
    const patience = setTimeout(START_TIMEOUT_MS, undefined, { ref: false });
    await Promise.race([this.client.start(), patience]);
  }
}

function surroundings(): Surroundings {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  return {
    home: homedir(),
    searchPath: process.env.PATH ?? "",
    folders: folders.filter((uri) => uri.scheme === "file").map((uri) => uri.fsPath),
    trusted: vscode.workspace.isTrusted,
  };
}
