-- Replays the screens that the real CLIs were recorded with. A file is SCENE-WIDTH[-SETTING].txt.
local agents = require("f1.agents").all()
local ready = require("f1.launch.ready")
local screen = require("f1.session.screen")
local settings = require("agents.settings")
local state = require("f1.session.state")
local terminal_rows = require("f1.session.rows")

local PROMPT = require("f1.smart").compose_prompt(true)

local SCENES = {
  { "^idle", "idle" },
  { "^cleared", "idle", last = "any" },
  { "^typed", "idle", draft = true },
  { "^working", "working", last = "echo" },
  { "^echo", "working", last = "echo" },
  { "ready", "idle", last = "reply" },
  { "^resumed", "idle", last = "reply" },
  { "^compacted", "idle", last = "any" },
  { "^composer", "idle" },
  { "^trust", "blocked" },
  { "^menu", "blocked" },
  { "^apikey", "blocked" },
  { "^auth", "blocked" },
  { "^onboarding", "blocked" },
  { "^approval", "blocked", last = "any" },
}

local function looks_of(name, setting)
  local args, nowhere = setting and settings[name][setting].args or {}, vim.fn.tempname()
  local call = { cmd = {}, args = args, env = { HOME = nowhere }, root = nowhere, dir = nowhere }
  return require("f1.agents").for_launch(name, call).screen
end

local function settled(looks, rows, in_turn)
  local watch = state.new(looks, -9000)
  -- An agent without looks shows that it works by having left its line editor.
  if in_turn and not looks then
    watch:update({ "> " }, "", -9000, true)
    watch:update({ "> " }, "", -5000, true)
    watch:on_submit(-5000)
  end
  watch:update(rows, "", 0, not in_turn)
  watch:update(rows, "", 60000, not in_turn)
  return watch
end

local function wrap(text, width, prefix)
  local rows = { prefix }
  for word in text:gmatch("%S+") do
    if vim.fn.strwidth(rows[#rows] .. word) > width then
      table.insert(rows, "  ")
    end
    rows[#rows] = rows[#rows] .. word .. " "
  end
  return rows
end

describe("a recorded screen:", function()
  for _, path in ipairs(vim.fn.glob("tests/screens/*/*.txt", true, true)) do
    local name, file = path:match("(%w+)/([^/]+)%.txt$")
    local scene = vim.iter(SCENES):find(function(candidate)
      return file:find(candidate[1])
    end)
    it(("%s %s is %s"):format(name, file, scene[2]), function()
      local looks, rows = looks_of(name, file:match("%d%-(%a+)$")), vim.fn.readfile(path)
      local watch = settled(looks, rows, scene[2] == "working")
      assert.equal(scene[2], watch.activity)
      watch.had_turn = scene.last ~= nil -- Some agents then suggest the next message.
      assert.equal(scene.draft and looks and "user" or nil, watch:draft())
      if scene.draft then
        assert.equal(1, math.max(terminal_rows.copies(looks and watch.reading.box or table.concat(rows, "\n"), PROMPT)))
      elseif scene.last == "echo" then
        assert.equal(0, ready.find(looks, rows, watch.reading.box_row).replies)
        assert.equal(0, ready.find(nil, rows).replies)
      elseif scene.last ~= "any" then
        assert.equal(scene.last, ready.find(looks, rows, watch.reading.box_row).last)
        assert.equal(scene.last, ready.find(nil, rows).last)
      end
      if scene[2] == "blocked" and not (file:find("onboarding") or path:find("claude.*reader")) then
        assert.is_true(screen.read(nil, rows).dialog, "it is a dialog for an unknown agent too")
      elseif scene[2] ~= "blocked" then
        assert.is_false(screen.read(nil, rows).dialog)
      end
    end)
  end
end)

describe("the ready line", function()
  it("is never the echo, and always the reply, at each width and with any rows scrolled away", function()
    for width = 30, 200 do
      local echo = wrap(PROMPT, width, "❯ ")
      for first = 1, #echo do
        local rows = vim.list_slice(echo, first)
        for _, looks in ipairs({ agents.claude.screen, false }) do
          assert.equal(0, ready.find(looks or nil, rows).replies, width)
          local answered = vim.list_extend(vim.list_slice(rows), { "", "● I am ready for work ✅" })
          local sighting = ready.find(looks or nil, answered)
          assert.same({ 1, "reply" }, { sighting.replies, sighting.last }, width)
        end
      end
    end
  end)

  it("is found as models write it", function()
    for _, reply in ipairs({
      "● **I am ready for work** ✅",
      "● I am ready for work.",
      "⏺ i am ready for work",
      "● `I am ready for work ✅`",
      "● I am ready\n  for work ✅",
      "● I'm ready for work ✅",
      "● ✅ I am ready for work",
      "● I have read both files.\n\n  I am ready for work ✅",
    }) do
      local rows = vim.list_extend(wrap(PROMPT, 80, "❯ "), vim.split(reply, "\n"))
      assert.equal("reply", ready.find(agents.claude.screen, rows).last, reply)
      assert.equal("reply", ready.find(nil, rows).last, reply)
    end
  end)

  it("is not a sentence that mentions it", function()
    for _, reply in ipairs({ "● I can't say that I am ready for work.", "● I am ready for workflows" }) do
      assert.equal(0, ready.find(agents.claude.screen, { "x", reply }).replies, reply)
      assert.equal(0, ready.find(nil, { "x", reply }).replies, reply)
    end
  end)
end)

describe("an unknown agent's screen", function()
  it("is a dialog by its shape, in any language", function()
    for _, dialog in ipairs({
      "Diesem Ordner vertrauen? [j/N]",
      "Faire confiance à ce dossier ? (oui/non)\n> ",
      "¿Confiar en esta carpeta?\n❯ Sí\n  No",
      "Kansio\n  1) Luota\n  2) Poistu",
      "Fortsätta\n [ Ja ]  [ Nej ]",
      "Clé de connexion :",
      "Paste your API key\n> ",
      "Kontynuować?",
      "Доверять этой папке? [д/Н]",
      "このフォルダを信頼しますか？",
      "Vertrauen\n  Ja, weiter      j\n  Nein            n\n\n v1.0",
    }) do
      assert.is_true(screen.read(nil, vim.split(dialog, "\n")).dialog, dialog)
    end
  end)

  it("is no dialog when it ends in a prompt", function()
    for _, idle in ipairs({
      "What shall we do?\n> ",
      "1. one\n2. two\n>>> ",
      "mycli> ",
      "You: ",
      "│ ❯ Type here │\n ? help",
    }) do
      assert.equal("idle", settled(nil, vim.split(idle, "\n")).activity, idle)
    end
  end)
end)

describe("an unknown agent's turn", function()
  it("lasts while its reply grows, in any script, and a spinner doesn't prolong it", function()
    for _, word in ipairs({ "word", "слово", "言葉", "λέξη", "שלום", "слово:", "слово?" }) do
      local watch, reply = settled(nil, { "> " }), ""
      watch:on_submit(60000)
      for now = 60000, 66000, 200 do
        reply = reply .. " " .. word
        watch:update({ reply }, "", now)
        assert.equal("working", watch.activity, word)
      end
      for index, spinner in ipairs({ "⠋", "✶", "·", "🌑", "⠙ 12" }) do
        watch:update({ reply, spinner, "> " }, "", 66000 + index * 400)
      end
      assert.equal("idle", watch.activity, word)
    end
  end)
end)

describe("a line before the agent has taken the terminal", function()
  it("is waited out, unless it is a question", function()
    for line, expected in pairs({ ["Unpacking the package"] = "starting", ["Ok to proceed? (y/n)"] = "blocked" }) do
      local watch = state.new(agents.copilot.screen, 0)
      watch:update({ line }, "", 0, false)
      watch:update({ line }, "", 8000, false)
      assert.equal(expected, watch.activity)
    end
  end)
end)

describe("a suggestion in the box", function()
  it("is no draft, even after a turn that was too short to be seen", function()
    local watch = settled(agents.grok.screen, vim.fn.readfile("tests/screens/grok/ready-80.txt"))
    watch:on_submit(60000)
    assert.same({ "Mock summary" }, { watch.reading.box, watch:draft() })
  end)
end)

describe("a resumed gemini", function()
  it("takes input once its history shows", function()
    local watch = state.new(agents.gemini.screen, 0, true)
    watch:update(vim.fn.readfile("tests/screens/gemini/idle-80.txt"), "", 100)
    assert.equal("starting", watch.activity)
    watch:update(vim.fn.readfile("tests/screens/gemini/resumed-80.txt"), "", 200)
    assert.equal("idle", watch.activity)
  end)
end)

describe("status sequences", function()
  local rows = vim.fn.readfile("tests/screens/codex/composer-before-trust-80.txt")

  it("decide over the screen, and codex takes no input before its first", function()
    local watch = state.new(agents.codex.screen, 0)
    for _, step in ipairs({
      { "", "starting" },
      { "state=blocked:app=codex:kind=permission:id=startup/trust", "blocked" },
      { "state=clear:id=startup/trust", "blocked" },
      { "state=idle:app=codex", "idle" },
      { "state=working:app=codex", "working" },
      { "state=done:app=codex", "idle" },
    }) do
      watch:on_status(step[1])
      watch:update(rows, "", 1000)
      assert.equal(step[2], watch.activity, step[1])
    end
  end)
end)
