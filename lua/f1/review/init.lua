-- `:F1 review` and all that follows it. These run inside `async.run`, and may raise.
local async = require("f1.core.async")
local buffers = require("f1.review.buffers")
local choose = require("f1.review.choose")
local comments = require("f1.review.comments")
local history = require("f1.review.history")
local list = require("f1.review.list")
local notify = require("f1.core.notify")
local proposal = require("f1.review.proposal")
local saving = require("f1.review.saving")
local sessions = require("f1.session")
local tab = require("f1.review.tab")
local turns = require("f1.review.turns")

local M = {}

---A command, and where the cursor was when it was given.
---@class f1.ReviewCall
---@field name? string a session's
---@field is_turn boolean
---@field remark string
---@field entries? { path: string, key: string }[] when it was in the list
---@field buf integer
---@field first integer
---@field last integer
---@field has_range boolean
---@field is_in_review boolean

---@type f1.Review? the last that was opened; its list outlives its tab
local opened

---Brings the list and the diff up to date with the history.
---@param root string
---@param moves_on? boolean to the next change, if the current one has gone
local function refresh(root, moves_on)
  if not opened or opened.root ~= root or vim.fn.getqflist({ id = opened.list }).id == 0 then
    return
  end
  local count, is_gone = list.fill(opened, moves_on)
  tab.show()
  if not (moves_on and count and count > 0 and tab.is_current() and vim.fn.getqflist({ id = 0 }).id == opened.list) then
    return
  elseif list.has_cursor() then
    tab.go_to_entry(vim.fn.line("."))
  elseif is_gone or not list.has_file(opened, buffers.path_of(root, (tab.place()))) then
    tab.go_to_entry()
  end
end

turns.on_change = function(root)
  if tab.is_open() then
    async.run(refresh, root)
  end
end

---@param call f1.ReviewCall
---@return f1.Review
local function review_of(call)
  local here = call.is_in_review and opened or nil
  if here and not call.name and (not call.is_turn or here.scope.turn) then
    return here
  elseif here and not call.name and here.scope.session then
    return vim.tbl_extend("force", here, { scope = { turn = here.scope.session } })
  end
  return choose.review(call.name, call.is_turn, here and here.root)
end

---What the cursor or the range means, for the library.
---@param review f1.Review
---@param call f1.ReviewCall
---@return table choice
local function choice_of(review, call)
  if call.entries then
    return #call.entries > 0 and { entries = call.entries } or error("There is no change here.", 0)
  end
  local path = buffers.path_of(review.root, call.buf) or error("Go to a change first, in its file or in the list.", 0)
  return { path = path, first = call.first, last = call.last }
end

---@param entries f1.Entries
---@return string
local function describe(entries)
  local first = entries:page(1, 1)[1]
  local place = first.last and ("%s:%d"):format(first.path, first.line) or first.path
  return entries:count() == 1 and "the change to " .. place or history.counted(entries:count(), "change")
end

---Shows what the library has written, and says so.
---@param review f1.Review
---@param outcome { taken: f1.Entries, kept: f1.Entries, paths: table<string, true> }
---@param format string for what was done
local function report(review, outcome, format)
  for buf, path in pairs(buffers.loaded(review.root)) do
    if outcome.paths[path] and not vim.bo[buf].modified then
      buffers.reread(buf)
    end
  end
  refresh(review.root, true)
  local done = outcome.taken:count() > 0 and format:format(describe(outcome.taken)) .. " " or ""
  if outcome.kept:count() > 0 then
    notify.warn("%sF1 left %s, in which someone else has or may have a hand.", done, describe(outcome.kept))
  else
    notify.info("%s", vim.trim(done))
  end
end

---@type table<string, fun(call: f1.ReviewCall)>
local verbs = {}

---@param call f1.ReviewCall
local function open(call)
  local review = choose.review(call.name, call.is_turn, call.is_in_review and opened and opened.root or nil)
  history.queue(review.root, "look")
  if list.fill(review) == 0 then
    tab.close()
    refresh(review.root)
    return notify.info("Nothing has changed%s.", review.about and " in " .. review.about or "")
  end
  opened = review
  tab.open(review, function()
    async.run(refresh, review.root)
  end)
end

function verbs.accept(call)
  local review = review_of(call)
  for buf, shown in pairs(saving.shown) do
    if shown.root == review.root and vim.bo[buf].modified then
      local advice = "Write it to keep what you took back, or `:edit!` it, and then accept."
      error(("Nothing was accepted, because %s has unsaved changes. %s"):format(shown.path, advice), 0)
    end
  end
  history.queue(review.root, "accept")
  if opened and opened.root == review.root then
    tab.close()
    refresh(review.root)
  end
  notify.info("Accepted every change in the project. The next review starts from here.")
  turns.prune()
end

function verbs.reject(call)
  local review = review_of(call)
  local choice = call.is_turn and not call.has_range and { all = true } or choice_of(review, call)
  local outcome = history.queue(review.root, "reject", review.scope, choice, buffers.unsaved(review.root))
  if outcome.taken:count() + outcome.kept:count() == 0 then
    return notify.info(choice.all and "That turn has no changes left." or "There is no change here.")
  end
  report(review, outcome, "Rejected %s. `:F1 review undo` puts that back.")
end

function verbs.restore(call)
  local review = review_of(call)
  local choice = choice_of(review, call)
  local path = choice.path or choice.entries[1].path
  if vim.uv.fs_lstat(vim.fs.joinpath(review.root, path)) then
    error(("%s exists, so it is not restored."):format(path), 0)
  end
  local outcome = history.queue(review.root, "reject", review.scope, choice, {})
  assert(outcome.taken:count() > 0, ("%s was not there when the review began."):format(path))
  report(review, outcome, ("Restored %s."):format(path):gsub("%%", "%%%%") --[[@as string]])
end

function verbs.apply(call)
  require("f1.review.worktree").apply(call.name)
end

function verbs.undo(call)
  local review = review_of(call)
  local outcome = history.queue(review.root, "undo", buffers.unsaved(review.root))
  assert(outcome.taken:count() + outcome.kept:count() > 0, "What that rejection took back is there again already.")
  report(review, outcome, "Put back %s.")
end

function verbs.comment(call)
  local review = review_of(call)
  local choice = choice_of(review, call)
  local path = choice.path or choice.entries[1].path
  local comment = history.queue(review.root, "quote", review.scope, path, choice)
  if not call.entries and (call.has_range or comment.quote == "") then
    comment.first, comment.last = call.first, call.last
  end
  comment.path, comment.remark = path, call.remark
  if comment.remark == "" then
    local old = comments.at(review.root, comment)
    comment.remark = async.await(function(done)
      vim.ui.input({ prompt = "Comment: ", default = old and old.remark }, done)
    end)
  end
  if comment.remark then
    comments.set(review.root, comment)
  end
end

function verbs.send(call)
  local review = review_of(call)
  local function running(ids)
    return vim.iter(choose.sessions_in(review.root)):rfind(function(session)
      return not session.ended and (not ids or vim.list_contains(ids, turns.id(session.record)))
    end)
  end
  local chosen = running({ review.scope.session or review.scope.turn })
  comments.send(review.root, function(comment)
    local session = chosen
    if not call.name then
      session = running(comment.sessions) or chosen or running()
    end
    return (assert(session, "That agent isn't running. The comments are kept for after `:F1 resume`."))
  end)
end

---@param words string[] all that follows `:F1 review`
---@param range? [integer, integer]
---@param line? string the same as typed, which keeps a comment's quotes and spaces
function M.run(words, range, line)
  local rest = vim.list_slice(words)
  local name = rest[1] and rest[1] ~= "turn" and not verbs[rest[1]] and table.remove(rest, 1) or nil
  local is_turn = rest[1] == "turn" and table.remove(rest, 1) ~= nil
  local verb = table.remove(rest, 1)
  name = name or verb == "apply" and table.remove(rest, 1) or nil
  if (verb and not verbs[verb]) or (#rest > 0 and verb ~= "comment") then
    error(("`:F1 review` doesn't take %s. See `:help f1-review`."):format(verbs[verb] and rest[1] or verb), 0)
  elseif #words == 1 and (verb == "accept" or verb == "reject") and proposal.answer(verb) then
    return
  end
  local buf, first, last = tab.place(range)
  local call = {
    name = name,
    is_turn = is_turn,
    remark = line and (" " .. line):match("%scomment%s+(.-)%s*$") or table.concat(rest, " "),
    entries = list.has_cursor() and list.chosen(first, last) or nil,
    buf = buf,
    first = first,
    last = last,
    has_range = range ~= nil,
    is_in_review = tab.is_current() or list.has_cursor(),
  }
  return (verbs[verb] or open)(call)
end

---@param words string[] those after `:F1 review` that are finished
---@return string[] candidates for the next
function M.complete(words)
  local candidates = {}
  if words[#words] == "turn" then
    return { "reject" }
  elseif #words == 0 then
    candidates = vim.tbl_keys(verbs)
    table.sort(candidates)
    for _, session in ipairs(sessions.all()) do
      table.insert(candidates, session.record.name)
    end
  elseif #words == 1 and not verbs[words[1]] then
    candidates = { "apply", "send" }
  else
    return {}
  end
  return vim.list_extend({ "turn" }, candidates)
end

return M
