// Which documents the server sees, and which are a reason to start it.

import * as vscode from "vscode";

function savedOrNot(language: string) {
  return ["file", "untitled"].map((scheme) => ({ scheme, language }));
}

/** `brief.toml` goes by its name, since VS Code knows no TOML without another extension. */
export const OWN_DOCUMENTS = [
  ...savedOrNot("brief"),
  ...savedOrNot("briefskill"),
  { scheme: "file", pattern: "**/brief.toml" },
  { scheme: "file", pattern: "**/{PROJECT_SPEC,*.PROJECT_SPEC}.md" },
];

const MARKDOWN = savedOrNot("markdown");
const BLOCK_MARKER = /<!--\s*briefspec:/i;

export const SERVED_DOCUMENTS = [...OWN_DOCUMENTS, ...MARKDOWN];

/** Most Markdown has nothing to do with contracts, and must cost neither a process nor a message. */
export function needsServer(document: vscode.TextDocument): boolean {
  const matches = (selector: vscode.DocumentSelector) =>
    vscode.languages.match(selector, document) > 0;
  return matches(OWN_DOCUMENTS) || (matches(MARKDOWN) && BLOCK_MARKER.test(document.getText()));
}
