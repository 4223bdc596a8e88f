//! Snapshots and what has changed since, through the public interface and on real repositories.

mod authors;
mod changes;
mod checkpoint;
mod keeping;
mod properties;
mod rejections;
#[path = "../workspace/support.rs"]
#[allow(dead_code, reason = "shared with the workspace's tests")]
mod support;
#[path = "../workspace/tree.rs"]
#[allow(dead_code, reason = "shared with the workspace's tests")]
mod tree;
#[cfg(unix)]
mod unix;
