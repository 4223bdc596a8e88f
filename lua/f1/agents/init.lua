-- The agents, as data. Patterns are Vim's "very magic" ones, matched against one row at a time.

---@class f1.Agent
---@field cmd string[] the program and its arguments
---@field label? string its name in messages
---@field env? table<string, string>
---@field install? string how to get it
---@field resume? string[] arguments that continue its last conversation
---@field resume_flags? string[] any of these arguments brings an old conversation back
---@field reads? string[] it reads the first of these files that exists, so the block goes there
---@field import? f1.Import lines for the file that it reads instead
---@field skips_ignored? boolean it won't open git-ignored files, and only gets F1's through `import`
---@field channel? "claude"|"codex"|"opencode"|"kilo"|"copilot" its own way to take instructions
---@field resumes_deaf? boolean a resumed conversation keeps its old instructions, whatever is on the channel
---@field mention? f1.Mention
---@field escape_at? boolean it takes every `@` for a mention, unless a backslash is before it
---@field enter_gap? integer least milliseconds between a paste and Enter
---@field screen? f1.Looks without it, F1 goes by what all agents have in common

---How a message points at a file. Without one, it is `path:first-last` in backticks.
---@class f1.Mention
---@field file string a format, given the path
---@field lines string a format, given the path, the first line and the last
---@field quoted? string a format for the whole of a mention that has spaces, less its `@`

---@class f1.Looks
---@field boxes f1.Box[] the forms that its input box takes
---@field placeholder? string what an empty box shows
---@field suggests? boolean it fills an empty box with a suggestion after a turn
---@field reply string what stands before a reply
---@field working? string a row that shows a turn is running
---@field working_title? string
---@field awaits_status? boolean it shows a box before it takes input, and then sends a status

---@class f1.Box
---@field prompt string starts its first row
---@field top? string the row above it; without one it starts at the last `prompt`
---@field bottom? string the row below it; without one it reaches the end of the screen
---@field footer? boolean the rows after its last blank one are not input
---@field just_below? string it is a few rows below the last of this kind, where no echo is
---@field unless_below? string a row that shows it to be the echo of a message, drawn alike

local RULE = [[^\s*─]]
local HALF_TOP, HALF_BOTTOM = [[^\s*╻?▄▄]], [[^\s*╹?▀▀]]

---@type f1.Agent
local opencode = {
  label = "OpenCode",
  cmd = { "opencode" },
  install = "npm install -g opencode-ai",
  resume = { "--continue" },
  reads = { "AGENTS.md", "CLAUDE.md", "CONTEXT.md" },
  channel = "opencode",
  mention = { file = "@%s", lines = "@%s#%d-%d" },
  screen = {
    boxes = {
      { top = [[^(\s*┃)@!]], prompt = [[^\s*┃]], bottom = [[^\s*╹]], footer = true },
      -- In a short window its footer is drawn over the left of the box's last rows.
      { top = [[^\s*$]], prompt = [[^\s*┃]], bottom = [[▀{8}\s*$]], footer = true },
    },
    placeholder = [[^Ask anything]],
    reply = [=[^\s+[^┃ ]]=],
    working = [[[⬝■]{3}|esc (again to )?interrupt]],
  },
}

---@type table<string, f1.Agent>
local builtin = {
  claude = {
    label = "Claude Code",
    cmd = { "claude" },
    install = "npm install -g @anthropic-ai/claude-code",
    resume = { "--continue" },
    import = {
      file = "CLAUDE.md",
      targets = { "AGENTS.md" },
      displaces = { name = "AGENTS.md", folder = ".claude", unless = { "CLAUDE.md", "CLAUDE.local.md" } },
    },
    channel = "claude",
    resume_flags = { "--continue", "-c", "--resume", "-r" },
    resumes_deaf = true,
    mention = { file = "@%s", lines = "@%s#L%d-%d", quoted = '@"%s"' },
    screen = {
      boxes = { { top = RULE, prompt = [=[^[❯>]]=], bottom = RULE } },
      placeholder = [[^Try "]],
      suggests = true,
      reply = [=[^[●⏺]]=],
      working = [[esc to interrupt|^\S \u\S+… \(\d]],
      working_title = "^[◐◑]",
    },
  },
  codex = {
    label = "Codex",
    cmd = { "codex" },
    install = "npm install -g @openai/codex",
    resume = { "resume", "--last" },
    reads = { "AGENTS.override.md", "AGENTS.md" },
    channel = "codex",
    resume_flags = { "resume", "fork" },
    resumes_deaf = true,
    screen = {
      boxes = { { prompt = "^›", footer = true } },
      placeholder = [[^Ask Codex to do]],
      reply = "^•",
      working = [[^[•◦] .*\(\d+\w.* • esc]],
      awaits_status = true,
    },
  },
  opencode = opencode,
  gemini = {
    label = "Gemini CLI",
    cmd = { "gemini" },
    install = "npm install -g @google/gemini-cli",
    resume = { "--resume", "latest" },
    resume_flags = { "--resume", "-r", "--session-file" },
    import = { file = "GEMINI.md", targets = { "./.f1/smart-rules.md", "./.f1/project-map.md" } },
    skips_ignored = true,
    mention = { file = "@%s", lines = "@%s (lines %d-%d)" },
    escape_at = true,
    enter_gap = 100,
    screen = {
      boxes = {
        { top = HALF_TOP, prompt = [=[^ ?[>*]]=], bottom = HALF_BOTTOM, unless_below = "^✦" },
        { top = RULE, prompt = [=[^ ?[>*]]=], bottom = RULE },
        -- Without true colour, only its background marks the box.
        { prompt = [=[^ [>*] ]=], footer = true, just_below = RULE },
      },
      placeholder = [[^Type your message]],
      reply = "^✦",
      working = [[^[⠀-⣿] .*\(esc|^Queued \(]],
      working_title = "^✦",
    },
  },
  copilot = {
    label = "GitHub Copilot CLI",
    cmd = { "copilot" },
    install = "npm install -g @github/copilot",
    resume = { "--continue" },
    channel = "copilot",
    mention = { file = "@%s", lines = "@%s:%d-%d" },
    screen = {
      boxes = {
        { top = HALF_TOP, prompt = [[^\s*┃]], bottom = HALF_BOTTOM },
        { top = RULE, prompt = "^❯", bottom = RULE },
      },
      reply = [[^\s*●]],
      working = [[^\A Working]],
    },
  },

  -- These follow their documentation; F1 has not been run with them.
  cursor = {
    label = "Cursor",
    cmd = { "cursor-agent" }, -- not `agent`: Grok installs one too
    install = "see https://cursor.com/docs/cli/installation",
    resume = { "--continue" },
  },
  kiro = {
    label = "Kiro",
    cmd = { "kiro-cli" },
    install = "see https://kiro.dev/docs/cli",
    resume = { "chat", "--resume" },
  },
  kilo = vim.tbl_extend("force", opencode, {
    label = "Kilo Code",
    cmd = { "kilo" },
    install = "npm install -g @kilocode/cli",
    channel = "kilo",
  }),
  grok = {
    label = "Grok",
    cmd = { "grok" },
    install = "curl -fsSL https://x.ai/cli/install.sh | bash",
    resume = { "-c" },
  },
  antigravity = {
    label = "Antigravity",
    cmd = { "agy" },
    install = "curl -fsSL https://antigravity.google/cli/install.sh | bash",
    resume = { "--continue" },
  },
}

local M = {}

function M.builtin()
  return builtin
end

---The built-in agents with the user's changes and additions.
---@return table<string, f1.Agent>
function M.all()
  local agents = vim.tbl_extend("force", {}, builtin)
  for name, own in pairs(require("f1.core.options").get().agents) do
    -- Another name for a program that F1 knows is still that program.
    local program = own and own.cmd and vim.fs.basename(own.cmd[1])
    local base = builtin[name]
      or vim.iter(vim.tbl_values(builtin)):find(function(agent)
        return agent.cmd[1] == program
      end)
    agents[name] = own and vim.tbl_extend("force", base or {}, builtin[name] and {} or { label = name }, own) or nil
  end
  return agents
end

return M
