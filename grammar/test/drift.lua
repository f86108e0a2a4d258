-- Fails where the compiler and the tree-sitter grammar read a fixture differently.
-- Usage, from the repository's root: nvim --clean -l grammar/test/drift.lua BRIEF PARSER FOLDER...

local sources = dofile("grammar/test/sources.lua")

-- Parts of the messages of E000 and E001 for which the tree must still be clean, with the reasons.
local NOT_GRAMMAR = {
  ["does not fit in 64 bits"] = "a number of any size is one token",
  ["cannot be indexed"] = "only the compiler minds whether two values touch",
  ["touches the value before it"] = "only the compiler minds whether two values touch",
  ["there is already a function"] = "names are compared after parsing",
  ["a function states its result"] = "whether an interface is strict is decided after parsing",
  ["or a declaration, found `interface`"] = "one grammar serves both kinds of file",
}

-- The compiler knows these by their text, and does not list them as keywords.
local FIXED_NAMES = { "Err", "Ok", "TaskBrief", "result" }

local LINE_ENDS = { LF = "\n", CRLF = "\r\n", CR = "\r" }

local brief, parser, folders = arg[1], arg[2], vim.list_slice(arg, 3)
assert(vim.treesitter.language.add("brief", { path = parser }))

---@class grammar.Reading
---@field rejected boolean
---@field excused? boolean whether it has a fault in `NOT_GRAMMAR`, which may hide its tasks
---@field tasks string[] each as its name and its number of steps

local problems = {}
local unused_exceptions = vim.deepcopy(NOT_GRAMMAR)

---@param message string
---@return boolean
local function is_excused(message)
  for part in pairs(NOT_GRAMMAR) do
    if message:find(part, 1, true) then
      unused_exceptions[part] = nil
      return true
    end
  end
  return false
end

---@param texts { extension: string, text: string }[]
---@return grammar.Reading[]
local function compiler_readings(texts)
  local scratch = vim.fn.tempname()
  local readings, by_file = {}, {}
  for index, source in ipairs(texts) do
    -- A folder each, so that none is taken for another's interface.
    local name = ("%d/source.%s"):format(index, source.extension)
    vim.fn.mkdir(vim.fs.joinpath(scratch, tostring(index)), "p")
    local file = assert(io.open(vim.fs.joinpath(scratch, name), "wb"))
    file:write(source.text)
    file:close()
    readings[index] = { rejected = false, tasks = {} }
    by_file[name] = readings[index]
  end
  local report = vim.json.decode(vim.system({ brief, "check", "--report", "." }, { cwd = scratch }):wait().stdout or "")
  assert(#report.files == #texts, ("the compiler read %d of %d files"):format(#report.files, #texts))
  for _, diagnostic in ipairs(report.diagnostics) do
    if diagnostic.code == "E000" or diagnostic.code == "E001" then
      by_file[diagnostic.file][is_excused(diagnostic.message) and "excused" or "rejected"] = true
    end
  end
  for _, task in ipairs(report.tasks) do
    table.insert(by_file[task.file].tasks, ("%s/%d"):format(task.name, task.steps))
  end
  return readings
end

---@param node TSNode
---@param kind string
---@return TSNode[]
local function children(node, kind)
  return vim.tbl_filter(function(child)
    return child:type() == kind
  end, node:named_children())
end

---@param text string
---@return grammar.Reading
local function grammar_reading(text)
  local root = assert(vim.treesitter.get_string_parser(text, "brief"):parse())[1]:root()
  if root:has_error() then
    return { rejected = true, tasks = {} }
  end
  local tasks = vim.tbl_map(function(task)
    local name = vim.treesitter.get_node_text(task:field("name")[1], text)
    return ("%s/%d"):format(name, #children(children(task, "task_body")[1], "step"))
  end, children(root, "task"))
  return { rejected = false, tasks = tasks }
end

---@param compiler grammar.Reading
---@param grammar grammar.Reading
---@return string?
local function difference(compiler, grammar)
  if compiler.rejected ~= grammar.rejected then
    return compiler.rejected and "only the compiler rejects it" or "only tree-sitter rejects it"
  elseif not (compiler.rejected or compiler.excused) and not vim.deep_equal(compiler.tasks, grammar.tasks) then
    local message = "the compiler finds the tasks %s, and tree-sitter %s"
    return message:format(vim.inspect(compiler.tasks), vim.inspect(grammar.tasks))
  end
end

local function compare_keywords()
  local listed = assert(sources.read("crates/brief-syntax/src/kind.rs"):match("\nkinds! {.-keywords (%b{})"))
  local unmatched = {}
  for keyword in vim.iter({ FIXED_NAMES, vim.iter(listed:gmatch('"(%a+)"')):totable() }):flatten() do
    unmatched[keyword] = true
  end
  for _, node in ipairs(vim.json.decode(sources.read("grammar/src/node-types.json"))) do
    if not node.named and node.type:match("^%a+$") then
      if not unmatched[node.type] then
        table.insert(problems, ("only tree-sitter has the keyword `%s`"):format(node.type))
      end
      unmatched[node.type] = nil
    end
  end
  for keyword in vim.spairs(unmatched) do
    table.insert(problems, ("only the compiler has the keyword `%s`"):format(keyword))
  end
end

local function compare_fixtures()
  local texts = {}
  for _, folder in ipairs(folders) do
    local found = sources.under(folder)
    assert(#found > 0, folder .. " holds no contract or interface")
    io.write(("%4d sources in %s\n"):format(#found, folder))
    for _, source in ipairs(found) do
      for name, line_end in vim.spairs(LINE_ENDS) do
        local text = source.text:gsub("\r?\n", line_end)
        table.insert(texts, vim.tbl_extend("force", source, { text = text, line_ends = name }))
      end
    end
  end
  local rejected = 0
  for index, compiler in ipairs(compiler_readings(texts)) do
    local source = texts[index]
    local problem = difference(compiler, grammar_reading(source.text))
    if problem then
      table.insert(problems, ("%s (%s): %s"):format(source.title, source.line_ends, problem))
    end
    rejected = rejected + (compiler.rejected and 1 or 0)
  end
  for part in vim.spairs(unused_exceptions) do
    table.insert(problems, ("no fixture needs the exception for %q"):format(part))
  end
  io.write(("%d texts with their three line ends, %d of them syntax errors\n"):format(#texts, rejected))
end

compare_keywords()
compare_fixtures()
for _, problem in ipairs(problems) do
  io.write("FAIL  ", problem, "\n")
end
io.write(("%d differences\n"):format(#problems))
os.exit(#problems == 0 and 0 or 1)
