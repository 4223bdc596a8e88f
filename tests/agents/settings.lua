-- The settings that change a CLI's screen or its keys, by CLI and by name. Each has any of: `home`
-- (files in the home folder), `env`, `args`, `submit` (the key that then submits, as Vim writes it),
-- `dialog` (a menu that it starts with) and `leave_insert` (the key that leaves its Vim mode's insert mode).
local function claude(settings)
  return { home = { [".claude/settings.json"] = settings } }
end
local function status_line(command)
  return { statusLine = { type = "command", command = command } }
end
local function vim_mode(setting)
  return vim.tbl_extend("error", setting, { leave_insert = "<Esc>" })
end
local function codex(toml)
  return { home = { [".codex/config.toml"] = toml } }
end
local function gemini(settings)
  return { home = { [".gemini/settings.json"] = settings } }
end
local function copilot(settings)
  return { home = { [".copilot/settings.json"] = settings } }
end

local RULES =
  [[printf '%s\n' '────────────────────' '❯ main' '────────────────────']]
local ROWS = [[for n in 1 2 3 4 5 6 7 8 9 10; do echo "status row $n"; done]]

return {
  claude = {
    rules = claude(status_line(RULES)),
    rows = claude(status_line(ROWS)),
    vim = vim_mode(claude({ editorMode = "vim" })),
    fullscreen = claude({ tui = "fullscreen", theme = "light-ansi" }),
    inline = claude({
      tui = "default",
      prefersReducedMotion = true,
      spinnerVerbs = { mode = "replace", verbs = { "Думаю" } },
    }),
    named = { args = { "--name", "checkout", "--permission-mode", "plan", "--verbose" } },
    reader = { args = { "--ax-screen-reader" } },
    keys = {
      home = {
        [".claude/keybindings.json"] = {
          bindings = { { context = "Chat", bindings = { enter = "chat:newline", ["meta+enter"] = "chat:submit" } } },
        },
      },
      submit = "<M-CR>",
    },
  },
  codex = {
    upgrade = {
      args = { "-c", "model=gpt-5.5", "-c", "model_providers.mock.name=OpenAI" },
      dialog = "Try new model",
    },
    inline = { args = { "--no-alt-screen" } },
    bare = codex("[tui]\nanimations = false\nshow_tooltips = false\nstatus_line = []\nterminal_title = []\n"),
    vim = vim_mode(codex("[tui]\nvim_mode_default = true\n")),
    keys = vim.tbl_extend(
      "error",
      codex('[tui.keymap.composer]\nsubmit = "ctrl-j"\n[tui.keymap.editor]\ninsert_newline = "enter"\n'),
      { submit = "<C-j>" }
    ),
  },
  opencode = {
    mini = { args = { "--mini" } },
    keys = {
      home = {
        [".config/opencode/tui.json"] = {
          theme = "system",
          keybinds = { input_submit = "ctrl+s", input_newline = "return" },
        },
      },
      submit = "<C-s>",
    },
  },
  gemini = {
    vim = vim_mode(gemini({ general = { vimMode = true } })),
    bare = gemini({
      ui = {
        hideFooter = true,
        hideBanner = true,
        hideTips = true,
        hideContextSummary = true,
        hideWindowTitle = true,
        showShortcutsHint = false,
        showSpinner = false,
        useBackgroundColor = false,
      },
    }),
    fullscreen = gemini({ ui = { useAlternateBuffer = true, loadingPhrases = "witty" } }),
    yolo = { args = { "--yolo" } },
    reader = { args = { "--screen-reader" } },
    reader_yolo = { args = { "--screen-reader", "--yolo" } },
    keys = {
      home = {
        [".gemini/keybindings.json"] = {
          { command = "-input.submit", key = "enter" },
          { command = "input.newline", key = "enter" },
          { command = "input.submit", key = "ctrl+q" },
        },
      },
      submit = "<C-q>",
    },
  },
  qwen = {
    vim = { home = { [".qwen/settings.json"] = { general = { vimMode = true } } } },
    inline = {
      home = {
        [".qwen/settings.json"] = { ui = { useTerminalBuffer = false, statusLine = status_line(RULES).statusLine } },
      },
    },
    yolo = { args = { "--yolo" } },
    reader = { args = { "--screen-reader" } },
    reader_yolo = { args = { "--screen-reader", "--yolo" } },
  },
  pi = {
    padded = { home = { [".pi/agent/settings.json"] = { editorPaddingX = 2, quietStartup = true, theme = "light" } } },
    keys = {
      home = { [".pi/agent/keybindings.json"] = { ["tui.input.submit"] = "ctrl+s", ["tui.input.newLine"] = "enter" } },
      submit = "<C-s>",
    },
  },
  aider = {
    vim = { args = { "--vim", "--no-pretty", "--architect" } },
    multiline = { args = { "--multiline" }, submit = "<M-CR>" },
  },
  grok = {
    minimal = { args = { "--minimal" } },
    vim = { home = { [".grok/config.toml"] = "[ui]\nsimple_mode = false\nvim_mode = true\ncompact_mode = true\n" } },
  },
  copilot = {
    reader = { args = { "--screen-reader" } },
    rules = copilot(status_line(RULES)),
    rows = copilot(status_line(ROWS)),
    plain = vim.tbl_extend(
      "error",
      copilot({ tabs = { enabled = false }, scrollbar = false }),
      { args = { "--no-color", "--plan" } }
    ),
  },
}
