-- Opens a CLI's outside editor, and its git's, in this Neovim instead of a Neovim inside the terminal.
local invocation = require("f1.agents.common.invocation")
local notify = require("f1.core.notify")
local windows = require("f1.editor.windows")

local M = {}

-- Git has a setting of its own, so the script asks it. An editor that isn't a vi stays the user's choice.
local SCRIPT = [[
if [ "$1" = git ]; then
  shift
  own=$(unset GIT_EDITOR; git var GIT_EDITOR)
  case "${own%% *}" in
    vi | vim | nvim | editor | */vi | */vim | */nvim) ;;
    *) [ "$own" = "$VISUAL" ] || exec sh -c "$own \"\$@\"" sh "$@" ;;
  esac
fi
exec "$F1_NVIM" -l "$F1_EDIT" "$@"
]]

---@param editor string?
---@return boolean
local function is_vi_or_unset(editor)
  return not editor or vim.list_contains({ "vi", "vim", "nvim" }, editor:match("^%S*"):match("[^/]*$"))
end

---Names this Neovim as the editor, unless the user has chosen one of another kind.
---@param launch f1.Launch
---@param program string
function M.offer(launch, program)
  local call = launch.call
  local path = vim.fn.has("unix") == 1 and launch.session:write_file("edit", SCRIPT)
  -- CLIs split the variable at spaces, and know no quotes.
  if not path or path:find("[^%w/._-]") then
    return
  end
  call.env.F1_EDIT = program
  if is_vi_or_unset(invocation.variable(call, "VISUAL") or invocation.variable(call, "EDITOR")) then
    call.env.VISUAL, call.env.EDITOR = "sh " .. path, "sh " .. path
  end
  if is_vi_or_unset(invocation.variable(call, "GIT_EDITOR")) then
    call.env.GIT_EDITOR = ("sh %s git"):format(path)
  end
end

---Shows the file in a split, and answers when the user has closed it.
---@param session f1.Session
---@param request { path: string, line: integer? }
---@param caller f1.Caller
function M.edit(session, request, caller)
  caller.wait(0)
  local was_typing, was_open = vim.b.f1_session == session.id, vim.fn.bufloaded(request.path) == 1
  if was_typing then
    vim.cmd.stopinsert()
    windows.enter_editing()
  else
    -- The user is busy elsewhere, and their next keys must not land in this file.
    notify.info("%s waits until you close %s.", session.record.name, vim.fs.basename(request.path))
  end
  local buf = vim.fn.bufadd(request.path)
  vim.bo[buf].swapfile = was_open and vim.bo[buf].swapfile
  local win = vim.api.nvim_open_win(buf, was_typing, { split = "below", win = windows.editing() or -1 })
  vim.bo[buf].bufhidden = was_open and vim.bo[buf].bufhidden or "wipe"
  pcall(vim.api.nvim_win_set_cursor, win, { request.line or 1, 0 })
  vim.api.nvim_create_autocmd("WinClosed", {
    pattern = tostring(win),
    once = true,
    callback = vim.schedule_wrap(function()
      caller.answer(true)
      if was_typing and not session.ended then
        session.view:go_to_input()
      end
    end),
  })
end

return M
