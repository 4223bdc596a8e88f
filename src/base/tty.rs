//! What only the kernel knows about an agent's terminal.
//!
//! A paste that doesn't show was either dropped, and must be sent again, or not read yet, and
//! must not be. The screen looks the same in both cases.

use std::path::Path;

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Input {
    /// Bytes are waiting for the agent to read them.
    pub unread: bool,
    /// The terminal edits and echoes whole lines itself, so text on the screen proves nothing.
    pub cooked: bool,
}

/// `device` is the agent's end of the pseudo-terminal.
#[cfg(unix)]
pub fn input(device: &Path) -> anyhow::Result<Input> {
    use rustix::fs::{Mode, OFlags, open};
    use rustix::termios::{LocalModes, tcgetattr};

    let tty =
        open(device, OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?;
    Ok(Input {
        unread: rustix::io::ioctl_fionread(&tty)? > 0,
        cooked: tcgetattr(&tty)?.local_modes.contains(LocalModes::ICANON),
    })
}

/// A Windows console doesn't tell.
#[cfg(windows)]
pub fn input(_device: &Path) -> anyhow::Result<Input> {
    Ok(Input::default())
}
