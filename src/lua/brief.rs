//! The brief, and the hold on an index that makes it quick.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use mlua::prelude::*;

use super::{LuaTask, Serde, task};
use crate::base::heap;
use crate::base::task::Cancel;
use crate::brief::{self, Brief, Editor, Request, Seen};
use crate::index::Index;
use crate::index::secrets::{self, Style};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        hold_index: lua.create_function(|_, (cache_dir, root, ignore_dirs): (PathBuf, PathBuf, Vec<String>)| {
            let index = Index::of(&root, &cache_dir, &ignore_dirs);
            Ok(index.map(|index| Held(Some(index))).map_err(|error| format!("{error:#}")))
        })?,
        redact: lua.create_function(|_, (text, path): (LuaString, Option<LuaString>)| {
            let style = path.map_or(Style::Plain, |path| brief::style_of(&path.to_string_lossy()));
            let text = text.to_string_lossy();
            task(move |_| Ok(secrets::redact(&text, style).into_owned()))
        })?,
        conversation: lua.create_function(|_, ()| Ok(Conversation(Arc::default())))?,
    }))
}

/// Keeps an index in memory until it is released.
struct Held(Option<Arc<Index>>);

/// The code that one conversation has been given.
struct Conversation(Arc<Seen>);

/// A list of strings, or nil. A prompt, a path or a server's message need not be UTF-8, which serde asks.
struct Texts(Vec<String>);

impl FromLua for Texts {
    fn from_lua(value: LuaValue, lua: &Lua) -> LuaResult<Self> {
        let texts = Option::<Vec<LuaString>>::from_lua(value, lua)?;
        Ok(Self(texts.iter().flatten().map(LuaString::to_string_lossy).collect()))
    }
}

fn text(table: &LuaTable, key: &str) -> LuaResult<Option<String>> {
    Ok(table.get::<Option<LuaString>>(key)?.map(|text| text.to_string_lossy()))
}

fn request(options: &LuaTable) -> LuaResult<Request> {
    Ok(Request {
        query: text(options, "query")?.unwrap_or_default(),
        chars: options.get::<Option<_>>("chars")?.unwrap_or(Request::default().chars),
        deny: options.get::<Texts>("deny")?.0,
        editor: options
            .get::<Option<LuaTable>>("editor")?
            .as_ref()
            .map(editor)
            .transpose()?
            .unwrap_or_default(),
        unasked: options.get("unasked")?,
        seen: options.get::<Option<LuaUserDataRef<Conversation>>>("seen")?.map(|it| it.0.clone()),
    })
}

fn editor(table: &LuaTable) -> LuaResult<Editor> {
    let line = |range: &LuaTable, name: &str, place: usize| range.get(name).or_else(|_| range.get(place));
    let range = |it: LuaTable| LuaResult::Ok((line(&it, "first", 1)?, line(&it, "last", 2)?));
    let diagnostic = |it: &LuaTable| Ok((it.get("line")?, text(it, "text")?.unwrap_or_default()));
    let diagnostics = table.get::<Option<Vec<LuaTable>>>("diagnostics")?;
    Ok(Editor {
        file: text(table, "file")?,
        line: table.get("line")?,
        selection: table.get::<Option<LuaTable>>("selection")?.map(range).transpose()?,
        buffers: table.get::<Texts>("buffers")?.0,
        diagnostics: diagnostics.iter().flatten().map(diagnostic).collect::<LuaResult<_>>()?,
    })
}

impl Held {
    fn task<T: IntoLua + Send + 'static>(
        &self,
        work: impl FnOnce(&Index, &Cancel) -> anyhow::Result<T> + Send + 'static,
    ) -> LuaResult<LuaTask> {
        let index = self.0.clone().ok_or_else(|| LuaError::runtime("the index has been released"))?;
        task(move |cancel| work(&index, cancel))
    }
}

impl LuaUserData for Held {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("warm", |_, this, ()| {
            this.task(|index, cancel| brief::warm(index, cancel).map(|()| true))
        });
        methods.add_method("find", |_, this, options: LuaTable| {
            let request = request(&options)?;
            this.task(move |index, cancel| brief::find(index, &request, cancel))
        });
        methods.add_method("usages", |_, this, (Texts(names), Texts(deny))| {
            this.task(move |index, cancel| brief::usages(index, &names, &deny, cancel))
        });
        methods.add_method("readable", |_, this, (Texts(paths), Texts(deny))| {
            this.task(move |index, cancel| brief::readable(index, paths, &deny, cancel))
        });
        methods.add_method("denies_source", |_, this, Texts(deny)| {
            this.task(move |index, cancel| brief::denies_source(index, &deny, cancel))
        });
        // Freeing a large index takes longer than the editor may be held.
        methods.add_method_mut("release", |_, this, ()| {
            let index = this.0.take();
            thread::spawn(move || {
                drop(index);
                heap::shrink();
            });
            Ok(())
        });
    }
}

impl LuaUserData for Conversation {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("add", |_, this, brief: LuaUserDataRef<Brief>| {
            this.0.add(&brief.quoted);
            Ok(())
        });
    }
}

impl LuaUserData for Brief {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("text", |_, this| Ok(this.text.clone()));
        fields.add_field_method_get("hits", |_, this| Ok(Serde(this.hits.clone())));
    }
}
