//! F1's files in a project, and their cleanup.

use std::path::PathBuf;
use std::sync::Arc;

use mlua::prelude::*;

use super::{Serde, Shared, task};
use crate::base::disk;
use crate::workspace::{self, Cleanup, Lease, Pending};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        acquire: lua.create_function(|_, (state, root): (PathBuf, PathBuf)| {
            task(move |_| Ok(Shared(Arc::new(Lease::acquire(&state, &root)?))))
        })?,
        write_private: lua.create_function(|_, (path, bytes): (PathBuf, LuaString)| {
            let written = disk::write_private(&path, &bytes.as_bytes());
            Ok(written.map(|()| true).map_err(|error| format!("F1 cannot write {}: {error}.", path.display())))
        })?,
        recover: lua.create_function(|_, state: PathBuf| task(move |_| Ok(workspace::recover(&state))))?,
        sweep: lua.create_function(|_, (state, root, names, committed_too): (PathBuf, PathBuf, Vec<String>, bool)| {
            task(move |_| Ok(workspace::sweep(&state, &root, &names, committed_too)))
        })?,
        may_be_below: lua.create_function(|_, (root, name): (PathBuf, String)| {
            task(move |_| Ok(workspace::may_be_below(&root, &name)))
        })?,
        pending: lua.create_function(|_, state: PathBuf| task(move |_| Ok(workspace::pending(&state))))?,
    }))
}

impl LuaUserData for Shared<Lease> {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("recovered", |_, this, ()| Ok(this.0.recovered().clone()));
        methods.add_method("prepare", |_, this, (Serde(mode), Serde(pointers))| {
            this.task(move |lease, _| lease.prepare(mode, &pointers))
        });
        methods.add_method("write", |_, this, (Serde(artifact), content): (_, LuaString)| {
            let content = content.to_string_lossy();
            this.task(move |lease, _| lease.write(artifact, &content))
        });
        methods.add_method("release", |_, this, ()| this.task(|lease, _| Ok(lease.release())));
    }
}

impl IntoLua for workspace::Prepared {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let Self { usable, git_would_see, pointed, notices } = self;
        table!(lua, { usable: usable, git_would_see: git_would_see, pointed: pointed, notices: notices })
            .into_lua(lua)
    }
}

impl IntoLua for Cleanup {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let Self { root, paths, notices, .. } = self;
        table!(lua, { root: root, paths: paths, notices: notices }).into_lua(lua)
    }
}

impl IntoLua for Pending {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        table!(lua, { root: self.root, live: self.live, paths: self.paths, notices: self.notices })
            .into_lua(lua)
    }
}
