vim.cmd("runtime! syntax/brief.lua")
