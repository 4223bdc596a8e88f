//! The half of f1.nvim that touches the disk and runs programs. Lua runs the terminal.

mod channel;
pub mod checkpoint;
mod complete;
pub mod config;
mod graphify;
pub mod heap;
mod lua;
pub mod map;
pub mod process;
mod prompt;
mod rules;
pub mod task;
mod tty;
mod workers;
pub mod workspace;
