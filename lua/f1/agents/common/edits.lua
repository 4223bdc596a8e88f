-- The forms in which CLIs describe an edit, each turned into a function from the old text to the new.
local M = {}

---@param path string
---@param changes { old: string, new: string, all: boolean? }[]
---@return f1.Edit
function M.replacements(path, changes)
  local function apply(text)
    for _, change in ipairs(changes) do
      local old, new = change.old:gsub("\r\n", "\n"), change.new:gsub("\r\n", "\n")
      local pieces = old == "" and { "", "" } or vim.split(text, old, { plain = true })
      if #pieces == 1 then
        return nil
      end
      text = change.all and table.concat(pieces, new) or pieces[1] .. new .. table.concat(pieces, old, 2)
    end
    return text
  end
  return { path = path, apply = apply }
end

---@param path string
---@param content string
---@return f1.Edit
function M.whole(path, content)
  return M.replacements(path, { { old = "", new = content } })
end

---@class f1.PatchHunk
---@field old string[]
---@field new string[]
---@field line? integer where it starts, if the patch says
---@field after? string a line that comes before it

---@param lines string[]
---@param wanted string[]
---@param from integer
---@return integer? index where `wanted` starts, whatever its indentation
local function locate(lines, wanted, from)
  for start = from, #lines - #wanted + 1 do
    local count = 0
    while wanted[count + 1] and vim.trim(lines[start + count]) == vim.trim(wanted[count + 1]) do
      count = count + 1
    end
    if count == #wanted then
      return start
    end
  end
end

---@param path string
---@param hunks f1.PatchHunk[]
---@return f1.Edit
local function patched(path, hunks)
  local function apply(text)
    local lines, result, next_line = vim.split(text, "\n", { plain = true }), {}, 1
    for _, hunk in ipairs(hunks) do
      local from = hunk.after and locate(lines, { hunk.after }, next_line) or math.max(hunk.line or 1, next_line)
      local at_end = lines[#lines] == "" and #lines or #lines + 1
      local start = (#hunk.old == 0 and not hunk.line) and at_end or locate(lines, hunk.old, from)
      if not start then
        return nil
      end
      vim.list_extend(vim.list_extend(result, lines, next_line, start - 1), hunk.new)
      next_line = start + #hunk.old
    end
    vim.list_extend(result, lines, next_line)
    return table.concat(result, "\n")
  end
  return { path = path, apply = apply }
end

---@param hunk f1.PatchHunk
---@param line string with its mark
local function add_line(hunk, line)
  local mark = line:sub(1, 1)
  hunk.old[#hunk.old + 1] = (mark == " " or mark == "-") and line:sub(2) or nil
  hunk.new[#hunk.new + 1] = (mark == " " or mark == "+") and line:sub(2) or nil
end

---@param path string
---@param diff string a unified diff of one file
---@return f1.Edit
function M.unified(path, diff)
  local hunks = {}
  for line in vim.gsplit(diff, "\r?\n") do
    local start, count = line:match("^@@ %-(%d+),?(%d*)")
    if start then
      table.insert(hunks, { old = {}, new = {}, line = tonumber(start) + (count == "0" and 1 or 0) })
    elseif #hunks > 0 then
      add_line(hunks[#hunks], line)
    end
  end
  return patched(path, hunks)
end

---@param patch string in OpenAI's `*** Begin Patch` form
---@return f1.Edit[]
function M.apply_patch(patch)
  local edits, hunks = {}, {}
  for line in vim.gsplit(patch, "\r?\n") do
    local verb, path = line:match("^%*%*%* (%a+) File: (.+)")
    if verb then
      hunks = {}
      table.insert(edits, verb == "Delete" and M.whole(path, "") or patched(path, hunks))
    elseif line:match("^@@") then
      table.insert(hunks, { old = {}, new = {}, after = line:match("^@@ (.+)") })
    elseif line:match("^[ +-]") then
      hunks[1] = hunks[1] or { old = {}, new = {} }
      add_line(hunks[#hunks], line)
    end
  end
  return edits
end

---@param edits f1.Edit[]?
---@return string[]
function M.paths(edits)
  return vim.tbl_map(function(edit)
    return edit.path
  end, edits or {})
end

return M
