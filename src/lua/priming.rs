//! The settings, the rules, the prompt and graphify.

use std::path::PathBuf;

use mlua::prelude::*;

use super::{Serde, task};
use crate::config;
use crate::priming::graphify::{self, Graphify};
use crate::priming::{prompt, rules};

pub fn functions(lua: &Lua) -> LuaResult<LuaTable> {
    Ok(table!(lua, {
        resolve_config: lua.create_function(resolve_config)?,
        load_rules: lua.create_function(|_, file: PathBuf| task(move |_| rules::load(&file)))?,
        missing_invariants: lua.create_function(|_, text: String| Ok(rules::missing_invariants(&text)))?,

        compose_prompt: lua.create_function(|_, report: Option<String>| Ok(prompt::compose(report.as_deref())))?,
        instructions: lua.create_function(|_, (rules, map): (String, String)| Ok(prompt::instructions(&rules, &map)))?,
        inline_prompt: lua.create_function(|_, text: String| Ok(prompt::inline(&text)))?,
        is_priming: lua.create_function(|_, text: LuaString| Ok(prompt::is_priming(&text.to_string_lossy())))?,
        prompt_words: table!(lua, {
            opening: prompt::OPENING,
            before_ready_line: prompt::BEFORE_READY_LINE,
            ready_line: prompt::READY_LINE,
        }),
        paste_safe: lua.create_function(|_, text: LuaString| Ok(prompt::paste_safe(&text.as_bytes())))?,

        update_graph: lua.create_function(|_, (cache, root, program): (PathBuf, PathBuf, PathBuf)| {
            task(move |cancel| Graphify::new(&cache, &root).update(&program, graphify::TIME_LIMIT, cancel))
        })?,
        allow_graph_retry: lua.create_function(|_, (cache, root): (PathBuf, PathBuf)| {
            task(move |_| Graphify::new(&cache, &root).allow_retry())
        })?,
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
