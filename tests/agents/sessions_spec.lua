-- Resuming, outliving Neovim and worktrees, with the real CLIs.
local editor = require("support.editor")
local files = require("support.files")
local real = require("agents.real")

local ENV = { SANDBOXED = "1", AGENT_BIN = vim.env.AGENT_BIN, AGENT_STAGE = "trusted" }
-- What lets each CLI run a command. Codex still asks.
local UNASKED = {
  claude = "--allowedTools=Bash",
  codex = "-a on-request",
  opencode = "",
  gemini = "--yolo",
  copilot = "--allow-all-tools",
}
-- The user's answers to what a CLI asks in a new folder, and about F1's hooks.
local ANSWERS = {
  ["Hooks need review"] = { "2", "<CR>" },
  ["Yes, I trust this folder"] = { "<Down>", "<CR>" },
  ["Trust and continue"] = { "<CR>" },
  ["Do you trust"] = { "<CR>" },
}

-- A later Neovim with the same home, project and model.
local function another(nvim, setup)
  setup = vim.tbl_extend("keep", setup or {}, { window = { size = 80 } })
  local later = editor.start({ beside = nvim, env = ENV, columns = 240, lines = 39, setup = setup })
  later.model_log = nvim.model_log
  return later
end

local function launch(nvim, words)
  local ready = #nvim:events("F1Ready")
  nvim:cmd("F1 " .. words)
  nvim:wait("F1Ready", function()
    if nvim:session().state == "blocked" then
      vim.wait(1000) -- a CLI ignores keys in a dialog's first moments
      for dialog, keys in pairs(ANSWERS) do
        if nvim:session().state == "blocked" and nvim:screen():find(dialog, 1, true) then
          nvim:press(unpack(keys))
          break
        end
      end
    end
    return #nvim:events("F1Ready") > ready
  end, real.PATIENCE_MS)
end

local function wait_idle(nvim)
  nvim:wait("the turn to end", function()
    return nvim:session().state == "idle" and nvim:get("require('f1.session').current().machine.shown") == "idle"
  end, real.PATIENCE_MS)
end

local function say(nvim, message)
  local text = real.say(nvim, message)
  if nvim:session().agent == "codex" and message:find("^RUN") then
    nvim:wait_screen("Would you like to run")
    nvim:wait("the approval", function()
      vim.wait(1000)
      return not nvim:screen():find("Would you like to run") or nvim:press("y")
    end)
  end
  return text
end

local function turn(nvim, message)
  local text = say(nvim, message)
  wait_idle(nvim)
  return text
end

local function wait_reviewed(nvim, name)
  nvim:cmd("F1 review")
  nvim:wait(name .. " in the review", function()
    return nvim:get("vim.fn.bufname((vim.fn.getqflist()[1] or { bufnr = -1 }).bufnr)"):find(name, 1, true)
  end)
end

for name in vim.spairs(UNASKED) do
  describe("#sessions #" .. name, function()
    after_each(real.stop_all)

    it("#reject has a turn's shell command blamed on it and taken back, and is told so", function()
      local nvim = real.start(name)
      launch(nvim, ("%s -- %s"):format(name, UNASKED[name]))
      files.write(nvim.root .. "/users.txt", "mine\n")
      turn(nvim, "RUN: echo theirs > theirs.txt")
      nvim:wait("the turn's size in the title", function()
        return nvim:get("vim.wo[vim.fn.bufwinid(...)].winbar", nvim:session().buf):find("1 file, +1 −0", 1, true)
      end)
      wait_reviewed(nvim, "theirs.txt")
      local texts = nvim:get("vim.fn.map(vim.fn.getqflist(), 'v:val.text')")
      assert.same({ ("[%s] added +1 -0  theirs"):format(name), "[you] added +1 -0  mine" }, texts)
      nvim:cmd("F1 review turn reject")
      nvim:wait_message("Rejected the change to theirs.txt")
      assert.same({ "mine\n" }, { files.read(nvim.root .. "/users.txt"), files.read(nvim.root .. "/theirs.txt") })
      nvim:cmd("tabclose | F1 " .. name)
      real.assert_has(turn(nvim, "And now?"), "theirs.txt: your change (added, +1 -0) was taken back")
    end)

    it("#resume continues one conversation of two by its name after a crash, with its review", function()
      local nvim = real.start(name)
      launch(nvim, ("%s name=first -- %s"):format(name, UNASKED[name]))
      turn(nvim, "RUN: echo one > one.txt")
      nvim:wait_file("one.txt")
      wait_idle(nvim)
      launch(nvim, ("new %s name=second"):format(name))
      turn(nvim, "another matter")
      nvim:wait("its record", function()
        return nvim:records()[1].request == "another matter"
      end)
      nvim:kill()

      nvim = another(nvim)
      nvim:cmd("F1 resume")
      assert.matches("^second .*another matter\nfirst .*RUN: echo one", table.concat(nvim:get("menus")[1], "\n"))
      launch(nvim, "resume first")
      local text = turn(nvim, "what did you do?")
      real.assert_has(text, "RUN: echo one", real.RULES, real.MAP)
      assert.is_nil(text:find("another matter", 1, true))
      wait_reviewed(nvim, "one.txt")
    end)

    it("#persist finishes its task while no Neovim runs, and goes on in the next", function()
      local nvim = real.start(name, { setup = { persist = true } })
      launch(nvim, ("%s -- %s"):format(name, UNASKED[name]))
      real.assert_has(real.text(nvim), real.RULES, real.MAP)
      say(nvim, "RUN: until test -e .git/go; do sleep 0.1; done; echo late > late.txt")
      nvim:wait_state("working")
      local asked = #real.requests(nvim)
      nvim:kill()
      files.write(nvim.root .. "/.git/go", "")
      nvim:wait_file("late.txt")
      nvim:wait("the command's result", function()
        return #real.requests(nvim) > asked
      end)
      vim.wait(2000) -- nothing outside the agent shows the end of its turn

      nvim = another(nvim)
      nvim:press("<F1>")
      nvim:wait_message(name .. " finished while you were away")
      nvim:wait_screen("late.txt")
      local text = turn(nvim, "why does addToCart drop the basket?")
      real.assert_has(text, "echo late", name == "gemini" and "" or "return [item];")

      nvim:press("upper", name == "gemini" and "<C-j>" or "<S-CR>", "lower")
      nvim:wait_screen("lower")
      vim.wait(500) -- Gemini takes an Enter that follows at once for part of a paste
      nvim:press("<CR>")
      real.wait_request(nvim, "upper\nlower")
      wait_idle(nvim)
      wait_reviewed(nvim, "late.txt")
      nvim:cmd("F1 stop " .. name)
      nvim:wait("its folder to go", function()
        return vim.fn.glob(nvim.home .. "/.local/state/nvim/f1/running/*") == ""
      end)
    end)

    it("#worktree works in a checkout of its own, which is then applied and removed", function()
      local nvim = real.start(name)
      files.write(nvim.root .. "/src/new.js", "export function refundOrder() {}\n")
      launch(nvim, ("%s worktree=try -- %s"):format(name, UNASKED[name]))
      real.assert_has(turn(nvim, "RUN: echo // theirs >> src/new.js"), real.RULES, "refundOrder")
      local tree = nvim:session().root
      nvim:wait("the edit", function()
        return files.read(tree .. "/src/new.js"):find("theirs")
      end)
      wait_idle(nvim)
      assert.is_nil(files.read(nvim.root .. "/src/new.js"):find("theirs"))
      nvim:cmd("F1 review apply")
      nvim:wait_message("Applied the worktree try: 1 file.")
      assert.matches("theirs", files.read(nvim.root .. "/src/new.js"))
      nvim:cmd("F1 stop")
      nvim:wait("the worktree to go", function()
        return not vim.uv.fs_stat(tree)
      end)
    end)
  end)
end
