//! Runs programs with a time limit, and sees that no process is left behind.

use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

use crate::base::task::Cancel;

/// libuv replaces wait-timeout's SIGCHLD handler, so one long wait would sleep through the exit.
/// Short waits notice it, and give a point to cancel at.
const WAIT_STEP: Duration = Duration::from_millis(5);
/// Most runs of git end within a step or two, so at first the child is looked at far more often.
const QUICK_RUN: Duration = Duration::from_millis(30);
const QUICK_STEP: Duration = Duration::from_micros(200);

/// The error of a program that was still running at its limit.
#[derive(Debug)]
pub struct TimedOut(pub Duration);

impl std::fmt::Display for TimedOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "it took longer than {} s", self.0.as_secs_f32())
    }
}

impl std::error::Error for TimedOut {}

/// The program `name` on PATH. A relative entry of PATH is skipped, since it would name a file of
/// whichever project is the current folder.
pub fn find(name: &str) -> Result<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join(&file));
    candidates
        .find(|program| program.is_absolute() && program.is_file())
        .with_context(|| format!("cannot run {name}: it is not on PATH"))
}

/// Runs `command` to its end, whatever its exit status.
pub fn run(command: &mut Command, limit: Duration, cancel: &Cancel) -> Result<Output> {
    feed(command, &[], limit, cancel)
}

/// Like [`run`], with `input` as the standard input.
pub fn feed(command: &mut Command, input: &[u8], limit: Duration, cancel: &Cancel) -> Result<Output> {
    let stdin = if input.is_empty() {
        Stdio::null()
    } else {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        file.into()
    };
    // Files, not pipes: a worker that outlives its parent would hold a pipe open.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);

    let mut child =
        command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let status = wait(&mut child, limit, cancel);
    kill_group(child.id());
    child.wait()?;

    let mut output = Output { status: status?, stdout: Vec::new(), stderr: Vec::new() };
    for (file, bytes) in [(&mut stdout, &mut output.stdout), (&mut stderr, &mut output.stderr)] {
        file.rewind()?;
        file.read_to_end(bytes)?;
    }
    Ok(output)
}

fn wait(child: &mut Child, limit: Duration, cancel: &Cancel) -> Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < QUICK_RUN.min(limit) && child.try_wait()?.is_none() {
        thread::sleep(QUICK_STEP);
    }
    loop {
        if let Some(status) = child.wait_timeout(WAIT_STEP)? {
            return Ok(status);
        }
        cancel.check()?;
        if started.elapsed() >= limit {
            return Err(TimedOut(limit).into());
        }
    }
}

/// Ends a process group if Neovim is killed, which leaves no time to do it: a shell waits for its pipe
/// from Neovim to close. Without that shell, as on Windows, nothing watches.
pub struct Watchdog(JoinHandle<io::Result<Child>>);

impl Watchdog {
    /// On a thread, since starting a program waits for a free core.
    pub fn start(leader: u32) -> Self {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", r#"read _; sleep 1; kill -s KILL -- "-$0""#, &leader.to_string()])
            .current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self(thread::spawn(move || command.spawn()))
    }

    pub fn dismiss(self) {
        if let Ok(Ok(mut shell)) = self.0.join() {
            let _ = shell.kill();
            thread::spawn(move || shell.wait());
        }
    }
}

/// Ends the process `leader` and all that it started. A group that is already gone is no error.
#[cfg(unix)]
pub fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
pub fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}
