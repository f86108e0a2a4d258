if vim.g.loaded_brief then
  return
end
vim.g.loaded_brief = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("brief: this plugin needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

vim.filetype.add({ extension = { brief = "brief", briefskill = "briefskill" } })

-- The queries live with the grammar.
vim.opt.runtimepath:append(require("brief.parser").grammar_folder)

vim.api.nvim_create_user_command("BriefBuildParser", function()
  local built, problem = require("brief.parser").build()
  if not built then
    vim.notify("brief: " .. problem, vim.log.levels.ERROR)
    return
  end
  require("brief.buffer").use_parser_everywhere()
  vim.notify("brief: built the tree-sitter parser")
end, { bar = true, desc = "Compile the tree-sitter parser for contracts and interfaces" })

if vim.g.brief_lsp ~= false and vim.g.brief_lsp ~= 0 then
  vim.lsp.enable("brief")
end
