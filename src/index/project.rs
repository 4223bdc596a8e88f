//! The project as the map reads it: the files that an agent may see, with their outlines, their churn
//! and the manifests.

use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use super::access::Deny;
use super::deadline::Deadline;
use super::entry::{self, Entry};
use super::history::{self, Churn};
use super::manifests::{self, Manifest};
use super::scope::LeftOut;
use super::store::{Index, joined};

/// The churn that puts a file before any other in the order of parsing.
const URGENT: f32 = 1e6;

pub struct Project {
    pub root: PathBuf,
    /// Sorted by path. Elsewhere a file is known by its place here.
    pub entries: Vec<Entry>,
    /// The shallowest first.
    pub manifests: Vec<Manifest>,
    /// What is not among the entries.
    pub left_out: LeftOut,
}

impl Project {
    /// `unlisted` files are not even counted. If time may run out, the `is_urgent` are parsed first.
    pub fn of(
        index: &Index,
        deny: &Deny,
        unlisted: &[String],
        is_urgent: impl Fn(&str) -> bool,
        deadline: &Deadline,
    ) -> Result<Self> {
        let (snapshot, churn) = thread::scope(|scope| {
            let churn = scope.spawn(|| index.history(history::RECENT, deadline).churn());
            let snapshot = index.refresh(deadline);
            // The history says what to parse first, which matters only if time may run out.
            let churn = if deadline.is_limited() {
                let churn = joined(churn);
                let mut order = churn.clone();
                let urgent = snapshot.sources.iter().map(|it| &it.file.path).filter(|path| is_urgent(path));
                order.extend(urgent.map(|path| (path.clone(), URGENT)));
                index.parse(&snapshot, &order, deadline).map(|()| churn)
            } else {
                index.parse(&snapshot, &Churn::default(), deadline).map(|()| joined(churn))
            };
            churn.map(|churn| (snapshot, churn))
        })?;

        let allowed = snapshot.sources.par_iter().filter(|it| !it.is_credential && !deny.covers(&it.file));
        let mut entries: Vec<_> =
            allowed.map(|it| Entry::new(it, churn.get(&it.file.path).copied().unwrap_or_default())).collect();
        let left_out =
            LeftOut { withheld: snapshot.sources.len() - entries.len(), ..snapshot.scope.left_out };
        // `.tmp` starts the name of an atomic write in progress.
        entries.retain(|it| !unlisted.contains(&it.file.path) && !it.file.name().starts_with(".tmp"));
        let manifests = manifests::read(&index.root, &entries, deadline);
        Ok(Self { root: index.root.clone(), entries, manifests, left_out })
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        entry::find(&self.entries, path)
    }
}
