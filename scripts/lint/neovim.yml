base: lua51
globals:
  vim: { any: true }
  io.stdout: { any: true }
  io.stderr: { any: true }
  # busted
  assert: { any: true }
  describe: { any: true }
  it: { any: true }
  before_each: { any: true }
  after_each: { any: true }
  finally: { any: true }
