local tests = {}

---Closes the fold at `text`, and gives its first and last lines.
---@param editor Editor
---@param text string
---@return string[]
local function fold_at(editor, text)
  vim.wo.foldmethod = "expr"
  editor.press("zR")
  local line = editor.go_to(text) + 1
  if vim.fn.foldlevel(line) > 0 then
    editor.press("zc")
  end
  return { vim.fn.getline(vim.fn.foldclosed(line)), vim.fn.getline(vim.fn.foldclosedend(line)) }
end

---@param editor Editor
local function folds_blocks(editor)
  editor.same({ "    step Close {", "    }" }, fold_at(editor, "Closed after"))
  editor.same({ "    allow {", "    }" }, fold_at(editor, "Chat.post"))
  editor.same({ "task CloseStale : TaskBrief uses [Tracker, Chat] {", "}" }, fold_at(editor, "goal"))
end

tests["brackets fold without the parser, and the query takes over once it is built"] = function(editor)
  editor.open("contracts/triage.brief")
  folds_blocks(editor)
  editor.same(0, vim.fn.foldlevel(1))
  editor.build_parser()
  editor.same(1, vim.fn.foldlevel(1))
  editor.same({ 'import skill "Tracker"', 'import skill "Chat"' }, fold_at(editor, "import"))
  folds_blocks(editor)
end

tests["the query folds an interface"] = function(editor)
  editor.build_parser()
  editor.open("skills/Tracker.briefskill")
  editor.same({ "    struct Issue {", "    }" }, fold_at(editor, "title"))
end

return tests
