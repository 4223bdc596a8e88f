-- Turns the ways in which CLIs forbid reading a file into lines of a .gitignore in the project's root.
-- Where a rule is unclear, it is taken to forbid more rather than less.
local invocation = require("f1.agents.common.invocation")

local M = {}

-- Where an administrator puts Claude Code's settings.
M.CLAUDE_MANAGED = vim.fn.has("mac") == 1 and "/Library/Application Support/ClaudeCode"
  or vim.fn.has("win32") == 1 and "C:/Program Files/ClaudeCode"
  or "/etc/claude-code"

---@param path string
---@return string[]
local function parts_of(path)
  return vim.split(vim.fs.normalize(path, { expand_env = false }), "/", { trimempty = true })
end

---@param call f1.Invocation
---@param glob string absolute, or from the home folder with `~/`, or from the folder that the agent starts in
---@return string[] patterns none if it can't match in the project
function M.glob(call, glob)
  local wanted, root = parts_of(invocation.absolute(call, glob)), parts_of(call.root)
  local patterns = {}
  -- Matches the glob's first parts with the root's. A `**` can take any number of them.
  local function walk(at, depth)
    if not wanted[at] then
      table.insert(patterns, "*")
    elseif not root[depth] then
      table.insert(patterns, "/" .. table.concat(wanted, "/", at))
    elseif wanted[at] == "**" then
      walk(at + 1, depth)
      walk(at, depth + 1)
    elseif wanted[at] == root[depth] or vim.fn.match(root[depth], vim.fn.glob2regpat(wanted[at])) >= 0 then
      walk(at + 1, depth + 1)
    end
  end
  walk(1, 1)
  return patterns
end

---@param call f1.Invocation
---@param path string what is between the brackets of `Read(…)`
---@param anchor string
---@return string[]
local function rule_patterns(call, path, anchor)
  if path:match("^/") then
    -- `//path` is absolute. `/path` starts at `anchor` for some CLIs, and is absolute for others.
    local absolute = M.glob(call, (path:gsub("^/+", "/")))
    return path:match("^//") and absolute or vim.list_extend(absolute, M.glob(call, anchor .. path))
  elseif path:match("^~/") or path:match("^%.%./") or path:match("^%a:[/\\]") then
    return M.glob(call, path)
  end
  -- A rule like `secrets/**` or `./.env` holds in every folder.
  return { "**/" .. path:gsub("^%./", "") }
end

---@param call f1.Invocation
---@param rules string[] such as `Read(./.env)`, in the syntax that Claude Code began; those for other tools are skipped
---@param anchor string the folder that a rule's `/path` starts from
---@return string[]
function M.rules(call, rules, anchor)
  local patterns = {}
  for _, rule in ipairs(rules) do
    local tool, path = vim.trim(rule):match("^([%a_]+)%((.*)%)$")
    if vim.list_contains({ "read", "readfile", "read_file" }, (tool or vim.trim(rule)):lower()) then
      vim.list_extend(patterns, (path or "") == "" and { "*" } or rule_patterns(call, path, anchor))
    end
  end
  return patterns
end

---A file that needs the user's approval counts too, since the brief would get round the question.
---A user who is asked about every read has named no file, though.
---@param call f1.Invocation
---@param permissions any a table with lists of rules in `deny` and `ask`
---@param anchor string
---@return string[]
function M.permissions(call, permissions, anchor)
  local asked = vim.tbl_filter(function(rule)
    return rule:find("(", 1, true) ~= nil
  end, invocation.strings(permissions, "ask"))
  return M.rules(call, vim.list_extend(invocation.strings(permissions, "deny"), asked), anchor)
end

---@param root string
---@return string? main the checkout that `root` is a linked worktree of
local function main_checkout(root)
  return (invocation.lines(root .. "/.git")[1] or ""):match("^gitdir: (.+)/%.git/worktrees/[^/]+$")
end

---The rules in Claude Code's settings, which Grok obeys too.
---@param call f1.Invocation
---@return string[]
function M.claude_settings(call)
  local home, patterns = invocation.config_dir(call, "CLAUDE_CONFIG_DIR", ".claude"), {}
  local function add(path, anchor)
    vim.list_extend(patterns, M.permissions(call, invocation.settings(path).permissions, anchor))
  end
  add(home .. "/settings.json", home)
  add(M.CLAUDE_MANAGED .. "/managed-settings.json", call.dir)
  for name in vim.fs.dir(M.CLAUDE_MANAGED .. "/managed-settings.d") do
    add(M.CLAUDE_MANAGED .. "/managed-settings.d/" .. name, call.dir)
  end
  for _, folder in ipairs(invocation.folders(call)) do
    add(folder .. "/.claude/settings.json", folder)
    add(folder .. "/.claude/settings.local.json", folder)
  end
  local main = main_checkout(call.root)
  if main then
    add(invocation.absolute(call, main, call.root) .. "/.claude/settings.local.json", call.root)
  end
  return patterns
end

---@param call f1.Invocation
---@param names string[] options that take rules, in every word up to the next option
---@return string[]
function M.options(call, names)
  local rules, listing = {}, false
  for word in vim.iter({ call.cmd, call.args }):flatten() do
    listing = vim.list_contains(names, word:match("^[^=]*")) or (listing and not word:match("^%-"))
    local rest = (listing and word:gsub("^%-[^=]*=?", "") or ""):gsub("[%a_]+%b()", function(rule)
      table.insert(rules, rule)
      return ""
    end)
    vim.list_extend(rules, vim.split(rest, "[%s,]+"))
  end
  return M.rules(call, rules, call.dir)
end

---@param call f1.Invocation
---@param folder string
---@param line string of an ignore file in `folder`
---@return string pattern the same, from the root
local function from_root(call, folder, line)
  local prefix = folder:sub(#call.root + 1):gsub("[][*?]", "\\%0")
  local negation, pattern = line:match("^(!?)(.*)")
  local is_anchored = pattern:find("/.") ~= nil
  return prefix == "" and line or negation .. prefix .. (is_anchored and "/" or "/**/") .. pattern:gsub("^/", "")
end

---Only the first file keeps its `!` lines, so that no file lets in what another forbids.
---@param call f1.Invocation
---@param names string[] files in the syntax of .gitignore, in the root or in the folder that the agent starts in
---@return string[]
function M.ignore_files(call, names)
  local patterns = {}
  for _, folder in ipairs(invocation.folders(call)) do
    for _, name in ipairs(names) do
      local is_first = #patterns == 0
      for _, line in ipairs(invocation.lines(invocation.absolute(call, name, folder))) do
        if line:match("^[^#]") and line:find("%S") and (is_first or not line:match("^!")) then
          table.insert(patterns, from_root(call, folder, line))
        end
      end
    end
  end
  return patterns
end

return M
