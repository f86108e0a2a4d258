-- Finds and starts the language server.

local M = {}

M.ADVICE = "Put `brief` on your PATH, or set `vim.g.brief_server_path` to where it is."

---The user's own `cmd` wins over the setting.
---@return string[]
function M.command()
  local cmd = vim.lsp.config.brief.cmd
  if type(cmd) == "table" then
    return cmd
  end
  local path = vim.g.brief_server_path or "brief"
  return { vim.startswith(path, "~") and vim.fs.normalize(path) or path, "lsp" }
end

---@return string? problem why the server cannot start
function M.problem()
  local program = M.command()[1]
  return vim.fn.executable(program) == 0 and ("cannot find the program `%s`."):format(program) or nil
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig not given by the first releases of Neovim 0.11
---@return vim.lsp.rpc.PublicClient
function M.start(dispatchers, config)
  return vim.lsp.rpc.start(M.command(), dispatchers, config and { cwd = config.cmd_cwd, env = config.cmd_env })
end

---Most Markdown has nothing to do with `brief`, so its readers are not told that it is missing.
---@param buffer integer
---@return boolean
local function misses_server(buffer)
  return vim.bo[buffer].filetype ~= "markdown" or vim.fs.root(buffer, { "brief.toml", ".project_wiki" }) ~= nil
end

---Calls `start` with the buffer's project, or with nil for a lone file, if the server can run.
---@param buffer integer
---@param start fun(root?: string)
function M.find_root(buffer, start)
  local config = assert(vim.lsp.config.brief, "lsp/brief.lua is not on 'runtimepath'")
  local starts_otherwise = type(config.cmd) == "function" and config.cmd ~= M.start
  local problem = not starts_otherwise and M.problem()
  if not problem then
    start(vim.fs.root(buffer, config.root_markers))
  elseif misses_server(buffer) then
    vim.notify_once(("brief: %s %s"):format(problem, M.ADVICE), vim.log.levels.WARN)
  end
end

return M
