// Decides when the server starts, and when it starts again.

import * as vscode from "vscode";
import { RESTART_SERVER, SHOW_LOG } from "./commands";
import { needsServer } from "./documents";
import { makeSchemaUrlAbsolute } from "./schema";
import { Server } from "./server";
import { SERVER_PATH } from "./settings";
import { Status } from "./status";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  makeSchemaUrlAbsolute(context.extension);

  const log = vscode.window.createOutputChannel("Brief", { log: true });
  const status = new Status();
  const server = (activeServer = new Server(context.extension, log, status));
  let wanted = false;

  function restart(): Promise<void> {
    wanted = true;
    return server.restart();
  }

  function startFor(document: vscode.TextDocument): void {
    if (!wanted && needsServer(document)) void restart();
  }

  const { commands, workspace } = vscode;
  context.subscriptions.push(
    log,
    status,
    commands.registerCommand(RESTART_SERVER, restart),
    commands.registerCommand(SHOW_LOG, () => {
      log.show();
    }),
    workspace.onDidOpenTextDocument(startFor),
    workspace.onDidChangeTextDocument(({ document }) => {
      startFor(document);
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (wanted && change.affectsConfiguration(SERVER_PATH)) void restart();
    }),
    workspace.onDidGrantWorkspaceTrust(() => {
      if (wanted && !server.isRunning) void restart();
    }),
  );
  workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
