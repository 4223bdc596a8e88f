-- Reads what an agent shows. These are pure functions of the rows, so recorded screens can test them.
local box = require("f1.session.box")
local terminal_rows = require("f1.session.rows")

local last_row, match, tail = terminal_rows.last, terminal_rows.match, terminal_rows.tail

local M = {}

---@class f1.Reading
---@field box? string what the input box holds; nil when none shows
---@field box_row? integer where the box starts
---@field dialog boolean a question is up, and a key could answer it
---@field working boolean

-- How many rows that aren't blank are searched, counted from the last.
local DIALOG_ROWS, FOOTER_ROWS, QUESTION_ROWS, SPINNER_ROWS = 24, 8, 6, 5

-- For a screen reader, a menu's cursor is in words.
local CURSOR = [=[([❯›>●◉▶▸►→➜*]|\(checked\)|Current selection:)]=]
local PROMPT = [[^((\l[a-z-]* multi|\l+-\l+|\w*)\s?(\>+|[❯›»→➜λ])|\c(you|user|prompt):)(\s+|$)]]
local KEY_HINT = [[\c<enter>(/\w+)?( to)? (con|select|accept|approve)|press (enter|return|any key)|allow once]]
-- A choice with its key set apart at the end of the row.
local KEYED_CHOICE = [[\S\s{3,}\l$]]
-- Letters of any script.
local WORD = [=[[^ -@[-`{-~]+]=]
local CHOICES = ([=[[[(]\s*WORD(\s*/\s*WORD)+\s*[])]\W*$|\[ ?WORD ?\]\s+\[ ?WORD ?\]]=]):gsub("WORD", WORD)
local ASKS_SECRET = [[\c<(enter|paste|type)>.*<(key|token|code|password)>]]

---Whether the rows hold a numbered menu with a cursor on it, or say which keys answer.
---@param rows string[] from `tail`
---@return boolean
local function shows_dialog(rows)
  local menu = last_row(rows, "^" .. CURSOR .. [[\s*\d+[.)] ]]) and last_row(rows, [[^\d+[.)] ]])
  menu = menu or (last_row(rows, [[^\d+ \(●\) ]]) and last_row(rows, [[^\d+ \(○\) ]]))
  local keyed = last_row(rows, KEYED_CHOICE)
  menu = menu or (keyed and match(rows[keyed - 1] or "", KEYED_CHOICE))
  return (menu or match(table.concat(rows, " "), KEY_HINT)) ~= nil
end

---@param looks f1.Looks
---@param rows string[]
---@param title string
---@return f1.Reading
local function read_known(looks, rows, title)
  local found, form = box.find(rows, looks.boxes)
  local below = tail(rows, found and found.last + 1 or 1, #rows, DIALOG_ROWS)
  local near = vim.list_extend(tail(rows, 1, found and found.first - 1 or #rows, SPINNER_ROWS), found and below or {})
  local from_box = tail(rows, found and found.first or 1, #rows, DIALOG_ROWS)
  local reading = {
    dialog = shows_dialog(below) or last_row(from_box, looks.dialog) ~= nil,
    working = (match(title, looks.working_title) or last_row(near, looks.working)) ~= nil,
  }
  if found and form and not reading.dialog and (form.status_line or #below <= FOOTER_ROWS) then
    local is_empty = match((found.text:gsub("\n", " ")), looks.placeholder)
    reading.box, reading.box_row = is_empty and "" or found.text, found.first
  end
  return reading
end

---Goes by shapes, not words, because the words may be in any language.
---@param rows string[]
---@return f1.Reading
local function read_unknown(rows)
  local near = tail(rows, 1, #rows, QUESTION_ROWS)
  local final = near[#near] or ""
  local prompt = last_row(near, PROMPT)
  local typed = prompt and near[prompt]:sub(match(near[prompt], PROMPT) + 1)
  local question = last_row(near, "[?？]$")
  local dialog
  if typed == "" then
    -- Only the row above an empty prompt can make it a question's.
    dialog = match(near[prompt - 1] or "", CHOICES) or match(near[prompt - 1] or "", ASKS_SECRET)
  else
    local is_menu = question and prompt and question < prompt and #near - question > 1 and #typed < 40
    local asks = question or match(final, [=[\S\s.*[:>]$|：$|^\d+[.)] ]=]) or last_row(near, ASKS_SECRET)
    dialog = shows_dialog(tail(rows, 1, #rows, FOOTER_ROWS))
      or match(final, CHOICES)
      or (not prompt and asks)
      or is_menu
  end
  return {
    box = not dialog and typed or nil,
    dialog = not not dialog,
    working = last_row(near, [[\cesc (to )?interrupt]]) ~= nil,
  }
end

---@param looks f1.Looks? nil for an agent that F1 doesn't know
---@param rows string[] the end of the terminal's buffer
---@param title? string
---@return f1.Reading
function M.read(looks, rows, title)
  return looks and read_known(looks, rows, title or "") or read_unknown(rows)
end

return M
