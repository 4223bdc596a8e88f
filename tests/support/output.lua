-- busted's output: a line for each test, and a count.
return function()
  local busted, handler = require("busted"), require("busted.outputHandlers.base")()
  io.stdout:setvbuf("line")

  busted.subscribe({ "test", "end" }, function(element, _, status)
    io.write(status == "success" and "ok    " or "FAIL  ", handler.getFullName(element), "\n")
    return nil, true
  end)
  busted.subscribe({ "exit" }, function()
    local failed = vim.list_extend(vim.list_slice(handler.failures), handler.errors)
    for _, failure in ipairs(failed) do
      local where = failure.trace and (failure.trace.traceback or ""):match("[^\n\t]*_spec%.lua:%d+") or ""
      io.write("\n", failure.name, " (", where, ")\n", tostring(failure.message), "\n")
    end
    io.write(("\n%d passed, %d failed\n"):format(handler.successesCount, #failed))
    os.exit(#failed == 0 and handler.successesCount > 0 and 0 or 1)
  end)
  return handler
end
