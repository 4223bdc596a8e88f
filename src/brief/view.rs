//! The index as one agent may see it. Everything in a brief comes through here.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use crate::index::Index;
use crate::index::access::Deny;
use crate::index::deadline::Deadline;
use crate::index::history::{Churn, History};
use crate::index::source::Source;
use crate::index::store::joined;

/// How many commits are searched for subjects like the request.
const HISTORY_DEPTH: usize = 1500;

pub struct View<'a> {
    pub index: &'a Index,
    pub deadline: &'a Deadline<'a>,
    /// Sorted by path. Elsewhere a file is known by its place here.
    pub sources: Vec<Arc<Source>>,
    pub history: Arc<History>,
    /// The files that this branch has changed.
    pub changed: Vec<usize>,
}

impl<'a> View<'a> {
    /// Brings the index up to date with the disk.
    pub fn new(index: &'a Index, deny: &[String], deadline: &'a Deadline<'a>) -> Result<Self> {
        let (snapshot, history, changed) = thread::scope(|scope| {
            let history = scope.spawn(|| index.history(HISTORY_DEPTH, deadline));
            let snapshot = index.refresh(deadline);
            let from_git = scope.spawn(|| (joined(history), index.changed(deadline)));
            index.parse(&snapshot, &Churn::default(), deadline)?;
            index.read_words(&snapshot, deadline)?;
            let (history, changed) = joined(from_git);
            anyhow::Ok((snapshot, history, changed))
        })?;
        deadline.cancel.check()?;
        let deny = Deny::new(deny);
        let allowed = snapshot.sources.par_iter().filter(|it| it.is_readable() && !deny.covers(&it.file));
        let mut view =
            Self { index, deadline, sources: allowed.cloned().collect(), history, changed: Vec::new() };
        view.changed = changed.iter().filter_map(|path| view.find(path)).collect();
        Ok(view)
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.sources.binary_search_by(|source| source.file.path.as_str().cmp(path)).ok()
    }

    /// The files that are searched without being named, each with its place.
    pub fn searched(&self) -> impl ParallelIterator<Item = (usize, &Source)> {
        let all = self.sources.par_iter().map(|source| &**source).enumerate();
        all.filter(|(_, source)| source.is_worth_searching())
    }

    /// Parses `files` even if they are tests or other people's code.
    pub fn study(&self, files: impl IntoIterator<Item = usize>) -> Result<()> {
        let sources: Vec<&Source> = files.into_iter().map(|file| &*self.sources[file]).collect();
        self.index.study(&sources, self.deadline)
    }
}
