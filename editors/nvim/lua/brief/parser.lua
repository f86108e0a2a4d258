-- Builds and loads the tree-sitter parser.

local M = {}

-- The plugin's folder may be a link into the repository.
local this_file = assert(vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))
M.grammar_folder = vim.fs.normalize(vim.fs.dirname(this_file) .. "/../../../../grammar")

local SOURCES = { M.grammar_folder .. "/src/parser.c", M.grammar_folder .. "/src/scanner.c" }

local loaded = false

---@type string?
local library

---Where the parser is built to. It is named after its sources, so that an update to the plugin
---never pairs new queries with an old parser.
---@return string? path, string? problem
function M.library()
  if not library then
    local texts = {}
    for _, source in ipairs(SOURCES) do
      local file = io.open(source, "rb")
      if not file then
        return nil, ("there is no %s; the plugin needs the whole repository"):format(source)
      end
      table.insert(texts, file:read("*a"))
      file:close()
    end
    library = ("%s/brief/parser-%s.so"):format(vim.fn.stdpath("data"), vim.fn.sha256(table.concat(texts)):sub(1, 16))
  end
  return library
end

---@return string[]? command, string? problem
function M.compiler()
  local chosen = vim.trim(vim.env.CC or "")
  local candidates = chosen ~= "" and { chosen } or { "cc", "gcc", "clang" }
  for _, candidate in ipairs(candidates) do
    local command = vim.split(candidate, "%s+")
    if vim.fn.executable(command[1]) == 1 then
      return command
    end
  end
  return nil, ("found no C compiler (tried %s); install one, or set $CC"):format(table.concat(candidates, ", "))
end

---@return boolean loaded, string? problem
function M.load()
  if loaded then
    return true
  end
  local path, problem = M.library()
  if not path then
    return false, problem
  elseif not vim.uv.fs_stat(path) then
    return false, "the parser is not built for this version of the grammar"
  end
  local ran, added, failure = pcall(vim.treesitter.language.add, "brief", { path = path })
  if not (ran and added) then
    return false, failure or tostring(added)
  end
  vim.treesitter.language.register("brief", "briefskill")
  loaded = true
  return true
end

---Compiles the parser and loads it.
---@return boolean built, string? problem
function M.build()
  local path, no_sources = M.library()
  local command, no_compiler = M.compiler()
  if not (path and command) then
    return false, no_sources or no_compiler
  end
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  -- Writing over a library in place would crash each Neovim that has it loaded.
  local draft = ("%s.%d"):format(path, vim.uv.os_getpid())
  vim.list_extend(
    command,
    { "-shared", "-fPIC", "-O2", "-I", M.grammar_folder .. "/src", "-o", draft, unpack(SOURCES) }
  )
  local result = vim.system(command, { text = true }):wait()
  if result.code ~= 0 then
    return false, ("`%s` failed with status %d\n%s"):format(command[1], result.code, result.stderr)
  end
  local moved, problem = vim.uv.fs_rename(draft, path)
  if not moved then
    return false, problem
  end
  return M.load()
end

return M
