-- Git never sees F1 while a real CLI is primed, and F1's files hide none of the user's.
local files = require("support.files")
local real = require("agents.real")

local OWN = "Always use tabs."

local function status(nvim)
  return files.git(nvim.root, "status", "--porcelain", "-uall")
end

local function wait_clean(nvim, what, condition)
  real.wait(nvim, what, function()
    assert.equal("", status(nvim))
    return condition()
  end)
end

local function assert_primed_unseen(nvim)
  wait_clean(nvim, "F1Ready", function()
    return #nvim:events("F1Ready") > 0
  end)
  assert.equal("", files.git(nvim.root, "status", "--porcelain", "--ignored"))
  real.assert_has(real.text(nvim), real.RULES, real.MAP)
end

for _, name in ipairs({ "claude", "codex", "opencode", "gemini", "copilot" }) do
  describe("#git #" .. name, function()
    after_each(real.stop_all)

    it("reads the instruction file that F1 has made and hidden", function()
      local nvim = real.start(name)
      nvim:cmd("F1 " .. name)
      assert_primed_unseen(nvim)
      real.assert_has(real.text(nvim), name == "gemini" and "F1-MEMORY:IMPORT" or real.BLOCK)
    end)

    it("is primed beside a committed instruction file", function()
      local nvim = real.start(name, { files = { [name == "gemini" and "GEMINI.md" or "AGENTS.md"] = OWN } })
      nvim:cmd("F1 " .. name)
      assert_primed_unseen(nvim)
      real.assert_has(real.text(nvim), OWN)
    end)
  end)
end

describe("#git", function()
  after_each(real.stop_all)

  it("#claude lets checkout, pull and add work while its trust dialog is up", function()
    local nvim = real.start("claude", { stage = "untrusted", files = { ["AGENTS.md"] = "Old.\n" } })
    files.git(nvim.root, "branch", "behind")
    files.write(nvim.root .. "/AGENTS.md", OWN)
    files.git(nvim.root, "commit", "-qam", "New rules")
    files.git(nvim.root, "branch", "ahead")
    nvim:cmd("F1 claude")
    wait_clean(nvim, "the dialog", function()
      return nvim:session().state == "blocked" and files.read(nvim.root .. "/.f1/project-map.md")
    end)
    files.git(nvim.root, "checkout", "-q", "behind")
    files.git(nvim.root, "pull", "-q", "--rebase", ".", "ahead")
    files.git(nvim.root, "add", "-A")
    real.answer(nvim, "trust this folder", "<Down>", "<CR>")
    assert_primed_unseen(nvim)
  end)

  it("#claude still reads a parent folder's .claude/AGENTS.md", function()
    local nvim = real.start("claude")
    files.write(nvim.dir .. "/.claude/AGENTS.md", OWN)
    nvim:cmd("F1 claude")
    assert_primed_unseen(nvim)
    real.assert_has(real.text(nvim), OWN, real.BLOCK)
  end)

  it("#codex gets the last rule of an AGENTS.md that nearly fills its limit, in memory mode too", function()
    local nvim = real.start("codex", { files = { ["AGENTS.md"] = ("x"):rep(32675 - #OWN - 1) .. "\n" .. OWN } })
    nvim:cmd("F1 codex mode=memory")
    real.wait_idle(nvim)
    real.assert_has(real.say(nvim, "Hello there"), OWN)
  end)
end)
