base: lua51
lua_versions: [luajit]
globals:
  vim: { any: true }
  # busted
  assert: { any: true }
  describe: { any: true }
  it: { any: true }
  before_each: { any: true }
  after_each: { any: true }
  finally: { any: true }
