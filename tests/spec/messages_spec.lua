-- What a user sees of messages with no plugin for them: a Neovim with its own screen, in the child's terminal.
local editor = require("support.editor")

describe("messages in an agent's terminal", function()
  after_each(editor.stop_all)

  it("stay in view, however long, and hold up neither priming nor typing", function()
    local nvim =
      editor.start({ columns = 80, lines = 40, files = { [".f1/config.json"] = '{"mode": "smrt", "x": 1}' } })
    nvim:install("claude", "boxed=1")
    local cmd = { vim.v.progpath, "--clean", "-n", "--cmd", "set rtp^=" .. editor.PLUGIN }
    local job = nvim:get("vim.fn.jobstart(..., { term = true })", cmd)
    local function see(keys, ...)
      local parts = { ... }
      nvim:lua("vim.fn.chansend(...)", job, keys)
      nvim:wait(table.concat(parts, " and "), function()
        -- Only the agent's window, on the right, and the last row.
        local screen = table.concat(vim.tbl_map(function(row)
          return (row:gsub("^.*│", ""):gsub("%s", ""))
        end, nvim:lines()))
        return vim.iter(parts):all(function(part)
          return screen:find(part:gsub("%s", ""), 1, true)
        end)
      end)
    end

    see("", "NVIM")
    see(":F1 claude\r", "ready in")
    see("my words", "❯ my words", 'not "smrt", so', 'the key "x" is not')
    see("\r", "-- TERMINAL --", "only a stand-in")
    assert.is_nil(table.concat(nvim:lines()):find("F1: ", 1, true))
    see("\28\14:echo 'options' &showmode &cmdheight\r", "options 1 1")
  end)
end)
