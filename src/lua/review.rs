//! Snapshots, and the changes between them.

use std::path::PathBuf;
use std::sync::Arc;

use mlua::prelude::*;

use super::{Serde, Shared, task};
use crate::review::{Checkpoint, FileChange};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        take_checkpoint: lua.create_function(|_, (state, root): (PathBuf, PathBuf)| {
            task(move |cancel| Ok(Shared(Arc::new(Checkpoint::take(&state, &root, cancel)?))))
        })?,
    }))
}

impl LuaUserData for Shared<Checkpoint> {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("changes", |_, this, ()| this.task(Checkpoint::changes));
        methods.add_method("earlier", |_, this, path: PathBuf| {
            this.task(move |checkpoint, _| Ok(checkpoint.earlier(&path)?.map(mlua::BString::from)))
        });
        methods.add_method("restore", |_, this, path: PathBuf| {
            this.task(move |checkpoint, _| checkpoint.restore(&path).map(|()| true))
        });
        // Now, not at some later garbage collection, and not on the main thread.
        methods.add_method_once("close", |_, this, ()| {
            task(move |_| {
                drop(this);
                Ok(true)
            })
        });
    }
}

impl IntoLua for FileChange {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let Self { path, kind, binary, hunks } = self;
        table!(lua, { path: path, kind: Serde(kind), binary: binary, hunks: Serde(hunks) }).into_lua(lua)
    }
}
