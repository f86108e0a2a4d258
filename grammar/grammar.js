// Follows the compiler's grammar in `crates/brief-syntax`; `test/drift.lua` compares the two.
// Tree-sitter reads a keyword as a name wherever only a name can stand, as the compiler does, so a
// keyword needs an alias only where either can.

const POWER = { or: 1, and: 2, comparison: 3, prefix: 4, postfix: 5 };

const commaOrNot = (element) => repeat(seq(element, optional(",")));
const parens = (element) => seq("(", commaOrNot(element), ")");
const square = (element) => seq("[", commaOrNot(element), "]");
const angles = (element) => seq("<", commaOrNot(element), ">");
const bracedAfter = (open, element) => seq(open, repeat(seq(element, optional(choice(",", ";")))), "}");
const braces = (element) => bracedAfter("{", element);
const block = (member) => seq("{", repeat(choice(member, ";")), "}");
const members = (member) => block(seq(member, optional(",")));

const typeName = ($) => alias($.identifier, $.type_identifier);
const skillName = ($) => alias($.identifier, $.skill_identifier);
const stepName = ($) => alias($.identifier, $.step_identifier);
const asName = ($, ...keywords) => choice($.identifier, alias(choice(...keywords), $.identifier));
const header = ($, name) => seq(field("name", name), optional($.type_parameters));
const namedValue = ($, name) => seq(field("name", name), choice(":", "="), field("value", $._expression));
const sameLineParens = ($, element) => seq(alias($._same_line_paren, "("), commaOrNot(element), ")");

export default grammar({
  name: "brief",

  word: ($) => $.identifier,

  extras: ($) => [/[ \t\r\n\uFEFF]/, $.comment],

  // In the order of `enum Token` in `src/scanner.c`.
  externals: ($) => [
    $._same_line_paren,
    $._same_line_brace,
    $._statement_end,
    $._parameter_end,
    $._condition_start,
    $._condition_end,
    $.prose,
    $._recovering,
  ],

  conflicts: ($) => [
    [$._as_expression, $._as_prose],
    // In `match x {`, the brace may open the arms or a record.
    [$._expression, $.record],
  ],

  inline: ($) => [$._value_name],

  rules: {
    source_file: ($) =>
      repeat(choice($.import, $.task, $.test, $.group, $.effect, $.protocol, $.interface, $._interface_item, ";")),

    // Declarations

    _interface_item: ($) => choice($.function, $.effects, $.alias, $.sealed_type, $.opaque_type, $.struct),

    import: ($) => seq("import", "skill", field("name", $.string)),
    group: ($) => seq("type", field("name", typeName($)), "=", $.skill_list),
    skill_list: ($) => square(skillName($)),
    alias: ($) => seq("type", field("name", typeName($)), "=", $.type),
    opaque_type: ($) => seq("opaque", "type", field("name", typeName($))),

    sealed_type: ($) =>
      seq("sealed", "type", header($, typeName($)), "=", optional("|"), $.variant, repeat(seq("|", $.variant))),
    variant: ($) => seq(field("name", $.identifier), optional($.payload)),
    payload: ($) => parens($.type),

    struct: ($) => seq("struct", header($, typeName($)), $.fields),
    fields: ($) => braces($.field),
    field: ($) => seq(optional($._annotations), field("name", $.identifier), ":", $.type),

    effect: ($) => seq("effect", header($, skillName($)), $.signatures),
    protocol: ($) => seq("protocol", header($, typeName($)), $.signatures),
    signatures: ($) => members($.function),
    interface: ($) => seq("interface", header($, skillName($)), $.interface_body),
    interface_body: ($) => members($._interface_item),

    function: ($) => seq("fn", header($, $.identifier), $.parameters, optional(seq("->", field("result", $.type)))),
    parameters: ($) => parens($.parameter),
    parameter: ($) =>
      seq(optional($._annotations), field("name", $.identifier), choice(seq(":", $.type), $._parameter_end)),

    type: ($) => seq(optional($._annotations), field("name", typeName($)), optional($.type_arguments), optional("?")),
    type_parameters: ($) => angles(typeName($)),
    type_arguments: ($) => angles($.type),

    _annotations: ($) => prec.right(seq($.annotation, optional($._annotations))),
    annotation: ($) => seq("@", field("name", $.identifier), optional($.annotation_arguments)),
    annotation_arguments: ($) => sameLineParens($, choice($._literal, $.identifier)),

    // Tasks

    task: ($) =>
      seq(
        optional($._annotations),
        "task",
        field("name", typeName($)),
        ":",
        "TaskBrief",
        optional($.uses),
        $.task_body,
      ),
    uses: ($) => seq("uses", $.skill_list),
    task_body: ($) =>
      members(
        choice(
          $.goal,
          $.effects,
          $.extras,
          $.provides,
          $.needs,
          $.forbids,
          $.allow,
          $.deny,
          $.parallel,
          $.fallback,
          $.retry,
          $.step,
          $.test,
        ),
      ),

    goal: ($) => seq("goal", "=", $.string),
    effects: ($) => seq("effects", $.effect_list),
    effect_list: ($) => square($.identifier),
    extras: ($) => seq("extras", choice($.fields, seq("=", $.text_extras))),
    text_extras: ($) => square($.text_extra),
    text_extra: ($) => seq(field("name", $.string), ":", field("value", $.string)),
    provides: ($) => seq("provides", $.fields),
    needs: ($) => seq("needs", braces($.need)),
    need: ($) => seq(choice("env", "feature", "config"), $.string),
    forbids: ($) => seq("forbids", braces($.prohibition)),
    prohibition: ($) => seq(choice("skill", "func"), $.string),

    allow: ($) => seq("allow", braces($.pattern)),
    deny: ($) => seq("deny", braces($.pattern)),
    pattern: ($) =>
      seq(
        field("skill", skillName($)),
        ".",
        field("function", choice($.identifier, $.wildcard)),
        optional($.pattern_arguments),
      ),
    pattern_arguments: ($) => parens($.pattern_argument),
    pattern_argument: ($) =>
      seq(
        field("name", $.identifier),
        repeat(seq(".", field("field", $.identifier))),
        choice(":", "="),
        field("value", choice($._literal, $.wildcard)),
      ),
    wildcard: (_) => "*",

    parallel: ($) => seq("parallel", braces($._step_reference)),
    fallback: ($) => seq("fallback", braces($._step_reference)),
    retry: ($) =>
      seq("retry", "(", alias(/[0-9]+/, $.integer), ")", "{", $._step_reference, optional(choice(",", ";")), "}"),
    _step_reference: ($) =>
      choice(prec(1, seq(optional("step"), stepName($))), prec(-1, alias("step", $.step_identifier))),

    // Statements

    step: ($) => seq("step", field("name", stepName($)), $.step_body),
    step_body: ($) => block(choice($.pre, $.post, $._statement)),

    pre: ($) => seq("pre", braces($._condition)),
    post: ($) => seq("post", braces($._condition)),

    // A condition is prose only if it is no expression. A parse can fork only between two tokens, so
    // two empty ones come first; after them, each branch reads the text in its own way.
    _condition: ($) =>
      choice(
        seq($._as_expression, $._condition_start, $._expression, $._condition_end),
        prec.dynamic(-1, seq($._as_prose, $._condition_start, $.prose)),
      ),
    _as_expression: ($) => $._condition_start,
    _as_prose: ($) => $._condition_start,

    _statement: ($) => seq(choice($.let, $._expression), $._statement_end),
    let: ($) =>
      seq(
        optional($._annotations),
        "let",
        field("name", $.identifier),
        optional(seq(":", $.type)),
        "=",
        field("value", $._expression),
      ),

    test: ($) => seq("test", field("title", $.string), $.test_body),
    test_body: ($) => block(choice($.mock, seq(choice($.run, $.assertion), $._statement_end), $._statement)),
    mock: ($) => seq("mock", field("skill", skillName($)), members($.mock_function)),
    mock_function: ($) => seq("fn", field("name", $.identifier), $.bindings, "->", field("value", $._expression)),
    bindings: ($) => parens($.identifier),
    run: ($) => seq("run", field("task", typeName($)), optional(seq(".", field("step", stepName($))))),
    assertion: ($) =>
      seq(
        "assert",
        choice(seq(optional("not"), "performed", $.pattern), seq("result", "is", choice("Ok", "Err")), $._expression),
      ),

    // Expressions

    _expression: ($) =>
      choice(
        $._value_name,
        $._literal,
        $.perform,
        $.match,
        $.record,
        $.list,
        $.parenthesized,
        $.try,
        $.field_access,
        $.call,
        $.annotated,
        $.not,
        $.await,
        $.binary,
      ),
    _value_name: ($) => asName($, "mock", "run", "not", "result"),

    perform: ($) =>
      seq(
        "perform",
        field("skill", skillName($)),
        ".",
        field("function", $.identifier),
        optional($.type_arguments),
        $.arguments,
      ),
    arguments: ($) => parens($._argument),
    _argument: ($) => choice($.named_argument, $._expression),
    named_argument: ($) =>
      namedValue($, choice($._value_name, alias(choice("perform", "match", "await", "true", "false"), $.identifier))),

    match: ($) => seq("match", field("subject", $._expression), $.arms),
    arms: ($) => bracedAfter(choice("{", alias($._same_line_brace, "{")), $.arm),
    arm: ($) => seq(field("pattern", choice($._literal, $.variant_pattern)), "=>", field("value", $._expression)),
    variant_pattern: ($) =>
      seq(
        optional(seq(field("type", typeName($)), choice(".", "::"))),
        field("name", $.identifier),
        optional($.bindings),
      ),

    record: ($) => bracedAfter(choice("{", seq(field("type", typeName($)), alias($._same_line_brace, "{"))), $.entry),
    entry: ($) => namedValue($, choice($.identifier, $.string)),
    list: ($) => square($._expression),
    parenthesized: ($) => seq("(", $._expression, ")"),

    try: ($) => prec(POWER.postfix, seq($._expression, "?")),
    field_access: ($) =>
      prec(POWER.postfix, seq(field("value", $._expression), choice(".", "::"), field("field", $.identifier))),
    call: ($) => prec(POWER.postfix, seq(field("function", $._expression), alias($._call_arguments, $.arguments))),
    _call_arguments: ($) => sameLineParens($, $._argument),

    annotated: ($) => prec(POWER.prefix, seq($._annotations, $._expression)),
    not: ($) => prec(POWER.prefix, seq("!", $._expression)),
    await: ($) => prec(POWER.prefix, seq("await", $._expression)),
    binary: ($) => {
      const level = (power, operator) =>
        prec.left(power, seq(field("left", $._expression), field("operator", operator), field("right", $._expression)));
      return choice(
        level(POWER.or, "||"),
        level(POWER.and, "&&"),
        level(POWER.comparison, choice("==", "!=", "<", "<=", ">", ">=")),
      );
    },

    // Tokens

    _literal: ($) => choice($.string, $.integer, $.float, $.boolean),
    string: ($) =>
      seq(
        '"',
        // The precedence keeps `//` in a string from starting a comment.
        repeat(choice($.escape, token.immediate(prec(1, /[^"\\]+|\\[^"\\nt]/)))),
        token.immediate('"'),
      ),
    escape: (_) => token.immediate(/\\["\\nt]/),
    integer: (_) => /-?[0-9]+/,
    float: (_) => /-?[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?/,
    boolean: (_) => choice("true", "false"),
    identifier: (_) => /[A-Za-z_][A-Za-z0-9_-]*/,
    comment: (_) => /\/\/[^\r\n]*/,
  },
});
