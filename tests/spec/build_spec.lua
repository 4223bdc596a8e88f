-- The build step, in a copy of the plugin whose origin is a server on loopback, with cargo off PATH.
local download = require("f1.core.download")
local files = require("support.files")

local PLUGIN = vim.fn.getcwd()
local LIBRARY = require("f1.core.build").library()
local dir, server, responses

local function version()
  return dofile(dir .. "/plugin/lua/f1/core/build.lua").version()
end

local function respond(path, body, promised)
  responses[path] = ("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n"):format(promised or #body) .. body
end

local function serve()
  server, responses = assert(vim.uv.new_tcp()), {}
  assert(server:bind("127.0.0.1", 0))
  server:listen(8, function()
    local client = assert(vim.uv.new_tcp())
    server:accept(client)
    client:read_start(function(_, request)
      client:read_stop()
      client:write(responses[(request or ""):match("^GET (%S+)")] or "HTTP/1.1 404 Not Found\r\n\r\n", function()
        client:close()
      end)
    end)
  end)
  return server:getsockname().port
end

local function in_copy(...)
  local options = { cwd = dir .. "/plugin", clear_env = true, env = { PATH = dir .. "/bin", HOME = dir } }
  return vim.system({ vim.v.progpath, "--clean", "-l", ... }, options):wait(60000)
end

-- Serves what the release workflow would publish. Returns the library's path on the server, and its bytes.
local function publish()
  local tag = vim.trim(in_copy("scripts/package.lua", LIBRARY).stdout)
  local folder = "/owner/f1.nvim/releases/download/" .. tag .. "/"
  for name in vim.fs.dir(dir .. "/plugin/dist") do
    respond(folder .. name, files.read(dir .. "/plugin/dist/" .. name))
  end
  return folder .. select(2, download.asset(version())), files.read(LIBRARY)
end

local function installed()
  return vim.fn.glob(dir .. "/plugin/lib/f*", true, true)
end

local function assert_refused(cause)
  local result = in_copy("build.lua")
  assert.same({ 1, {} }, { result.code, installed() })
  assert.matches(cause .. ".*cargo is not on PATH", result.stderr)
end

describe("the build step", function()
  before_each(function()
    dir = vim.fn.tempname()
    for _, name in ipairs({
      "build",
      "scripts/package",
      "lua/f1/core/build",
      "lua/f1/core/download",
      "lua/f1/core/project",
    }) do
      files.write(("%s/plugin/%s.lua"):format(dir, name), files.read(("%s/%s.lua"):format(PLUGIN, name)))
    end
    files.write(dir .. "/plugin/src/lib.rs", "one\ntwo\n")
    vim.fn.mkdir(dir .. "/bin")
    for _, name in ipairs({ "git", "curl", "sha256sum", "shasum" }) do
      vim.uv.fs_symlink(vim.fn.exepath(name), dir .. "/bin/" .. name)
    end
    files.git(dir .. "/plugin", "init", "-q")
    files.git(dir .. "/plugin", "remote", "add", "origin", ("http://127.0.0.1:%d/owner/f1.nvim.git"):format(serve()))
  end)

  after_each(function()
    server:close()
    vim.fn.delete(dir, "rf")
  end)

  it("downloads the library for its sources, in place of an older one", function()
    local _, bytes = publish()
    files.write(dir .. "/plugin/lib/f1_core-old.so", "")
    local result = in_copy("build.lua")
    assert.equal(0, result.code, result.stderr)
    assert.same({ ("%s/plugin/lib/f1_core-%s.so"):format(dir, version()) }, installed())
    assert.is_true(bytes == files.read(installed()[1]))
  end)

  it("takes none that was built from other sources", function()
    publish()
    files.write(dir .. "/plugin/src/lib.rs", "changed\n")
    assert_refused("404")
  end)

  it("takes none that is cut short", function()
    local path, bytes = publish()
    respond(path, bytes:sub(1, 1000), #bytes)
    assert_refused("did not give it")
  end)

  it("takes none with the wrong checksum", function()
    local path, bytes = publish()
    respond(path, bytes .. "x")
    assert_refused("wrong checksum")
  end)

  it("takes none that won't load", function()
    local path = publish()
    respond(path, "no library")
    respond(path .. ".sha256", vim.fn.sha256("no library"))
    assert_refused("won't load here")
  end)

  it("asks no repository but its own", function()
    publish()
    assert(vim.uv.fs_rename(dir .. "/plugin/.git", dir .. "/.git"))
    assert_refused("no origin")
  end)

  it("uses cargo when there is none to download", function()
    local message = { reason = "compiler-artifact", target = { name = "f1_core" }, filenames = { LIBRARY } }
    files.script(dir .. "/bin/cargo", ("printf '%%s\\n' '%s'"):format(vim.json.encode(message)))
    assert.same({ 0, 1 }, { in_copy("build.lua").code, #installed() })
  end)

  it("names the library after the sources' names and text, but not their line ends", function()
    vim.fn.mkdir(dir .. "/plugin/lib")
    local first = version()
    files.write(dir .. "/plugin/src/lib.rs", "one\r\ntwo\r\n")
    assert.equal(first, version())
    assert(vim.uv.fs_rename(dir .. "/plugin/src/lib.rs", dir .. "/plugin/src/other.rs"))
    local renamed = version()
    files.write(dir .. "/plugin/src/weights.json", "{}")
    assert.equal(3, vim.tbl_count({ [first] = true, [renamed] = true, [version()] = true }))
  end)

  it("finds the web address of any origin", function()
    for _, remote in ipairs({
      "https://example.com/a/b",
      "https://user:secret@example.com/a/b.git/",
      "git@example.com:a/b.git",
      "ssh://git@example.com:2222/a/b.git",
    }) do
      assert.equal("https://example.com/a/b", download.address(remote))
    end
    for _, remote in ipairs({ "/srv/b.git", "../b", "C:/src/b", "file:///srv/b.git" }) do
      assert.is_nil(download.address(remote))
    end
  end)
end)
