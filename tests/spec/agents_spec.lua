-- What F1 reads from each CLI's settings and arguments, and what it adds to them.
local agents = require("f1.agents")
local editor = require("support.editor")
local files = require("support.files")
local invocation = require("f1.agents.common.invocation")

local PROJECT = { "a.js", "x.pem", "src/a.js", "src/private/key.js", "src/x.pem", "private/b.js", "private/deep/c.js" }

-- A launch in a new project. `given` has any of: files (by path from the folder of both the project and
-- the home; ROOT in one is the project's path), args, env and dir.
local function call_with(given)
  local top = vim.uv.fs_realpath(assert(vim.uv.fs_mkdtemp(vim.fn.tempname() .. "XXXXXX")))
  local root = top .. "/home/[my] project"
  vim.fn.mkdir(root .. "/src", "p")
  local function expand(text)
    return (text:gsub("ROOT", root))
  end
  for path, content in pairs(given.files or {}) do
    files.write(
      path:match("^~/") and top .. "/home" .. path:sub(2) or root .. "/" .. path,
      expand(type(content) == "string" and content or vim.json.encode(content))
    )
  end
  local env = vim.tbl_extend("force", { HOME = top .. "/home", XDG_CONFIG_HOME = "" }, given.env or {})
  local args = vim.tbl_map(expand, given.args or {})
  return { cmd = { "cli" }, args = args, env = env, root = root, dir = root .. (given.dir and "/" .. given.dir or "") }
end

-- The files of PROJECT that the agent is denied, as git reads the patterns.
local function denied(name, given)
  local call = call_with(given)
  local repository = vim.fn.tempname()
  files.write(repository .. "/.gitignore", table.concat(agents.all()[name].denied(call), "\n"))
  files.git(repository, "init", "-q")
  local cmd = vim.list_extend({ "git", "check-ignore", "--no-index" }, PROJECT)
  return vim.trim(vim.system(cmd, { cwd = repository }):wait().stdout:gsub("\n", " "))
end

describe("what an agent may not read:", function()
  local ALL, PEMS, PRIVATE = table.concat(PROJECT, " "), "x.pem src/x.pem", "private/b.js private/deep/c.js"
  local function claude(path, rule, key)
    return { files = { [path] = { permissions = { [key or "deny"] = { rule, "Bash(cat:*)", "Edit(a.js)" } } } } }
  end
  local function codex(filesystem, rest)
    local toml = 'default_permissions = "mine"\n[permissions.mine]\nextends = "base"\n[permissions.base.filesystem]\n'
    return { files = { ["~/.codex/config.toml"] = toml .. filesystem .. "\n" .. (rest or "") } }
  end
  local function policy(tools, decision, more)
    local toml = ('[[rule]]\ntoolName = %s\ndecision = "%s"\n%s'):format(tools, decision, more or "")
    return { files = { ["~/.gemini/policies/mine.toml"] = toml } }
  end
  local function opencode(permission)
    return { files = { ["opencode.jsonc"] = "// ours\n" .. vim.json.encode({ permission = permission }) } }
  end
  local OWN, USER = ".claude/settings.json", "~/.claude/settings.json"

  for index, case in ipairs({
    { "claude", "", {} },
    { "claude", PEMS, claude(OWN, "Read(*.pem)") },
    { "claude", PEMS, claude(USER, "Read(**/*.pem)", "ask") },
    { "claude", "src/private/key.js " .. PRIVATE, claude(OWN, "Read(./private/**)") },
    { "claude", PRIVATE, claude(".claude/settings.local.json", "Read(/private/**)") },
    { "claude", "", claude(USER, "Read(/private/**)") },
    { "claude", PRIVATE, claude(USER, "Read(/ROOT/private)") },
    { "claude", PEMS, claude(USER, "Read(~/**/*.pem)") },
    { "claude", PRIVATE, claude(USER, "Read(//**/*project/private/**)") },
    { "claude", "", claude(USER, "Read(~/.ssh/**)") },
    { "claude", ALL, claude(USER, "Read(~/*project)") },
    { "claude", ALL, claude(OWN, "Read") },
    { "claude", "", claude(OWN, "Read", "ask") },
    { "claude", PEMS, { files = { [OWN] = '\239\187\191{"permissions": {"deny": ["Read(*.pem)",]}}\r\n' } } },
    { "claude", "", { files = { [OWN] = '{"permissions": {"deny": [1, null, {}], "ask": true}}' } } },
    { "claude", PEMS, { args = { "--disallowedTools", "Bash(git log *)", "Edit,Read(*.pem)", "--model", "Read" } } },
    { "claude", ALL, { args = { "--disallowed-tools=Edit,Read" } } },
    { "claude", PEMS, { args = { "--settings", '{"permissions": {"deny": ["Read(*.pem)"]}}' } } },
    {
      "claude",
      PEMS,
      {
        files = {
          [".git"] = "gitdir: ROOT/../main/.git/worktrees/one\n",
          ["~/main/.claude/settings.local.json"] = { permissions = { deny = { "Read(*.pem)" } } },
        },
      },
    },
    { "codex", PEMS, codex('":workspace_roots" = { "." = "write", "**/*.pem" = "deny" }') },
    { "codex", PRIVATE, codex('"ROOT/private" = "deny"\n"~/.ssh" = "deny"\nglob_scan_max_depth = 3') },
    { "codex", "", codex('":root" = "deny"\n"~/" = "deny"', '[permissions.other.filesystem]\n"ROOT/a.js" = "deny"') },
    { "codex", PEMS, { args = { "-c", 'permissions.mine.filesystem={":workspace_roots"={"**/*.pem"="deny"}}' } } },
    { "opencode", PEMS, opencode({ read = { ["*"] = "allow", ["*.pem"] = "deny" } }) },
    { "opencode", "src/x.pem", opencode({ read = { ["src/*.pem"] = "ask", ["*"] = "ask" } }) },
    { "opencode", PRIVATE, opencode({ read = { ["ROOT/private/*"] = "deny" } }) },
    { "opencode", ALL, opencode("deny") },
    { "opencode", "", opencode({ ["*"] = "deny", read = "allow" }) },
    { "opencode", PEMS, { env = { OPENCODE_PERMISSION = '{"read": {"*.pem": "deny"}}' } } },
    {
      "opencode",
      PEMS,
      { env = { OPENCODE_CONFIG_CONTENT = '{"agent": {"build": {"permission": {"read": {"*.pem": "deny"}}}}}' } },
    },
    { "kilo", PEMS, { files = { ["~/.config/kilo/kilo.json"] = { permission = { read = { ["*.pem"] = "deny" } } } } } },
    { "kilo", PEMS, { files = { [".kilocodeignore"] = "*.pem" } } },
    { "gemini", "x.pem", { files = { [".geminiignore"] = "\239\187\191*.pem\r\n# note\r\n!src/x.pem\r\n" } } },
    {
      "gemini",
      "src/private/key.js src/x.pem",
      { dir = "src", files = { ["src/.geminiignore"] = "*.pem\n/private/" } },
    },
    {
      "gemini",
      PEMS .. " " .. PRIVATE,
      {
        files = {
          [".geminiignore"] = "*.pem",
          ["more.txt"] = "/private\n!x.pem",
          [".gemini/settings.json"] = { context = { fileFiltering = { customIgnoreFilePaths = { "more.txt" } } } },
        },
      },
    },
    { "gemini", ALL, policy('["glob", "read_file"]', "deny", 'argsPattern = "pem"') },
    { "gemini", "", policy('"read_file"', "allow") },
    { "gemini", "", policy('"run_shell_command"', "deny") },
    { "gemini", "", policy('"*"', "deny", 'mcpName = "other"') },
    { "copilot", PEMS, { args = { "--deny-tool", "shell(rm)", "read(*.pem)", "write(a.js)" } } },
    { "qwen", PEMS .. " " .. PRIVATE, { files = { [".qwenignore"] = "*.pem", [".aiignore"] = "/private" } } },
    { "qwen", PRIVATE, claude("~/.qwen/settings.json", "Read(/private/**)") },
    { "grok", PEMS, claude(OWN, "Read(**/*.pem)") },
    { "grok", PRIVATE, { files = { ["~/.grok/config.toml"] = '[permission]\ndeny = ["Read(ROOT/private/**)"]' } } },
    {
      "grok",
      PEMS,
      {
        files = {
          [".grok/config.toml"] = 'permission.rules = [{action="deny", tool="read", pattern="*.pem"}, {action="ask", tool="read"}]',
        },
      },
    },
    {
      "grok",
      PEMS,
      { args = { "--sandbox", "mine" }, files = { [".grok/sandbox.toml"] = 'profiles.mine.deny = ["**/*.pem"]' } },
    },
    { "aider", PEMS, { files = { [".aiderignore"] = "*.pem" } } },
    { "aider", PEMS, { files = { ["~/.aider.conf.yml"] = 'aiderignore: "mine.txt" # why', ["mine.txt"] = "*.pem" } } },
    { "cursor", PEMS, { files = { [".cursorignore"] = "*.pem" } } },
    { "cursor", PEMS, claude(".cursor/cli.json", "Read(**/*.pem)") },
    { "kiro", PEMS, { files = { [".kiroignore"] = "*.pem" } } },
  }) do
    it(("%s, case %d"):format(case[1], index), function()
      assert.equal(case[2], denied(case[1], case[3]))
    end)
  end
end)

describe("a channel", function()
  local TEXT = 'F1\'s "rules"'

  local function open(name, given)
    local call, folder = call_with(given), vim.fn.tempname()
    agents.all()[name].channel(call, TEXT, function(file, text)
      files.write(folder .. "/" .. file, text)
      return folder .. "/" .. file
    end)
    assert.is_nil(table.concat(call.cmd):find(TEXT, 1, true))
    return call, folder .. "/f1.instructions.md", folder
  end

  it("keeps the user's text and file for Claude Code", function()
    local args = { "--append-system-prompt=inline", "--continue", "--append-system-prompt-file", "mine.md" }
    local call, file = open("claude", { args = args, files = { ["mine.md"] = "from a file" } })
    assert.same({ { "cli", "--append-system-prompt-file", file }, { "--continue" } }, { call.cmd, call.args })
    assert.equal("inline\n\nfrom a file\n\n" .. TEXT, files.read(file))
  end)

  it("keeps the user's config for OpenCode, with its permissions in their order", function()
    local theirs = '{"permission": {"*": "deny", "bash": "ask", "!": "allow"}, /* mine */ "instructions": ["a.md"],}'
    local call, file = open("opencode", { env = { OPENCODE_CONFIG_CONTENT = theirs } })
    local expected = '{"permission":{"*":"deny","bash":"ask","!":"allow"},"instructions":["a.md","%s"]}'
    assert.equal(expected:format(file), call.env.OPENCODE_CONFIG_CONTENT)
  end)

  it("keeps the user's folders for Copilot", function()
    local call, _, folder = open("copilot", { env = { COPILOT_CUSTOM_INSTRUCTIONS_DIRS = "/mine" } })
    assert.equal(("/mine,%s/instructions"):format(folder), call.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS)
  end)

  it("keeps the APPEND_SYSTEM.md that pi would have read, and only then", function()
    local own = { [".pi/APPEND_SYSTEM.md"] = "project", ["~/.pi/agent/APPEND_SYSTEM.md"] = "user" }
    local call, file = open("pi", { files = own })
    local option = "--append-system-prompt"
    assert.same({ "cli", option, call.root .. "/.pi/APPEND_SYSTEM.md", option, file }, call.cmd)
    call, file = open("pi", { files = own, args = { option, "mine" } })
    assert.same({ { "cli", option, file }, { option, "mine" } }, { call.cmd, call.args })
  end)

  it("keeps the user's commands for aider", function()
    for _, given in ipairs({
      { args = { "--load", "mine.txt" } },
      { env = { AIDER_LOAD = "mine.txt" } },
      { files = { [".aider.conf.yml"] = "load: mine.txt\r\n" } },
      { files = { [".env"] = "export AIDER_LOAD='mine.txt'" } },
    }) do
      local call, file = open("aider", vim.tbl_deep_extend("force", given, { files = { ["mine.txt"] = "/add a.js" } }))
      assert.same({}, call.args)
      assert.equal(('/add a.js\n/read-only "%s"\n'):format(file), files.read(call.cmd[3]))
    end
  end)

  it("is closed by a value that can't be kept", function()
    assert.error_matches(function()
      open("opencode", { env = { OPENCODE_CONFIG_CONTENT = "[" } })
    end, "OPENCODE_CONFIG_CONTENT is not a JSON object")
    assert.error_matches(function()
      open("claude", { args = { "--append-system-prompt-file", "gone" } })
    end, "gone cannot be read")
  end)
end)

describe("arguments", function()
  it("start a turn only when they hold a task", function()
    for line, expected in pairs({
      ["claude fix"] = true,
      ["claude --model opus fix"] = true,
      ["claude --model opus --verbose"] = false,
      ["claude --model=opus --resume abc"] = false,
      ["claude --unknown value"] = true,
      ["claude -w feature"] = false,
      ["codex resume --last"] = false,
      ["codex resume abc fix"] = true,
      ["codex -c a=b -m big"] = false,
      ["codex -C src"] = false,
      ["opencode --prompt=fix"] = true,
      ["opencode --mini -m a/b"] = false,
      ["gemini -i fix"] = true,
      ["gemini --resume latest"] = false,
      ["copilot -i fix"] = true,
      ["copilot -C src --model big"] = false,
      ["qwen --approval-mode plan"] = false,
      ["pi @notes.md"] = true,
      ["pi --thinking high"] = false,
      ["grok -m fast fix"] = true,
      ["aider src/a.js --model big"] = false,
      ["aider -m fix"] = true,
      ["cursor anything"] = false,
    }) do
      local words = vim.split(line, " ")
      local call = { cmd = { "cli" }, args = vim.list_slice(words, 2) }
      assert.equal(expected, invocation.has_task(call, agents.all()[words[1]].flags), line)
    end
  end)
end)

describe("the key that submits", function()
  it("is the one in the CLI's settings", function()
    local function claude(bindings)
      return { ["~/.claude/keybindings.json"] = { bindings = { { context = "Chat", bindings = bindings } } } }
    end
    for _, case in ipairs({
      { "claude", claude({ ["ctrl+s"] = "chat:submit" }), nil },
      { "claude", claude({ enter = vim.NIL, ["ctrl+enter"] = "chat:submit" }), "\27[13;5u" },
      { "claude", claude({ enter = "chat:newline", ["ctrl+x enter"] = "chat:submit" }), "\24\r" },
      { "codex", { ["~/.codex/config.toml"] = 'tui.keymap.composer.submit = ["f13", "alt-enter"]' }, "\27\r" },
      { "opencode", { ["tui.json"] = { keybinds = { input_submit = "shift+return,<leader>s" } } }, "\24s" },
      { "gemini", { ["~/.gemini/keybindings.json"] = '[// mine\n{"command": "input.submit", "key": "ctrl+y"}]' }, nil },
      { "pi", { ["~/.pi/agent/keybindings.json"] = { ["tui.input.submit"] = { "ctrl+j" } } }, "\n" },
      { "aider", { [".aider.conf.yml"] = "multiline: true" }, "\27\r" },
    }) do
      assert.equal(case[3], agents.for_launch(case[1], call_with({ files = case[2] })).submit_key, vim.inspect(case))
    end
  end)
end)

describe("a user's own agent", function()
  after_each(editor.stop_all)

  it("can set every field that a built-in one has", function()
    local nvim = editor.start()
    nvim:lua([[
      local own = {}
      for name, agent in pairs(require("f1.agents").builtin()) do
        own["my_" .. name] = vim.tbl_extend("force", agent, { cmd = { "mine" } })
      end
      require("f1").setup({ agents = own })
      for name, agent in pairs(own) do
        assert(vim.deep_equal(agent, require("f1.core.options").get().agents[name]), name)
      end
    ]])
    assert.same({}, nvim:messages())
  end)

  it("is primed in spite of bad patterns and functions that raise, each with a message", function()
    local nvim = editor.start()
    nvim:lua(
      [[
      local function raise() error("no good") end
      require("f1").setup({ agents = { mine = {
        cmd = ...,
        screen = { boxes = { { prompt = "(" } }, reply = "^●" },
        link = { connect = raise },
        reads = { "AGENTS.md" }, reads_too = raise, mention = raise, channel = raise,
        overrides = function() return { screen = { boxes = { { prompt = "[z-a]" } } } } end,
        denied = function() return "*.pem" end,
      } } })
    ]],
      nvim:stand_in()
    )
    nvim:cmd("F1 mine")
    nvim:wait_ready()
    nvim:cmd("wincmd t | edit src/cart.js")
    nvim:cmd("F1 send explain")
    nvim:wait_screen("src/cart.js")
    for _, part in ipairs({
      "opts.agents.mine.screen.boxes must be",
      "opts.agents.mine.link.read is missing",
      "`reads_too` of the agent mine failed",
      "`overrides` of the agent mine failed",
      "`mention` of the agent mine failed",
      "`denied` of the agent mine failed: it must return a list of strings",
    }) do
      nvim:wait_message(part)
    end
    -- Rules that can't be read may forbid anything, so the map names no file.
    assert.is_nil(nvim:logged("read")[1].files["./.f1/project-map.md"]:find("cart"))
  end)

  it("changes one pattern of a built-in agent, and keeps the others", function()
    local nvim = editor.start({ setup = { agents = { gemini = { screen = { placeholder = "^Tapez" } } } } })
    local looks = nvim:get("require('f1.agents').all().gemini.screen")
    assert.same({ "^Tapez", agents.all().gemini.screen.boxes }, { looks.placeholder, looks.boxes })
  end)
end)
