// Highlights the code blocks in Markdown that are marked `brief` or `briefskill`.

import { contract } from "./brief";
import { captures, type Grammar, type Rule } from "./textmate";

const PUNCTUATION = "punctuation.definition.markdown";

function fenceOf(mark: string): Rule {
  // Only a fence of the same kind, and no shorter, closes the block.
  const close = String.raw`\s*(\1${mark}*)\s*$`;
  return {
    name: "markup.fenced_code.block.markdown",
    begin: String.raw`(?:^|\G)\s*(${mark}{3,})\s*((?i:brief|briefskill))(?:[\s,{].*)?$`,
    beginCaptures: captures(PUNCTUATION, "fenced_code.block.language.markdown"),
    end: String.raw`(?:^|\G)${close}`,
    endCaptures: captures(PUNCTUATION),
    patterns: [
      {
        // `while` is tried before each line, so an unclosed string cannot run past the fence.
        begin: String.raw`(?:^|\G)(?=.)`,
        while: String.raw`(?:^|\G)(?!\s*${mark}{3,}\s*$)`,
        contentName: "meta.embedded.block.brief",
        patterns: [{ include: contract.scopeName }],
      },
    ],
  };
}

export const fence: Grammar = {
  scopeName: "markdown.brief.fence",
  injectionSelector: "L:text.html.markdown -markup.fenced_code -markup.raw -comment",
  patterns: ["`", "~"].map(fenceOf),
};
