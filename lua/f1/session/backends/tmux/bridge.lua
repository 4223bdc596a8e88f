-- What runs in Neovim's terminal: nvim -l bridge.lua TMUX FOLDER start|attach dark|light
-- It is a client of tmux's control mode, and exits with the agent's code. Its end leaves the agent running.
local common = dofile((arg[0]:gsub("bridge%.lua$", "common.lua")))

local tmux, folder, attaches, background = arg[1], arg[2], arg[3] == "attach", arg[4]

-- As many rows as Neovim's own 'scrollback' keeps by default.
local HISTORY_ROWS = "10000"
-- tmux's parser slows down with the length of a command.
local KEYS_AT_ONCE = 200
-- The colours that tmux reports, by which an agent picks its theme.
local STYLES = { dark = "fg=#ffffff,bg=#000000", light = "fg=#000000,bg=#ffffff" }
-- Neovim's answers to the agent's questions. tmux and the keeper have answered already.
local ANSWERS = {
  "\27%[[?>]?[%d;]*%$?[cnty]",
  "\27%[%??%d+;%d+[;%d]*R",
  "\27%[%?%d*u",
  "\27[%]P][%d>+$][^\7\27]*\27\\",
  "\27%]%d[^\7\27]*\7",
}
local FACTS = "#{history_size} #{alternate_on} #{cursor_x} #{cursor_y} #{cursor_flag} "
  .. "#{scroll_region_upper} #{scroll_region_lower} #{?#{==:#{pane_title},#{host}},,#{pane_title}}"

local UNESCAPED, HEXADECIMAL = {}, {}
for byte = 0, 255 do
  UNESCAPED[("%03o"):format(byte)], HEXADECIMAL[string.char(byte)] = string.char(byte), (" %x"):format(byte)
end

local exit = vim.schedule_wrap(os.exit)
local commands, replies = assert(vim.uv.new_pipe()), assert(vim.uv.new_pipe())

---@param columns integer
---@param rows integer
---@return string
local function resize_command(columns, rows)
  return ("refresh-client -C %d,%d"):format(columns, rows)
end

---What makes an empty terminal look like the pane, with its history as scrollback.
---@param facts string
---@param rows string[] the history, then the screen
---@param covered string[] the main screen, while the alternate one shows
---@return string
local function picture(facts, rows, covered)
  local history, alternate, x, y, cursor, top, bottom, title = facts:match(("(%d+) "):rep(7) .. "(.*)")
  local text = table.concat(rows, "\r\n")
  if alternate == "1" then
    local main = vim.list_extend(vim.list_slice(rows, 1, tonumber(history)), covered)
    text = table.concat(main, "\r\n") .. "\27[m\27[?1049h\27[H" .. table.concat(rows, "\r\n", history + 1)
  end
  local place = ("\27[m\27[%d;%dr\27[%d;%dH"):format(top + 1, bottom + 1, y + 1, x + 1)
  local modes = ("\27[?25%s\27]2;%s\7"):format(cursor == "1" and "h" or "l", title)
  return text .. place .. modes .. (common.read(folder .. "/modes") or "")
end

-- Until the picture is drawn, `captured` gathers the replies that make it, and output is part of them.
local captured, block, block_id = attaches and {} or nil, nil, nil

---@param line string of tmux's
---@return string? bytes for the terminal
local function read_line(line)
  if not block then
    block_id = line:match("^%%begin( .*)")
    block = block_id and {}
    local output = not captured and line:match("^%%output %S+ (.*)")
    return output and output:gsub("\\(%d%d%d)", UNESCAPED) or nil
  elseif line ~= "%end" .. block_id and line ~= "%error" .. block_id then
    table.insert(block, line)
    return nil
  end
  local reply = block
  block = nil
  if captured and #reply + #captured > 0 then
    table.insert(captured, reply)
    if #captured == 3 then
      local bytes = picture(captured[1][1], captured[2], captured[3])
      captured = nil
      return bytes
    end
  end
end

---@param columns integer
---@param rows integer
---@return string[]
local function start_command(columns, rows)
  for _, name in ipairs(common.TMUX_SETS) do
    vim.env[common.SAVED_AS .. name] = vim.env[name]
  end
  local options = ("set -g status off ; set -g history-limit %s ; set -gw window-style %s ;"):format(
    HISTORY_ROWS,
    STYLES[background]
  )
  local words = vim.split(("%s new-session -s f1 -x %d -y %d"):format(options, columns, rows), " ")
  return vim.list_extend(words, { vim.v.progpath, "-l", (arg[0]:gsub("bridge%.lua$", "keeper.lua")), folder })
end

local tty = common.terminal(function(columns, rows)
  commands:write(resize_command(columns, rows) .. "\n")
end)
local columns, rows = tty:get_winsize()
vim.env.TMUX = nil -- tmux would refuse to start inside the user's own
local arguments = { "-u", "-C", "-f", "/dev/null", "-S", folder .. "/tmux" }
vim.list_extend(arguments, attaches and { "attach", "-t", "f1" } or start_command(columns, rows))
---@diagnostic disable-next-line: missing-fields
assert(vim.uv.spawn(tmux, { args = arguments, stdio = { commands, replies, 2 } }, function() end))

---@param bytes string?
local function on_keys(_, bytes)
  if not bytes then
    return exit(0)
  end
  for _, answer in ipairs(ANSWERS) do
    bytes = bytes:gsub(answer, "")
  end
  for first = 1, #bytes, KEYS_AT_ONCE do
    commands:write("send-keys -H" .. bytes:sub(first, first + KEYS_AT_ONCE - 1):gsub(".", HEXADECIMAL) .. "\n")
  end
end

local unread = ""
local function on_replies(_, chunk)
  if not chunk then
    return exit(tonumber(common.read(folder .. "/ended") or "") or 1)
  end
  local lines, shown = vim.split(unread .. chunk, "\n", { plain = true }), {}
  unread = table.remove(lines)
  for _, line in ipairs(lines) do
    -- Before it has a session, tmux would refuse a command.
    if not block and line:match("^%%session%-changed ") then
      local capture = (" ; display -p '%s' ; capture-pane -peS - ; capture-pane -peaq"):format(FACTS)
      commands:write(resize_command(tty:get_winsize()) .. (attaches and capture or "") .. "\n")
      tty:read_start(on_keys)
    end
    shown[#shown + 1] = read_line(line)
  end
  common.show(table.concat(shown))
end
replies:read_start(on_replies)
common.wait_for_ever()
