local tests = {}

---@return string
local function health()
  vim.cmd("silent checkhealth brief")
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

tests["comments toggle, and a name with `-` is one word"] = function(editor)
  editor.open("skills/Tracker.briefskill")
  editor.go_to("github-repo")
  editor.same("github-repo", vim.fn.expand("<cword>"))
  editor.go_to("title")
  editor.press("gcc")
  editor.same("        // title: String", vim.api.nvim_get_current_line())
end

tests["another file type undoes the settings"] = function(editor)
  editor.build_parser()
  editor.open("contracts/triage.brief")
  vim.bo.filetype = "other"
  editor.same({ vim.go.iskeyword, "", "0" }, { vim.bo.iskeyword, vim.bo.indentexpr, vim.wo.foldexpr })
  editor.same(nil, vim.b.ts_highlight)
end

tests["a missing server is reported once, and not for unrelated Markdown"] = function(editor)
  local messages = editor.notifications()
  vim.g.brief_server_path = "no-such-brief"
  vim.cmd.edit(vim.fn.tempname() .. ".md")
  editor.same({}, messages)
  for _, name in ipairs({ "handoffs/task-001.md", "contracts/triage.brief", ".project_wiki/PROJECT_SPEC.md" }) do
    vim.cmd.edit(name)
    editor.same(1, #messages)
  end
  editor.contains("`no-such-brief`", messages[1])
  editor.contains("vim.g.brief_server_path", messages[1])
  editor.contains("ERROR cannot find the program `no-such-brief`", health())
end

tests["the setting finds a server that is not on the PATH, for a file outside any project"] = function(editor)
  vim.g.brief_server_path = vim.fn.exepath("brief")
  vim.env.PATH = vim.fn.getcwd()
  local lone = vim.fn.tempname() .. ".brief"
  vim.fn.writefile({ "task Idle : TaskBrief {}" }, lone)
  editor.shows(editor.open(lone), { "E101 Idle" })
end

tests["a `cmd` of the user's own wins over the setting"] = function(editor)
  vim.g.brief_server_path = "no-such-brief"
  vim.lsp.config("brief", { cmd = { "brief", "lsp" } })
  local contract = editor.open("contracts/triage.brief")
  editor.same(vim.fn.getcwd(), vim.lsp.get_clients({ bufnr = contract })[1].root_dir)
end

tests["the server can be left off"] = function(editor)
  ---@param setting string
  ---@return string
  local function enabled_with(setting)
    local report = "+lua io.write(tostring(vim.lsp.is_enabled('brief')))"
    return vim.fn.system(editor.command("--cmd", setting, report, "+quit"))
  end
  editor.same("true", enabled_with("unlet! g:brief_lsp"))
  editor.same("false", enabled_with("lua vim.g.brief_lsp = false"))
end

tests["a build that fails says why"] = function(editor)
  local messages = editor.notifications()
  for _, compiler in ipairs({ "no-such-cc", "cc --no-such-option" }) do
    vim.env.CC = compiler
    vim.cmd.BriefBuildParser()
  end
  editor.contains("found no C compiler (tried no-such-cc)", messages[1])
  editor.contains("--no-such-option", messages[2])
end

tests["a damaged parser leaves the buffer usable, and can be built again"] = function(editor)
  local library = assert(require("brief.parser").library())
  vim.fn.mkdir(vim.fs.dirname(library), "p")
  vim.fn.writefile({ "not a library" }, library)
  editor.open("contracts/triage.brief")
  editor.same("brief", vim.b.current_syntax)
  editor.build_parser()
  editor.same(true, vim.b.ts_highlight)
end

tests[":checkhealth asks for the parser, and is content once it is built"] = function(editor)
  editor.contains(":BriefBuildParser", health())
  editor.build_parser()
  local report = health()
  editor.contains("OK brief ", report)
  editor.contains("OK indents query", report)
  assert(not report:find("WARNING") and not report:find("ERROR"), report)
end

return tests
