-- A session's own checkout: making it, bringing its changes home, and removing it once nothing is left there.
-- Call these inside `async.run`; they may raise.
local async = require("f1.core.async")
local core = require("f1.core")
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local reload = require("f1.editor.reload")
local saved = require("f1.session.saved")
local sessions = require("f1.session")
local windows = require("f1.editor.windows")

local M = {}

local END_PATIENCE_MS, POLL_MS = 5000, 10
-- Making a worktree is worth a word once it has taken this long.
local NOTICE_MS = 1000
-- Git often ignores these, but an agent must not lose its user's instructions and limits.
local AGENTS_OWN = {
  "AGENTS.md",
  "AGENTS.override.md",
  "CLAUDE.md",
  "CLAUDE.local.md",
  "GEMINI.md",
  "opencode.json",
  ".claude/CLAUDE.md",
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".codex/config.toml",
  ".gemini/settings.json",
  ".mcp.json",
  ".f1/config.json",
}

-- A session must not be given a worktree that is about to go.
local removing, removed = {}, async.signal()

---@param method "open"|"apply"|"remove"
---@param home string
---@param name string
---@return any
local function call(method, home, name, ...)
  local lib = core.lib()
  return core.await(lib[method .. "_worktree"](project.journal_dir(), home, name, ...))
end

---Makes the worktree, unless it is there.
---@param home string
---@param name string
---@param any_branch? boolean if a branch has that name, take another instead of refusing
---@return string root
function M.open(home, name, any_branch)
  if project.off_limits(home) then
    error(("There can be no worktree here: %s."):format(project.off_limits(home)), 0)
  end
  while removing[name] do
    removed:wait()
  end
  local notice = vim.defer_fn(function()
    notify.info("Copying the project into the worktree %s…", name)
  end, NOTICE_MS)
  local ok, root = pcall(call, "open", home, name, AGENTS_OWN, any_branch)
  if not notice:is_closing() then
    notice:close()
  end
  return ok and project.real(root) or error(root, 0)
end

---Where a new session is to run. Only one that asks for a worktree gets into one, wherever the cursor is.
---@param home string
---@param wanted f1.OpenOptions
---@return f1.OpenOptions wanted with that `cwd`
---@return f1.Origin origin
function M.place(home, wanted)
  local name, cwd = wanted.worktree, wanted.cwd
  if name then
    local folder = cwd and vim.fs.relpath(project.root(cwd), project.real(cwd)) or "."
    local root = M.open(home, name)
    cwd = vim.fn.isdirectory(root .. "/" .. folder) == 1 and project.real(root .. "/" .. folder) or root
  elseif not cwd and project.root() ~= home then
    cwd = home
  elseif cwd then
    local owner = sessions.find({ root = project.root(cwd) })
    name = owner and owner.record.worktree and owner.record.worktree.name
  end
  return vim.tbl_extend("force", wanted, { cwd = cwd }), { worktree = name and { name = name, home = home } }
end

---@param root string
---@return string[] paths from `root` of the buffers with unsaved changes
local function unsaved_in(root)
  local paths = {}
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    local is_file = buffer.name ~= "" and vim.bo[buffer.bufnr].buftype == ""
    paths[#paths + 1] = is_file and vim.fs.relpath(root, project.real(buffer.name)) or nil
  end
  return paths
end

---@param record f1.Record
---@return boolean
local function is_in_use(record)
  return sessions.find({ root = record.root }) ~= nil
    or #unsaved_in(record.root) > 0
    or vim.fs.relpath(record.root, project.real(vim.fn.getcwd())) ~= nil
    or vim.iter(saved.list(record.worktree.home)):any(function(other)
      return other.root == record.root and (other.kept ~= nil or saved.is_claimed(other.id))
    end)
end

---Removes a record's worktree if nobody works there and it holds nothing that isn't applied.
---@param record f1.Record
---@return boolean removed
local function tidy(record)
  local name = record.worktree.name
  if not vim.uv.fs_stat(record.root) or is_in_use(record) then
    return false
  end
  removing[name] = true
  local ok, outcome = pcall(call, "remove", record.worktree.home, name)
  removing[name] = nil
  removed:fire()
  if not ok then
    error(outcome, 0)
  elseif outcome.why_not then
    local advice = outcome.can_apply and (" `:F1 review apply %s` brings them home."):format(name) or ""
    notify.info("The worktree %s stays in %s, because %s.%s", name, record.root, outcome.why_not, advice)
  elseif outcome.branch then
    notify.info("The worktree %s is removed. Its branch %s stays, because it has commits.", name, outcome.branch)
  end
  return not outcome.why_not
end

---@param home string
---@return f1.Record[] records one for each worktree of the project, the one used last first
local function all(home)
  local seen = {}
  return vim.tbl_filter(function(record)
    local is_new = record.worktree and not seen[record.root] and vim.uv.fs_stat(record.root) ~= nil
    seen[record.root] = true
    return is_new == true
  end, saved.list(home))
end

---@param home string
---@return boolean any was removed
function M.tidy_all(home)
  return #vim.tbl_filter(tidy, all(home)) > 0
end

---@param session f1.Session
function M.attach(session)
  session:on("close", function()
    if not session.record.worktree or session.left or vim.v.exiting ~= vim.NIL then
      return
    end
    -- An agent may write until it is gone, and F1's own files must be gone too.
    local deadline = async.now() + END_PATIENCE_MS
    repeat
      async.sleep(POLL_MS)
      local pid = session.backend and session.backend.pid
      if session.state == "exited" and not (pid and vim.uv.kill(pid, 0)) then
        return tidy(session.record)
      end
    until async.now() > deadline
  end)
end

---@param name string? of a session or a worktree
---@return f1.Record
local function meant(name)
  local home = sessions.home()
  local session = name and sessions.named(name) or not name and sessions.current() or nil
  if session and session.record.worktree then
    return session.record
  end
  local found = vim.tbl_filter(function(record)
    return not name or record.name == name or record.worktree.name == name
  end, all(home))
  if #found == 0 then
    local whose = name and ("There is no worktree named %s"):format(name) or "No session of this project has a worktree"
    error(whose .. ". `:F1 {agent} worktree={name}` makes one.", 0)
  elseif #found > 1 and not name then
    local names = vim.iter(found):map(function(record)
      return record.worktree.name
    end)
    error(("Say which worktree to apply: %s."):format(names:join(", ")), 0)
  end
  return found[1]
end

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---Brings a worktree's changes into the user's checkout, as uncommitted changes.
---@param name string? of a session or a worktree
function M.apply(name)
  local record = meant(name)
  local home, worktree = record.worktree.home, record.worktree.name
  local unsaved = unsaved_in(record.root)[1]
  if unsaved then
    error(("%s has unsaved changes in the worktree, so nothing was applied."):format(unsaved), 0)
  end
  ---@type { files: integer, conflicts: { path: string, line: integer, text: string }[] }
  local outcome = call("apply", home, worktree, unsaved_in(home))
  reload.now()
  if #outcome.conflicts == 0 then
    local text = outcome.files == 0 and "The worktree %s holds nothing to apply." or "Applied the worktree %s: %s."
    notify.info(text, worktree, counted(outcome.files, "file"))
    tidy(record)
    return
  end
  local items = vim.tbl_map(function(conflict)
    return { filename = home .. "/" .. conflict.path, lnum = conflict.line, text = conflict.text }
  end, outcome.conflicts)
  vim.fn.setqflist({}, " ", { title = "F1 review apply " .. worktree, items = items })
  windows.enter_editing()
  vim.cmd("botright copen")
  notify.warn("Applied the worktree %s with %s, which the quickfix list shows.", worktree, counted(#items, "conflict"))
end

return M
