local real = require("agents.real")

local LAUNCHES = 20

describe("#load with every core busy,", function()
  local spinners = {}
  before_each(function()
    for index = 1, vim.uv.available_parallelism() do
      spinners[index] = vim.system({ "sh", "-c", "while :; do :; done" })
    end
  end)
  after_each(function()
    for _, spinner in ipairs(spinners) do
      spinner:kill("sigkill")
    end
    real.stop_all()
  end)

  for _, name in ipairs(real.NAMES) do
    it(("#%s is primed %d times out of %d"):format(name, LAUNCHES, LAUNCHES), function()
      local nvim = real.start(name)
      local before = nvim:snapshot()
      for launch = 1, LAUNCHES do
        nvim:cmd("F1 " .. name)
        real.wait_ready(nvim, launch)

        real.assert_has(name == "aider" and real.say(nvim, "a question") or real.text(nvim), real.RULES, real.MAP)
        assert.equal(name == "aider" and 0 or 1, select(2, real.text(nvim):gsub("Your first reply must be ONLY", "")))
        assert.same({ before, {} }, { nvim:snapshot(), real.warnings(nvim) })
        nvim:cmd("F1 stop")
        os.remove(nvim.model_log)
      end
    end)
  end
end)
