-- Finds the compiler's fixtures.

---@class grammar.Source
---@field title string where it comes from
---@field extension string
---@field text string

local M = {}

---@param path string
---@return string
function M.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

---@param name string
---@return string?
local function extension_of(name)
  return name:match("%.(brief)$") or name:match("%.(briefskill)$")
end

---The files of a suite in the format of `tests/check/README.md`, less their lines of carets.
---@param suite string
---@param name string
---@return grammar.Source[]
local function suite_sources(suite, name)
  local sources, case = {}, "shared files"
  ---@type grammar.Source?
  local source
  for line in suite:gmatch("[^\n]*\n?") do
    local title, file = line:match("^=== (.-)%s*$"), line:match("^%-%-%- (.-)%s*$")
    if title then
      case, source = title:gsub(" => [^>]*$", ""), nil
    elseif file then
      -- The formatter's suites follow a file with its `formatted` text.
      local extension = file == "formatted" and source and source.extension or extension_of(file)
      local origin = ("%s: %s: %s"):format(name, case, vim.fs.basename(file))
      source = extension and { title = origin, extension = extension, text = "" } or nil
      sources[#sources + 1] = source
    elseif source and not line:match("^ *%^") then
      source.text = source.text .. line
    end
  end
  return sources
end

---The inputs of a tree-sitter corpus. Its name, as in `lines.brief.corpus`, says which kind they are.
---@param corpus string
---@param name string
---@return grammar.Source[]
local function corpus_sources(corpus, name)
  local sources, extension = {}, assert(extension_of((name:gsub("%.corpus$", ""))))
  for case, text in corpus:gmatch("===\n([^\n]+)\n.-===\n(.-)\n%-%-%-+\n") do
    table.insert(sources, { title = ("%s: %s"):format(name, case), extension = extension, text = text })
  end
  return sources
end

---Every contract and interface under a folder, whether it is a file or a part of a suite.
---@param folder string
---@return grammar.Source[]
function M.under(folder)
  local sources = {}
  for name, kind in vim.fs.dir(folder, { depth = math.huge }) do
    local path, extension = vim.fs.joinpath(folder, name), extension_of(name)
    if kind == "file" and extension then
      table.insert(sources, { title = name, extension = extension, text = M.read(path) })
    elseif kind == "file" and vim.endswith(name, ".txt") then
      vim.list_extend(sources, suite_sources(M.read(path), name))
    elseif kind == "file" and vim.endswith(name, ".corpus") then
      vim.list_extend(sources, corpus_sources(M.read(path), name))
    end
  end
  return sources
end

return M
