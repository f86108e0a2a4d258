if not vim.b.did_ftplugin then
  vim.b.did_ftplugin = 1
  require("brief.buffer").set_up()
end
