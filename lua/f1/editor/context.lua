-- Turns what the user is looking at into text for an agent. Call it inside `async.run`; it may raise.
local core = require("f1.core")
local definitions = require("f1.editor.definitions")
local project = require("f1.core.project")
local quoting = require("f1.editor.quoting")

local M = {}

---Who the text is for.
---@class f1.Reader
---@field agent f1.Agent
---@field dir string the folder that it runs in, where paths start
---@field copy? { of: string, at: string } it works in a copy of the user's checkout: a git worktree

---@alias f1.Placeholder fun(place: f1.Place, reader: f1.Reader): string, boolean? true if the text is a mention

---@param name string absolute
---@param reader f1.Reader
---@return string path as the reader knows it
---@return boolean is_copy the reader has its own copy of the file, which may differ
local function path_for(name, reader)
  local copy = reader.copy
  local inside = copy
    and not vim.fs.relpath(copy.at, project.real(name))
    and vim.fs.relpath(copy.of, project.real(name))
  name = copy and inside and vim.fs.joinpath(copy.at, inside) or name
  name = vim.fs.normalize(name, { expand_env = false })
  return project.real(name) == reader.dir and "." or project.relative(reader.dir, name), not not inside
end

---@param buf integer
---@param reader f1.Reader
---@return string? path nil when the buffer isn't a file
---@return boolean? is_copy
local function path_of(buf, reader)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = vim.bo[buf].buftype == "" and name ~= "" and not name:match("^%a[%w+.-]+://")
  if is_file then
    return path_for(name, reader)
  end
end

---@param reader f1.Reader
---@param path string
---@param first? integer
---@param last? integer
---@return string? mention in the agent's own syntax; nil if it would attach nothing
local function mention(reader, path, first, last)
  local text = reader.agent.mention and reader.agent.mention(path, first, last)
  local is_skipped = text and reader.agent.skips_ignored and core.await(core.lib().is_ignored(reader.dir, path))
  return not is_skipped and text or nil
end

---Mentions of whole files or folders, or their plain paths.
---@param paths string[] absolute
---@param reader f1.Reader
---@return string text
---@return boolean is_mention
function M.files(paths, reader)
  local words, is_mention = {}, false
  for index, path in ipairs(paths) do
    local relative = path_for(path, reader)
    local own = mention(reader, relative)
    words[index], is_mention = own or quoting.reference(reader.agent, relative), is_mention or own ~= nil
  end
  return table.concat(words, " "), is_mention
end

---The selection, or else the whole buffer, in a fence.
---@param place f1.Place
---@param reader f1.Reader
---@return string
local function fenced(place, reader)
  local first, last, lines = place.first or 1, place.last or vim.api.nvim_buf_line_count(place.buf), place.selected
  if not lines then
    quoting.check_lines(place.buf, first, last)
    lines = vim.api.nvim_buf_get_lines(place.buf, first - 1, last, false)
  end
  local count = #lines
  while vim.bo[place.buf].buftype == "terminal" and count > 1 and lines[count] == "" do
    count = count - 1 -- A terminal is padded with empty rows.
  end
  return quoting.fence(reader.agent, table.concat(lines, "\n", 1, count), vim.bo[place.buf].filetype)
end

---@param buf integer
---@return boolean
local function is_saved(buf)
  return not vim.bo[buf].modified and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf)) ~= nil
end

---The text itself, under its path and lines.
---@type f1.Placeholder
local function quotation(place, reader)
  local path = path_of(place.buf, reader)
  local source = path and quoting.reference(reader.agent, path, place.first, place.last) or "From the editor"
  return ("%s%s:\n%s\n"):format(source, path and not is_saved(place.buf) and " (unsaved)" or "", fenced(place, reader))
end

---A mention where that gives the agent exactly this text, else the text itself.
---@type f1.Placeholder
local function this(place, reader)
  local path, is_copy = path_of(place.buf, reader)
  if place.paths then
    return M.files(#place.paths > 0 and place.paths or error("There is no file under the cursor.", 0), reader)
  elseif not path or place.selected or (is_copy and place.first) or not is_saved(place.buf) then
    return quotation(place, reader)
  elseif not place.first then
    return M.files({ vim.api.nvim_buf_get_name(place.buf) }, reader)
  end
  local own = mention(reader, path, place.first, place.last)
  return own or quotation(place, reader), own ~= nil
end

---@param place f1.Place
---@param reader f1.Reader
---@param first integer
---@param last integer
local function these_lines(place, reader, first, last)
  return this({ buf = place.buf, line = first, column = 0, first = first, last = last }, reader)
end

---@param reader f1.Reader
---@param buf integer
---@param position string `:line:column`, or less
---@param message string
---@return string
local function list_item(reader, buf, position, message)
  local path = buf > 0 and (path_of(buf, reader) or vim.fn.bufname(buf)) or ""
  local reference = path ~= "" and quoting.reference(reader.agent, path .. position) .. " " or ""
  return "- " .. reference .. quoting.escape(reader.agent, (vim.trim(message):gsub("\n", "\n  ")))
end

---@param found vim.Diagnostic[]
---@param reader f1.Reader
---@return string
local function diagnostics(found, reader)
  table.sort(found, function(a, b)
    local key = a.bufnr ~= b.bufnr and "bufnr" or a.lnum ~= b.lnum and "lnum" or "col"
    return a[key] < b[key]
  end)
  local items = vim.tbl_map(function(item)
    local origin = vim.trim(("%s %s"):format(item.source or "", item.code ~= vim.NIL and item.code or ""))
    local kind = vim.diagnostic.severity[item.severity]:lower() .. (origin ~= "" and (" [%s]"):format(origin) or "")
    return list_item(reader, item.bufnr, (":%d:%d"):format(item.lnum + 1, item.col + 1), kind .. ": " .. item.message)
  end, found)
  return table.concat(items, "\n")
end

---@param place f1.Place
---@return vim.Diagnostic[] found in the selection, or else in the buffer
function M.diagnostics_at(place)
  return vim.tbl_filter(function(item)
    return not place.first or (item.lnum < place.last and (item.end_lnum or item.lnum) + 1 >= place.first)
  end, vim.diagnostic.get(place.buf))
end

---@type table<string, f1.Placeholder>
local PLACEHOLDERS = {
  this = this,
  quotation = quotation,
  file = function(place, reader)
    if not (place.paths or path_of(place.buf, reader)) then
      error("This buffer is not a file.", 0)
    end
    return M.files(place.paths or { vim.api.nvim_buf_get_name(place.buf) }, reader)
  end,
  line = function(place, reader)
    return these_lines(place, reader, place.line, place.line)
  end,
  selection = function(place, reader)
    return "\n" .. fenced(place, reader) .. "\n"
  end,
  ["function"] = function(place, reader)
    return these_lines(place, reader, definitions.around(place, "function"))
  end,
  class = function(place, reader)
    return these_lines(place, reader, definitions.around(place, "class"))
  end,
  buffers = function(_, reader)
    local paths = vim
      .iter(vim.fn.getbufinfo({ buflisted = 1 }))
      :map(function(info)
        return path_of(info.bufnr, reader) and vim.fn.filereadable(info.name) == 1 and info.name or nil
      end)
      :totable()
    return M.files(#paths > 0 and paths or error("No file is open.", 0), reader)
  end,
  diff = function(_, reader)
    local patch = core.await(core.lib().uncommitted(reader.dir))
    if patch == "" then
      error("Nothing has changed since the last commit.", 0)
    end
    quoting.check_size(#patch)
    return ("\n%s\n"):format(quoting.fence(reader.agent, patch:sub(1, -2), "diff"))
  end,
  diagnostics = function(place, reader)
    return diagnostics(M.diagnostics_at(place), reader)
  end,
  diagnostics_all = function(_, reader)
    return diagnostics(vim.diagnostic.get(), reader)
  end,
  quickfix = function(_, reader)
    return table.concat(
      vim.tbl_map(function(item)
        return list_item(reader, item.bufnr, item.lnum > 0 and ":" .. item.lnum or "", item.text)
      end, vim.fn.getqflist()),
      "\n"
    )
  end,
}

---@class f1.RenderOptions
---@field extra? table<string, f1.Placeholder> more placeholders
---@field skip_code? boolean leave what is between backticks as it is

---Fills in the placeholders, in one pass, so that braces in the user's text stay as they are.
---@param template string
---@param place f1.Place
---@param reader f1.Reader
---@param options? f1.RenderOptions
---@return string
function M.render(template, place, reader, options)
  options = options or {}
  local parts, copied, at = {}, 1, template:find("[{`]")
  while at do
    local name, ticks = template:match("^{([%a_]+)}", at), template:match("^`+", at)
    local fill = PLACEHOLDERS[name] or (options.extra or {})[name]
    local after = at + (ticks and #ticks or 1)
    if fill then
      after = at + #name + 2
      local text, is_mention = fill(place, reader)
      -- Some agents see a mention only between spaces.
      local lead = is_mention and template:sub(at - 1, at - 1):find("%S") and at > 1 and " " or ""
      local trail = is_mention and template:find("^%S", after) and " " or ""
      parts[#parts + 1], copied = template:sub(copied, at - 1) .. lead .. text .. trail, after
    elseif ticks and options.skip_code then
      after = template:match("%f[`]" .. ticks .. "%f[^`]()", after) or after
    end
    at = template:find("[{`]", after)
  end
  local text = table.concat(parts) .. template:sub(copied)
  -- A mention at the very end would leave the agent's own completion menu open.
  return text:match("%s$") and text or text .. " "
end

return M
