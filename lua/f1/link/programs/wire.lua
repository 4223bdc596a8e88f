-- How a program that an agent runs asks the editor that holds its session. These programs run
-- under `nvim -l`, so they load this file by its path and require nothing of F1.
--
-- One line of JSON goes out. The editor answers `{"result": …}`, or first `{"wait": ms}` when it
-- needs longer, where 0 means for as long as the user takes.

---@param request table
---@param patience_ms integer
---@return any result nil if the editor is gone, busy or slow
---@return boolean gone
return function(request, patience_ms)
  local pipe, timer = assert(vim.uv.new_pipe()), assert(vim.uv.new_timer())
  local chunks, result, done, gone = {}, nil, false, false
  local function finish()
    done = true
  end
  local function on_data(_, chunk)
    if not chunk then
      return finish()
    end
    table.insert(chunks, chunk)
    if chunk:find("\n", 1, true) then
      local lines = vim.split(table.concat(chunks), "\n", { plain = true })
      chunks = { table.remove(lines) }
      for _, line in ipairs(lines) do
        local message = vim.json.decode(line)
        result, done = message.result, message.wait == nil
        timer:stop()
        if message.wait and message.wait > 0 then
          timer:start(message.wait, 0, finish)
        end
      end
    end
  end

  request.key = os.getenv("F1_LINK_ID")
  vim.uv.update_time() -- the loop's clock stands still while the server waits for its input
  timer:start(patience_ms, 0, finish)
  pipe:connect(os.getenv("F1_LINK") or "", function(err)
    if err then
      gone = true
      return finish()
    end
    pipe:read_start(on_data)
    pipe:write(vim.json.encode(request) .. "\n")
  end)
  while not done do
    vim.uv.run("once")
  end
  pipe:close()
  timer:close()
  return result, gone
end
