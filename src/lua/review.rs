//! Snapshots, the changes between them, and their taking back.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use mlua::BString;
use mlua::prelude::*;

use super::{Serde, Shared, task};
use crate::review::{self, Agent, Choice, Entry, Limits, Outcome, Piece, Review, Scope, Sides};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        open_review: lua.create_function(|_, (state, root): (PathBuf, PathBuf)| {
            task(move |_| Ok(Shared(Arc::new(Review::open(&state, &root)?))))
        })?,
        prune_reviews: lua.create_function(|_, state: PathBuf| {
            task(move |cancel| review::prune(&state, Limits::default(), cancel).map(|()| true))
        })?,
    }))
}

/// Lua gives a time in milliseconds since 1970.
fn time(ms: f64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default()
}

impl LuaUserData for Shared<Review> {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("begin", |_, this, (Serde(agent), ms): (Serde<Agent>, _)| {
            this.task(move |review, cancel| review.begin(&agent, time(ms), cancel))
        });
        methods.add_method("turn_started", |_, this, (Serde(agent), ms): (Serde<Agent>, _)| {
            this.task(move |review, cancel| review.turn_started(&agent, time(ms), cancel).map(|()| true))
        });
        methods.add_method("turn_ended", |_, this, (Serde(agent), ms): (Serde<Agent>, _)| {
            this.task(move |review, cancel| review.turn_ended(&agent, time(ms), cancel).map(Serde))
        });
        methods.add_method("editing", |_, this, path: PathBuf| {
            this.task(move |review, cancel| review.editing(&path, cancel).map(|()| true))
        });
        methods.add_method("edited", |_, this, (Serde(agent), path): (Serde<Agent>, PathBuf)| {
            this.task(move |review, cancel| review.edited(&agent, &path, cancel).map(|()| true))
        });
        methods.add_method("saved", |_, this, (path, before): (PathBuf, Option<BString>)| {
            this.task(move |review, cancel| review.saved(&path, before.map(Vec::from), cancel).map(|()| true))
        });
        methods.add_method("take_news", |_, this, id: String| {
            this.task(move |review, cancel| review.take_news(&id, cancel))
        });
        methods.add_method("forget", |_, this, id: String| {
            this.task(move |review, cancel| review.forget(&id, cancel).map(|()| true))
        });
        methods
            .add_method("agents", |_, this, ()| this.task(|review, cancel| review.agents(cancel).map(Serde)));
        methods
            .add_method("look", |_, this, ()| this.task(|review, cancel| review.look(cancel).map(|()| true)));
        methods.add_method("accept", |_, this, ()| {
            this.task(|review, cancel| review.accept(cancel).map(|()| true))
        });
        methods.add_method("list", |_, this, (Serde(scope), ours): (Serde<Scope>, Vec<String>)| {
            this.task(move |review, cancel| review.list(&scope, &ours, cancel).map(Entries))
        });
        methods.add_method(
            "reject",
            |_, this, (Serde(scope), choice, unsaved): (Serde<Scope>, Choice, Vec<BString>)| {
                this.task(move |review, cancel| review.reject(&scope, &choice, &unsaved, cancel))
            },
        );
        methods.add_method("undo", |_, this, unsaved: Vec<BString>| {
            this.task(move |review, cancel| review.undo(&unsaved, cancel))
        });
        methods.add_method("sides", |_, this, (Serde(scope), name): (Serde<Scope>, BString)| {
            this.task(move |review, cancel| review.sides(&scope, &name, cancel))
        });
        methods.add_method(
            "save",
            |_,
             this,
             (Serde(scope), name, sides, Serde(pieces)): (
                Serde<Scope>,
                BString,
                Sides,
                Serde<Vec<Piece>>,
            )| {
                this.task(move |review, cancel| {
                    review.save(&scope, &name, &sides, &pieces, cancel).map(|()| true)
                })
            },
        );
        methods.add_method(
            "quote",
            |_, this, (Serde(scope), name, choice): (Serde<Scope>, BString, Choice)| {
                this.task(move |review, cancel| review.quote(&scope, &name, &choice, cancel).map(Serde))
            },
        );
    }
}

/// A list that crosses a page at a time, since making a long one in Lua would hold up the editor.
struct Entries(Vec<Entry>);

impl LuaUserData for Entries {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("count", |_, this, ()| Ok(this.0.len()));
        methods.add_method("page", |lua, this, (first, count): (usize, usize)| {
            Serde(this.0.iter().skip(first.saturating_sub(1)).take(count).collect::<Vec<_>>()).into_lua(lua)
        });
    }
}

impl IntoLua for Outcome {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let names = self.taken.iter().flat_map(|entry| [Some(&entry.path), entry.from.as_ref()]).flatten();
        let paths = lua.create_table_from(names.map(|name| (name.clone(), true)))?;
        table!(lua, { taken: Entries(self.taken), kept: Entries(self.kept), paths: paths }).into_lua(lua)
    }
}

impl IntoLua for Sides {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        let Self { earlier, now, is_single } = self;
        table!(lua, { earlier: BString::from(earlier), now: BString::from(now), is_single: is_single })
            .into_lua(lua)
    }
}

impl FromLua for Sides {
    fn from_lua(value: LuaValue, lua: &Lua) -> LuaResult<Self> {
        let table = LuaTable::from_lua(value, lua)?;
        let bytes = |key: &str| table.get::<BString>(key).map(Vec::from);
        Ok(Self { earlier: bytes("earlier")?, now: bytes("now")?, is_single: table.get("is_single")? })
    }
}

/// `{ entries = {…} }`, `{ all = true }`, `{ path = …, line = … }` or `{ path = …, first = …, last = … }`.
impl FromLua for Choice {
    fn from_lua(value: LuaValue, lua: &Lua) -> LuaResult<Self> {
        let table = LuaTable::from_lua(value, lua)?;
        if let Some(entries) = table.get::<Option<Vec<LuaTable>>>("entries")? {
            let chosen = entries.iter().map(|entry| Ok((entry.get("path")?, entry.get("key")?)));
            chosen.collect::<LuaResult<_>>().map(Self::Entries)
        } else if table.get("all")? {
            Ok(Self::All)
        } else if let Some(line) = table.get("line")? {
            Ok(Self::Content(table.get("path")?, line))
        } else {
            Ok(Self::Lines(table.get("path")?, table.get("first")?, table.get("last")?))
        }
    }
}
