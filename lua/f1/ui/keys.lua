-- The keyboard in an agent's terminal: its mappings, its mode, and noticing what the user types.
local async = require("f1.core.async")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local windows = require("f1.editor.windows")

local M = {}

local LEAVE_TERMINAL, BACKSPACE = vim.keycode("<C-\\>"), vim.keycode("<BS>")
-- They bring earlier text into the box, or take the clipboard's.
local RECALL = { [vim.keycode("<Up>")] = true, [vim.keycode("<C-v>")] = true, [vim.keycode("<Tab>")] = true }

---The file and the place that are named around `column` of `row`.
---@param row string
---@param column integer 1-based, in bytes
---@param root string
---@return string? path
---@return integer? line
---@return integer? column
function M.place_at(row, column, root)
  -- Frames and bullets touch the path in some agents; blanks of the same length keep the column.
  row = row:gsub("\226[\128-\175].", "   ")
  for first, word, after in row:gmatch("()([^%s`'\"<>,;]+)()") do
    ---@cast first +integer, -string
    ---@cast after +integer, -string
    if after > column then
      -- Brackets may be around a path, as in `Read(a.lua)`, or part of it, as in `app/(shop)/[id].tsx`.
      local inner = row:sub(first, math.max(first, column)):match("[^([]*$")
        .. row:sub(math.max(first, column) + 1, after - 1)
      for _, text in ipairs({ word, word:match("[([](.*)") or word, inner:match("^[^)%]]*") }) do
        local name, line, col = text:match("^(.-)[:#]L?(%d+):?(%d*)")
        name = name or text:gsub("[.:)%]!?]+$", "")
        for _, candidate in ipairs({ name, (name:gsub("^@", "")) }) do
          local path = vim.fs.normalize(candidate, { expand_env = false })
          path = vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(root, path)
          if (vim.uv.fs_stat(path) or {}).type == "file" then
            return path, tonumber(line), tonumber(col)
          end
        end
      end
      return nil
    end
  end
end

---@param session f1.Session
local function go_to_file(session)
  local path, line, column = M.place_at(vim.api.nvim_get_current_line(), vim.fn.col("."), session.record.dir)
  if not path then
    return notify.warn("No file of that name is in %s.", session.record.dir)
  end
  windows.edit(path, line, column)
end

---@param session f1.Session
---@param view f1.Window
local function track_mode(session, view)
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, { buffer = session.buf, callback = callback })
  end
  on("TermEnter", function()
    view.typing = true
  end)
  on("TermLeave", function()
    -- A mapping or a click that leaves the window passes through normal mode without meaning to.
    vim.schedule(function()
      if vim.api.nvim_get_current_buf() == session.buf and vim.api.nvim_get_mode().mode ~= "t" then
        view.typing = false
      end
    end)
  end)
  on("BufEnter", function()
    view:restore_mode()
  end)
  on("BufLeave", function()
    if vim.api.nvim_get_mode().mode ~= "t" then
      vim.cmd.stopinsert() -- or one that is still pending would start in the user's file
    end
  end)
end

---@param session f1.Session
---@param view f1.Window
local function track_typing(session, view)
  local listener = vim.on_key(function(key, typed)
    if vim.api.nvim_get_current_buf() ~= session.buf or vim.api.nvim_get_mode().mode ~= "t" or not session.backend then
      return
    elseif typed == LEAVE_TERMINAL then
      view.typing = false
    elseif key == BACKSPACE or key == "\127" then
      session.machine:on_key("\b", async.now())
    elseif RECALL[key] then
      session.machine:on_key(" ", async.now())
    elseif key == "\r" or key:match("^[^%c\128]") then
      key = (key == "\r" and session.agent.submit_key) and "\n" or key
      if key == "\r" and session.machine.typed ~= "" and not session.machine.reading.dialog then
        session:emit("sent", session.machine.typed, true)
      end
      session.machine:on_key(key, async.now())
    end
  end)
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = session.buf,
    callback = function()
      vim.on_key(nil, listener)
    end,
  })
end

---@param lhs string
---@param view f1.Window
local function leave_by(lhs, view)
  local function resume_typing()
    view.typing = true
    view:restore_mode()
  end
  vim.api.nvim_feedkeys(vim.keycode(lhs), "mi", false)
  vim.api.nvim_feedkeys(vim.keycode("<C-\\><C-n>"), "ni", false)
  -- This runs after the keys. If they led nowhere, the user is still typing to the agent.
  vim.schedule(function()
    vim.schedule(resume_typing)
  end)
end

---@param session f1.Session
---@param view f1.Window
function M.attach(session, view)
  local function map(mode, lhs, rhs, desc)
    vim.keymap.set(mode, lhs, rhs, { buffer = session.buf, nowait = true, desc = desc })
  end
  -- `nowait` also keeps a global <Esc><Esc> from holding the first one back.
  map("t", "<Esc><Esc>", "<Esc><Esc>", "Send Esc to the agent twice")
  map("t", "<Esc>", "<Esc>", "Send Esc to the agent")
  map("t", "<C-z>", "<Nop>", "Nothing: there is no shell to bring a suspended agent back")
  for _, lhs in ipairs({ "gf", "gF" }) do
    map("n", lhs, function()
      go_to_file(session)
    end, "Open the file under the cursor")
  end
  local opted_out = vim.g.f1_keymap == false or vim.g.f1_keymap == 0
  local toggles = vim.fn.maparg("<F1>", "n"):lower()
  toggles = toggles == "<plug>(f1-toggle)" or toggles:match("^[^ ]*f1<cr>$")
  if toggles and not opted_out and vim.fn.maparg("<F1>", "t") == "" then
    map("t", "<F1>", "<Plug>(f1-toggle)", "Hide the coding agent")
  end
  for _, lhs in ipairs(options.get().window.keys) do
    -- The user's own mapping runs in normal mode, and the mode comes back with the window.
    map("t", lhs, function()
      leave_by(lhs, view)
    end, "Do what this key does in normal mode")
  end
  track_mode(session, view)
  track_typing(session, view)
end

return M
