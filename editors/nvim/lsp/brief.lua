local server = require("brief.server")

---@type vim.lsp.Config
return {
  -- As functions, these read the settings late, and keep Neovim from failing on each Markdown file
  -- when the program is missing.
  cmd = server.start,
  root_dir = server.find_root,
  filetypes = { "brief", "briefskill", "markdown" },
  root_markers = { "brief.toml", ".git" },
}
