-- A stand-in named `claude` whose hooks the test runs, as the real one would, with or without a Neovim.
local files = require("support.files")

local M = {}

function M.install(nvim, ...)
  nvim:install("claude", "boxed=1", ...)
  local path = nvim.dir .. "/bin/claude"
  files.script(path, ('env -0 > "%s/env"\n%s'):format(nvim.dir, files.read(path)))
end

-- The environment of the agent that started last.
function M.environment(nvim)
  local env = {}
  for name, value in files.read(nvim.dir .. "/env"):gmatch("([^=%z]+)=(%Z*)%z") do
    env[name] = value
  end
  return env
end

-- Returns what the hook prints.
function M.run(nvim, event, payload)
  local env = M.environment(nvim)
  local options = { env = env, clear_env = true, stdin = vim.json.encode(payload) }
  return vim.system({ env.F1_NVIM, "-l", env.F1_HOOK, event }, options):wait().stdout
end

function M.turn(nvim, conversation, prompt)
  M.run(nvim, "UserPromptSubmit", { session_id = conversation, prompt = prompt })
  M.run(nvim, "Stop", { session_id = conversation })
end

return M
