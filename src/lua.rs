//! The boundary with Lua. Only this module knows mlua; it converts values and decides nothing.
//!
//! Whatever may take time returns a task, which `lua/f1/core/init.lua` polls. Paths cross as
//! arguments of their own, because serde would lose the bytes of a name that is not UTF-8.

use std::sync::Arc;

use mlua::prelude::*;
use serde::de::DeserializeOwned;

use crate::base::task::{Cancel, Task};

/// Builds a table from `key: value` pairs.
macro_rules! table {
    ($lua:expr, { $($key:ident: $value:expr),* $(,)? }) => {{
        let table = $lua.create_table()?;
        $(table.set(stringify!($key), $value)?;)*
        table
    }};
}

mod brief;
mod editor;
mod index;
mod priming;
mod review;
mod session;
mod workspace;
mod worktree;

#[mlua::lua_module]
fn f1_core(lua: &Lua) -> LuaResult<LuaTable> {
    // The default hook would print over the screen. The panic still arrives as an error.
    std::panic::set_hook(Box::new(|_| {}));

    let library = lua.create_table()?;
    let parts = [
        brief::functions,
        editor::functions,
        index::functions,
        priming::functions,
        review::functions,
        session::functions,
        workspace::functions,
        worktree::functions,
    ];
    for functions in parts {
        functions(lua)?.for_each(|name: LuaString, value: LuaValue| library.set(name, value))?;
    }
    Ok(library)
}

/// A result that waits to be turned into a Lua value on the main thread.
type Deferred = Box<dyn FnOnce(&Lua) -> LuaResult<LuaValue> + Send>;

struct LuaTask(Task<Deferred>);

fn task<T: IntoLua + Send + 'static>(
    work: impl FnOnce(&Cancel) -> anyhow::Result<T> + Send + 'static,
) -> LuaResult<LuaTask> {
    Ok(LuaTask(Task::spawn(|cancel| {
        let value = work(cancel)?;
        Ok(Box::new(move |lua: &Lua| value.into_lua(lua)) as Deferred)
    })))
}

impl LuaUserData for LuaTask {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("poll", |lua, this, ()| match this.0.poll() {
            None => Ok((None, LuaNil)),
            Some(Ok(value)) => Ok((Some(true), value(lua)?)),
            Some(Err(error)) => Ok((Some(false), format!("{error:#}").into_lua(lua)?)),
        });
        methods.add_method("cancel", |_, this, ()| {
            this.0.cancel();
            Ok(())
        });
    }
}

/// A value that crosses as plain Lua data.
struct Serde<T>(T);

impl<T: DeserializeOwned> FromLua for Serde<T> {
    fn from_lua(value: LuaValue, lua: &Lua) -> LuaResult<Self> {
        lua.from_value(value).map(Self)
    }
}

impl<T: serde::Serialize> IntoLua for Serde<T> {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        lua.to_value_with(
            &self.0,
            LuaSerializeOptions::new().serialize_none_to_null(false).set_array_metatable(false),
        )
    }
}

/// An object whose methods run as tasks.
struct Shared<T>(Arc<T>);

impl<T: Send + Sync + 'static> Shared<T> {
    fn task<R: IntoLua + Send + 'static>(
        &self,
        work: impl FnOnce(&T, &Cancel) -> anyhow::Result<R> + Send + 'static,
    ) -> LuaResult<LuaTask> {
        let object = Arc::clone(&self.0);
        task(move |cancel| work(&object, cancel))
    }
}
