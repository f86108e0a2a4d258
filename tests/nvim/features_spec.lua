local tests = {}

---The trimmed lines of a file that hold `text`, as Neovim has them now.
---@param name string
---@param text string
---@return string[]
local function lines_with(name, text)
  local buffer = vim.fn.bufadd(name)
  vim.fn.bufload(buffer)
  local lines = vim.tbl_filter(function(line)
    return line:find(text, 1, true) ~= nil
  end, vim.api.nvim_buf_get_lines(buffer, 0, -1, true))
  return vim.tbl_map(vim.trim, lines)
end

tests["completion offers a skill's functions, and inserts the one that is accepted"] = function(editor)
  local contract = editor.open("contracts/triage.brief")
  local client = vim.lsp.get_clients({ bufnr = contract })[1]
  vim.lsp.completion.enable(true, client.id, contract)
  vim.o.completeopt = "menuone,noselect"
  editor.go_to("perform Chat.post")

  vim.api.nvim_input("operform Tracker.<C-X><C-O>")
  editor.eventually(1, vim.fn.pumvisible)
  local position = vim.fn.indexof(vim.fn.complete_info({ "items" }).items, [[v:val.abbr =~# '^close_issue\>']])
  assert(position >= 0, "`close_issue` is not in " .. vim.inspect(vim.fn.complete_info({ "items" })))

  vim.api.nvim_input(("<C-N>"):rep(position + 1) .. "<C-Y>")
  editor.eventually(0, vim.fn.pumvisible)
  local line = vim.api.nvim_get_current_line()
  assert(line:find("^        perform Tracker%.close_issue%f[^%w_]") and not line:find("$", 1, true), line)
end

tests["renaming a function at a call changes its interface and its pattern"] = function(editor)
  editor.open("contracts/triage.brief")
  editor.go_to('close_issue("acme')
  vim.lsp.buf.rename("archive_issue")
  editor.eventually({
    'Tracker.archive_issue(repo = "acme/ledger")',
    'perform Tracker.archive_issue("acme/ledger", issue.number, reason: "stale")?;',
  }, function()
    return lines_with("contracts/triage.brief", "archive_issue")
  end)
  editor.same(
    { "fn archive_issue(repo: @github-repo String, number: Int, reason: String?) -> Result<Unit>" },
    lines_with("skills/Tracker.briefskill", "archive_issue")
  )
end

tests["renaming a task changes the spec"] = function(editor)
  editor.open("contracts/triage.brief")
  editor.go_to("CloseStale")
  vim.lsp.buf.rename("CloseIdle")
  editor.eventually({ "task CloseIdle : TaskBrief uses [Tracker, Chat] {" }, function()
    return lines_with("contracts/triage.brief", "task ")
  end)
  editor.same(
    { "- Contract: `contracts/triage.brief#CloseIdle`" },
    lines_with(".project_wiki/PROJECT_SPEC.md", "Contract:")
  )
end

tests["formatting repairs spoiled indentation"] = function(editor)
  editor.open("contracts/triage.brief")
  editor.replace("    step Close", "step Close")
  editor.replace("perform Chat", "\t  perform Chat")
  vim.lsp.buf.format({ timeout_ms = 30000 })
  editor.go_to("step Close")
  editor.same("    step Close {", vim.api.nvim_get_current_line())
  editor.go_to("perform Chat")
  editor.same('        perform Chat.post("#triage", issue.title)?;', vim.api.nvim_get_current_line())
end

return tests
