-- Indentation and folds from brackets alone, for when there is no parser or the text does not parse.

local M = {}

---@class brief.LineStart
---@field depth integer how many brackets are open
---@field opener? integer the line of the innermost
---@field in_string boolean

---@type { buffer: integer, tick: integer, starts: brief.LineStart[] }?
local last

---How things stand at the start of each line of the current buffer, and after the last.
---@return brief.LineStart[]
local function line_starts()
  local buffer, tick = vim.api.nvim_get_current_buf(), vim.b.changedtick
  if last and last.buffer == buffer and last.tick == tick then
    return last.starts
  end
  local starts, openers, in_string = { { depth = 0, in_string = false } }, {}, false
  local anchor = 1
  for number, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) do
    -- The indentation of a line that starts in a string is text, so its brackets count from above.
    anchor = in_string and anchor or number
    -- Without escapes, and with one character for the start of a comment.
    local plain = line:gsub("\\.", ""):gsub("//", "\n")
    for mark in plain:gmatch('[][(){}"\n]') do
      if mark == '"' or in_string then
        in_string = in_string ~= (mark == '"')
      elseif mark == "\n" then
        break
      elseif mark:find("[[({]") then
        table.insert(openers, anchor)
      else
        table.remove(openers)
      end
    end
    starts[number + 1] = { depth = #openers, opener = openers[#openers], in_string = in_string }
  end
  last = { buffer = buffer, tick = tick, starts = starts }
  return starts
end

---@param line integer
---@return integer columns or -1 to leave the line alone
function M.indent(line)
  local start = line_starts()[line]
  if start.in_string then
    return -1
  end
  local text = vim.fn.getline(line)
  if not start.opener then
    return text:find("^%s*|") and vim.fn.shiftwidth() or 0
  end
  return vim.fn.indent(start.opener) + (text:find("^%s*[])}]") and 0 or vim.fn.shiftwidth())
end

---@param line integer
---@return string level as 'foldexpr' gives it
function M.fold_level(line)
  local starts = line_starts()
  local before, after = starts[line].depth, starts[line + 1].depth
  return after > before and ">" .. after or tostring(before)
end

return M
