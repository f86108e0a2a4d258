-- Runs each `*_spec.lua` in this Neovim, against a fresh copy of the example project.
-- Start it through `tests/nvim/run`.

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local repository = vim.fs.dirname(vim.fs.dirname(here))

vim.filetype.add({ extension = { brief = "brief", briefskill = "briefskill" } })
vim.lsp.config("brief", {
  cmd = { "brief", "lsp" },
  filetypes = { "brief", "briefskill", "markdown" },
  root_markers = { "brief.toml" },
})
vim.lsp.enable("brief")

local editor = {}

---Waits until `actual()` gives `expected`.
---@param expected any
---@param actual fun(): any
function editor.eventually(expected, actual)
  local met = vim.wait(30000, function()
    return vim.deep_equal(actual(), expected)
  end, 10)
  assert(met, ("expected %s, found %s"):format(vim.inspect(expected), vim.inspect(actual())))
end

---Opens a file of the project, and waits for the server to attach.
---@param name string
---@return integer buffer
function editor.open(name)
  vim.cmd.edit(name)
  local buffer = vim.api.nvim_get_current_buf()
  editor.eventually(1, function()
    return #vim.lsp.get_clients({ bufnr = buffer, name = "brief" })
  end)
  return buffer
end

---Puts the cursor at the start of the first `text` in the current buffer.
---@param text string
---@return integer row, integer column counted from zero
function editor.go_to(text)
  for index, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = line:find(text, 1, true)
    if start then
      vim.api.nvim_win_set_cursor(0, { index, start - 1 })
      return index - 1, start - 1
    end
  end
  error("the buffer has no " .. text)
end

---Edits the current buffer without saving it.
---@param old string
---@param new string
function editor.replace(old, new)
  local row, column = editor.go_to(old)
  vim.api.nvim_buf_set_text(0, row, column, row, column + #old, vim.split(new, "\n"))
end

---Waits until a buffer's diagnostics are these, each as its code and the text that it underlines.
---@param buffer integer
---@param expected string[]
function editor.shows(buffer, expected)
  editor.eventually(expected, function()
    return vim.tbl_map(function(it)
      local found, text = pcall(vim.api.nvim_buf_get_text, buffer, it.lnum, it.col, it.end_lnum, it.end_col, {})
      return it.code .. " " .. (found and table.concat(text, "\n") or "?")
    end, vim.diagnostic.get(buffer))
  end)
end

local passed, failed = 0, 0
for _, spec in ipairs(vim.fn.glob(here .. "/*_spec.lua", false, true)) do
  for name, test in vim.spairs(dofile(spec)) do
    local project = vim.fn.tempname()
    assert(vim.system({ "cp", "-R", repository .. "/examples/triage", project }):wait().code == 0, "cannot copy the example")
    vim.fn.chdir(project)
    local ok, problem = xpcall(test, debug.traceback, editor)
    io.write(ok and "ok    " or "FAIL  ", name, ok and "" or "\n" .. problem, "\n")
    passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
    vim.cmd("silent %bwipeout!")
  end
end
io.write(("%d passed, %d failed\n"):format(passed, failed))
vim.cmd.cquit({ count = (failed == 0 and passed > 0) and 0 or 1 })
