-- `:F1 send`: puts a prompt, filled in from where the user is, in an agent's input box. Call these
-- inside `async.run`; they may raise.
local brief = require("f1.link.brief")
local context = require("f1.editor.context")
local delivery = require("f1.session.delivery")
local options = require("f1.core.options")
local picker = require("f1.ui.picker")
local places = require("f1.editor.place")
local ui = require("f1.ui.sessions")

local M = {}

---Text with placeholders, or a function that returns such text. Nothing is sent if it returns nil.
---@alias f1.Prompt string|fun(place: f1.Place): string?

local PICK = "pick"

---@param template string
---@param has_any fun(place: f1.Place): boolean
---@param complaint string
---@return f1.Prompt
local function unless_empty(template, has_any, complaint)
  return function(place)
    return has_any(place) and template or error(complaint, 0)
  end
end

---What `:F1 send` knows besides the user's prompts, each with its words in the list.
---@type table<string, { [1]: f1.Prompt, about: string }>
local BUILT_IN = {
  this = { "{this}", about = "the selection, or the file" },
  file = { "{file}", about = "the file" },
  line = { "{line}", about = "the cursor's line" },
  selection = { "{quotation}", about = "the text of the selection, or of the buffer" },
  ["function"] = { "{function}", about = "the function around the cursor" },
  class = { "{class}", about = "the class around the cursor" },
  buffers = { "{buffers}", about = "every open file" },
  diff = { "The uncommitted changes:{diff}", about = "the uncommitted changes" },
  diagnostics = {
    unless_empty("Diagnostics:\n{diagnostics}", function(place)
      return #context.diagnostics_at(place) > 0
    end, "There are no diagnostics here."),
    about = "the diagnostics of the selection, or of the buffer",
  },
  diagnostics_all = {
    unless_empty("Diagnostics:\n{diagnostics_all}", function()
      return #vim.diagnostic.get() > 0
    end, "There are no diagnostics."),
    about = "the diagnostics of every file",
  },
  quickfix = {
    unless_empty("Quickfix list:\n{quickfix}", function()
      return vim.fn.getqflist({ size = 0 }).size > 0
    end, "The quickfix list is empty."),
    about = "the quickfix list",
  },
}

---@return string[] names that `:F1 send` takes
function M.names()
  return vim.fn.sort(vim.tbl_keys(vim.tbl_extend("force", { [PICK] = true }, BUILT_IN, options.get().prompts)))
end

---The user's prompts come first.
---@return string? name
local function pick()
  local own, items = options.get().prompts, {}
  local function add(name, about)
    table.insert(items, { name = name, text = ("%-16s %s"):format(name, (about:gsub("%s+", " "))) })
  end
  for name, prompt in vim.spairs(own) do
    add(name, type(prompt) == "string" and prompt or "")
  end
  for name, prompt in vim.spairs(BUILT_IN) do
    if not own[name] then
      add(name, prompt.about)
    end
  end
  return (picker.select(items, "Send to the agent", "f1.prompt") or {}).name
end

---@param name string
---@param place f1.Place
---@return string? template
local function template_of(name, place)
  local prompt = options.get().prompts[name] or (BUILT_IN[name] or {})[1]
  if not prompt and name == PICK then
    local picked = pick()
    return picked and template_of(picked, place)
  elseif not prompt then
    error(("There is no prompt named %s. Try %s."):format(name, table.concat(M.names(), ", ")), 0)
  end
  if type(prompt) == "string" then
    return prompt
  end
  local template = prompt(vim.deepcopy(place))
  if template and type(template) ~= "string" then
    error(("The prompt %s must return a string or nil, not a %s."):format(name, type(template)), 0)
  end
  return template
end

---@param session f1.Session
---@return f1.Reader
function M.reader(session)
  local record = session.record
  return {
    agent = session.agent,
    dir = record.dir,
    copy = record.worktree and { of = record.worktree.home, at = record.root },
  }
end

---@param template string
---@param place f1.Place
---@param session f1.Session
---@param skip_code? boolean
---@return string
function M.render(template, place, session, skip_code)
  local extra = {}
  function extra.brief(_, reader)
    local request = context.render((template:gsub("{brief}", "")), place, reader, { skip_code = skip_code })
    return delivery.quote(session.agent, brief.for_prompt(session, request))
  end
  return context.render(template, place, M.reader(session), { extra = extra, skip_code = skip_code })
end

---@param words string[] the prompt's name, if any
---@param range? f1.Range
function M.run(words, range)
  local place = places.capture(range)
  local template = template_of(words[1] or "this", place)
  local session = template and ui.recipient({})
  if template and session then
    delivery.send(session, M.render(template, place, session))
    ui.go_to_input(session)
  end
end

---Sends text as it is, or mentions of files.
---@param what string|string[] text, or paths that are absolute or from the current directory
---@param wanted { submit: boolean?, session: string|integer?, agent: string?, focus: boolean? }
function M.from_script(what, wanted)
  local function has_text(value)
    return type(value) == "string" and value:find("%S") ~= nil
  end
  local is_list = vim.islist(what) and #what > 0 and vim.iter(what):all(has_text)
  if not (is_list or has_text(what)) then
    error("text: expected some text, or a list of files.", 0)
  end
  local paths = is_list and vim.tbl_map(vim.fs.abspath, what --[[@as string[] ]])
  delivery.check_size(#what)
  local session = ui.recipient({ session = wanted.session, agent = wanted.agent })
  if not session then
    return
  end
  delivery.send(
    session,
    paths and context.files(paths, M.reader(session)) .. " " or what --[[@as string]],
    wanted.submit
  )
  if wanted.focus then
    ui.go_to_input(session)
  else
    ui.show(session, false)
  end
end

return M
