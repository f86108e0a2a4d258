import * as vscode from "vscode";

export const SERVER_PATH = "brief.server.path";

export function serverPath(): string {
  const value = vscode.workspace.getConfiguration().get(SERVER_PATH);
  return typeof value === "string" ? value : "";
}

/** Writes where the value in force was written, since a workspace's would hide the user's. */
export async function setServerPath(file: string): Promise<void> {
  const settings = vscode.workspace.getConfiguration();
  const { Workspace, Global } = vscode.ConfigurationTarget;
  const setInWorkspace =
    vscode.workspace.isTrusted && settings.inspect(SERVER_PATH)?.workspaceValue !== undefined;
  await settings.update(SERVER_PATH, file, setInWorkspace ? Workspace : Global);
}
