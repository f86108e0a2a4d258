local tests = {}

local TYPED = {
  "task A : TaskBrief {",
  '    goal = "a { b" // c (',
  "    step S {",
  "        perform Chat.post(",
  "            [",
  "                1,",
  "            ],",
  "        )?",
  "    }",
  "}",
}

local CONTINUED = {
  "sealed type Verdict =",
  "    | Accepted",
  "    // Try again later.",
  "    | Pending",
  "task A : TaskBrief",
  "{",
  "    goal =",
  '        "a"',
  "    step S {",
  "        let ready = first",
  "            && second",
  "            && third",
  "        let title =",
  "            issue",
  "                .title",
  "        @once",
  "        let done = true",
  "    }",
  "}",
}

---Spoils the indentation of the current buffer, and expects `=` to bring it back.
---@param editor Editor
local function restores(editor)
  local lines = editor.lines()
  -- The tour's one line that starts inside a string must not move.
  vim.cmd([[silent vglobal/^lines"\|^$/substitute/^\s*/ /]])
  assert(not vim.deep_equal(lines, editor.lines()), "nothing was spoiled")
  editor.press("gg=G")
  editor.same(lines, editor.lines())
end

for way, has_parser in pairs({ ["with the parser"] = true, ["without the parser"] = false }) do
  ---@param editor Editor
  local function prepare(editor)
    if has_parser then
      editor.build_parser()
    end
  end

  tests["`=` restores the indentation of every form, " .. way] = function(editor)
    prepare(editor)
    assert(vim.uv.fs_copyfile(editor.repository .. "/tests/syntax/tour.brief", "tour.brief"))
    for _, name in ipairs({ "tour.brief", "contracts/triage.brief", "skills/Tracker.briefskill" }) do
      editor.open(name)
      restores(editor)
    end
  end

  tests["lines are indented as they are typed, " .. way] = function(editor)
    prepare(editor)
    editor.open("new.brief")
    editor.press("i" .. table.concat(vim.tbl_map(vim.trim, TYPED), "<CR>") .. "<Esc>")
    editor.same(TYPED, editor.lines())
    editor.go_to(")?")
    editor.press("olet a = 1<Esc>")
    editor.same("        let a = 1", vim.api.nvim_get_current_line())
  end
end

tests["the query indents what goes on over lines with no bracket"] = function(editor)
  editor.build_parser()
  editor.open("new.brief")
  vim.api.nvim_buf_set_lines(0, 0, -1, true, CONTINUED)
  restores(editor)
end

return tests
