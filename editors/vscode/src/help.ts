// What the user is offered when there is no program to start.

import * as vscode from "vscode";
import { RESTART_SERVER } from "./commands";
import { SERVER_PATH, setServerPath } from "./settings";

export async function offerHelp(
  problem: string,
  extension: vscode.Extension<unknown>,
): Promise<void> {
  const { executeCommand } = vscode.commands;
  const choice = await vscode.window.showErrorMessage(
    `Contracts are not being checked. ${problem}`,
    { title: "How to Install", run: () => executeCommand("extension.open", extension.id) },
    { title: "Locate…", run: chooseProgram },
    { title: "Settings", run: () => executeCommand("workbench.action.openSettings", SERVER_PATH) },
    { title: "Retry", run: () => executeCommand(RESTART_SERVER) },
  );
  await choice?.run();
}

async function chooseProgram(): Promise<void> {
  const [file] = (await vscode.window.showOpenDialog({ title: "Locate the brief program" })) ?? [];
  if (file) await setServerPath(file.fsPath);
}
