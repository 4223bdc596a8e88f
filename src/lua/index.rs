//! The index, and the lists of names that it gives.

use std::path::PathBuf;
use std::time::Duration;

use mlua::prelude::*;
use serde::Deserialize;

use super::{LuaTask, Serde, task};
use crate::base::names::Names;
use crate::map::{self, Map};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        build_map: lua.create_function(build_map)?,
        list_paths: lua.create_function(|_, (root, ignore_dirs): (PathBuf, Vec<String>)| task(move |cancel| {
            let paths = map::files(&root, &ignore_dirs, cancel)?;
            Ok(Names::new(paths.iter().filter_map(|path| Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/")))))
        }))?,
    }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MapOptions {
    tokens: usize,
    ignore_dirs: Vec<String>,
    deny: Vec<String>,
    unlisted: Vec<String>,
    focus: map::Focus,
    patience_ms: Option<u64>,
}

fn build_map(
    _: &Lua,
    (cache_dir, root, Serde(options)): (PathBuf, PathBuf, Serde<MapOptions>),
) -> LuaResult<LuaTask> {
    let MapOptions { tokens, ignore_dirs, deny, unlisted, focus, patience_ms } = options;
    let patience = patience_ms.map(Duration::from_millis);
    let request = map::Request { root, cache_dir, tokens, ignore_dirs, deny, unlisted, focus, patience };
    task(move |cancel| map::build(&request, cancel))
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
            let in_row = this.links_in(row);
            let link = in_row.iter().find(|link| column < link.end).or(in_row.last());
            Ok(link.map(|link| (link.path.clone(), link.line)).unzip())
        });
        methods.add_method("links_in", |lua, this, row: usize| {
            let describe = |link: &map::Link| {
                let kind = link.kind.map_or("File".into(), |kind| format!("{kind:?}"));
                Ok(table!(lua, { start: link.start, stop: link.end, kind: kind }))
            };
            this.links_in(row).iter().map(describe).collect::<LuaResult<Vec<_>>>()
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
