-- Fails where the compiler and the tree-sitter grammar read a fixture differently.
-- Usage, from the repository's root: nvim --clean -l grammar/test/drift.lua BRIEF PARSER FOLDER...

local sources = dofile("grammar/test/sources.lua")

-- What gets E000 or E001 from the compiler, and yet has a clean tree, with the reason.
local ONLY_THE_COMPILER_REJECTS = {
  ["interfaces.txt: a strict function states its result: Mail.briefskill"] = "strictness is a rule of the checker",
  ["syntax.txt: a number too large: task.brief"] = "the size of a number is not grammar",
  ["syntax.txt: a repeated function in an effect: task.brief"] = "a repeated name is not grammar",
  ["syntax.txt: an interface is not a contract: task.brief"] = "one grammar serves both kinds of file",
}

-- The compiler knows these by their text, and does not list them as keywords.
local FIXED_NAMES = { "Err", "Ok", "TaskBrief", "result" }

local LINE_ENDS = { LF = "\n", CRLF = "\r\n", CR = "\r" }

local brief, parser, folders = arg[1], arg[2], vim.list_slice(arg, 3)
assert(vim.treesitter.language.add("brief", { path = parser }))

---@class grammar.Reading
---@field rejected boolean
---@field tasks string[] each as its name and its number of steps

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
      by_file[diagnostic.file].rejected = true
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
---@param excused boolean
---@return string?
local function difference(compiler, grammar, excused)
  if excused then
    return (grammar.rejected or not compiler.rejected) and "it no longer needs its exception" or nil
  elseif compiler.rejected ~= grammar.rejected then
    return compiler.rejected and "only the compiler rejects it" or "only tree-sitter rejects it"
  elseif not compiler.rejected and not vim.deep_equal(compiler.tasks, grammar.tasks) then
    local message = "the compiler finds the tasks %s, and tree-sitter %s"
    return message:format(vim.inspect(compiler.tasks), vim.inspect(grammar.tasks))
  end
end

local problems = {}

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
  local texts, unused = {}, vim.deepcopy(ONLY_THE_COMPILER_REJECTS)
  for _, folder in ipairs(folders) do
    local found = sources.under(folder)
    assert(#found > 0, folder .. " holds no contract or interface")
    io.write(("%4d sources in %s\n"):format(#found, folder))
    for _, source in ipairs(found) do
      unused[source.title] = nil
      for name, line_end in vim.spairs(LINE_ENDS) do
        local text = source.text:gsub("\r?\n", line_end)
        table.insert(texts, vim.tbl_extend("force", source, { text = text, line_ends = name }))
      end
    end
  end
  for title in vim.spairs(unused) do
    table.insert(problems, title .. ": there is no such fixture to make an exception for")
  end
  local rejected = 0
  for index, compiler in ipairs(compiler_readings(texts)) do
    local source = texts[index]
    local problem = difference(compiler, grammar_reading(source.text), ONLY_THE_COMPILER_REJECTS[source.title] ~= nil)
    if problem then
      table.insert(problems, ("%s (%s): %s"):format(source.title, source.line_ends, problem))
    end
    rejected = rejected + (compiler.rejected and 1 or 0)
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
