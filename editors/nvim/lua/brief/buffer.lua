-- Sets up a buffer that holds a contract or an interface.

local parser = require("brief.parser")

local M = {}

function M.set_up()
  vim.bo.commentstring = "// %s"
  vim.bo.comments = ":///,://"
  vim.opt_local.formatoptions:remove("t")
  vim.opt_local.formatoptions:append("croql")
  vim.opt_local.iskeyword:append("-")
  vim.bo.expandtab = true
  vim.bo.shiftwidth = 4
  vim.bo.softtabstop = -1
  vim.wo[0][0].foldexpr = "v:lua.require'brief.buffer'.fold_level()"
  if parser.load() then
    vim.treesitter.start()
  end
  vim.b.undo_ftplugin = "call v:lua.vim.treesitter.stop()"
    .. " | setlocal commentstring< comments< formatoptions< iskeyword< expandtab< shiftwidth< softtabstop< foldexpr<"
end

---For 'foldexpr'.
---@return string
function M.fold_level()
  return parser.load() and vim.treesitter.foldexpr() or require("brief.brackets").fold_level(vim.v.lnum)
end

---Gives the buffers that are already open a parser that has just been built.
function M.use_parser_everywhere()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.list_contains({ "brief", "briefskill" }, vim.bo[buffer].filetype) then
      vim.treesitter.start(buffer)
      for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
        -- Setting the option, even to its own value, works the folds out again.
        vim.wo[window][0].foldmethod = vim.wo[window].foldmethod
      end
    end
  end
end

return M
