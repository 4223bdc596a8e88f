//! What a running agent's session needs of the system.

use std::path::PathBuf;

use mlua::prelude::*;

use super::{LuaTask, Serde, task};
use crate::base::process::Guard;
use crate::base::tty;
use crate::channel::{self, Invocation};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        channel_variables: channel::VARIABLES,
        open_channel: lua.create_function(open_channel)?,
        codex_fallback_files: lua.create_function(|_, (Serde(call), root): (Serde<Invocation>, PathBuf)| {
            Ok(channel::codex_fallback_files(&call, &root))
        })?,
        tty_input: lua.create_function(|_, device: PathBuf| Ok(Serde(tty::input(&device).unwrap_or_default())))?,
        guard: lua.create_function(|_, leader: u32| Ok(Guard::start(leader)))?,
    }))
}

fn open_channel(
    _: &Lua,
    (Serde(kind), Serde(call), text, folder, root): (
        Serde<channel::Channel>,
        Serde<Invocation>,
        String,
        PathBuf,
        PathBuf,
    ),
) -> LuaResult<LuaTask> {
    task(move |_| channel::open(kind, call, &text, &folder, &root).map(Serde))
}

impl LuaUserData for Guard {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_once("dismiss", |_, this, ()| {
            this.dismiss();
            Ok(())
        });
    }
}
