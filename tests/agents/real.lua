-- An editor with a real CLI on its PATH, talking to the scripted model on loopback.
local editor = require("support.editor")
local files = require("support.files")

local M = {}

M.NAMES = { "claude", "codex", "opencode", "gemini", "copilot", "qwen", "pi", "aider", "kilo", "grok" }
M.RULES = "Refer to code as"
M.MAP = "addToCart"
M.BLOCK = "Project context (F1 Smart + Skills)"
-- The CLIs take a while to start when the machine is busy.
M.PATIENCE_MS = 90000
-- Offline and without F1, OpenCode is still retrying npm when a test ends it, and the next launch waits for its lock.
M.NO_NPM_WAIT = { npm_config_fetch_retries = "0" }

local HERE = editor.PLUGIN .. "/tests/agents"
local PYTHON = vim.trim(vim.fn.system({ "python3", "-c", "import sys; print(sys.executable)" }))
local BINS = ("%s:%s:%s"):format(vim.env.AGENT_BIN, vim.env.MORE_AGENT_BIN, vim.env.AIDER_BIN)
local models, port = {}, 8100

-- options: those of editor.start, and width, height, stage, delay and setting (from settings.lua).
function M.start(name, options)
  assert(vim.env.SANDBOXED == "1", "Real CLIs run only inside tests/agents/sandbox.sh")
  options = options or {}
  local env = { SANDBOXED = "1", AGENT_BIN = BINS, AGENT_STAGE = options.stage or "trusted" }
  local setting = options.setting or {}
  local nvim = editor.start(vim.tbl_deep_extend("force", {
    env = vim.tbl_extend("force", env, setting.env or {}),
    columns = 240,
    lines = (options.height or 36) + 3, -- the title, the status line and the command line
    setup = { window = { size = options.width or 80 } },
  }, options))
  for path, content in pairs(setting.home or {}) do
    files.write(nvim.home .. "/" .. path, type(content) == "string" and content or vim.json.encode(content))
  end
  port = port + 1
  nvim.model_log = nvim.dir .. "/model.log"
  table.insert(
    models,
    vim.system({ PYTHON, HERE .. "/mock_model.py", tostring(port), nvim.model_log }, {
      cwd = nvim.root,
      env = { MOCK_DELAY = tostring(options.delay or 0) },
    })
  )
  vim.uv.fs_symlink(vim.env.NODE_BIN .. "/node", nvim.dir .. "/bin/node")
  files.script(
    nvim.dir .. "/bin/" .. name,
    ('exec %s %s/agent_env.py %s %s %d "$@"'):format(PYTHON, HERE, name, nvim.home, port)
  )
  nvim:wait("the model", function()
    local connected, channel = pcall(vim.fn.sockconnect, "tcp", "127.0.0.1:" .. port)
    return connected and vim.fn.chanclose(channel)
  end)
  return nvim
end

-- Runs `:F1 NAME OPTIONS -- ARGS`.
function M.launch(nvim, name, options, args)
  nvim:cmd(("F1 %s %s %s"):format(name, options or "", args and "-- " .. table.concat(args, " ") or ""))
end

-- A CLI ignores keys in a dialog's first moments, so they are pressed until it has gone.
function M.answer(nvim, dialog, ...)
  local keys, pressed_at = { ... }, vim.uv.now()
  nvim:wait("an answer to " .. dialog, function()
    if not nvim:screen():find(dialog, 1, true) then
      return true
    elseif vim.uv.now() - pressed_at > 1500 then
      nvim:press(unpack(keys))
      pressed_at = vim.uv.now()
    end
  end)
end

-- Waits for `condition`, and meanwhile trusts F1's hooks if Codex asks, as its user would.
function M.wait(nvim, what, condition)
  return nvim:wait(what, function()
    if nvim:screen():find("Hooks need review", 1, true) then
      M.answer(nvim, "Hooks need review", "2", "<CR>")
    end
    return condition()
  end, M.PATIENCE_MS)
end

function M.wait_ready(nvim, count)
  M.wait(nvim, "F1Ready", function()
    return #nvim:events("F1Ready") >= (count or 1)
  end)
end

-- F1's messages, without those that Codex's question about hooks brings.
function M.warnings(nvim)
  return vim.tbl_filter(function(message)
    return not (message:find("Codex asks once") or message:find("codex is waiting"))
  end, nvim:messages())
end

-- A field of the current session's state machine.
function M.machine(nvim, field)
  return nvim:get("require('f1.session').current().machine." .. field)
end

function M.wait_idle(nvim)
  M.wait(nvim, "the input box", function()
    return M.machine(nvim, "shown") == "idle" and M.machine(nvim, "activity") == "idle"
  end)
end

-- Ends the session, and waits for its process.
function M.stop(nvim)
  local pid = nvim:get("require('f1.session').current().backend.pid")
  nvim:cmd("F1 stop")
  nvim:wait("the agent to end", function()
    return not files.is_running(pid)
  end)
end

function M.stop_all()
  editor.stop_all()
  for _, model in ipairs(models) do
    model:kill("sigkill")
  end
  models = {}
end

-- The requests of the conversation itself, without those for titles, summaries and suggestions.
function M.requests(nvim)
  return vim.tbl_filter(function(request)
    local is_main = request.tools and (#request.tools > 0 or request.toolless)
    return is_main and not table.concat(request.texts):find("[SUGGESTION MODE", 1, true)
  end, files.json_lines(nvim.model_log))
end

-- Whether the model has all that it needs for its ready line.
function M.is_answering(nvim)
  return vim.iter(M.requests(nvim)):any(function(request)
    return #request.results > 0 or request.toolless
  end)
end

local function strings_of(value, found)
  if type(value) == "string" then
    table.insert(found, value)
  elseif type(value) == "table" then
    for _, item in pairs(value) do
      strings_of(item, found)
    end
  end
  return found
end

-- All the text that the model got in one request; the last, unless given.
function M.text(nvim, request)
  local requests = M.requests(nvim)
  return table.concat(strings_of((request or requests[#requests]).body, {}), "\n")
end

-- Submits a message through F1, and returns the text of the request that carries it.
function M.say(nvim, message)
  nvim:lua("require('f1').send(..., { submit = true })", message)
  return M.wait_request(nvim, message)
end

function M.wait_request(nvim, part)
  return nvim:wait("a request with " .. part:sub(1, 80), function()
    for _, request in ipairs(M.requests(nvim)) do
      if table.concat(request.texts):find(part, 1, true) then
        return M.text(nvim, request)
      end
    end
  end, M.PATIENCE_MS)
end

-- Like `say`, but it returns once the turn is over.
function M.turn(nvim, message)
  local text = M.say(nvim, message)
  nvim:wait_screen("Mock answer")
  M.wait_idle(nvim)
  return text
end

function M.assert_has(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), "The model didn't get: " .. part:sub(1, 200))
  end
end

return M
