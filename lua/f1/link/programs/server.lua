-- The MCP server `f1`: nvim -l server.lua, speaking JSON-RPC on its input and output. It answers
-- all but a tool's call by itself, so that a CLI starts even while the editor is busy.
local ask = dofile((arg[0]:gsub("server%.lua$", "wire.lua")))
local TOOLS = dofile((arg[0]:gsub("server%.lua$", "tools.lua")))

local PATIENCE_MS = 5000
local VERSIONS = { "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05" }
local PARSE_ERROR, NO_SUCH_METHOD, BAD_PARAMETERS = -32700, -32601, -32602

---@type table<string, fun(params: table): table?, string?> each returns its result, or what is wrong
local METHODS = {
  initialize = function(params)
    return {
      protocolVersion = vim.list_contains(VERSIONS, params.protocolVersion) and params.protocolVersion or VERSIONS[1],
      capabilities = { tools = vim.empty_dict() },
      serverInfo = { name = "f1", version = "1" },
    }
  end,
  ping = vim.empty_dict,
  ["tools/list"] = function()
    return { tools = TOOLS }
  end,
  ["tools/call"] = function(params)
    local is_known = vim.iter(TOOLS):any(function(tool)
      return tool.name == params.name
    end)
    if not is_known then
      return nil, "There is no tool named " .. tostring(params.name)
    end
    local answer = ask({ ask = "tool", name = params.name, arguments = params.arguments }, PATIENCE_MS)
      or { failed = true, text = "The editor didn't answer. Use your own tools." }
    return { content = { { type = "text", text = answer.text } }, isError = answer.failed == true }
  end,
}

---@param line string
---@return table? response nil for a notification
local function respond(line)
  local ok, request = pcall(vim.json.decode, line)
  if not ok or type(request) ~= "table" then
    return { id = vim.NIL, error = { code = PARSE_ERROR, message = "That is not a JSON object" } }
  elseif request.id == nil or request.method == nil then
    return nil
  elseif not METHODS[request.method] then
    return { id = request.id, error = { code = NO_SUCH_METHOD, message = "Method not found" } }
  end
  local result, problem = METHODS[request.method](type(request.params) == "table" and request.params or {})
  return { id = request.id, result = result, error = problem and { code = BAD_PARAMETERS, message = problem } }
end

for line in io.input():lines() do
  local response = line:find("%S") and respond(line)
  if response then
    response.jsonrpc = "2.0"
    io.write(vim.json.encode(response), "\n")
    io.flush()
  end
end
