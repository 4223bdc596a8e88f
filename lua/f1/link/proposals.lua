-- The edits that an agent is asking permission for, and the ways to give it the user's answer.
-- Nothing here answers by itself: a hook that is let go prints nothing, and the dialog stays.
local delivery = require("f1.session.delivery")

local M = {}

---@class f1.Proposal
---@field edits f1.Edit[] with absolute paths
---@field takes_changes boolean the user may change it before accepting
---@field answer fun(accepted: boolean, changed: { before: string, after: string }?): string? returns why it couldn't
---@field on_settled? function set by whoever shows it; called once it is no longer asked
---@field settled? boolean
---@field package caller? f1.Caller the hook that waits for the answer

---@class f1.Proposals
---@field private session f1.Session
---@field private link f1.Link
---@field private pending f1.Proposal[]
---@field private will_ask? f1.Edit[]
local Proposals = {}
Proposals.__index = Proposals

---@param session f1.Session
---@param link f1.Link
---@return f1.Proposals
function M.new(session, link)
  local self = setmetatable({ session = session, link = link, pending = {} }, Proposals)
  session:on("state", function()
    if session.state ~= "blocked" then
      self:settle()
    end
  end)
  session:on("edit", function(path)
    self:settle(function(proposal)
      return proposal.edits[1].path == path
    end)
  end)
  return self
end

---@package
---@param chosen? fun(proposal: f1.Proposal): boolean all, unless given
function Proposals:settle(chosen)
  local before = self.pending
  self.pending = vim.tbl_filter(function(proposal)
    return chosen ~= nil and not chosen(proposal)
  end, before)
  for _, proposal in ipairs(before) do
    if not vim.list_contains(self.pending, proposal) then
      proposal.settled = true
      if proposal.caller then
        proposal.caller.answer(nil)
      end
      if proposal.on_settled then
        proposal.on_settled()
      end
    end
  end
end

---@param caller f1.Caller
---@return boolean holds it is waiting for the user's answer
function Proposals:holds(caller)
  return vim.iter(self.pending):any(function(proposal)
    return proposal.caller == caller
  end)
end

---@private
---@param proposal f1.Proposal
---@param payload table
---@param accepted boolean
---@param changed { before: string, after: string }?
---@return string? why_not
function Proposals:answer(proposal, payload, accepted, changed)
  local session, keys, path = self.session, self.link.keys, proposal.edits[1].path
  if proposal.settled then
    return "it is no longer asking"
  elseif keys then
    -- The proposal stays until the screen shows that the key was taken.
    return delivery.answer(session, accepted and keys.accept or keys.reject, { keys.shows, vim.fs.basename(path) })
  elseif proposal.caller.gone then
    return "its hook has stopped waiting"
  elseif changed then
    session:tell(("The user changed your edit of %s before accepting it. Read the file again."):format(path))
  end
  proposal.caller.answer(self.link.verdict(payload, accepted, changed))
  self:settle(function(other)
    return other == proposal
  end)
end

---@param report f1.Report
---@param payload table
---@param caller f1.Caller
function Proposals:on_report(report, payload, caller)
  local edits = report.kind == "permission" and (report.proposal or self.will_ask) or {}
  self.will_ask = report.will_ask or (report.kind == "other" and self.will_ask or nil)
  if report.kind == "permission" and self.link.keys then
    self:settle() -- a key would answer the newest dialog
  end
  if #edits == 0 or not (self.link.keys or self.link.verdict) then
    return
  end
  for _, edit in ipairs(edits) do
    local is_absolute = vim.fn.isabsolutepath(edit.path) == 1
    edit.path = is_absolute and edit.path or vim.fs.joinpath(report.cwd or self.session.record.dir, edit.path)
  end
  local proposal = { edits = edits, takes_changes = self.link.takes_changes == true }
  function proposal.answer(accepted, changed)
    return self:answer(proposal, payload, accepted, changed)
  end
  if not self.link.keys then
    proposal.caller = caller
    caller.wait(0)
  end
  table.insert(self.pending, proposal)
  self.session:emit("proposal", proposal)
end

return M
