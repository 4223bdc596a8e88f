-- Runs F1's real hook and server programs as a CLI would, for a session whose agent is the stand-in.
local M = {}

local function environment(nvim)
  return nvim:get("require('f1.launch').of(require('f1.session').all()[...]).call.env", nvim.linked_session or 1)
end

-- Starts one of Claude Code's hooks. `wait()` on the result gives what it printed, decoded.
function M.start(nvim, event, payload, options)
  options = options or {}
  local env = vim.tbl_extend("force", options.env or environment(nvim), options.change or {})
  local input = vim.json.encode(vim.tbl_extend("keep", payload or {}, { session_id = "one", cwd = nvim.root }))
  local hook = {}
  vim.system(
    { env.F1_NVIM, "-l", env.F1_HOOK, event, tostring(options.number or 1) },
    { env = env, stdin = input },
    function(result)
      hook.result = result
    end
  )
  function hook.wait()
    nvim:wait("the hook to end", function()
      return hook.result
    end)
    assert(hook.result.code == 0 and hook.result.stderr == "", hook.result.stderr)
    return hook.result.stdout ~= "" and vim.json.decode(hook.result.stdout).hookSpecificOutput or nil
  end
  return hook
end

-- Runs all the hooks that Claude Code has for the event, and returns the texts that they add.
function M.fire(nvim, event, payload, count)
  local hooks, texts = {}, {}
  for number = 1, count or 1 do
    hooks[number] = M.start(nvim, event, payload, { number = number })
  end
  for _, hook in ipairs(hooks) do
    texts[#texts + 1] = (hook.wait() or {}).additionalContext
  end
  return texts
end

-- Sends these lines to the MCP server, and returns its answers.
function M.mcp(nvim, requests)
  local env, result = environment(nvim), nil
  local lines = vim.tbl_map(function(request)
    return type(request) == "string" and request or vim.json.encode(request)
  end, requests)
  local program = env.F1_HOOK:gsub("hook%.lua$", "server.lua")
  vim.system({ env.F1_NVIM, "-l", program }, { env = env, stdin = lines }, function(ended)
    result = ended
  end)
  nvim:wait("the server to end", function()
    return result
  end)
  return vim.tbl_map(vim.json.decode, vim.split(result.stdout, "\n", { trimempty = true }))
end

function M.tool(nvim, name, arguments)
  local call = { id = 1, method = "tools/call", params = { name = name, arguments = arguments } }
  return M.mcp(nvim, { call })[1].result.content[1].text
end

M.environment = environment

return M
