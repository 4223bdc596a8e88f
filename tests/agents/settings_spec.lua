-- F1 primes and sends with each of the settings in settings.lua, and no agent stays suspended.
local real = require("agents.real")
local settings = require("agents.settings")

for _, name in ipairs(real.NAMES) do
  describe("#" .. name, function()
    after_each(real.stop_all)

    for label, setting in vim.spairs(settings[name] or {}) do
      it(("#settings #%s is primed, and takes a message of two lines"):format(label), function()
        local nvim = real.start(name, { setting = setting })
        real.launch(nvim, name, "", setting.args)
        if setting.dialog then
          real.wait(nvim, setting.dialog, function()
            return nvim:screen():find(setting.dialog, 1, true) and nvim:session().state == "blocked"
          end)
          real.answer(nvim, setting.dialog, "2")
        end
        real.wait_ready(nvim)
        if setting.leave_insert then
          real.wait_idle(nvim)
          nvim:press(setting.leave_insert)
          nvim:wait("normal mode", function()
            return not nvim:screen():find("INSERT[ %]]%-?%-?[^m]")
          end)
        end
        real.assert_has(real.turn(nvim, "first line\nsecond line"), real.RULES, real.MAP)
        assert.same({}, real.warnings(nvim))
      end)
    end

    it("#suspend goes on after Ctrl-Z, and after a signal has stopped it", function()
      local nvim = real.start(name)
      real.launch(nvim, name, "mode=off", name == "codex" and { "--no-daemon" } or nil)
      real.wait_idle(nvim)
      -- Past F1's mapping, as a key that the user has bound to suspending would go.
      nvim:lua("require('f1.session').current().backend:write('\\26')")
      real.turn(nvim, "after the key")
      vim.uv.kill(-nvim:get("require('f1.session').current().backend.pid"), "sigstop")
      real.say(nvim, "after the signal")
    end)
  end)
end
