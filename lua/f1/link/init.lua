-- The link: a CLI's own hooks and an MCP server, set up for one launch, by which the agent and the
-- editor stay in touch. Nothing is written in the project or in the user's config.
local async = require("f1.core.async")
local build = require("f1.core.build")
local hooks = require("f1.link.hooks")
local index = require("f1.core.index")
local notify = require("f1.core.notify")
local outside = require("f1.link.outside")
local persist = require("f1.launch.persist")
local socket = require("f1.link.socket")
local tools = require("f1.link.tools")

local M = {}

local PROGRAMS = build.root .. "/lua/f1/link/programs/"
local RULES_BYTES, PART_BYTES = 4000, 9000
-- So many of the reports that were missed are read before the editor gets a turn.
local REPORTS_AT_ONCE = 20

---@param session f1.Session
---@return integer
local function parts_for(session)
  return math.ceil((session.settings.map_tokens * 4 + RULES_BYTES) / PART_BYTES)
end

---@param session f1.Session
---@param heard f1.Hooks
local function catch_up(session, heard)
  local count = 0
  for missed in persist.missed(session.scratch) do
    pcall(heard.catch_up, heard, missed.event, missed.payload)
    count = count + 1
    if count % REPORTS_AT_ONCE == 0 then
      async.sleep(0)
    end
  end
end

---@param launch f1.Launch
---@param link f1.Link
local function connect(launch, link)
  local session = launch.session
  -- A copy, so that a link that fails halfway has changed none of the user's arguments.
  local call = vim.deepcopy(launch.call)
  link.connect(call, {
    server = { vim.v.progpath, "-l", PROGRAMS .. "server.lua" },
    tools = vim.tbl_keys(tools.ANSWERS),
    variables = { "F1_LINK", "F1_LINK_ID" },
    parts = parts_for(session),
    write = function(name, text)
      return session:write_file(name, text)
    end,
  })
  launch.call = call
end

---Says why a CLI is asking about F1's hooks. The answer is the user's to give.
---@param session f1.Session
---@param dialog { shows: string, why: string }
local function explain(session, dialog)
  local said = false
  session:on("state", function()
    if not said and session.state == "blocked" and table.concat(session.machine.rows):find(dialog.shows, 1, true) then
      said = true
      notify.info("%s", dialog.why)
    end
  end)
end

---@param launch f1.Launch
local function open(launch)
  local session, env, link = launch.session, launch.call.env, launch.session.agent.link
  local key, heard = launch.key or vim.text.hexencode(assert(vim.uv.random(16))), nil
  launch.key = key
  vim.fn.mkdir(session.scratch, "p", "0700")
  env.F1_LINK, env.F1_LINK_ID = socket.address(session.scratch, key), key
  env.F1_NVIM, env.F1_HOOK = vim.v.progpath, PROGRAMS .. "hook.lua"
  if session.record.kept then
    env.F1_MISSED = session.scratch .. "/missed"
    os.remove(env.F1_LINK) -- a killed Neovim has left its socket
  end
  local server = socket.listen(env.F1_LINK, key, function(request, caller)
    if request.ask == "hook" and heard and not session.ended then
      heard:on_request(request, caller)
    elseif request.ask == "tool" then
      caller.answer(tools.answer(launch, request.name, request.arguments))
    elseif request.ask == "edit" then
      outside.edit(session, request, caller)
    else
      caller.answer(nil)
    end
  end)
  session:on("exit", function()
    server:close()
  end)
  if not launch.before then
    outside.offer(launch, PROGRAMS .. "edit.lua")
  end
  if link then
    if not launch.before then
      connect(launch, link)
    end
    heard = hooks.new(launch, link, parts_for(session))
    session:on("spawn", function()
      catch_up(session, heard)
    end)
    session:on("spawn", function()
      session:on("exit", index.hold(session.record.root, session.settings))
    end)
    if link.dialog then
      explain(session, link.dialog)
    end
  end
end

---Makes the launch's agent start with the link. If that fails, F1 works from the screen.
---@param launch f1.Launch
function M.attach(launch)
  if launch.session.record.mode == "off" then
    launch.no_link = "it runs in `off` mode"
    return
  end
  local ok, err = pcall(open, launch)
  launch.no_link = not ok and notify.cause(err) or not launch.session.agent.link and "it has no hooks" or launch.no_link
end

return M
