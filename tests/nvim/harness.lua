-- Runs each test of each `*_spec.lua` in a Neovim of its own, which starts as a user's would: with the
-- plugin on 'runtimepath', no parser built, and a fresh copy of the example project.
-- Start it through `tests/nvim/run`.

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local editor = dofile(here .. "/editor.lua")
local only = arg[1] or "*"

-- A test is a coroutine, so that Neovim is free between its steps.
local START_TEST = [[
  local here, spec, name = ...
  _G.test = coroutine.create(function()
    dofile(spec)[name](dofile(here .. "/editor.lua"))
  end)
]]

local RESUME_TEST = [[
  local ok, problem = coroutine.resume(test)
  if not ok then
    return debug.traceback(test, tostring(problem))
  end
  -- An error in a callback or an expression option is only shown, and would fail nothing.
  return coroutine.status(test) == "dead" and vim.v.errmsg
]]

---@param spec string
---@param name string
---@return string problem empty if the test passed
local function run(spec, name)
  local project = vim.fn.tempname()
  local copied = vim.system({ "cp", "-R", editor.repository .. "/examples/triage", project }):wait()
  assert(copied.code == 0, "cannot copy the example")
  local neovim = vim.fn.jobstart(
    editor.command("--embed"),
    { rpc = true, cwd = project, env = { XDG_DATA_HOME = vim.fn.tempname() } }
  )
  -- A request blocks all but the timers of libuv, and a Neovim that waits for a key never answers it.
  local process, watchdog = vim.fn.jobpid(neovim), assert(vim.uv.new_timer())
  watchdog:start(90000, 0, function()
    vim.uv.kill(process, "sigkill")
  end)
  local _, problem = pcall(function()
    vim.rpcrequest(neovim, "nvim_exec_lua", START_TEST, { here, spec, name })
    local outcome
    repeat
      vim.wait(10)
      outcome = vim.rpcrequest(neovim, "nvim_exec_lua", RESUME_TEST, {})
    until outcome
    return outcome
  end)
  watchdog:close()
  vim.fn.jobstop(neovim)
  return tostring(problem)
end

local passed, failed = 0, 0
for _, spec in ipairs(vim.fn.glob(("%s/%s_spec.lua"):format(here, only), false, true)) do
  for name in vim.spairs(dofile(spec)) do
    local problem = run(spec, name)
    local ok = problem == ""
    io.write(ok and "ok    " or "FAIL  ", name, ok and "" or "\n" .. problem, "\n")
    passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
  end
end
io.write(("%d passed, %d failed\n"):format(passed, failed))
vim.cmd.cquit({ count = (failed == 0 and passed > 0) and 0 or 1 })
