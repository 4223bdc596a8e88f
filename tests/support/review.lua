-- A child Neovim whose agents make scripted changes, turn by turn.
local editor = require("support.editor")
local files = require("support.files")

local M = {}

-- Claude Code's box and status sequences. It works from a message until the test makes the file `done`.
local AGENT = [[
  local options, input, tty = { dir = arg[1], name = table.concat(arg, " "):match(" as=(%w+)") }, "", vim.uv.new_tty(0, true)
  local done, working = ("%s/%s.done"):format(options.dir, options.name), false
  local function draw()
    local rule = ("─"):rep((tty:get_winsize()))
    local box = input:gsub("\n", "\r\n  ")
    io.stdout:write(("\27[H\27[2J%s\r\n❯ %s\r\n%s\r\n  ? for shortcuts"):format(rule, box, rule))
    io.stdout:write(("\27]7501;state=%s\27\\"):format(working and "working" or "idle"))
    io.stdout:flush()
  end
  tty:set_mode(1)
  io.stdout:write("\27[?2004h")
  local pasting = false
  tty:read_start(function(_, data)
    pasting = (pasting or data:find("\27[200~", 1, true) ~= nil) and not data:find("\27[201~", 1, true)
    if data == "\r" and not pasting then
      local log = assert(io.open(options.dir .. "/agent.log", "a"))
      log:write(vim.json.encode({ event = options.name, text = input }), "\n")
      log:close()
      input, working = "", true
    else
      input = input .. data:gsub("\27%[20[01]~", ""):gsub("\r", "\n")
    end
    draw()
  end)
  draw()
  while true do
    vim.wait(10)
    if working and os.remove(done) then
      working = false
      draw()
    end
  end
]]

local Reviewer = {}

-- Takes the options of `editor.start`.
function M.start(options)
  local nvim = editor.start(options)
  for name, method in pairs(Reviewer) do
    nvim[name] = method
  end
  files.write(nvim.dir .. "/agent.lua", AGENT)
  files.script(
    nvim.dir .. "/bin/claude",
    ('exec "%s" --clean -l "%s/agent.lua" "%s" "$@"'):format(vim.v.progpath, nvim.dir, nvim.dir)
  )
  return nvim
end

function Reviewer:state_of(name)
  return self:get("require('f1.session').named(...).state", name)
end

function Reviewer:await(name, state)
  self:wait(("%s to be %s"):format(name, state), function()
    return self:state_of(name) == state
  end)
  self:settle()
end

-- Waits for the snapshots that are under way.
function Reviewer:settle()
  self:lua("require('f1.review.history').in_order(..., function() end)", self.root)
end

function Reviewer:launch(name)
  self:lua(
    "require('f1').open('claude', ...)",
    { name = name, mode = "off", new = true, focus = false, args = { "as=" .. name } }
  )
  self:await(name, "idle")
end

function Reviewer:start_turn(name)
  self:lua("require('f1').send('Go', { session = ..., submit = true, focus = false })", name)
  self:await(name, "working")
end

function Reviewer:end_turn(name)
  files.write(("%s/%s.done"):format(self.dir, name), "")
  self:await(name, "idle")
end

-- `changes` is a function, or the files to write.
function Reviewer:turn(name, changes)
  self:start_turn(name)
  if type(changes) == "function" then
    changes()
  else
    for path, text in pairs(changes) do
      self:write(path, text)
    end
  end
  self:end_turn(name)
end

function Reviewer:write(path, text)
  files.write(self.root .. "/" .. path, text)
end

function Reviewer:read(path)
  return files.read(self.root .. "/" .. path)
end

function Reviewer:list()
  return self:get([[vim.tbl_map(function(item)
    return ("%s:%d %s"):format(vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":t"), item.lnum, item.text)
  end, vim.fn.filter(vim.fn.getqflist(), 'v:val.valid'))]])
end

function Reviewer:wait_list(expected)
  pcall(self.wait, self, "the list", function()
    return vim.deep_equal(expected, self:list())
  end, 10000)
  require("luassert").same(expected, self:list())
end

function Reviewer:wait_bytes(path, expected)
  pcall(self.wait, self, path, function()
    return self:read(path) == expected
  end, 10000)
  require("luassert").equal(expected, self:read(path), vim.inspect(self:messages()))
end

function Reviewer:wait_diff(path)
  self:wait("the earlier self of " .. path, function()
    return self:get("vim.wo[vim.fn.win_getid(2)].diff and vim.fn.bufname(vim.fn.winbufnr(1))")
      == "f1://earlier/" .. path
  end)
end

-- Opens a review, and returns its list.
function Reviewer:review(words)
  local before = self:get("vim.api.nvim_get_current_tabpage()")
  self:press((":F1 review %s<CR>"):format(words or ""))
  self:wait("the review", function()
    return self:get("vim.api.nvim_get_current_tabpage()") ~= before and self:get("vim.fn.tabpagenr()") == 2
  end)
  return self:list()
end

return M
