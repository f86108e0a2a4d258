if not vim.b.did_indent then
  vim.b.did_indent = 1
  vim.bo.indentexpr = "v:lua.require'brief.indent'.of_line()"
  vim.bo.indentkeys = "0},0],0),0=|,!^F,o,O"
  vim.b.undo_indent = "setlocal indentexpr< indentkeys<"
end
