//! The boundary with Lua, and the only file that knows mlua. It converts values and decides nothing.
//!
//! Whatever may take time returns a task, which `lua/f1/core.lua` polls. Paths cross as arguments
//! of their own, because serde would lose the bytes of a name that is not UTF-8.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mlua::prelude::*;
use serde::de::DeserializeOwned;

use crate::channel::{self, Invocation};
use crate::checkpoint::{Checkpoint, FileChange};
use crate::complete::Names;
use crate::graphify::{self, Graph};
use crate::map::{self, Map};
use crate::process::Guard;
use crate::task::{Cancel, Task};
use crate::workspace::{self, Cleanup, Lease, Pending};
use crate::{config, prompt, rules, tty};

/// Builds a table from `key: value` pairs.
macro_rules! table {
    ($lua:expr, { $($key:ident: $value:expr),* $(,)? }) => {{
        let table = $lua.create_table()?;
        $(table.set(stringify!($key), $value)?;)*
        table
    }};
}

#[mlua::lua_module]
fn f1_core(lua: &Lua) -> LuaResult<LuaTable> {
    // The default hook would print over the screen. The panic still arrives as an error.
    std::panic::set_hook(Box::new(|_| {}));

    Ok(table!(lua, {
        resolve_config: lua.create_function(resolve_config)?,
        load_rules: lua.create_function(|_, file: PathBuf| task(move |_| rules::load(&file)))?,
        missing_invariants: lua.create_function(|_, text: String| Ok(rules::missing_invariants(&text)))?,

        compose_prompt: lua.create_function(|_, report: Option<String>| Ok(prompt::compose(report.as_deref())))?,
        instructions: lua.create_function(|_, (rules, map): (String, String)| Ok(prompt::instructions(&rules, &map)))?,
        inline_prompt: lua.create_function(|_, text: String| Ok(prompt::inline(&text)))?,
        paste_safe: lua.create_function(|_, text: LuaString| Ok(prompt::paste_safe(&text.as_bytes())))?,

        channel_variables: channel::VARIABLES,
        open_channel: lua.create_function(open_channel)?,
        codex_fallback_files: lua.create_function(|_, (Serde(call), root): (Serde<Invocation>, PathBuf)| {
            Ok(channel::codex_fallback_files(&call, &root))
        })?,
        tty_input: lua.create_function(|_, device: PathBuf| Ok(Serde(tty::input(&device).unwrap_or_default())))?,
        guard: lua.create_function(|_, leader: u32| Ok(Guard::start(leader)))?,

        build_map: lua.create_function(build_map)?,
        list_paths: lua.create_function(|_, (root, ignore_dirs): (PathBuf, Vec<String>)| task(move |cancel| {
            let paths = map::files(&root, &ignore_dirs, cancel)?;
            Ok(Names::new(paths.iter().filter_map(|path| Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/")))))
        }))?,
        has_below: lua.create_function(|_, (root, name): (PathBuf, String)| {
            task(move |cancel| map::has_below(&root, &name, cancel))
        })?,
        update_graph: lua.create_function(|_, (cache, root, program): (PathBuf, PathBuf, PathBuf)| {
            task(move |cancel| Graph::new(&cache, &root).update(&program, graphify::TIME_LIMIT, cancel))
        })?,
        forgive_graph: lua.create_function(|_, (cache, root): (PathBuf, PathBuf)| {
            task(move |_| Graph::new(&cache, &root).forgive())
        })?,

        acquire: lua.create_function(|_, (state, root): (PathBuf, PathBuf)| {
            task(move |_| Ok(Shared(Arc::new(Lease::acquire(&state, &root)?))))
        })?,
        recover: lua.create_function(|_, state: PathBuf| task(move |_| Ok(workspace::recover(&state))))?,
        take_checkpoint: lua.create_function(|_, (state, root): (PathBuf, PathBuf)| {
            task(move |cancel| Ok(Shared(Arc::new(Checkpoint::take(&state, &root, cancel)?))))
        })?,
        pending: lua.create_function(|_, state: PathBuf| task(move |_| Ok(workspace::pending(&state))))?,
    }))
}

fn resolve_config(
    _: &Lua,
    (dir, root, user_file, env_mode, Serde(base)): (
        PathBuf,
        PathBuf,
        PathBuf,
        Option<LuaString>,
        Serde<config::Settings>,
    ),
) -> LuaResult<(Serde<config::Settings>, Vec<String>)> {
    let env_mode = env_mode.map(|mode| mode.to_string_lossy());
    let (settings, warnings) = config::resolve(&dir, &root, Some(&user_file), env_mode.as_deref(), base);
    Ok((Serde(settings), warnings))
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

fn build_map(
    _: &Lua,
    (cache_dir, root, tokens, ignore_dirs, patience_ms): (PathBuf, PathBuf, usize, Vec<String>, Option<u64>),
) -> LuaResult<LuaTask> {
    let patience = patience_ms.map(Duration::from_millis);
    let request = map::Request { root, cache_dir, tokens, ignore_dirs, patience };
    task(move |cancel| map::build(&request, cancel))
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

impl LuaUserData for Guard {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_once("dismiss", |_, this, ()| {
            this.dismiss();
            Ok(())
        });
    }
}

impl IntoLua for FileChange {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let Self { path, kind, binary, hunks } = self;
        table!(lua, { path: path, kind: Serde(kind), binary: binary, hunks: Serde(hunks) }).into_lua(lua)
    }
}

impl IntoLua for workspace::Prepared {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        table!(lua, { usable: self.usable, notices: self.notices }).into_lua(lua)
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

/// Its links stay in Rust: a large map has tens of thousands.
impl LuaUserData for Map {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("text", |_, this| Ok(this.text.clone()));
        fields.add_field_method_get("partial", |_, this| Ok(this.partial));
        fields.add_field_method_get("files", |_, this| Ok(this.files));
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("link_at", |_, this, (row, column): (usize, usize)| {
            let mut in_row = this.links.iter().filter(|link| link.row == row);
            let link = in_row.clone().find(|link| column < link.end).or(in_row.next_back());
            Ok(link.map(|link| (link.path.clone(), link.line)).unzip())
        });
        methods.add_method("symbols", |_, this, ()| {
            let symbols = this.links.iter().filter_map(|link| link.symbol.clone());
            Ok(Names::new(symbols.collect::<std::collections::BTreeSet<_>>()))
        });
    }
}

impl LuaUserData for Names {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("matching", |lua, this, (query, limit): (LuaString, usize)| {
            lua.create_sequence_from(this.matching(&query.to_string_lossy(), limit))
        });
    }
}
