-- What a spec does to Neovim, and asks of it.

---@class Editor
local editor = {}

editor.repository = vim.fs.normalize(vim.fs.abspath(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))) .. "/../..")

---The command that starts another Neovim with the plugin.
---@param ... string more arguments
---@return string[]
function editor.command(...)
  local add_plugin = ("lua vim.opt.runtimepath:append(%q)"):format(editor.repository .. "/editors/nvim")
  return { vim.v.progpath, "--headless", "--clean", "-n", "--cmd", add_plugin, ... }
end

---@param expected any
---@param actual any
function editor.same(expected, actual)
  assert(vim.deep_equal(actual, expected), ("expected %s, found %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

---@param part string
---@param text string
function editor.contains(part, text)
  assert(text:find(part, 1, true), ("expected %q in:\n%s"):format(part, text))
end

---Waits until `actual()` gives `expected`. Meanwhile Neovim reads keys, which `vim.wait` would not let it.
---@param expected any
---@param actual fun(): any
function editor.eventually(expected, actual)
  local deadline = vim.uv.now() + 30000
  while not vim.deep_equal(actual(), expected) and vim.uv.now() < deadline do
    coroutine.yield()
  end
  editor.same(expected, actual())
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

---@return string[]
function editor.lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

---Presses keys, written as in a mapping, starting in Normal mode.
---@param keys string
function editor.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

---Collects what the user is told from now on.
---@return string[]
function editor.notifications()
  local messages = {}
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.notify = function(message)
    table.insert(messages, message)
  end
  return messages
end

function editor.build_parser()
  local messages = editor.notifications()
  vim.cmd.BriefBuildParser()
  editor.same({ "brief: built the tree-sitter parser" }, messages)
end

---Puts the cursor at the start of the first `text` in the current buffer.
---@param text string
---@return integer row, integer column counted from zero
function editor.go_to(text)
  for index, line in ipairs(editor.lines()) do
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

return editor
