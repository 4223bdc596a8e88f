//! What a running agent's session needs of the system, and of its CLI's settings.

use std::path::PathBuf;

use mlua::prelude::*;

use super::Serde;
use crate::base::lock::Lock;
use crate::base::process::Watchdog;
use crate::base::tty;
use crate::priming::settings;

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        tty_input: lua.create_function(|_, device: PathBuf| Ok(Serde(tty::input(&device).unwrap_or_default())))?,
        watchdog: lua.create_function(|_, leader: u32| Ok(Watchdog::start(leader)))?,
        try_lock: lua.create_function(|_, file: PathBuf| {
            Ok(Lock::try_exclusive(&file).map_err(|error| format!("F1 cannot lock {}: {error}.", file.display())))
        })?,
        read_settings: lua.create_function(|_, file: PathBuf| Ok(settings::read(&file).ok().map(Serde)))?,
        merge_json: lua.create_function(|_, (theirs, ours): (String, String)| {
            Ok(settings::merge_json(&theirs, &ours).ok())
        })?,
    }))
}

impl LuaUserData for Lock {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_once("release", |_, this, ()| {
            drop(this);
            Ok(())
        });
    }
}

impl LuaUserData for Watchdog {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_once("dismiss", |_, this, ()| {
            this.dismiss();
            Ok(())
        });
    }
}
