-- What an agent's hooks report, and the text that goes back to its model.
local async = require("f1.core.async")
local brief = require("f1.link.brief")
local core = require("f1.core")
local index = require("f1.core.index")
local instructions = require("f1.launch.instructions")
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local proposals = require("f1.link.proposals")

local M = {}

-- A prompt waits this long for its brief and its snapshot, and instructions for a map that is in time.
local PROMPT_PATIENCE_MS, MAP_PATIENCE_MS, SLACK_MS = 300, 3000, 300
local REQUEST_CHARS = 200
-- This file exists while instructions may have to go with a prompt. A hook can test it without asking the editor.
local OWED = "owed"

---@type table<string, f1.Activity>
local ACTIVITIES = { prompt = "working", permission = "blocked", stop = "idle" }

---One event. Claude Code runs several hooks for it, since each can add only so much.
---@class f1.Occasion
---@field payload string
---@field served table<integer, true> the hooks that have asked
---@field texts? string[] one for each hook, once they are known
---@field known f1.Signal

---@class f1.Hooks
---@field private launch f1.Launch
---@field private link f1.Link
---@field private parts integer
---@field private conversation? string
---@field private occasions table<string, f1.Occasion> the last of each event
---@field private unsent string[] instructions that didn't fit the last event
---@field private news string[] what the last answer told the agent
---@field private proposals f1.Proposals
local Hooks = {}
Hooks.__index = Hooks

---@param launch f1.Launch
---@param link f1.Link
---@param parts integer
---@return f1.Hooks
function M.new(launch, link, parts)
  local fields = { launch = launch, link = link, parts = parts, occasions = {}, unsent = {}, news = {} }
  local session = launch.session
  launch.call.env.F1_OWED = session:write_file(OWED, "")
  fields.proposals = proposals.new(session, link)
  session:on("turn_end", function()
    if not session.ended then
      index.catch_up(session.record.root, session.settings)
    end
  end)
  return setmetatable(fields, Hooks)
end

---Cuts between lines. Hooks finish in any order, so each piece says which it is.
---@param text string
---@param bytes number
---@return string[]
local function split(text, bytes)
  local pieces, room = {}, bytes - 100
  while #text > room do
    local cut = text:sub(1, room):match("^.*()\n") or room + vim.str_utf_start(text, room) - 1
    table.insert(pieces, text:sub(1, cut))
    text = text:sub(cut + 1)
  end
  table.insert(pieces, text)
  for number, piece in ipairs(#pieces > 1 and pieces or {}) do
    pieces[number] = ("(From the editor, part %d of %d)\n%s"):format(number, #pieces, piece)
  end
  return pieces
end

---@private
function Hooks:forget()
  local launch, mode = self.launch, self.launch.session.record.mode
  launch.owed = (mode == "smart" or mode == "direct") and not (launch.lasting.rules and launch.lasting.map)
  self.unsent = {}
  launch.session:write_file(OWED, "")
  brief.forget(launch.session)
end

---Passes a report on to the session.
---@private
---@param report f1.Report
---@param is_priming boolean
function Hooks:note(report, is_priming)
  local session = self.launch.session
  local is_another = report.conversation and self.conversation and report.conversation ~= self.conversation
  self.conversation, self.launch.no_link = report.conversation or self.conversation, nil
  if report.forgot or is_another then
    self:forget()
  end
  -- A conversation in which nothing was said yet can't be resumed.
  if report.kind == "prompt" and session.record.conversation ~= self.conversation then
    session:remember({ conversation = self.conversation })
  end
  if report.prompt and not is_priming and not session.record.request then
    session:remember({
      request = vim.fn.strcharpart(vim.trim(report.prompt:sub(1, 4 * REQUEST_CHARS)), 0, REQUEST_CHARS),
    })
  end
  if report.kind == "stop" and not self.launch.owed and #self.unsent == 0 then
    vim.uv.fs_unlink(session.scratch .. "/" .. OWED)
  end
  for _, path in ipairs(report.edited or {}) do
    session:emit("edit", vim.fn.isabsolutepath(path) == 1 and path or (report.cwd or session.record.dir) .. "/" .. path)
  end
  local was_answered = report.kind == "tool" and session.machine.activity == "blocked"
  session.machine:on_report(
    ACTIVITIES[report.kind] or was_answered and "working" or nil,
    async.now(),
    report.kind == "prompt"
  )
  session:look()
end

---A wrapper or a setting can move the agent, and the paths that F1 gives it then lead nowhere.
---@private
---@param report f1.Report
---@return boolean
function Hooks:is_elsewhere(report)
  return report.cwd ~= nil and project.real(report.cwd) ~= self.launch.call.dir
end

---Whether instructions are due with this report.
---@private
---@param report f1.Report
---@param is_priming boolean
---@return boolean
function Hooks:is_due(report, is_priming)
  local launch = self.launch
  if is_priming then
    return launch.owed == true and (launch.attach == true or self:is_elsewhere(report))
  end
  -- At the start of a `smart` launch the prompt has yet to do it.
  local awaits_prompt = report.kind == "start" and not report.forgot and #launch.holds > 0
  return launch.owed == true and not awaits_prompt
end

---@private
---@param event string
---@param report f1.Report
---@param is_priming boolean
---@return string[] texts for the model, one for each of the event's hooks
function Hooks:texts_for(event, report, is_priming)
  local launch, session, started = self.launch, self.launch.session, async.now()
  local hooks, bytes = 1, math.huge
  if self.link.capacity then
    hooks, bytes = self.link.capacity(event, self.parts)
  end
  session.is_briefing = report.kind == "prompt" and not is_priming
  local own = session:news()
  self.news = vim.list_slice(own)
  if report.kind == "prompt" and not is_priming then
    own[#own + 1] = brief.for_hook(
      launch,
      report.prompt or "",
      #table.concat(own),
      math.max(1, started + PROMPT_PATIENCE_MS - async.now())
    )
    session.is_briefing = false
    session.changed:fire()
    if not project.is_large(launch.call.root) then
      session:await_snapshots(started + PROMPT_PATIENCE_MS - async.now())
    end
  end
  if self:is_due(report, is_priming) then
    launch.owed = false
    local origin = self:is_elsewhere(report) and ("\nThe map's paths start from %s.\n"):format(launch.call.root) or ""
    self.unsent = split(instructions.missing(launch) .. origin, bytes)
  end

  local texts = { #own > 0 and table.concat(own, "\n\n") or nil }
  if bytes == math.huge and self.unsent[1] then
    return { table.concat({ table.remove(self.unsent), texts[1] }, "\n\n") }
  end
  while self.unsent[1] and #texts < hooks do
    table.insert(texts, table.remove(self.unsent, 1))
  end
  return texts
end

---Takes in what a hook said. It also serves for those that spoke while no editor was there.
---@param event string
---@param json string
---@return f1.Report
---@return table payload
---@return boolean is_priming it reports F1's own prompt
function Hooks:catch_up(event, json)
  local payload = vim.json.decode(json, { luanil = { object = true } })
  local report = self.link.read(event, payload) or { kind = "other" }
  local is_priming = report.prompt ~= nil and core.lib().is_priming(report.prompt)
  self:note(report, is_priming)
  return report, payload, is_priming
end

---@private
---@param request table
---@param caller f1.Caller
---@return string[] texts
function Hooks:handle(request, caller)
  local report, payload, is_priming = self:catch_up(request.event, request.payload)
  self.proposals:on_report(report, payload, caller)
  if not report.listens or caller.gone then
    return {}
  end
  caller.wait(PROMPT_PATIENCE_MS + SLACK_MS + (self.launch.owed and MAP_PATIENCE_MS or 0))
  return self:texts_for(request.event, report, is_priming)
end

---@param request { event: string, number: integer?, payload: string }
---@param caller f1.Caller
function Hooks:on_request(request, caller)
  local number, occasion = request.number or 1, self.occasions[request.event]
  if occasion and occasion.payload == request.payload and not occasion.served[number] then
    occasion.served[number] = true
    if not occasion.texts then
      caller.wait(PROMPT_PATIENCE_MS + SLACK_MS + MAP_PATIENCE_MS)
      occasion.known:wait()
    end
  else
    occasion = { payload = request.payload, served = { [number] = true }, known = async.signal() }
    self.occasions[request.event] = occasion
    local ok, texts = pcall(self.handle, self, request, caller)
    occasion.texts = ok and texts or {}
    occasion.known:fire()
    if not ok and not self.launch.session.ended then
      notify.warn("A hook of %s's went unanswered: %s", self.launch.session.record.name, notify.cause(texts))
    end
  end

  local text = occasion.texts[number]
  if text and caller.gone then
    self:forget() -- the model didn't get it after all
    for _, news in ipairs(self.news) do
      self.launch.session:tell(news)
    end
    self.news = {}
  elseif not self.proposals:holds(caller) then
    caller.answer(text and self.link.reply(request.event, text))
  end
end

return M
