import * as vscode from "vscode";

interface Manifest {
  contributes: { tomlValidation: { url: string }[] };
}

/**
 * TOML extensions hand a `tomlValidation` URL to their servers as it is, so a relative one finds
 * nothing. They read it from the manifest in memory, where it can be given in full.
 */
export function makeSchemaUrlAbsolute(extension: vscode.Extension<unknown>): void {
  for (const rule of (extension.packageJSON as Manifest).contributes.tomlValidation) {
    rule.url = vscode.Uri.joinPath(extension.extensionUri, rule.url).toString();
  }
}
