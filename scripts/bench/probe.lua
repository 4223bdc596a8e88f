-- Runs inside the Neovim that is being measured.
local M = {}

function M.now()
  return vim.uv.hrtime() / 1e6
end

-- The main loop is busy from the end of one poll to the start of the next.
local longest, woke = 0, nil
vim.uv.new_check():start(function()
  woke = M.now()
end)
vim.uv.new_prepare():start(function()
  longest, woke = math.max(longest, woke and M.now() - woke or 0), nil
end)

-- The longest that the main loop was held since the last call.
function M.stall()
  local result = longest
  longest = 0
  return result
end

-- Runs a command, and returns the time until each of the conditions (Lua expressions) first held.
function M.time(command, conditions)
  local tests, times = {}, {}
  for index, condition in ipairs(conditions) do
    tests[index] = assert(loadstring("local session = ... return " .. condition))
  end
  M.stall()
  local started = M.now()
  vim.cmd(command)
  local finished = vim.wait(120000, function()
    local sessions = require("f1").sessions()
    for index, test in ipairs(tests) do
      times[index] = times[index] or (test(sessions[#sessions] or {}) and M.now() - started) or nil
    end
    return vim.tbl_count(times) == #tests
  end, 1)
  assert(finished, command .. " never finished")
  vim.wait(20)
  return { times = times, stall = M.stall() }
end

-- When the prompt was submitted, and when each pattern first showed in the terminal.
function M.watch_priming(patterns)
  local marks = {}
  M.marks = marks
  -- F1 presses Enter with the one, and sidekick.nvim with the other.
  for module, name in pairs({ [vim.fn] = "chansend", [vim.api] = "nvim_put" }) do
    local send = module[name]
    module[name] = function(...)
      local is_enter = vim.list_contains(vim.iter({ ... }):flatten():totable(), "\r")
      marks.submitted = marks.submitted or (is_enter and M.now()) or nil
      return send(...)
    end
  end
  vim.api.nvim_create_autocmd("TermRequest", {
    callback = function(event)
      marks.takes_input = marks.takes_input or (event.data.sequence:find("7501;state=idle") and M.now()) or nil
    end,
  })
  vim.api.nvim_create_autocmd("TermOpen", {
    callback = function(event)
      vim.api.nvim_buf_attach(event.buf, false, {
        on_lines = function()
          local screen = table.concat(vim.api.nvim_buf_get_lines(event.buf, 0, -1, false), "\n")
          for name, pattern in pairs(patterns) do
            marks[name] = marks[name] or (screen:find(pattern) and M.now()) or nil
          end
        end,
      })
    end,
  })
  vim.uv.new_fs_event():start(vim.fn.getcwd(), {}, function()
    marks.clean = marks.replied and M.now()
  end)
end

function M.cpu_ms()
  local usage = vim.uv.getrusage()
  return (usage.utime.sec + usage.stime.sec) * 1e3 + (usage.utime.usec + usage.stime.usec) / 1e3
end

function M.memory_mb()
  collectgarbage()
  collectgarbage()
  return vim.uv.resident_set_memory() / 2 ^ 20
end

return M
