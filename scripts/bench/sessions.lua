-- Times resuming, attaching and worktrees, in a child Neovim with a scripted agent.
-- Usage: nvim -l scripts/bench/sessions.lua [REPOSITORY...]
-- A small project is made; each repository is cloned and left as it is.
local report = dofile("scripts/bench/report.lua")
local editor = require("support.editor")
local files = require("support.files")

local RUNS = tonumber(vim.env.RUNS or "") or 5
local OLD_RECORDS, CHANGED_FILES, KEYS = 200, 20, 50
local STARTED, IDLE = "session.buf and vim.bo[session.buf].buftype == 'terminal'", "session.state == 'idle'"

local function start(options)
  local nvim = report.add_probe(editor.start(options))
  nvim:install("claude", "boxed=1", "delay=1")
  return nvim
end

local function time(nvim, command, condition)
  return nvim:get("probe.time(...)", command, { condition })
end

local function turn(nvim)
  nvim:wait_state("idle")
  nvim:lua("require('f1').send('a request', { submit = true })")
  nvim:wait("its record", function()
    return nvim:records()[1].request
  end)
end

-- From a byte written to the agent until its echo is in the buffer.
local function echo(nvim)
  local times = {}
  for count = 1, KEYS do
    local shows = ("vim.iter(vim.fn.getbufline(session.buf, 1, '$')):join(''):find(('x'):rep(%d))"):format(count)
    times[count] = time(nvim, "call chansend(&channel, 'x')", shows).times[1]
  end
  nvim:cmd([[call chansend(&channel, "\<C-u>")]])
  return { times = { report.median(times) }, stall = 0 }
end

local function resuming(root, note)
  local nvim = start({ root = root, setup = { mode = "off" } })
  note("`:F1 claude`, until it takes input", time(nvim, "F1 claude name=fix", IDLE))
  note("a key's echo", echo(nvim))
  turn(nvim)
  nvim:quit()
  local record = nvim:records()[1]
  for number = 1, OLD_RECORDS do
    local path = ("%s/.local/state/nvim/f1/sessions/%s%x.json"):format(nvim.home, record.id, number)
    files.write(path, vim.json.encode(vim.tbl_extend("force", record, { name = "old", used = 0 })))
  end
  nvim = start({ beside = nvim, root = root })
  note(("`:F1 resume`, a list of %d"):format(OLD_RECORDS), time(nvim, "F1 resume", "#menus > 0"))
  note("`:F1 resume {name}`, agent started", time(nvim, "F1 resume fix", STARTED))
end

local function attaching(root, note)
  local nvim = start({ root = root, setup = { mode = "off", persist = true } })
  note("`:F1 claude` in tmux, until it takes input", time(nvim, "F1 claude", IDLE))
  note("a key's echo in tmux", echo(nvim))
  nvim:quit()
  nvim = start({ beside = nvim, root = root })
  note("`:F1` in a later Neovim, until the state is known", time(nvim, "F1", IDLE))
end

local function worktree(root, note)
  local nvim = start({ root = root, setup = { mode = "off" } })
  note("`worktree=`, agent started", time(nvim, "F1 claude worktree=bench", STARTED))
  local tree = nvim:session().root
  for number = 1, CHANGED_FILES do
    files.write(("%s/bench-%d.txt"):format(tree, number), "new\n")
  end
  nvim:lua("messages = {}")
  note(("`:F1 review apply`, %d files"):format(CHANGED_FILES), time(nvim, "F1 review apply", "#messages > 0"))
  note("`:F1 stop`, worktree removed", time(nvim, "F1 stop", ("not vim.uv.fs_stat(%q)"):format(tree)))
  nvim:quit()
  files.git(nvim.root, "clean", "-fq")
end

report.compare(report.projects(vim.fn.tempname()), function(project, note)
  for _ = 1, RUNS do
    for _, measure in ipairs({ resuming, attaching, worktree }) do
      measure(project.root, note)
      editor.stop_all()
    end
  end
end)
