; Where two patterns capture one node, the later wins.

(identifier) @variable
(type_identifier) @type
(skill_identifier) @module
(step_identifier) @label

((type_identifier) @type.builtin
  (#any-of? @type.builtin
    "Any" "Array" "Bool" "Float" "Int" "List" "Map" "Option" "Result" "String" "Unit"))
"TaskBrief" @type.builtin

(alias name: (_) @type.definition)
(group name: (_) @type.definition)
(opaque_type name: (_) @type.definition)
(sealed_type name: (_) @type.definition)
(struct name: (_) @type.definition)
(protocol name: (_) @type.definition)
(task name: (_) @type.definition)

(function name: (_) @function)
(mock_function name: (_) @function)
(perform function: (_) @function.call)
(pattern function: (identifier) @function.call)
(call function: (identifier) @function.call)

(parameter name: (_) @variable.parameter)
(named_argument name: (_) @variable.parameter)
(pattern_argument name: (_) @variable.parameter)
(mock_function (bindings (identifier) @variable.parameter))

(field name: (_) @variable.member)
(field_access field: (_) @variable.member)
(pattern_argument field: (_) @variable.member)
(entry name: (identifier) @variable.member)

(effect_list (identifier) @constant)

; Only its capital tells a variant, or its type, from a binding in an expression.
((field_access
  value: (identifier) @type
  field: (identifier) @constructor)
  (#match? @type "^[A-Z]")
  (#match? @constructor "^[A-Z]"))
((call function: (identifier) @constructor)
  (#match? @constructor "^[A-Z]"))
(variant name: (_) @constructor)
(variant_pattern name: (_) @constructor)
((identifier) @constructor
  (#any-of? @constructor "Ok" "Err" "Some" "None"))
["Ok" "Err"] @constructor

"result" @variable.builtin
(wildcard) @character.special
((identifier) @character.special
  (#eq? @character.special "_"))

(annotation "@" @attribute name: (_) @attribute)

[
  "allow" "assert" "config" "deny" "effects" "env" "extras" "feature" "forbids" "func" "goal" "let"
  "mock" "needs" "perform" "performed" "post" "pre" "provides" "run" "skill" "step" "task" "test"
  "uses"
] @keyword
["effect" "interface" "protocol" "struct" "type"] @keyword.type
["opaque" "sealed"] @keyword.modifier
["await" "parallel"] @keyword.coroutine
["fallback" "match"] @keyword.conditional
["is" "not"] @keyword.operator
"retry" @keyword.repeat
"fn" @keyword.function
(import ["import" "skill"] @keyword.import)

["=" "==" "!=" "<" "<=" ">" ">=" "&&" "||" "!" "?" "|" "->" "=>"] @operator
["," ";" ":" "." "::"] @punctuation.delimiter
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(type_arguments ["<" ">"] @punctuation.bracket)
(type_parameters ["<" ">"] @punctuation.bracket)

(string) @string
(escape) @string.escape
((annotation
  name: (_) @attribute
  (annotation_arguments (string) @string.regexp))
  (#eq? @attribute "matches"))
(integer) @number
(float) @number.float
(boolean) @boolean
(prose) @string.documentation

(comment) @comment
((comment) @comment.documentation
  (#match? @comment.documentation "^///"))
