// The server's entry under the `{}` of the status bar, which outlasts a dismissed message.

import * as vscode from "vscode";
import { RESTART_SERVER, SHOW_LOG } from "./commands";
import { OWN_DOCUMENTS } from "./documents";

export class Status implements vscode.Disposable {
  private readonly item = vscode.languages.createLanguageStatusItem("brief.server", OWN_DOCUMENTS);

  constructor() {
    this.item.name = "Brief Language Server";
  }

  running(version: string): void {
    this.item.text = version;
    this.item.severity = vscode.LanguageStatusSeverity.Information;
    this.item.command = { command: SHOW_LOG, title: "Show Log" };
  }

  stopped(): void {
    this.item.text = "brief is not running";
    this.item.severity = vscode.LanguageStatusSeverity.Error;
    this.item.command = { command: RESTART_SERVER, title: "Restart" };
  }

  dispose(): void {
    this.item.dispose();
  }
}
