//! A session's own checkout.

use std::path::PathBuf;

use mlua::BString;
use mlua::prelude::*;

use super::{Serde, task};
use crate::review::worktree::Worktree;

/// The state folder, the user's checkout and the worktree's name, then what the function needs.
type Arguments<T> = (PathBuf, PathBuf, String, T, Option<bool>);

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        open_worktree: lua.create_function(|_, (state, home, name, also, any_branch): Arguments<Vec<BString>>| {
            let any_branch = any_branch == Some(true);
            task(move |cancel| Worktree::with(&state, &home, &name, cancel, |it| it.open(&also, any_branch, cancel)))
        })?,
        apply_worktree: lua.create_function(|_, (state, home, name, unsaved, _): Arguments<Vec<BString>>| {
            task(move |cancel| Worktree::with(&state, &home, &name, cancel, |it| it.apply(&unsaved, cancel)).map(Serde))
        })?,
        remove_worktree: lua.create_function(|_, (state, home, name): (PathBuf, PathBuf, String)| {
            task(move |cancel| Worktree::with(&state, &home, &name, cancel, |it| it.remove(cancel)).map(Serde))
        })?,
    }))
}
