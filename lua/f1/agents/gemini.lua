-- Gemini CLI has no hooks or channel for one launch: its system settings must be root's,
-- `--include-directories` brings up a trust dialog, and `$GEMINI_SYSTEM_MD` replaces its own prompt.
local shapes = require("f1.agents.common.shapes")

---@type f1.Agent
return {
  label = "Gemini CLI",
  cmd = { "gemini" },
  install = "npm install -g @google/gemini-cli",
  resume = { "--resume", "latest" },
  resume_id = { "--resume", "{id}" },
  flags = {
    resume = { "--resume", "-r", "--session-file" },
    task = { "-i", "--prompt-interactive", "-p", "--prompt" },
    elsewhere = { "-w", "--worktree" },
    valued = { "-m", "--model", "--approval-mode", "--include-directories", "-e", "--extensions", "--resume", "-r" },
  },
  import = { file = "GEMINI.md", targets = { "./.f1/smart-rules.md", "./.f1/project-map.md" } },
  skips_ignored = true,
  denied = function(call)
    local ok, lines = pcall(vim.fn.readfile, call.root .. "/.geminiignore")
    return ok and lines or {}
  end,
  mention = function(path, first, last)
    return not path:find('[%s"#]') and (first and ("@%s (lines %d-%d)"):format(path, first, last) or "@" .. path) or nil
  end,
  escape_at = true,
  enter_gap = 100,
  screen = {
    boxes = {
      { top = shapes.HALF_TOP, prompt = [=[^ ?[>*]]=], bottom = shapes.HALF_BOTTOM, unless_below = "^✦" },
      { top = shapes.RULE, prompt = [=[^ ?[>*]]=], bottom = shapes.RULE },
      -- Without true colour, only its background marks the box.
      { prompt = [=[^ [>*] ]=], footer = true, just_below = shapes.RULE },
    },
    placeholder = [[^Type your message]],
    reply = "^✦",
    working = [[^[⠀-⣿] .*\(esc|^Queued \(]],
    working_title = "^✦",
  },
}
