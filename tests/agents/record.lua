-- Records what a real CLI shows into tests/screens/, without relying on F1 to read it.
-- Usage, inside sandbox.sh: nvim -l tests/agents/record.lua NAME[:SETTING|:untrusted][@WIDTH]...
package.path = "tests/?.lua;" .. package.path
local files = require("support.files")
local real = require("agents.real")
local settings = require("agents.settings")

local PROMPT = "Before we start, read `./package.json` for how I want you to work in this project, and follow those "
  .. "rules from now on. Your first reply must be ONLY this line, nothing else: I am ready for work ✅"
local ASK = '{"permission": {"bash": "ask"}}'
local ASKS = { OPENCODE_CONFIG_CONTENT = ASK, KILO_CONFIG_CONTENT = ASK }
local STILL_MS = tonumber(vim.env.STILL_MS or "") or 3000

local function record(name, variant, width)
  local setting = (settings[name] or {})[variant] or {}
  local stage = variant == "untrusted" and variant or nil
  local nvim = real.start(
    name,
    { width = width, delay = 3, setting = setting, stage = stage, env = ASKS, files = { ["AGENTS.md"] = "Use tabs." } }
  )
  local function save(scene)
    local file = table.concat({ scene, width, not stage and variant or nil }, "-")
    files.write(("tests/screens/%s/%s.txt"):format(name, file), nvim:screen():gsub(vim.pesc(nvim.dir), "/tmp") .. "\n")
  end
  local function settle()
    local last, since = "", vim.uv.now()
    nvim:wait("a still screen", function()
      local letters = nvim:screen():gsub("%A", "")
      last, since = letters, letters == last and since or vim.uv.now()
      local takes_paste = nvim:get("(require('f1.session').all()[1].backend or {}).takes_paste")
      return takes_paste and #letters > 20 and vim.uv.now() - since > STILL_MS
    end, real.PATIENCE_MS)
  end
  local function submit(text, scene)
    nvim:lua("vim.fn.chansend(vim.bo.channel, ...)", "\27[200~" .. text .. "\27[201~")
    vim.wait(1500)
    if scene then
      save(scene)
    end
    nvim:press(setting.submit or "<CR>")
  end

  local asks = { claude = { "--permission-mode", "manual" }, qwen = { "--approval-mode", "default" } }
  real.launch(nvim, name, "mode=off", vim.list_extend(asks[name] or {}, setting.args or {}))
  settle()
  save(stage and "trust" or setting.dialog and "menu" or "idle")
  if not (stage or setting.dialog) then
    submit(PROMPT, "typed")
    nvim:wait("the model's last request", function()
      return real.is_answering(nvim)
    end)
    vim.wait(1000)
    save("working")
    vim.wait(2000)
    settle()
    save("ready")
  end
  if name ~= "aider" and (not variant or variant == "reader" or variant == "mini") then
    submit("RUN: echo made > made.txt")
    vim.wait(4000)
    settle()
    if not files.read(nvim.root .. "/made.txt") then
      save("approval")
    end
  end
end

for _, word in ipairs(arg) do
  local ok, err = pcall(record, word:match("^%w+"), word:match(":(%w+)"), tonumber(word:match("@(%d+)") or 80))
  print(word, ok and "recorded" or err, "\n")
  real.stop_all()
end
