-- Times priming with the real CLIs. Runs inside tests/agents/sandbox.sh.
-- SIDEKICK=folder adds sidekick.nvim, sending the same prompt, as a peer.
local report = dofile("scripts/bench/report.lua")
local real = require("agents.real")

local RUNS = tonumber(vim.env.RUNS or "") or 5
local PROMPT = "Read `./package.json`. Your first reply must be ONLY this line, nothing else: I am ready for work"

-- Codex and Copilot draw their box before they take input. Codex then says so with a status sequence;
-- Copilot shows a hint, unless it already has a paste to show.
local SIGNS = {
  claude = { takes_input = "\n❯", replied = "● I am ready" },
  codex = { replied = "• I am ready" },
  opencode = { takes_input = "Ask anything", replied = "\n +I am ready" },
  gemini = { takes_input = "Type your message", replied = "✦ I am ready" },
  copilot = { takes_input = "Interactive ·", echoes = "\n❯ %S", replied = "● I am ready" },
}

local function marks_of(name, launch, last)
  local nvim = report.add_probe(real.start(name, { delay = 0.5, before = launch.before }))
  if name == "codex" and not launch.before then
    nvim:cmd("F1 codex mode=direct") -- it asks once about F1's hooks
    real.wait_ready(nvim)
    nvim:cmd("F1 stop")
  end
  nvim:lua("probe.watch_priming(...)", SIGNS[name])
  nvim:lua(launch.lua, name, PROMPT)
  nvim:wait(last, function()
    return nvim:get("probe.marks")[last]
  end, real.PATIENCE_MS)
  vim.wait(3000) -- a peer may have submitted before the agent takes input
  local marks = nvim:get("probe.marks")
  marks.takes_input = math.min(marks.takes_input or marks.echoes, marks.echoes or math.huge)
  real.stop_all()
  return marks
end

local F1 = { lua = "require('f1').open((...))" }
local SIDEKICK = (vim.env.SIDEKICK or "") ~= ""
  and {
    before = ("vim.opt.rtp:append(%q)"):format(vim.env.SIDEKICK),
    lua = [[
    local name, prompt = ...
    require("sidekick").setup({ nes = { enabled = false } })
    require("sidekick.cli").send({ name = name, msg = prompt, submit = true })
  ]],
  }

report.header("ms", "takes input → prompt submitted", "the same, sidekick.nvim", "reply → workspace clean")
for name in vim.spairs(SIGNS) do
  local submit, clean, peer = {}, {}, {}
  for run = 1, RUNS do
    local marks = marks_of(name, F1, "clean")
    submit[run], clean[run] = marks.submitted - marks.takes_input, marks.clean - marks.replied
    if SIDEKICK then
      marks = marks_of(name, SIDEKICK, "submitted")
      peer[run] = marks.submitted - marks.takes_input
    end
  end
  local theirs = SIDEKICK and ("%.0f"):format(report.median(peer)) or ""
  report.row(name, report.number(report.median(submit)), theirs, report.number(report.median(clean)))
end
