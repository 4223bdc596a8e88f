-- A scripted stand-in for a coding agent: nvim -l stand_in.lua [NAME=VALUE...]
--
-- It reads the files that a message names and says the ready line. `make run` starts it when no
-- agent is installed; the tests give it the faults that real agents won't show on demand:
--   log=FILE     appends what happens, as JSON lines
--   drop=MS      discards input for that long
--   deaf=MS      doesn't read input for that long
--   hoard=MS     reads input, but acts on it only after that long
--   dialog=TEXT  asks that first; F answers it, and so does any Enter
--   reply=TEXT   its answer to the priming prompt
--   delay=MS     how long a turn takes
--   lag=MS       announces the end of a turn that long before it shows
--   replay=TEXT  starts with that old priming prompt, and its answer, on the screen
--   boxed=1      draws Claude Code's input box and sends its status sequences
--   hooks=1      runs the hook for a start, as Claude Code does
--   keys=1       doesn't turn bracketed paste on
-- The message ASK makes it ask for approval.

local options = {}
for _, word in ipairs(arg) do
  local name, value = word:match("^(%a+)=(.*)")
  options[name or word] = tonumber(value or "") or value
end

local transcript = { "F1's scripted stand-in. It is not a model: it reads the files that you name.", "" }
local input, unread, dialog, working = "", "", options.dialog, false
local started = vim.uv.hrtime()
local tty = vim.uv.new_tty(0, true)

local function log(event, text, extra)
  if options.log then
    local file = assert(io.open(options.log, "a"))
    file:write(vim.json.encode(vim.tbl_extend("force", { event = event, text = text }, extra or {})), "\n")
    file:close()
  end
end

local function draw()
  local rows = vim.list_slice(transcript)
  local shown = #input > 2000 and ("[Pasted %d bytes]"):format(#input) or input
  local rule = ("─"):rep((tty:get_winsize()))
  if dialog then
    table.insert(rows, dialog)
  elseif options.boxed then
    vim.list_extend(rows, { rule, "❯ " .. shown, rule, "  ? for shortcuts" })
  elseif not working then
    table.insert(rows, "> " .. shown)
  end
  local status = dialog and "blocked" or working and "working" or "idle"
  io.stdout:write("\27[H\27[2J", (table.concat(rows, "\n"):gsub("\n", "\r\n")))
  io.stdout:write(options.boxed and ("\27]7501;state=%s\27\\"):format(status) or "")
  io.stdout:flush()
end

local function answer(message)
  local files = {}
  for path in message:gmatch("`(%./[^`]+)`") do
    local file = io.open(path)
    files[path] = file and file:read("*a") or false
    table.insert(transcript, file and ("  Read %s (%d bytes)"):format(path, #files[path]) or "  No " .. path)
  end
  log("read", message, { files = files })
  working = false
  if message:match("^ASK") then
    dialog = "Run it?\n❯ 1. Yes\n  2. No"
  else
    local ready_line = message:match("nothing else: (.-✅)")
    local reply = ready_line and (options.reply or ready_line)
      or "I am only a stand-in. Install an agent to get answers."
    vim.list_extend(transcript, { "", "● " .. reply, "" })
  end
  io.stdout:write(options.lag and "\27]7501;state=done\27\\" or "")
  io.stdout:flush()
  vim.uv.sleep(options.lag or 0)
  draw()
end

local function press(key)
  log("key", key)
  if dialog then
    dialog = key ~= "\r" and key ~= "F" and dialog or nil
  elseif key == "\r" then
    local message = input
    log("message", message)
    table.insert(transcript, "> " .. (#message > 2000 and "[Pasted text]" or message))
    input, working = "", true
    vim.defer_fn(function()
      answer(message)
    end, options.delay or 30)
  elseif key == "\4" then
    os.exit(0)
  else
    input = key == "\21" and "" or key == "\127" and input:sub(1, -2) or input .. key:gsub("%c", "")
  end
end

local function consume()
  while unread ~= "" do
    local ends = vim.startswith(unread, "\27[200~") and (unread:find("\27[201~", 1, true) or false)
    if ends then
      log("paste", unread:sub(7, ends - 1))
      input, unread = dialog and input or input .. unread:sub(7, ends - 1), unread:sub(ends + 6)
    elseif vim.startswith(unread, "\27[200~") then
      return
    else
      press(unread:sub(1, 1))
      unread = unread:sub(2)
    end
  end
  draw()
end

local function within(ms)
  return (vim.uv.hrtime() - started) / 1e6 < (ms or 0)
end

if options.replay then
  vim.list_extend(transcript, { "> " .. options.replay, "● " .. options.replay:match("nothing else: (.*)") })
end
log("start", vim.uv.cwd(), { args = vim.list_slice(arg), pid = vim.uv.os_getpid() })
if options.hooks and vim.env.F1_HOOK then
  vim.system({ vim.env.F1_NVIM, "-l", vim.env.F1_HOOK, "SessionStart" }, { stdin = '{"source": "startup"}' })
end
tty:set_mode(1)
io.stdout:write("\27[?1049h", options.keys and "" or "\27[?2004h")
draw()
vim.wait(options.deaf or 0)
tty:read_start(vim.schedule_wrap(function(_, bytes)
  if not bytes then
    os.exit(0)
  end
  unread = within(options.drop) and "" or unread .. bytes
  if not within(options.hoard) then
    consume()
  end
end))
vim.uv.new_signal():start(
  "sigwinch",
  vim.schedule_wrap(function()
    log("resize")
    draw()
  end)
)
vim.defer_fn(consume, options.hoard or 0)
vim.wait(2 ^ 31 - 1)
