//! The half of f1.nvim that touches the disk and runs programs. Lua runs the terminal.

pub mod base;
pub mod brief;
pub mod config;
pub mod index;
mod lua;
pub mod map;
mod priming;
pub mod review;
pub mod workspace;
