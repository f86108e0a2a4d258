// No keyword is reserved, so each is known by what stands around it, as in the parser.

import { captures, type Grammar, type Rule } from "./textmate";

const regex = String.raw;

// `\b` will not do, since a name may hold `-`.
const START = regex`(?<![\w-])`;
const END = regex`(?![\w-])`;
const NAME = regex`[A-Za-z_][\w-]*+`;
const CAPITALIZED = regex`[A-Z][\w-]*+`;

const CONTROL = "keyword.control";
const KEYWORD = "keyword.other";
const STORAGE = "storage.type";
const SKILL = "entity.name.namespace";
const TYPE = "entity.name.type";
const TASK = "entity.name.type.task";
const STEP = "entity.name.function.step";
const FUNCTION = "entity.name.function";
const PROPERTY = "variable.other.property";
const ACCESSOR = "punctuation.accessor";
const ASSIGNMENT = "keyword.operator.assignment";

const scoped = (scopes: string[]) => captures(...scopes.map((scope) => `${scope}.brief`));
const include = (name: string): Rule => ({ include: `#${name}` });

function token(match: string, ...scopes: string[]): Rule {
  return { match, captures: scoped(scopes) };
}

function wordBefore(words: string, follows: string, scope: string): Rule {
  return token(regex`${START}(${words})${END}(?=\s*(?:${follows}))`, scope);
}

function declaration(keywords: string, keywordScope: string, nameScope: string): Rule {
  return token(regex`${START}(${keywords})\s+(${NAME})`, keywordScope, nameScope);
}

/** An unclosed bracket ends with the block around it, and so spares the rest of the file. */
function group(begin: string, scopes: string[], close: string, patterns: Rule[]): Rule {
  return { begin, beginCaptures: scoped(scopes), end: regex`${close}|(?=\})`, patterns };
}

function nameList(keyword: string, scope: string): Rule {
  const names = [include("comment"), token(`(${NAME})`, scope)];
  return group(regex`${START}(${keyword})\s*\[`, [KEYWORD], regex`\]`, names);
}

const comment: Rule[] = [
  { name: "comment.line.documentation.brief", match: "///.*" },
  { name: "comment.line.double-slash.brief", match: "//.*" },
  { name: "invalid.illegal.block-comment.brief", match: regex`/\*.*?(?:\*/|$)` },
];

const literal: Rule[] = [
  {
    name: "string.quoted.double.brief",
    begin: '"',
    end: '"',
    patterns: [token(regex`(\\[\\"nt])`, "constant.character.escape")],
  },
  token(regex`${START}(-?\d+(?:\.\d+(?:[eE][+-]?\d+)?)?)`, "constant.numeric"),
];

const operator: Rule[] = [
  token("(->|=>)", "keyword.operator.arrow"),
  token("(==|!=|<=|>=)", "keyword.operator.comparison"),
  token(regex`(&&|\|\||!)`, "keyword.operator.logical"),
  token("(=)", ASSIGNMENT),
  token(regex`([?|<>])`, "keyword.operator"),
  token(regex`(\*)`, "constant.language.wildcard"),
];

const member: Rule[] = [
  token(regex`(\.|::)\s*(${CAPITALIZED})`, ACCESSOR, "variable.other.enummember"),
  token(regex`(\.)\s*(${NAME})(?=\s*\()`, ACCESSOR, FUNCTION),
  token(regex`(\.|::)\s*(${NAME})`, ACCESSOR, PROPERTY),
];

/** The inside of a call or a record, where `goal = …` names a value and starts no member. */
function namedValues(scope: string): Rule[] {
  return [wordBefore(NAME, ":(?!:)|=(?![=>])", scope), include("expression")];
}

const expression: Rule[] = [
  include("comment"),
  ...literal,
  ...member,
  token(`(@${NAME})`, "storage.modifier.annotation"),
  wordBefore(NAME, ":(?!:)", PROPERTY),
  token(
    regex`${START}(perform)\s+(${NAME})(?:(\.)(${NAME})?)?`,
    CONTROL,
    SKILL,
    ACCESSOR,
    FUNCTION,
  ),
  wordBefore("perform|await|match", regex`[\w"(\[@!]|$`, CONTROL),
  wordBefore("true|false", "", "constant.language.boolean"),
  wordBefore("Ok|Err|Some|None", "", "support.constant"),
  wordBefore(
    "String|Int|Float|Bool|Unit|Any|List|Array|Map|Result|Option|TaskBrief",
    "",
    "support.type",
  ),
  token(regex`${START}(${CAPITALIZED})(\.)([a-z_][\w-]*)`, SKILL, ACCESSOR, FUNCTION),
  wordBefore(CAPITALIZED, regex`\.\*`, SKILL),
  wordBefore(CAPITALIZED, "", TYPE),
  wordBefore(NAME, regex`\(`, FUNCTION),
  wordBefore("_", "", "constant.language.wildcard"),
  wordBefore(NAME, "", "variable.other"),
  group(regex`\(`, [], regex`\)`, namedValues("variable.parameter")),
  group(regex`\{`, [], regex`\}`, namedValues(PROPERTY)),
  ...operator,
];

const item: Rule[] = [
  token(
    regex`${START}(import)(?:\s+(skill)${END}|(?=\s*"))`,
    "keyword.control.import",
    "keyword.control.import",
  ),
  token(
    regex`${START}(sealed|opaque)\s+(type)${END}(?:\s+(${NAME}))?`,
    "storage.modifier",
    STORAGE,
    TYPE,
  ),
  declaration("type|struct|protocol", STORAGE, TYPE),
  declaration("interface|effect", STORAGE, SKILL),
  declaration("task", STORAGE, TASK),
  declaration("fn", STORAGE, FUNCTION),
  wordBefore("test", '"', STORAGE),
];

const taskMember: Rule[] = [
  nameList("uses", SKILL),
  nameList("effects", "constant.other.effect"),
  declaration("step", STORAGE, STEP),
  wordBefore("goal|extras", "=(?![=>])", KEYWORD),
  wordBefore("extras|provides|needs|forbids|allow|deny", regex`\{|$`, KEYWORD),
  wordBefore("env|feature|config|skill|func", '"', KEYWORD),
  wordBefore("retry", regex`\(`, CONTROL),
  wordBefore("parallel|fallback", regex`\{|$`, CONTROL),
];

const statement: Rule[] = [
  // A condition may be prose, whose words and stray brackets must start nothing.
  group(regex`${START}(pre|post)\s*\{`, [CONTROL], regex`\}`, [
    include("comment"),
    ...literal,
    ...member,
    wordBefore("true|false", "", "constant.language.boolean"),
    ...operator,
  ]),
  declaration("let", STORAGE, "variable.other"),
  declaration("mock", CONTROL, SKILL),
  token(regex`${START}(run)\s+(${NAME})(?:(\.)(${NAME}))?`, CONTROL, TASK, ACCESSOR, STEP),
  token(regex`${START}(assert)\s+(?:(not)\s+)?(performed)${END}`, CONTROL, KEYWORD, KEYWORD),
  token(regex`${START}(assert)\s+(result)\s+(is)${END}`, CONTROL, "variable.language", KEYWORD),
  wordBefore("assert", regex`[\w"(\[@!-]`, CONTROL),
  group(regex`(=)\s*(${CAPITALIZED})?\s*\{`, [ASSIGNMENT, TYPE], regex`\}`, namedValues(PROPERTY)),
  // Any other brace holds members or statements, so the rules of this level go on inside it.
  token("([{}])", "punctuation.section.block"),
];

export const contract: Grammar = {
  scopeName: "source.brief",
  patterns: [...item, ...taskMember, ...statement, include("expression")],
  repository: { comment: { patterns: comment }, expression: { patterns: expression } },
};

export const skillInterface: Grammar = {
  scopeName: "source.briefskill",
  patterns: [{ include: contract.scopeName }],
};
