// Turns the setting into a program that can be started. Nothing here may import `vscode`.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

export interface Surroundings {
  home: string;
  searchPath: string;
  folders: string[];
  trusted: boolean;
}

export interface Program {
  file: string;
  version: string;
}

/** Its message is for the user, and says what to do. */
export class ProgramError extends Error {}

const NAME = "brief";
const VERSION_TIMEOUT_MS = 10_000;

export async function findProgram(setting: string, surroundings: Surroundings): Promise<Program> {
  const file = locate(setting.trim() || NAME, surroundings);
  return { file, version: await askVersion(file) };
}

function locate(setting: string, { home, searchPath, folders, trusted }: Surroundings): string {
  const expanded = setting
    .replace(/^~(?=$|[\\/])/, () => home)
    .replace(/^\$\{workspaceFolder\}/, ".");

  if (path.basename(expanded) === expanded) {
    // A relative entry, like the search that Windows would make, leads into the workspace.
    const entries = searchPath.split(path.delimiter).filter((entry) => path.isAbsolute(entry));
    return firstProgram(
      entries.map((entry) => path.join(entry, expanded)),
      `"${setting}" was not found on PATH. Install it, or say where it is.`,
    );
  }
  if (path.isAbsolute(expanded)) {
    return firstProgram([expanded], `There is no program at "${setting}".`);
  }
  // VS Code ignores an untrusted workspace's settings, but the user's own may point into it.
  if (!trusted) {
    throw new ProgramError(`"${setting}" is relative to the workspace, which is not trusted.`);
  }
  return firstProgram(
    folders.map((folder) => path.resolve(folder, expanded)),
    `No folder of the workspace has a program at "${setting}".`,
  );
}

function firstProgram(candidates: string[], otherwise: string): string {
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  const found = candidates
    .flatMap((file) => endings.map((ending) => file + ending))
    .find(isProgram);
  if (found === undefined) throw new ProgramError(otherwise);
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Asking first turns a wrong program into one message, rather than a series of crashes. */
async function askVersion(file: string): Promise<string> {
  const options = { timeout: VERSION_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  const { stdout } = await promisify(execFile)(file, ["--version"], options).catch(
    (cause: unknown) => {
      throw new ProgramError(`"${file}" failed when asked for its version.`, { cause });
    },
  );
  if (!stdout.startsWith(`${NAME} `)) {
    throw new ProgramError(`"${file}" is some other program than ${NAME}.`);
  }
  return stdout.trim();
}
