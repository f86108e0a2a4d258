import assert from "node:assert/strict";
import { test } from "node:test";
import configuration from "../language-configuration.json";

test("a word may hold a hyphen, and ends at a dot", () => {
  const words = "disk-read Mail.send(-1.5)".match(new RegExp(configuration.wordPattern, "g"));
  assert.deepEqual(words, ["disk-read", "Mail", "send", "-1.5"]);
});

test("only a bracket in code indents the next line", () => {
  const indents = new RegExp(configuration.indentationRules.increaseIndentPattern);
  for (const line of ["step A {", "uses [ // all", 'test "a/b \\" c" {', "perform A.b("]) {
    assert.match(line, indents);
  }
  for (const line of ["// step A {", 'goal = "a {', "needs { }", "x // ("]) {
    assert.doesNotMatch(line, indents);
  }
});
