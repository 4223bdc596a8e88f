-- Turns what the user is looking at into text for an agent.
local config = require("f1.core.options")
local delivery = require("f1.session.delivery")
local project = require("f1.core.project")
local windows = require("f1.editor.windows")

local M = {}

---Where the user was. Taken at once, since starting an agent moves the cursor.
---@class f1.Place
---@field buf integer
---@field line integer the cursor's
---@field first? integer of the selection
---@field last? integer
---@field selected? string[] the selection, when it isn't whole lines

---@param range? [integer, integer]
---@return f1.Place
function M.capture(range)
  local win = not range and vim.b.f1_root and windows.editing() or 0
  local place = { buf = vim.api.nvim_win_get_buf(win), line = vim.api.nvim_win_get_cursor(win)[1] }
  if range then
    place.first, place.last = range[1], range[2]
    local from, to, kind = vim.fn.getpos("'<"), vim.fn.getpos("'>"), vim.fn.visualmode()
    if from[2] == place.first and to[2] == place.last and (kind == "v" or kind == "\22") then
      local ok, lines = pcall(vim.fn.getregion, from, to, { type = kind })
      place.selected = ok and lines or nil
    end
  end
  return place
end

---@param buf integer
---@param session f1.Session
---@return string? path nil when the buffer isn't a file
local function path_of(buf, session)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = vim.bo[buf].buftype == "" and name ~= "" and not name:match("^%a[%w+.-]+://")
  return is_file and project.relative(session.root, name) or nil
end

---@param path string
---@param first? integer
---@param last? integer
---@return string
local function plain_reference(path, first, last)
  local lines = not first and "" or first == last and ":" .. first or (":%d-%d"):format(first, last)
  return ("`%s%s`"):format(path, lines)
end

---@param agent f1.Agent
---@param path string
---@param first? integer
---@param last? integer
---@return string mention in the agent's own syntax
function M.mention(agent, path, first, last)
  local syntax = agent.mention
  if not syntax or (path:find('[%s"#]') and not (syntax.quoted and not path:find('["#]'))) then
    return delivery.quote(agent, plain_reference(path, first, last))
  end
  local mention = first and syntax.lines:format(path, first, last) or syntax.file:format(path)
  return path:find("%s") and syntax.quoted:format(mention:sub(2)) or mention
end

---@param place f1.Place
---@param session f1.Session
---@return string text the selection or the whole buffer, in a fence that nothing in it can close
local function fenced(place, session)
  local first, last = (place.first or 1) - 1, place.last or vim.api.nvim_buf_line_count(place.buf)
  -- Before it is copied: a buffer may be far larger than the limit.
  delivery.check_size(vim.api.nvim_buf_get_offset(place.buf, last) - vim.api.nvim_buf_get_offset(place.buf, first))
  local text = table.concat(place.selected or vim.api.nvim_buf_get_lines(place.buf, first, last, false), "\n")
  local fence = "```"
  for ticks in text:gmatch("```+") do
    fence = #ticks >= #fence and ticks .. "`" or fence
  end
  local length = #text
  while text:byte(length) == 10 do -- a terminal is padded with empty rows
    length = length - 1
  end
  return ("%s%s\n%s\n%s"):format(
    fence,
    vim.bo[place.buf].filetype,
    delivery.quote(session.spec, text:sub(1, length)),
    fence
  )
end

---@param session f1.Session
---@param buf integer
---@param line integer
---@param message string
---@return string
local function list_item(session, buf, line, message)
  local path = buf > 0 and (path_of(buf, session) or vim.fn.bufname(buf)) or ""
  local reference = path ~= "" and plain_reference(path, line > 0 and line or nil, line) .. " " or ""
  return delivery.quote(session.spec, ("- %s%s"):format(reference, vim.trim(message):gsub("\n", "\n  ")))
end

---@type table<string, fun(place: f1.Place, session: f1.Session): string>
local PLACEHOLDERS = {
  ---A mention when the file on disk has the text, else the text itself.
  this = function(place, session)
    local path = path_of(place.buf, session)
    if path and not vim.bo[place.buf].modified and vim.uv.fs_stat(vim.api.nvim_buf_get_name(place.buf)) then
      return M.mention(session.spec, path, place.first, place.last)
    end
    local source = path and plain_reference(path, place.first, place.last) .. " (unsaved)" or "From the editor"
    return ("%s:\n%s\n"):format(delivery.quote(session.spec, source), fenced(place, session))
  end,
  file = function(place, session)
    return M.mention(session.spec, path_of(place.buf, session) or error("This buffer is not a file.", 0))
  end,
  line = function(place, session)
    local path = path_of(place.buf, session) or error("This buffer is not a file.", 0)
    return M.mention(session.spec, path, place.line, place.line)
  end,
  selection = function(place, session)
    return "\n" .. fenced(place, session) .. "\n"
  end,
  diagnostics = function(place, session)
    local found = vim.tbl_filter(function(item)
      return not place.first or (item.lnum < place.last and (item.end_lnum or item.lnum) + 1 >= place.first)
    end, vim.diagnostic.get(place.buf))
    table.sort(found, function(a, b)
      return a.lnum < b.lnum or (a.lnum == b.lnum and a.col < b.col)
    end)
    return vim
      .iter(found)
      :map(function(item)
        local severity = vim.diagnostic.severity[item.severity]:lower()
        return list_item(session, place.buf, item.lnum + 1, ("%s: %s"):format(severity, item.message))
      end)
      :join("\n")
  end,
  quickfix = function(_, session)
    return vim
      .iter(vim.fn.getqflist())
      :map(function(item)
        return list_item(session, item.bufnr, item.lnum, item.text)
      end)
      :join("\n")
  end,
}

---What `:F1 send` knows besides the user's prompts.
local BUILT_IN = {
  this = "{this}",
  file = "{file}",
  line = "{line}",
  selection = "Text from the editor:{selection}",
  diagnostics = "Diagnostics:\n{diagnostics}",
  quickfix = "Quickfix list:\n{quickfix}",
}

---@return string[]
function M.names()
  local names = vim.tbl_keys(vim.tbl_extend("force", BUILT_IN, config.get().prompts))
  table.sort(names)
  return names
end

---The template of that name, or an error if there is none, or nothing for it to say.
---@param name string
---@param place f1.Place
---@return string
function M.template(name, place)
  local template = config.get().prompts[name] or BUILT_IN[name]
  if not template then
    error(("There is no prompt named %s. Try %s."):format(name, table.concat(M.names(), ", ")), 0)
  elseif template == BUILT_IN.diagnostics and #vim.diagnostic.get(place.buf) == 0 then
    error("This buffer has no diagnostics.", 0)
  elseif template == BUILT_IN.quickfix and vim.fn.getqflist({ size = 0 }).size == 0 then
    error("The quickfix list is empty.", 0)
  end
  return template
end

---Fills in the placeholders, in one pass, so that braces in the user's text stay as they are.
---@param template string
---@param place f1.Place
---@param session f1.Session
---@return string
function M.render(template, place, session)
  local text = template:gsub("{(%a+)}", function(name)
    return PLACEHOLDERS[name] and PLACEHOLDERS[name](place, session)
  end)
  -- A mention at the very end would leave the agent's own completion menu open.
  return text:match("%s$") and text or text .. " "
end

return M
