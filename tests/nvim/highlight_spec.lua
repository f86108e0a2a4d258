local tests = {}

---The capture that wins at the start of `text`.
---@param editor Editor
---@param text string
---@return string?
local function capture_at(editor, text)
  assert(vim.treesitter.get_parser()):parse(true)
  local captures = vim.treesitter.get_captures_at_pos(0, editor.go_to(text))
  return captures[1] and captures[#captures].capture
end

---@param editor Editor
---@param text string
---@return string
local function syntax_at(editor, text)
  local row, column = editor.go_to(text)
  return vim.fn.synIDattr(vim.fn.synID(row + 1, column + 1, 1), "name")
end

tests["the queries highlight a contract and an interface"] = function(editor)
  editor.build_parser()
  editor.open("contracts/triage.brief")
  editor.same("keyword", capture_at(editor, "perform"))
  editor.same("module", capture_at(editor, "Chat.post"))
  editor.same("label", capture_at(editor, "Announce"))
  editor.same("variable.member", capture_at(editor, "idle_days"))
  -- `post` is a keyword elsewhere.
  editor.same("function.call", capture_at(editor, 'post("#triage"'))
  editor.open("skills/Chat.briefskill")
  editor.same("comment.documentation", capture_at(editor, "/// Post"))
  editor.same("string.regexp", capture_at(editor, "^#"))
  editor.same("type.builtin", capture_at(editor, "Result"))
end

tests["highlighting goes on below a call that is being typed"] = function(editor)
  editor.build_parser()
  editor.open("contracts/triage.brief")
  editor.replace('oldest_issue("acme/ledger", "open")?;', "")
  editor.same("label", capture_at(editor, "Announce"))
end

tests["highlighting is basic without the parser, and full once it is built"] = function(editor)
  editor.open("skills/Chat.briefskill")
  editor.same("briefKeyword", syntax_at(editor, "fn post"))
  editor.same("", syntax_at(editor, "post("))
  editor.same("briefString", syntax_at(editor, "^#"))
  editor.same("briefComment", syntax_at(editor, "Post a message"))
  editor.build_parser()
  editor.same("function", capture_at(editor, "post("))
  editor.same("", syntax_at(editor, "fn post"))
end

return tests
