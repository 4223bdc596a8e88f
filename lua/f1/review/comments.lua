-- Remarks on changes, which wait until the user sends them to the agent as one message.
--
-- They are kept in the state folder, so that quitting loses none:
--   comments/<hash of the root>.json    { "format": 1, "comments": [f1.Comment…] }
local buffers = require("f1.review.buffers")
local core = require("f1.core")
local delivery = require("f1.session.delivery")
local history = require("f1.review.history")
local notify = require("f1.core.notify")
local quoting = require("f1.editor.quoting")

local M = {}

local FORMAT = 1
local namespace = vim.api.nvim_create_namespace("f1.review.comments")

---@class f1.Comment
---@field path string from the root
---@field first integer
---@field last integer
---@field quote string the hunks there, as lines of a diff
---@field remark string
---@field sessions string[] who made them

---@type table<string, true> the projects whose comments are on their way
local sending = {}

---@param root string
---@return string
local function file_of(root)
  return ("%s/comments/%s.json"):format(core.dir("state"), vim.fn.sha256(root):sub(1, 16))
end

---@param root string
---@return f1.Comment[]
function M.load(root)
  local ok, saved = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(file_of(root))))
  end)
  if ok and saved.format ~= FORMAT then
    error(("A newer F1 has left comments in %s."):format(file_of(root)), 0)
  end
  return ok and saved.comments or {}
end

---Shows each comment under its lines, in the buffers that are loaded.
---@param root string
function M.draw(root)
  local comments = M.load(root)
  for buf, path in pairs(buffers.loaded(root)) do
    vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    for _, comment in ipairs(comments) do
      if comment.path == path then
        local row = math.min(comment.last, vim.api.nvim_buf_line_count(buf)) - 1
        local text = { { "» " .. vim.fn.strtrans(comment.remark), "DiagnosticVirtualTextInfo" } }
        vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, { virt_text = text })
      end
    end
  end
end

---@param root string
---@param comments f1.Comment[]
local function save(root, comments)
  if #comments == 0 then
    vim.fn.delete(file_of(root))
  else
    assert(core.lib().write_private(file_of(root), vim.json.encode({ format = FORMAT, comments = comments })))
  end
  M.draw(root)
end

---@param root string
---@param place { path: string, first: integer, last: integer }
---@return f1.Comment? comment that is on those lines already
function M.at(root, place)
  return vim.iter(M.load(root)):find(function(comment)
    return comment.path == place.path and comment.first == place.first and comment.last == place.last
  end)
end

---Adds a comment, in place of the one on the same lines. An empty remark only removes that one.
---@param root string
---@param comment f1.Comment
function M.set(root, comment)
  local old = M.at(root, comment)
  local comments = vim.tbl_filter(function(other)
    return not vim.deep_equal(other, old)
  end, M.load(root))
  comments[#comments + 1] = comment.remark ~= "" and comment or nil
  save(root, comments)
  notify.info("%s to send with `:F1 review send`.", history.counted(#comments, "comment"))
end

---@param session f1.Session
---@param comments f1.Comment[]
---@return string
local function message(session, comments)
  local parts = { "I have reviewed the changes. Please address these comments:" }
  for number, comment in ipairs(comments) do
    local lines = comment.first == comment.last and comment.first or ("%d-%d"):format(comment.first, comment.last)
    local place = quoting.escape(session.agent, ("%d. %s:%s\n"):format(number, comment.path, lines))
    local quote = comment.quote ~= "" and quoting.fence(session.agent, comment.quote, "diff") .. "\n" or ""
    table.insert(parts, place .. quote .. comment.remark)
  end
  return table.concat(parts, "\n\n")
end

---Submits one message to each session that has comments. They are kept until it has gone.
---@param root string
---@param recipient fun(comment: f1.Comment): f1.Session
function M.send(root, recipient)
  local comments, by_session = M.load(root), {}
  assert(not sending[root], "The comments are still waiting for the agent.")
  assert(#comments > 0, "There are no comments. `:F1 review comment` adds one.")
  for _, comment in ipairs(comments) do
    local session = recipient(comment)
    by_session[session] = vim.list_extend(by_session[session] or {}, { comment })
  end
  local left = vim.tbl_count(by_session)
  for session, theirs in pairs(by_session) do
    local name, count = session.record.name, history.counted(#theirs, "comment")
    if session.state == "working" then
      notify.info("The comments go to %s when its turn ends.", name)
    end
    delivery.send(session, message(session, theirs) .. " ", true, function(why_not)
      left = left - 1
      sending[root] = left > 0 or nil
      if why_not then
        return notify.warn("The comments were not submitted to %s, because %s. They are kept.", name, why_not)
      end
      save(
        root,
        vim.tbl_filter(function(comment)
          return not vim.iter(theirs):any(function(sent)
            return vim.deep_equal(sent, comment)
          end)
        end, M.load(root))
      )
      notify.info("Sent %s to %s.", count, name)
    end)
    sending[root] = left > 0 or nil
  end
end

return M
