//! The half of f1.nvim that touches the disk and runs programs. Lua runs the terminal.

pub mod checkpoint;
pub mod config;
pub mod map;
pub mod process;
pub mod task;
pub mod workspace;
