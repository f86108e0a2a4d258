vim.cmd("runtime! ftplugin/brief.lua")
