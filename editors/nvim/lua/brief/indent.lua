-- Indentation from `indents.scm`. Neovim itself has nothing that reads that query.

local brackets = require("brief.brackets")
local parser = require("brief.parser")

local M = {}

---@param root TSNode
---@param row integer
---@return table<string, table<string, true>> captures the names for each node that touches the row
local function captures_on(root, row)
  local query = assert(vim.treesitter.query.get("brief", "indents"))
  local captures = vim.defaulttable(function()
    return {}
  end)
  for id, node in query:iter_captures(root, 0, row, row + 1) do
    captures[node:id()][query.captures[id]] = true
  end
  return captures
end

---@param root TSNode
---@param line integer
---@return integer
local function from_tree(root, line)
  local row, column = line - 1, #vim.fn.getline(line):match("^%s*")
  local captures = captures_on(root, row)
  local first = assert(root:descendant_for_range(row, column, row, column + 1))
  ---@type TSNode?
  local node = first
  local steps_back = captures[first:id()]["indent.branch"] and first:parent()
  while node do
    local names, start_row = captures[node:id()], node:start()
    if start_row < row and names["indent.auto"] then
      return -1
    elseif start_row < row and names["indent.begin"] then
      local is_own_bracket = steps_back and steps_back:equal(node)
      return vim.fn.indent(start_row + 1) + (is_own_bracket and 0 or vim.fn.shiftwidth())
    end
    node = node:parent()
  end
  return 0
end

---For 'indentexpr'.
---@return integer columns or -1 to leave the line alone
function M.of_line()
  local trees = parser.load() and assert(vim.treesitter.get_parser()):parse()
  local root = trees and trees[1]:root()
  -- Half-typed text may get a tree of any shape, while its brackets still say what is meant.
  return root and not root:has_error() and from_tree(root, vim.v.lnum) or brackets.indent(vim.v.lnum)
end

return M
