// Works VS Code's window as a person would. All knowledge of its DOM is here.

import assert from "node:assert/strict";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import { read } from "../support";
import { eventually } from "./eventually";

const RETRY_AFTER = { timeout: 3000 };

export class Workbench {
  readonly editor: Locator;
  readonly messages: Locator;
  readonly suggestions: Locator;
  readonly errorSquiggles: Locator;
  readonly code: Locator;

  /** What the file that was opened last holds, after the edits of `replace`. */
  private text = "";

  constructor(
    readonly page: Page,
    private readonly project: string,
  ) {
    this.editor = page.locator(".editor-instance .monaco-editor").first();
    // code-server has notices of its own.
    this.messages = page.locator(".notification-toast", { hasText: "Source: Brief" });
    this.suggestions = page.locator(".suggest-widget.visible .monaco-list-row");
    this.errorSquiggles = this.editor.locator(".squiggly-error");
    this.code = this.editor.locator(".view-lines");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: 20 });
  }

  /** The box closes when the window takes the focus back, as it does while it loads. */
  private async pick(query: string, entry: string): Promise<void> {
    const box = this.page.locator(".quick-input-widget");
    await eventually(async () => {
      await this.press("Escape", "Control+P");
      await box.locator("input[type=text]").fill(query, RETRY_AFTER);
      await box.locator(".monaco-list-row", { hasText: entry }).first().click(RETRY_AFTER);
    });
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async choose(entry: string): Promise<void> {
    await this.page
      .locator(".quick-input-widget .monaco-list-row", { hasText: entry })
      .first()
      .click();
  }

  async open(file: string): Promise<void> {
    const name = path.basename(file);
    this.text = read(this.project, file);
    await this.pick(name, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async newFile(language: string): Promise<void> {
    await this.command("File: New Untitled Text File");
    await this.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
    await this.command("Change Language Mode");
    await this.choose(`(${language})`);
  }

  /** Puts the cursor after the first place with this text. The find box would race for the focus. */
  async goAfter(text: string): Promise<void> {
    const start = this.text.indexOf(text);
    assert.notEqual(start, -1, `The file has no ${text}`);
    const lines = this.text.slice(0, start + text.length).split("\n");
    const line = String(lines.length);
    const column = String((lines.at(-1) ?? "").length + 1);
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await this.page.locator(".statusbar").getByText(`Ln ${line}, Col ${column}`).waitFor();
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  async replace(word: string, replacement: string): Promise<void> {
    await this.goAfter(word);
    await this.press(...Array.from(word, () => "Shift+ArrowLeft"), "Delete");
    await this.type(replacement);
    await this.press("Escape");
    this.text = this.text.replace(word, replacement);
  }

  /** Opens the hover at the cursor, until it says what is expected. */
  async expectHover(expected: RegExp): Promise<void> {
    await eventually(async () => {
      await this.press("Escape", "Control+K", "Control+I");
      const hover = this.editor.locator(".monaco-hover:visible", { hasText: expected });
      await hover.waitFor(RETRY_AFTER);
    });
  }

  /** The editor draws a space as a no-break space. */
  async expectText(part: Locator, expected: RegExp): Promise<void> {
    await eventually(async () => {
      assert.match((await part.allInnerTexts()).join("\n").replaceAll("\u00a0", " "), expected);
    });
  }

  /** The colour of the first token with exactly this text. */
  async colourOf(token: string): Promise<string> {
    const span = this.code.getByText(token, { exact: true }).first();
    return span.evaluate((element) => getComputedStyle(element).color);
  }

  async pressButton(name: string): Promise<void> {
    await this.messages.getByRole("button", { name, exact: true }).click();
  }

  async answerFileDialog(file: string): Promise<void> {
    const box = this.page.locator(".quick-input-widget");
    await box.locator(".monaco-list-row").first().waitFor();
    await box.locator("input[type=text]").fill(`${path.dirname(file)}/`);
    await box.getByText(path.basename(file), { exact: true }).click();
  }

  async trustWorkspace(): Promise<void> {
    await this.command("Manage Workspace Trust");
    await this.page
      .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
      .first()
      .click();
  }

  async discardEditor(): Promise<void> {
    await this.command("View: Revert and Close Editor");
  }
}
