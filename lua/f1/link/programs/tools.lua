-- The MCP server's tools, as the model sees them. Every word here is paid for in each request.
local READS_ONLY = { readOnlyHint = true, openWorldHint = false }

return {
  {
    name = "find",
    description = "Find the code that a task, question, error or stack trace is about. "
      .. "Gives the likeliest definitions with their source, uses and tests.",
    inputSchema = { type = "object", properties = { query = { type = "string" } }, required = { "query" } },
    annotations = READS_ONLY,
  },
  {
    name = "usages",
    description = "For each name, its definition, its callers with their lines, and its tests.",
    inputSchema = {
      type = "object",
      properties = { names = { type = "array", items = { type = "string" } } },
      required = { "names" },
    },
    annotations = READS_ONLY,
  },
  {
    name = "editor",
    description = "The user's open files, cursor, selection and diagnostics.",
    inputSchema = { type = "object", properties = vim.empty_dict() },
    annotations = READS_ONLY,
  },
}
