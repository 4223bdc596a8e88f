//! What `:F1 send` needs to know besides the buffer's text.

use std::path::PathBuf;

use mlua::prelude::*;

use super::{Serde, task};
use crate::base::{diff, git::Git};
use crate::index::languages::Language;
use crate::index::symbols::Outliner;

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        definitions: lua.create_function(|_, (extension, text): (String, LuaString)| {
            let text = text.to_string_lossy();
            task(move |cancel| {
                let language = Language::of_extension(Language::true_extension(&extension, &text));
                let outline = language.and_then(|it| Outliner::default().outline(it, &text, || cancel.is_cancelled()));
                Ok(Serde(serde_json::to_value(outline.unwrap_or_default().symbols)?))
            })
        })?,
        uncommitted: lua.create_function(|_, folder: PathBuf| {
            task(move |cancel| Ok(mlua::BString::from(diff::uncommitted(&folder, cancel)?)))
        })?,
        is_ignored: lua.create_function(|_, (folder, path): (PathBuf, PathBuf)| {
            let arguments = ["check-ignore".into(), "--".into(), path];
            task(move |cancel| Ok(Git::at(&folder).is_some_and(|git| git.call(arguments).run(cancel).is_ok())))
        })?,
    }))
}
