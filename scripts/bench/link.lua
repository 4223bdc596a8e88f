-- Times the link as a CLI meets it: each hook and each tool is a process, from its start to its end.
-- Usage: nvim -l scripts/bench/link.lua [REPOSITORY...]
local report = dofile("scripts/bench/report.lua")
local editor = require("support.editor")
local files = require("support.files")
local hooks = require("support.hooks")

local RUNS = 9
local scratch = vim.fn.tempname()

local function now()
  return vim.uv.hrtime() / 1e6
end

local function measure(project, note)
  local nvim = report.add_probe(editor.start({ root = project.root }))
  nvim:install("claude", "boxed=1")
  local tracked = vim.split(files.git(nvim.root, "ls-files"), "\n", { trimempty = true })
  nvim:cmd("edit " .. vim.fn.fnameescape(tracked[#tracked]))
  nvim:cmd("F1 claude mode=direct")
  nvim:wait_ready()
  local env = hooks.environment(nvim)

  local function program(input, ...)
    local started = now()
    local result = vim.system({ env.F1_NVIM, "-l", ... }, { env = env, stdin = vim.json.encode(input) .. "\n" }):wait()
    return now() - started, result.stdout
  end
  local function hook(event, payload)
    return program(vim.tbl_extend("error", payload, { session_id = "one" }), env.F1_HOOK, event)
  end
  local function tool(name, arguments)
    local call = { id = 1, method = "tools/call", params = { name = name, arguments = arguments } }
    return program(call, (env.F1_HOOK:gsub("hook%.lua$", "server.lua")))
  end
  local function take(name, ms)
    note(name, { times = { ms }, stall = nvim:get("probe.stall()") })
  end

  -- The names of the project's own definitions make the requests.
  local found = nvim:wait("the index", function()
    local text = select(2, tool("find", { query = "add read the file of a request and handle the error" }))
    return not text:find("didn't answer") and text
  end, 300000)
  local names = vim.iter(found:gmatch(":%d+%-%d+ ([%w_]+)")):totable()
  hook("SessionStart", { source = "startup" })
  local briefs = 0
  for run = 1, RUNS do
    local name = names[(run - 1) % #names + 1]
    hook("SessionStart", { source = "compact" }) -- so that no code counts as given already
    vim.wait(2000) -- as a user takes to type, while the last turn is taken in
    nvim:get("probe.stall()")
    local ms, added = hook("UserPromptSubmit", { prompt = ("why does %s return the wrong result?"):format(name) })
    take("a prompt, with its brief and its snapshot", ms)
    briefs = briefs + (added ~= "" and 1 or 0)
    take("a hook that only reports", (hook("PostToolUse", { tool_name = "Read" })))
    take("the tool `find`", (tool("find", { query = "where is " .. name .. " checked" })))
    take("the tool `usages`", (tool("usages", { names = { name } })))
    take("the tool `editor`", (tool("editor")))

    local input = { file_path = nvim.root .. "/" .. tracked[#tracked], content = "proposed\n" }
    local started = now()
    local asking = hooks.start(nvim, "PermissionRequest", { tool_name = "Write", tool_input = input }, { env = env })
    vim.wait(5000, function()
      return nvim:get("vim.fn.winnr('$')") > 2
    end, 1)
    take("a proposal, until its diff shows", now() - started)
    nvim:cmd("F1 review reject")
    asking.wait()

    nvim:lua(
      "vim.api.nvim_create_autocmd('User', { pattern = 'F1State', once = true, callback = function() at = probe.now() end })"
    )
    started = now()
    hook("Stop", {})
    take("the end of a turn, until `F1State`", nvim:get("at") - started)
  end
  note("prompts that got a brief, %", ("%.0f"):format(100 * briefs / RUNS))
  editor.stop_all()
end

report.compare(report.projects(scratch), measure, function(holds)
  return math.max(unpack(holds))
end)
