-- The link, through its real programs. The stand-in is Claude Code's screen, and the tests fire its hooks.
local editor = require("support.editor")
local files = require("support.files")
local hooks = require("support.hooks")

local nvim
local CODE = "return [item];"

local function start(options, words)
  nvim = editor.start(options)
  nvim:install("claude", "boxed=1")
  nvim:cmd("edit src/pay.js")
  nvim:cmd("F1 claude " .. (words or "mode=direct"))
  nvim:wait_state("idle")
  -- A prompt doesn't wait for an index that is still being read, but a tool does.
  if not (words or ""):find("off") then
    hooks.tool(nvim, "find", { query = "warm" })
  end
end

local function prompt(text)
  local added = table.concat(hooks.fire(nvim, "UserPromptSubmit", { prompt = text }, 4), "\n")
  hooks.fire(nvim, "Stop")
  return added
end

describe("the link", function()
  after_each(editor.stop_all)

  it("sets the state, the record and the buffers by what the agent reports", function()
    start()
    hooks.fire(nvim, "UserPromptSubmit", { prompt = " a first request " })
    hooks.fire(nvim, "PermissionRequest", { tool_name = "Bash", tool_input = {} })
    files.write(nvim.root .. "/src/pay.js", "the agent's\n")
    hooks.fire(nvim, "PostToolUse", { tool_name = "Write", tool_input = { file_path = "src/pay.js", content = "" } })
    hooks.fire(nvim, "Stop")
    nvim:wait("the reload", function()
      return nvim:get("vim.fn.getbufoneline('pay.js', 1)") == "the agent's"
    end)
    assert.matches("idle working .*blocked .*idle$", table.concat(nvim:states(), " "))
    local record = nvim:get("require('f1.session').current().record")
    assert.same({ "one", "a first request" }, { record.conversation, record.request })
  end)

  it("believes the screen again when a turn ends with no report", function()
    start()
    hooks.fire(nvim, "UserPromptSubmit", { prompt = "interrupted" })
    nvim:wait("working, then idle", function()
      return table.concat(nvim:states(), " "):find("working idle$")
    end)
  end)

  it("counts a message as delivered only when the agent reports it", function()
    start()
    hooks.fire(nvim, "SessionStart", { source = "startup" })
    nvim:lua([[require("f1.session.delivery").send(require("f1.session").current(), "hello", true, function(why_not)
      _G.outcome = why_not or "delivered"
    end)]])
    nvim:wait_screen("only a stand-in")
    assert.is_nil(nvim:get("outcome"))
    hooks.fire(nvim, "UserPromptSubmit", { prompt = "hello" })
    assert.equal(
      "delivered",
      nvim:wait("the outcome", function()
        return nvim:get("outcome")
      end)
    )
  end)

  it("hears nothing without the session's key, from a folder that only the user can enter", function()
    start()
    nvim:cmd("F1 new claude mode=direct")
    nvim:wait_state("idle")
    local first = hooks.environment(nvim)
    nvim.linked_session = 2
    assert.equal("rwx------", vim.fn.getfperm(vim.fs.dirname(first.F1_LINK)))
    assert.is_nil(
      hooks.start(nvim, "UserPromptSubmit", { prompt = "addToCart" }, { change = { F1_LINK = first.F1_LINK } }).wait()
    )
    assert.is_false(vim.list_contains(nvim:states(), "working"))
  end)

  it("lets the agent go on when the editor is busy or gone, and owes it what it missed", function()
    start(nil, "mode=smart")
    local env, pid = hooks.environment(nvim), vim.fn.jobpid(nvim.job)
    vim.uv.kill(pid, "sigstop")
    local hook = hooks.start(nvim, "SessionStart", { source = "clear" }, { env = env })
    local gave_up = vim.wait(20000, function()
      return hook.result
    end)
    vim.uv.kill(pid, "sigcont")
    assert.is_true(gave_up)
    assert.is_nil(hook.wait())
    assert.matches("demo%-shop", prompt("go on"))

    nvim:kill()
    local request = { tool_name = "Write", tool_input = { file_path = "a", content = "" } }
    assert.is_nil(hooks.start(nvim, "PermissionRequest", request, { env = env }).wait())
  end)

  it("gives a smart session its map again after a clear, in pieces that Claude Code takes", function()
    local many = {}
    for number = 1, 600 do
      many[("lib/part%d.js"):format(number)] = ("export function aFunctionWithALongName%d() {}\n"):format(number)
    end
    start({ files = many }, "mode=smart")
    assert.same({}, hooks.fire(nvim, "SessionStart", { source = "startup" }, 3))
    local pieces = hooks.fire(nvim, "SessionStart", { source = "clear", session_id = "two" }, 3)
    assert.equal(2, #pieces)
    for number, piece in ipairs(pieces) do
      assert.is_true(#piece <= 10000)
      pieces[number] = piece:gsub("^[^\n]*part %d of 2%)\n", "")
    end
    local map =
      nvim:get("require('f1.launch.instructions').map(require('f1.launch').of(require('f1.session').current()))")
    assert.equal(vim.trim(map), vim.trim(table.concat(pieces)))
  end)

  it("adds the map to the priming prompt when the agent turns out to work in another folder", function()
    for _, moved in ipairs({ false, true }) do
      nvim = editor.start()
      nvim:install("claude", "boxed=1", "delay=60000")
      nvim:cmd("F1 claude")
      nvim:wait_state("priming")
      local payload = { prompt = nvim:wait_logged("message").text, cwd = nvim.root .. (moved and "/src" or "") }
      local added = table.concat(hooks.fire(nvim, "UserPromptSubmit", payload, 4))
      assert.equal(moved, added:find("addToCart.*The map's paths start from") ~= nil)
    end
  end)

  it("is absent in off mode", function()
    start(nil, "mode=off")
    assert.same({ {}, 2 }, { hooks.environment(nvim), #nvim:logged("start")[1].args })
  end)

  it("gives Codex the same hooks at every launch, and none of the project's text", function()
    nvim = editor.start()
    nvim:install("codex")
    nvim:cmd("F1 codex mode=direct")
    local args = table.concat(nvim:wait_logged("start").args, " ")
    -- Codex asks its user again if any of this changes, so it must stay as it is in every release.
    local command = [[{type="command",command='"$F1_NVIM" -l "$F1_HOOK" ]]
    local expected = {
      "hooks.SessionStart=[{hooks=[" .. command .. "SessionStart',additionalContextLimit=0}]}]",
      "hooks.UserPromptSubmit=[{hooks=[" .. command .. "UserPromptSubmit',additionalContextLimit=0}]}]",
      "hooks.PermissionRequest=[{hooks=[" .. command .. "PermissionRequest'}]}]",
      'hooks.PostToolUse=[{matcher="apply_patch",hooks=[' .. command .. "PostToolUse'}]}]",
      "hooks.Stop=[{hooks=[" .. command .. "Stop'}]}]",
    }
    assert.same(expected, vim.iter(args:gmatch("hooks%.%a+=%b[]")):totable())
    assert.not_matches("addToCart", args)
  end)

  it("opens git's editor in this Neovim, and leaves an editor of another kind alone", function()
    start({ env = { EDITOR = "nvim" } })
    local env = vim.tbl_extend("force", hooks.environment(nvim), { HOME = nvim.home })
    local commit = { "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--allow-empty" }
    local function subject_after(act)
      local done
      vim.system(commit, { cwd = nvim.root, env = env }, function(result)
        done = result
      end)
      act()
      assert.equal(
        0,
        nvim:wait("git", function()
          return done
        end).code
      )
      return files.git(nvim.root, "log", "-1", "--format=%s")
    end
    assert.equal(
      "From here\n",
      subject_after(function()
        nvim:wait("the message", function()
          return nvim:get("vim.bo.filetype") == "gitcommit" and nvim:mode() == "n"
        end)
        nvim:press("ggiFrom here<Esc>", ":wq<CR>")
      end)
    )
    files.git(nvim.root, "config", "core.editor", "echo Theirs >")
    assert.equal("Theirs\n", subject_after(function() end))
  end)
end)

describe("the brief", function()
  after_each(editor.stop_all)

  it("goes with a request, once in a conversation, and not with small talk or F1's own prompt", function()
    start()
    for _, text in ipairs({ "yes", "thanks", "commit that", "/clear", require("f1.smart").compose_prompt(false) }) do
      assert.equal("", prompt(text))
    end
    assert.matches(CODE, prompt("why does addToCart drop the basket?"), 1, true)
    assert.matches("brief sent", nvim:get("vim.wo.winbar"))
    assert.not_matches(CODE, prompt("and does addToCart copy the item?"), 1, true)
    hooks.fire(nvim, "SessionStart", { source = "compact" })
    assert.matches(CODE, prompt("and does addToCart copy the item?"), 1, true)
  end)

  it("knows the function at the cursor and its diagnostics", function()
    start()
    nvim:lua([[
      vim.api.nvim_win_set_cursor(vim.fn.bufwinid("pay.js"), { 4, 2 })
      local problem = { lnum = 3, col = 2, message = "expected an item", source = "tsc" }
      vim.diagnostic.set(vim.api.nvim_create_namespace("test"), vim.fn.bufnr("pay.js"), { problem })
    ]])
    local text = prompt("Why does this fail?")
    assert.matches("export function checkout", text)
    assert.matches("expected an item", text)
    assert.matches("Cursor: src/pay.js:4.*src/pay.js:4 error: expected an item %(tsc%)", hooks.tool(nvim, "editor"))
  end)

  it("is off with brief = false and in memory mode", function()
    start({ setup = { brief = false } })
    assert.equal("", prompt("why does addToCart drop the basket?"))
    start(nil, "mode=memory")
    assert.equal("", prompt("why does addToCart drop the basket?"))
  end)

  it("takes a prompt of 1 MiB", function()
    start()
    assert.is_true(#prompt(("カートの addToCart が壊れている "):rep(24000)) <= 10000)
    assert.same({}, nvim:messages())
  end)

  it("the tools and the map hold nothing that the agent may not read, not even its name", function()
    local secret = "export function hushAddToCart() {\n  addToCart('hush');\n}\n"
    start({
      files = {
        [".claude/settings.json"] = '{"permissions": {"deny": ["Read(./vault/**)"]}}',
        [".gitignore"] = "ignored/\n",
        ["vault/hush.js"] = secret,
        ["ignored/hush.js"] = secret,
        [".env"] = "addToCart=hush\n",
      },
    })
    for _, name in ipairs({ "ignored/hush.js", ".env", "vault/hush.js" }) do
      nvim:cmd("stopinsert | wincmd t | edit " .. name)
    end
    local args = nvim:logged("start")[1].args
    for _, text in ipairs({
      files.read(args[#args]),
      prompt("why does addToCart drop the basket?"),
      hooks.tool(nvim, "find", { query = "addToCart" }),
      hooks.tool(nvim, "usages", { names = { "addToCart" } }),
      hooks.tool(nvim, "editor"),
    }) do
      assert.matches("pay.js", text)
      assert.not_matches("hush", text:lower())
    end
  end)
end)

describe("the MCP server", function()
  after_each(editor.stop_all)

  it("answers bad requests with errors, and goes on", function()
    start()
    local answers = hooks.mcp(nvim, {
      "not json",
      { method = "notifications/initialized" },
      { id = 1, method = "resources/list" },
      { id = 2, method = "tools/call", params = { name = "remove" } },
      { id = 3, method = "tools/call", params = { name = "find", arguments = { query = 1 } } },
      { id = "four", method = "initialize", params = { protocolVersion = "2025-06-18" } },
    })
    assert.same({ -32700, -32601, -32602 }, { answers[1].error.code, answers[2].error.code, answers[3].error.code })
    assert.same(
      { true, "query: expected string, got number" },
      { answers[4].result.isError, answers[4].result.content[1].text }
    )
    assert.same({ "four", "2025-06-18" }, { answers[5].id, answers[5].result.protocolVersion })
  end)
end)

describe("a proposal", function()
  after_each(editor.stop_all)

  local function diff_windows()
    return nvim:get("vim.tbl_filter(function(win) return vim.wo[win].diff end, vim.api.nvim_list_wins())")
  end

  local function propose()
    start()
    nvim:press("ASK<CR>")
    nvim:wait_state("blocked")
    local input = { file_path = nvim.root .. "/src/cart.js", old_string = "[item]", new_string = "[item, 1]" }
    local hook = hooks.start(nvim, "PermissionRequest", { tool_name = "Edit", tool_input = input })
    nvim:wait("the diff", function()
      return #diff_windows() == 2
    end)
    assert.same({ "f1", "t" }, { nvim:get("vim.bo.filetype"), nvim:mode() })
    return hook
  end

  local function enter()
    nvim:press("<C-\\><C-n>")
    nvim:lua("vim.api.nvim_set_current_win(...)", diff_windows()[2])
  end

  it("is accepted with the user's changes, and the agent is told", function()
    local hook = propose()
    enter()
    assert.equal("  return [item, 1];", nvim:get("vim.fn.getline('.')"))
    nvim:press("f1r2", ":F1 review accept<CR>")
    local decision, before = hook.wait().decision, files.read(nvim.root .. "/src/cart.js")
    assert.equal("allow", decision.behavior)
    assert.same(
      { before, (before:gsub("%[item%]", "[item, 2]")) },
      { decision.updatedInput.old_string, decision.updatedInput.new_string }
    )
    assert.matches("The user changed your edit", hooks.fire(nvim, "PostToolUse", { tool_name = "Edit" })[1])
    assert.same({ {}, 2 }, { diff_windows(), nvim:get("vim.fn.winnr('$')") })
  end)

  it("is rejected, from the file below it too", function()
    local hook = propose()
    nvim:press("<C-\\><C-n>", "<C-w>p")
    assert.equal("pay.js", nvim:get("vim.fn.expand('%:t')"))
    nvim:press(":F1 review reject<CR>")
    assert.equal("deny", hook.wait().decision.behavior)
  end)

  it("closes with no answer of F1's when the user answers the CLI", function()
    local hook = propose()
    nvim:press("F")
    assert.is_nil(hook.wait())
    assert.same({}, diff_windows())
  end)

  it("keeps the user's changes to it when they answer the CLI instead", function()
    local hook = propose()
    enter()
    nvim:press("f1r2", ":F1 claude<CR>", "F")
    assert.is_nil(hook.wait())
    local kept = tonumber(nvim:wait_message("were not sent"):match("buffer (%d+)"))
    assert.equal("  return [item, 2];", nvim:lines(kept)[2])
  end)

  it("stays out of a diff that the user is reading", function()
    start()
    nvim:lua("vim.wo[vim.fn.bufwinid('pay.js')].diff = true")
    nvim:press("ASK<CR>")
    nvim:wait_state("blocked")
    local input = { file_path = nvim.root .. "/new.js", content = "fresh\n" }
    local hook = hooks.start(nvim, "PermissionRequest", { tool_name = "Write", tool_input = input })
    nvim:wait("the patch", function()
      return nvim:lines(nvim:get("vim.fn.winbufnr(1)"))[2] == "+fresh"
    end)
    assert.equal(1, #diff_windows())
    nvim:cmd("F1 review accept")
    assert.same({ behavior = "allow" }, hook.wait().decision)
  end)

  it("is not answered by closing it, or by quitting", function()
    local hook = propose()
    enter()
    nvim:press(":quit<CR>")
    hooks.tool(nvim, "editor")
    assert.same({ nil, "blocked" }, { hook.result, nvim:session().state })
    nvim:quit()
    assert.is_nil(hook.wait())
  end)
end)

describe("an edit", function()
  local edits = require("f1.agents.common.edits")

  it("is applied in each form that CLIs give, or not at all", function()
    local text = "a\nb\nc\nb\n"
    local patch = "*** Begin Patch\n*** Update File: x\n@@ c\n-b\n+B\n*** Add File: y\n+new\n*** End Patch"
    for _, case in ipairs({
      { edits.replacements("x", { { old = "b", new = "%1", all = true } }), text, "a\n%1\nc\n%1\n" },
      { edits.replacements("x", { { old = "b\r\nc", new = "B" } }), text, "a\nB\nb\n" },
      { edits.replacements("x", { { old = "z", new = "B" } }), text, nil },
      { edits.whole("x", "new\n"), text, "new\n" },
      { edits.unified("x", "--- a/x\n+++ b/x\n@@ -4,2 +4,2 @@\n-b\n+B\n \n"), text, "a\nb\nc\nB\n" },
      { edits.unified("x", "@@ -1,0 +2 @@\n+--x\n"), text, "a\n--x\nb\nc\nb\n" },
      { edits.unified("x", "@@ -0,0 +1 @@\n+new\n"), "", "new\n" },
      { edits.unified("x", "@@ -1 +1 @@\n-z\n+new\n"), text, nil },
      { edits.apply_patch(patch)[1], text, "a\nb\nc\nB\n" },
      { edits.apply_patch(patch)[2], "", "new\n" },
    }) do
      assert.equal(case[3], case[1].apply(case[2]))
    end
  end)
end)
