; The later lines of an `@indent.begin` stand one level deeper than its first, apart from a line that
; starts with its own `@indent.branch`. The lines of an `@indent.auto` are left alone.

[
  (task_body) (step_body) (test_body) (interface_body) (signatures) (fields) (arms) (mock) (record)
  (needs) (forbids) (allow) (deny) (parallel) (fallback) (retry) (pre) (post)
  (skill_list) (effect_list) (text_extras) (list)
  (parameters) (arguments) (pattern_arguments) (annotation_arguments) (payload) (bindings)
  (parenthesized) (type_arguments) (type_parameters)
] @indent.begin

; These go on over lines with no bracket.
[(sealed_type) (binary) (field_access) (goal) (arm) (mock_function)] @indent.begin
((let . "let") @indent.begin)

["}" "]" ")"] @indent.branch @indent.end
(type_arguments ">" @indent.branch @indent.end)
(type_parameters ">" @indent.branch @indent.end)
"{" @indent.branch

(string) @indent.auto
