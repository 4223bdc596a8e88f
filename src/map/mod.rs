//! The project map: what a project is and where its code lives, within a budget of tokens.
#![allow(dead_code)]

mod deadline;
mod file;
mod git;
mod walk;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::task::Cancel;
use deadline::Deadline;

#[derive(Clone, Debug)]
pub struct Request {
    pub root: PathBuf,
    pub cache_dir: PathBuf,
    /// The most that the map may take, at four bytes a token.
    pub tokens: usize,
    /// Names of folders to skip, beside those that are always skipped.
    pub ignore_dirs: Vec<String>,
    /// How long the caller will wait for a map, which may then be partial. `None` waits for all of it.
    pub patience: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub text: String,
    /// Time ran out. A build with no limit on its patience fills the cache for the next one.
    pub partial: bool,
    /// How many files the project has, shown or not.
    pub files: usize,
    pub links: Vec<Link>,
}

/// A file or a name in the text of a map, and where it leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The row of the text, from 1.
    pub row: usize,
    /// Byte columns, from 0; `end` is exclusive.
    pub start: usize,
    pub end: usize,
    /// Relative to the root.
    pub path: PathBuf,
    /// The line of the file, from 1.
    pub line: usize,
    pub symbol: Option<String>,
}

pub fn build(request: &Request, cancel: &Cancel) -> Result<Map> {
    let deadline = Deadline::new(request.patience, cancel);
    let files = walk::walk(&canonical(&request.root)?, &request.ignore_dirs, &deadline);
    cancel.check()?;
    let (mut text, mut links) = (String::from("# Project map\n"), Vec::new());
    for file in &files {
        if text.len() + file.path.len() + 3 > request.tokens * 4 {
            break;
        }
        text += &format!("- {}\n", file.path);
        let (row, path) = (links.len() + 2, file.native.clone());
        links.push(Link { row, start: 2, end: 2 + file.path.len(), path, line: 1, symbol: None });
    }
    Ok(Map { text, partial: deadline.missed(), files: files.len(), links })
}

/// The project's files, relative to `root` and sorted.
pub fn files(root: &Path, ignore_dirs: &[String], cancel: &Cancel) -> Result<Vec<PathBuf>> {
    let files = walk::walk(&canonical(root)?, ignore_dirs, &Deadline::new(None, cancel));
    cancel.check()?;
    Ok(files.into_iter().map(|file| file.native).collect())
}

fn canonical(root: &Path) -> Result<PathBuf> {
    let readable = root.read_dir().and_then(|_| root.canonicalize());
    readable.with_context(|| format!("cannot read the folder {}", root.display()))
}
