-- Fetches a built library from the releases of the repository that the plugin was cloned from. Like
-- `core/build.lua`, which loads it, it requires none of F1.
local M = {}

local CHECKSUM_COMMANDS = {
  Darwin = { "shasum", "-a", "256", "FILE" },
  Windows_NT = { "certutil", "-hashfile", "FILE", "SHA256" },
  other = { "sha256sum", "FILE" },
}
-- A slow line may take as long as it needs, but one that has stalled is given up.
local CURL =
  vim.split("curl --fail --silent --show-error --location --connect-timeout 10 --speed-limit 1000 --speed-time 20", " ")

---Runs a program to its end and returns its output, or raises its complaint.
---@alias f1.Run fun(cmd: string[]): string

---The web address of the repository at `remote`, without any user name or password.
---@param remote string as git writes it
---@return string? address nil for a folder
function M.address(remote)
  local scheme, host, path = remote:match("^([%a+]+)://([^/]+)/(.+)")
  if not remote:find("://", 1, true) then
    host, path = remote:match("^([^/\\:][^/\\:]+):/?(.+)")
  end
  if not host or scheme == "file" then
    return nil
  end
  host = host:gsub("^.*@", "")
  local is_web = scheme == "http" or scheme == "https"
  path = path:gsub("/+$", ""):gsub("%.git$", "")
  return ("%s://%s/%s"):format(is_web and scheme or "https", is_web and host or host:gsub(":%d+$", ""), path)
end

---@param version string the hash of the sources
---@return string tag of the release
---@return string name of this platform's library in it
function M.asset(version)
  local jit = require("jit")
  local os = jit.os == "OSX" and "macos" or jit.os:lower()
  return "library-" .. version, ("f1_core-%s-%s-%s.%s"):format(version, os, jit.arch, os == "windows" and "dll" or "so")
end

---Neovim 0.11's `sha256()` takes only text, so this uses the program that comes with the system.
---@param run f1.Run
---@param file string
---@return string
function M.checksum(run, file)
  local cmd = vim.tbl_map(function(word)
    return word == "FILE" and file or word
  end, CHECKSUM_COMMANDS[vim.uv.os_uname().sysname] or CHECKSUM_COMMANDS.other)
  return assert(run(cmd):match("%f[%x]" .. ("%x"):rep(64) .. "%f[%X]"), "there is no checksum"):lower()
end

---Raises unless this Neovim can load `file`. Another process tries, so a bad one can't crash this one.
---@param run f1.Run
---@param file string
function M.check_loads(run, file)
  local code =
    "local open, err = package.loadlib(%q, 'luaopen_f1_core') io.stderr:write(err or '') os.exit(open and open() and 0 or 1)"
  run({ vim.v.progpath, "--clean", "--headless", "--cmd", "lua " .. code:format(file), "--cmd", "cquit" })
end

---Puts the library for these sources at `file`, or raises the reason why not.
---@param run f1.Run
---@param root string the plugin's folder
---@param version string
---@param file string
function M.fetch(run, root, version, file)
  -- Without its own `.git`, git would answer for a repository of dotfiles around the plugin.
  local ok, remote = pcall(run, { "git", "--git-dir", root .. "/.git", "remote", "get-url", "origin" })
  local address = ok and M.address(vim.trim(remote)) or error("this copy has no origin on the web", 0)
  local url = ("%s/releases/download/%s/%s"):format(address, M.asset(version))
  local function curl(...)
    local done, result = pcall(run, vim.list_extend(vim.list_slice(CURL), { "--globoff", ... }))
    return done and result or error(("%s did not give it (%s)"):format(address, result), 0)
  end

  local expected = curl(url .. ".sha256"):match("%x*"):lower()
  curl("--output", file, url)
  if M.checksum(run, file) ~= expected then
    error(("the one from %s has the wrong checksum"):format(address), 0)
  end
  local loads, err = pcall(M.check_loads, run, file)
  if not loads then
    error(("the one from %s won't load here (%s)"):format(address, err), 0)
  end
end

return M
