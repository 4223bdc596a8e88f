-- Keeps a session's review in step with its turns, and shows the edits that it proposes.
local async = require("f1.core.async")
local checkpoint = require("f1.review.checkpoint")
local core = require("f1.core")
local proposal = require("f1.review.proposal")

local M = {}

---@param session f1.Session
function M.attach(session)
  session.review_tasks = {}
  session:snapshot(function()
    async.await(function(done)
      checkpoint.take(session, done)
    end)
  end)
  session:on("close", function()
    session.forgotten = true
    core.cancel(session.review_tasks)
    checkpoint.drop(session)
  end)
  session:on("turn_end", function()
    session:emit("turn_summary")
  end)
  session:on("proposal", function(proposed)
    proposal.show(session, proposed)
  end)
end

return M
