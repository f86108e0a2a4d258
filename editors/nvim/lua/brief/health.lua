local parser = require("brief.parser")
local server = require("brief.server")

local M = {}

local function check_server()
  vim.health.start("Language server")
  local problem = server.problem()
  if problem then
    vim.health.error(problem, server.ADVICE)
    return
  end
  local program = vim.fn.exepath(server.command()[1])
  local ran, result = pcall(function()
    return vim.system({ program, "--version" }, { text = true, timeout = 5000 }):wait()
  end)
  if ran and result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), program))
  else
    vim.health.error(("`%s --version` failed: %s"):format(program, ran and result.stderr or result), server.ADVICE)
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "brief" })) do
    vim.health.info("running for " .. (client.root_dir or "files outside a project"))
  end
end

local function check_parser()
  vim.health.start("Tree-sitter")
  local loaded, problem = parser.load()
  if not loaded then
    vim.health.warn(tostring(problem), "Run :BriefBuildParser. Until then, highlighting is basic.")
    local compiler, no_compiler = parser.compiler()
    if not compiler then
      vim.health.warn(tostring(no_compiler))
    end
    return
  end
  vim.health.ok("parser " .. parser.library())
  for _, name in ipairs({ "highlights", "folds", "indents" }) do
    local parsed, query = pcall(vim.treesitter.query.get, "brief", name)
    if parsed and query then
      vim.health.ok(name .. " query")
    else
      vim.health.error(("%s query: %s"):format(name, query or "not on 'runtimepath'"))
    end
  end
end

function M.check()
  check_server()
  check_parser()
end

return M
