vim.cmd("runtime! indent/brief.lua")
