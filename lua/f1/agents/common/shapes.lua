-- Rows that several CLIs draw around their input box.
return {
  RULE = [[^\s*─]],
  HALF_TOP = [[^\s*╻?▄▄]],
  HALF_BOTTOM = [[^\s*╹?▀▀]],
}
