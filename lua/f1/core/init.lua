-- Loads the Rust library, and waits for its tasks.
local async = require("f1.core.async")
local build = require("f1.core.build")
local notify = require("f1.core.notify")

local M = {}

-- A task is polled often at first, since most end within milliseconds, and then less and less.
local POLL_MS = { least = 1, most = 20 }
local QUIT_PATIENCE_MS = 3000

---Work on a Rust thread.
---@class f1.Task
---@field poll fun(self: f1.Task): boolean?, any true and the result, false and the error, or nil
---@field cancel fun(self: f1.Task)

---Tasks that are cancelled together, those yet to come included.
---@class f1.Tasks
---@field cancelled? boolean

---@type table? the functions of src/lua.rs
local library
---@type table<f1.Task, f1.Tasks>
local running = {}
---@type function[]
local quit_hooks = {}
local building = false
---@type string? the library's path
M.loaded_from = nil

---@return table? library
---@return string? problem the cause and the fix
function M.load()
  if library then
    return library
  end
  local path = build.library()
  if not vim.uv.fs_stat(path) then
    local cause = #build.libraries() > 0 and "is older than the plugin" or "is not built yet"
    return nil, ("The library %s. Run `:F1 build`."):format(cause)
  end
  local open, err = package.loadlib(path, "luaopen_f1_core")
  if not open then
    return nil, ("The library won't load: %s. Run `:F1 build`."):format(err)
  end
  library, M.loaded_from = open(), path
  return library
end

---The library, or an error that says how to get it.
---@return table
function M.lib()
  local loaded, problem = M.load()
  return loaded or error(problem, 0)
end

---Waits for a task, and returns its result or raises its error.
---@param task f1.Task
---@param group? f1.Tasks
---@return any
function M.await(task, group)
  running[task] = group or {}
  if running[task].cancelled then
    task:cancel()
  end
  local started = async.now()
  local ok, result = task:poll()
  while ok == nil do
    async.sleep(math.min(POLL_MS.least + math.floor((async.now() - started) / 25), POLL_MS.most))
    ok, result = task:poll()
  end
  running[task] = nil
  if not ok then
    error(result, 0)
  end
  return result
end

---@param group f1.Tasks
function M.cancel(group)
  group.cancelled = true
  for task, owner in pairs(running) do
    if owner == group then
      task:cancel()
    end
  end
end

---Runs `hook` when Neovim quits, which then waits for the tasks that it starts.
---@param hook function
function M.on_quit(hook)
  table.insert(quit_hooks, hook)
end

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("f1.core", {}),
  callback = function()
    -- Quitting would orphan their processes.
    for _, group in pairs(running) do
      M.cancel(group)
    end
    for _, hook in ipairs(quit_hooks) do
      async.run(hook)
    end
    vim.wait(QUIT_PATIENCE_MS, function()
      return next(running) == nil
    end, 1)
  end,
})

---Builds the library with its progress on the command line.
---@return boolean built
function M.build()
  if building then
    notify.info("The library is being built.")
    return false
  end
  building = true
  local err = async.await(function(done)
    build.run(function(line)
      vim.api.nvim_echo({ { ("F1: " .. line):sub(1, vim.v.echospace) } }, false, {})
    end, done)
  end)
  building = false
  if err then
    notify.error("%s", err)
  else
    notify.info("The library is built.%s", library and " Restart Neovim to use it." or "")
  end
  return not err
end

---Loads the library, and offers to build it when that fails.
---@return boolean loaded
function M.ensure()
  local _, problem = M.load()
  if not problem then
    return true
  end
  local choice = not building
    and #vim.api.nvim_list_uis() > 0
    and async.await(function(done)
      vim.ui.select(
        { "Get it now (a download, or a build of about two minutes)", "Not now" },
        { prompt = "F1: " .. problem },
        function(_, index)
          done(index)
        end
      )
    end)
  if choice ~= 1 then
    notify.error("%s", building and "The library is being built." or problem)
    return false
  end
  return M.build() and M.lib() ~= nil
end

---@param kind "cache"|"state"
---@return string folder F1's own, inside Neovim's
function M.dir(kind)
  return vim.fs.joinpath(vim.fn.stdpath(kind) --[[@as string]], "f1")
end

return M
