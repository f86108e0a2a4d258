// Holds the grammar to the compiler's list of keywords and to its tour of the syntax.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";
import { contract } from "../grammar/brief";
import { read, REPOSITORY } from "./support";

const KEYWORD_SCOPE = /^(keyword\.(control|other)|storage\.(type|modifier)|constant\.language)\./;

const kinds = read(REPOSITORY, "crates/brief-syntax/src/kind.rs");
const keywords = Array.from(kinds.matchAll(/\wKw "(\w+)"/g)).flatMap((match) => match.slice(1));
const tour = read(REPOSITORY, "tests/syntax/tour.brief");

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(
    () => ({
      createOnigScanner: (sources) => new OnigScanner(sources),
      createOnigString: (text) => new OnigString(text),
    }),
  ),
  loadGrammar: () => Promise.resolve(parseRawGrammar(JSON.stringify(contract), "grammar.json")),
});

async function highlight(text: string): Promise<{ marked: string[]; depth: number }> {
  const grammar = await registry.loadGrammar(contract.scopeName);
  assert.ok(grammar);
  let state = INITIAL;
  const marked = text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.some((scope) => KEYWORD_SCOPE.test(scope)))
      .map(({ startIndex, endIndex }) => line.slice(startIndex, endIndex));
  });
  return { marked: marked.filter((word) => /^[a-z]/.test(word)), depth: state.depth };
}

test("the grammar and the compiler have the same keywords", async () => {
  const { marked } = await highlight(
    tour + read(REPOSITORY, "examples/triage/skills/Chat.briefskill"),
  );
  assert.deepEqual(new Set(marked), new Set(keywords));
});

test("the tour leaves no string or bracket open", async () => {
  assert.equal((await highlight(tour)).depth, 1);
});

test("a keyword that stands for a name is not marked", async () => {
  assert.notEqual(keywords.length, 0);
  const places = new Map([
    ["p.WORD", []],
    ["Mail.WORD()", []],
    ["perform Mail.WORD(WORD: 1, WORD = 2)", ["perform"]],
    ["fn WORD(WORD: String)", ["fn"]],
    ["struct S { WORD: Int }", ["struct"]],
    ['let WORD = { WORD = "x" }', ["let"]],
    ['WORD-x "a" x-WORD "b" WORD_x {}', []],
    ['"WORD x" // WORD x', []],
  ]);
  for (const [place, expected] of places) {
    for (const keyword of keywords) {
      const line = place.replaceAll("WORD", keyword);
      assert.deepEqual((await highlight(line)).marked, expected, line);
    }
  }
});
