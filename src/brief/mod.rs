//! The brief: the code that a request is about.
//!
//! `query` and `pointers` read the request, `rank` orders the project's definitions by it, `gate`
//! decides whether to speak, and `pack` chooses the lines that fit. `uses` and `calls` follow names
//! through the project. All of them see the index through a `view`, which has only what the agent may
//! read.

mod calls;
mod files;
mod finalists;
mod gate;
mod model;
mod pack;
mod past;
mod pointers;
mod query;
mod quote;
mod rank;
mod signals;
mod stretches;
mod ties;
mod units;
mod usages;
mod uses;
mod view;
mod vocabulary;
mod write;

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::base::task::Cancel;
use crate::base::workers::{self, Priority};
use crate::index::Index;
use crate::index::access::Deny;
use crate::index::deadline::Deadline;
use finalists::Finalist;
pub use pack::Seen;
pub use pointers::Editor;
use pointers::Pointers;
use query::Query;
pub use quote::style_of;
use rank::Ranking;
use view::View;
pub use write::{Brief, Hit};

#[derive(Clone)]
pub struct Request {
    pub query: String,
    /// The most that the text may take, in bytes.
    pub chars: usize,
    /// Patterns in the syntax of `.gitignore` for the files that the agent may not read.
    pub deny: Vec<String>,
    pub editor: Editor,
    /// Nobody asked for this brief, so there is none unless it is likely to help.
    pub unasked: bool,
    /// Code that the conversation has is not quoted again.
    pub seen: Option<Arc<Seen>>,
}

impl Default for Request {
    fn default() -> Self {
        let (query, deny, editor) = Default::default();
        Self { query, chars: 10_000, deny, editor, unasked: false, seen: None }
    }
}

/// Fills the index, so that the first brief need not.
pub fn warm(index: &Index, cancel: &Cancel) -> Result<()> {
    with_view(index, &[], cancel, |view| {
        view.searched().for_each(|(_, source)| _ = source.labels());
        Ok(())
    })
}

/// `None` only for a request that is `unasked`.
pub fn find(index: &Index, request: &Request, cancel: &Cancel) -> Result<Option<Brief>> {
    let query = Query::new(&request.query);
    if request.unasked && gate::is_only_talk(&query) {
        return Ok(None);
    }
    with_view(index, &request.deny, cancel, |view| {
        let chain = calls::chain(view, &query);
        let mut pointers = Pointers::new(view, &query, &request.editor);
        pointers.add_chain(
            chain.iter().map(|it| (it.definition.file, it.call.unwrap_or(it.definition.unit.line))),
        );
        let ranking = Ranking::new(view, &query, &pointers)?;
        if request.unasked && !gate::has_subject(&query, &pointers, &ranking) {
            return Ok(None);
        }
        let parts = write::Parts { view, ranking: &ranking, pointers: &pointers, chain: &chain };
        let brief = parts.write(request.chars, &request.editor.diagnostics, request.seen.as_deref());
        let has_news = !brief.quoted.is_empty() || pointers.meant.is_some() || !chain.is_empty();
        Ok(Some(brief).filter(|_| has_news || !request.unasked))
    })
}

/// For each of `names`: its definition, its callers with their lines, and its tests.
pub fn usages(index: &Index, names: &[String], deny: &[String], cancel: &Cancel) -> Result<String> {
    with_view(index, deny, cancel, |view| usages::report(view, names))
}

/// Those of `paths` whose content the agent may be shown. This waits for no parsing.
pub fn readable(
    index: &Index,
    mut paths: Vec<String>,
    deny: &[String],
    cancel: &Cancel,
) -> Result<Vec<String>> {
    let snapshot = workers::run(Priority::Normal, || index.refresh(&Deadline::new(None, cancel)))?;
    let deny = Deny::new(deny);
    paths.retain(|path| {
        let source = snapshot.find(path).map(|place| &snapshot.sources[place]);
        // A link may lead to a file that is not allowed.
        source.is_some_and(|it| {
            !it.is_credential && !deny.covers(&it.file) && !index.root.join(path).is_symlink()
        })
    });
    Ok(paths)
}

/// Whether `deny` covers any file in a programming language. This waits for no parsing.
pub fn denies_source(index: &Index, deny: &[String], cancel: &Cancel) -> Result<bool> {
    let deny = Deny::new(deny);
    workers::run(Priority::Normal, || {
        let snapshot = index.refresh(&Deadline::new(None, cancel));
        snapshot.sources.par_iter().any(|it| it.language().is_some() && deny.covers(&it.file))
    })
}

/// What the weights are fitted to, for `scripts/bench/brief_fit.py`.
pub fn finalists(index: &Index, query: &str, cancel: &Cancel) -> Result<Vec<Finalist>> {
    with_view(index, &[], cancel, |view| {
        let query = Query::new(query);
        Ok(finalists::of(&Ranking::new(view, &query, &Pointers::new(view, &query, &Editor::default()))?))
    })
}

fn with_view<T: Send>(
    index: &Index,
    deny: &[String],
    cancel: &Cancel,
    work: impl FnOnce(&View) -> Result<T> + Send,
) -> Result<T> {
    let deadline = Deadline::new(None, cancel);
    workers::run(Priority::Normal, || work(&View::new(index, deny, &deadline)?))?
}
