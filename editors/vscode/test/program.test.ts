import assert from "node:assert/strict";
import path from "node:path";
import { test, type TestContext } from "node:test";
import { findProgram, ProgramError, type Surroundings } from "../src/program";
import { scratchFolder, write } from "./support";

function machine(t: TestContext) {
  const root = scratchFolder(t);
  const at = (file: string) => path.join(root, file);
  const surroundings: Surroundings = {
    home: at("home"),
    searchPath: [at("sbin"), at("bin")].join(path.delimiter),
    folders: [at("first"), at("second")],
    trusted: true,
  };
  const find = (setting: string, changes?: Partial<Surroundings>) =>
    findProgram(setting, { ...surroundings, ...changes });
  return {
    at,
    find,
    install: (file: string, script = "echo brief 1.2.3", mode = 0o755) => {
      write(at(file), `#!/bin/sh\n${script}\n`, mode);
    },
    refuses: (setting: string, reason: RegExp, changes?: Partial<Surroundings>) =>
      assert.rejects(
        find(setting, changes),
        (error) => error instanceof ProgramError && reason.test(error.message),
      ),
  };
}

for (const [setting, file] of [
  ["brief", "bin/brief"],
  [" ", "bin/brief"],
  ["brief-next", "bin/brief-next"],
  ["~/my tools/brief", "home/my tools/brief"],
  ["./brief", "first/brief"],
  ["target/brief", "second/target/brief"],
  ["${workspaceFolder}/target/brief", "second/target/brief"],
] as const) {
  test(`"${setting}" finds ${file}`, async (t) => {
    const { at, find, install } = machine(t);
    install(file);
    assert.deepEqual(await find(setting), { file: at(file), version: "brief 1.2.3" });
  });
}

test("a bare name is never looked for in the workspace", async (t) => {
  const { at, install, refuses } = machine(t);
  install("first/brief");
  await refuses("brief", /not found on PATH/);
  await refuses("brief", /not found on PATH/, { searchPath: path.relative(".", at("first")) });
});

test("an untrusted workspace cannot supply the program", async (t) => {
  const { at, find, install, refuses } = machine(t);
  install("first/target/brief");
  install("home/brief");
  await refuses("target/brief", /not trusted/, { trusted: false });
  await refuses("${workspaceFolder}/target/brief", /not trusted/, { trusted: false });
  assert.equal((await find("~/brief", { trusted: false })).file, at("home/brief"));
});

test("what is no program, or the wrong one, is refused with the reason", async (t) => {
  const { install, refuses } = machine(t);
  install("home/plain", "echo brief 1.2.3", 0o644);
  install("home/failing", "exit 1");
  install("home/other", "echo briefcase 4");
  await refuses("~", /no program at/);
  await refuses("~/absent", /no program at/);
  await refuses("~/plain", /no program at/);
  await refuses("target/brief", /No folder of the workspace/);
  await refuses("~/failing", /failed when asked/);
  await refuses("~/other", /some other program/);
});
