import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { TestContext } from "node:test";

export const EXTENSION = path.resolve(__dirname, "..");
export const REPOSITORY = path.resolve(EXTENSION, "../..");

export function read(...parts: string[]): string {
  return readFileSync(path.join(...parts), "utf8");
}

export function write(file: string, text: string, mode?: number): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

export function scratchFolder(t: TestContext): string {
  const folder = mkdtempSync(path.join(tmpdir(), "brief-"));
  t.after(() => {
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** The full path of a program that the caller of the tests must supply. */
export function programFromEnvironment(variable: string): string {
  const file = process.env[variable];
  assert.ok(file, `Set ${variable} to the program's path.`);
  return path.resolve(file);
}
