-- What reaches the model: all of the rules and the map, the user's own instructions, and what is mentioned.
local files = require("support.files")
local real = require("agents.real")

-- Places that some CLI takes instructions from. None is the AGENTS.md or CLAUDE.md that F1 would make.
local OWN_FILES = {
  "../AGENTS.md",
  "../.claude/AGENTS.md",
  ".claude/AGENTS.md",
  ".claude/rules/own.md",
  ".github/copilot-instructions.md",
  ".grok/rules/own.md",
  ".pi/APPEND_SYSTEM.md",
  "CONTEXT.md",
  "QWEN.md",
  "TEAM.md",
  "~/.claude/CLAUDE.md",
  "~/.codex/AGENTS.md",
  "~/.config/kilo/AGENTS.md",
  "~/.config/opencode/AGENTS.md",
  "~/.copilot/copilot-instructions.md",
  "~/.gemini/GEMINI.md",
  "~/.pi/agent/AGENTS.md",
  "~/.qwen/QWEN.md",
}
local QWEN_HOOKS = { UserPromptSubmit = { { hooks = { { type = "command", command = "echo OWN_qwen_hook" } } } } }
local OWN_SETTINGS = {
  [".codex/config.toml"] = 'project_doc_fallback_filenames = ["TEAM.md"]\ndeveloper_instructions = "OWN_developer"',
  [".gemini/settings.json"] = '{"context": {"fileName": "TEAM.md"}}',
  [".aider.conf.yml"] = "read: TEAM.md",
}

local function large_project(others)
  local project = vim.deepcopy(others or {})
  for number = 1, 3000 do
    local path = ("lib/part%d.js"):format(number % 100)
    project[path] = (project[path] or "") .. ("export function aFunctionWithALongName%d() {}\n"):format(number)
  end
  return project
end

local function markers(text)
  return vim.fn.uniq(vim.fn.sort(vim.iter(text:gmatch("OWN_[%w_]+")):totable()))
end

local function map_of(nvim)
  return nvim:lua([[
    local launch = require("f1.launch").of(require("f1.session").current())
    return require("f1.launch.instructions").map(launch)
  ]])
end

-- Every line of the rules and of the map, however a tool has numbered them or a hook has escaped them.
local function assert_instructed(nvim, text, map, tokens)
  assert.is_true(#map > tokens * 3, "the map is too small for this test")
  local function plain(any)
    return (any:gsub("&lt;", "<"):gsub("&gt;", ">"):gsub("\\@", "@"))
  end
  local rules = nvim:get("require('f1.launch.files').load_rules()")
  real.assert_has(plain(text), unpack(vim.tbl_map(vim.trim, vim.split(rules .. "\n" .. map, "\n"))))
end

for _, name in ipairs(real.NAMES) do
  describe("#" .. name, function()
    after_each(real.stop_all)

    it("#whole gives the model the whole map in each mode, and all that it gets without F1", function()
      local own, home = vim.deepcopy(OWN_SETTINGS), { [".qwen/settings.json"] = { hooks = QWEN_HOOKS } }
      for _, path in ipairs(OWN_FILES) do
        (path:match("^~") and home or own)[path:gsub("^~/", "")] = "OWN_" .. path:gsub("%W", "_") .. "\n"
      end
      local nvim = real.start(name, { files = large_project(own), setting = { home = home }, env = real.NO_NPM_WAIT })
      real.launch(nvim, name, "mode=off", name == "codex" and { "--no-daemon" } or nil)
      local expected = markers(real.say(nvim, "without F1"))
      assert.is_true(#expected > 0)

      for index, case in ipairs({ { "smart", 4000 }, { "smart", 20000 }, { "direct", 20000 }, { "memory", 4000 } }) do
        local mode, tokens = unpack(case)
        real.stop(nvim)
        os.remove(nvim.model_log)
        nvim:setup({ map_tokens = tokens, window = { size = 80 } })
        real.launch(nvim, name, "mode=" .. mode)
        if mode ~= "memory" then
          real.wait_ready(nvim, index)
        end
        real.wait_idle(nvim)
        local text = real.say(nvim, "with F1")
        real.assert_has(text, unpack(expected))
        if mode ~= "memory" then
          assert_instructed(nvim, text, map_of(nvim), tokens)
        end
      end
    end)

    it("#mention gives the model the lines, and a whole file or its path, whatever the path", function()
      local paths = {
        "src/plain.js",
        "app/(shop)/page.js",
        "app/[id]/[...slug].js",
        "docs/read me.js",
        "packages/@scope/a+b.js",
        "src/données/日本.js",
        "routes/$id,{x}.js",
        "c#/it's.js",
        "ignored/made.js",
      }
      local project = { [".gitignore"] = "ignored/\n" }
      for index, path in ipairs(paths) do
        project[path] = ("// one\nLINES_%d_END\n// three\n"):format(index)
        project[path .. "x"] = ("WHOLE_%d_END\n"):format(index)
      end
      local nvim = real.start(name, { files = project })
      real.launch(nvim, name, "mode=off", name == "codex" and { "--no-daemon" } or nil)
      real.wait_idle(nvim)
      nvim:cmd("wincmd t")
      local parts = {}
      for _, path in ipairs(paths) do
        for _, file in ipairs({ path, path .. "x" }) do
          nvim:cmd("edit " .. vim.fn.fnameescape(file))
          parts[#parts + 1] = nvim:lua(
            [[
            local place = require("f1.editor.place").capture(... and { 2, 2, count = 1 } or nil)
            local session = require("f1.session").all()[1]
            return require("f1.editor.context").render("{this}", place, { agent = session.agent, dir = session.record.dir })
          ]],
            file == path
          )
        end
      end
      nvim:lua("require('f1').send(..., { submit = true })", "Look at " .. table.concat(parts) .. "please")
      if name == "aider" then
        nvim:wait_screen("Add file to the chat?")
        nvim:cmd("F1 aider")
        nvim:press("a<CR>")
      end
      -- Qwen Code adds a second backslash in a long paste.
      local text, missing = real.wait_request(nvim, "Look at"):gsub("\\+@", "@"), {}
      for index, path in ipairs(paths) do
        local has_whole = text:find(("WHOLE_%d_END"):format(index)) or text:find("`" .. path .. "x`", 1, true)
        missing[#missing + 1] = not text:find(("LINES_%d_END"):format(index)) and parts[2 * index - 1] or nil
        missing[#missing + 1] = not has_whole and parts[2 * index] or nil
      end
      assert.equal("", table.concat(missing))
    end)
  end)
end

describe("#elsewhere an agent that works in another folder gets the rules and the map:", function()
  after_each(real.stop_all)

  for _, line in ipairs({
    "codex -C src",
    "codex --worktree",
    "claude --worktree",
    "copilot -C src",
    "opencode src",
    "qwen --worktree=one",
    "grok --cwd src",
  }) do
    local name, args = line:match("^%a+"), vim.list_slice(vim.split(line, " "), 2)
    it(("#%s %s"):format(name, table.concat(args, " ")), function()
      local nvim = real.start(name, { files = large_project() })
      real.launch(nvim, name, "", args)
      local map = map_of(nvim) -- A worktree that the CLI makes would be counted, and move the cut.
      real.wait_ready(nvim)
      assert_instructed(nvim, real.say(nvim, "a question"), map, 4000)
    end)
  end
end)

describe("#codex #developer keeps a project's developer_instructions", function()
  after_each(real.stop_all)
  local project = { [".codex/config.toml"] = OWN_SETTINGS[".codex/config.toml"] }

  it("in a linked worktree", function()
    local nvim = real.start("codex", { files = project })
    files.git(nvim.root, "worktree", "add", "-q", "../linked")
    files.write(nvim.home .. "/.codex/config.toml", ('projects."%s".trust_level = "trusted"\n'):format(nvim.root))
    nvim:cmd("cd ../linked")
    real.launch(nvim, "codex", "mode=direct")
    real.wait_ready(nvim)
    real.assert_has(real.say(nvim, "a question"), "OWN_developer", real.RULES, real.MAP)
  end)

  it("right after its trust dialog", function()
    local nvim = real.start("codex", { files = project, stage = "untrusted" })
    real.launch(nvim, "codex", "mode=direct")
    nvim:wait_screen("Trust")
    real.answer(nvim, "Trust and continue", "<CR>")
    real.wait_ready(nvim)
    real.assert_has(real.say(nvim, "a question"), "OWN_developer", real.RULES, real.MAP)
  end)
end)
