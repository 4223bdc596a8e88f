//! Keeps the files that F1 makes out of git's sight.
//!
//! A `.gitignore` in the file's own folder wins over every other rule, so F1's folders get one. For
//! the rest there is only the repository's private list, `info/exclude`, which any `!pattern` can
//! overrule. So git is asked afterwards, and a file that it would still see is not made.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use memchr::memmem;

use super::addition::Addition;
use super::journal::{Kind, PRIVATE_LIST, TEMP_SUFFIX};
use super::rewrite::{Overtaken, retrying};
use super::store::cannot_write;
use super::transaction::Transaction;
use super::{placement, wording};
use crate::base::disk::{self, Access};
use crate::base::git::Git;
use crate::base::paths;
use crate::base::safe::{self, MAX_TEXT_BYTES};
use crate::base::task::Cancel;

pub const OWN_LIST: &str = ".gitignore";
/// Other launches wait for their turn meanwhile.
pub const GIT_TIME_LIMIT: Duration = Duration::from_secs(3);

impl Transaction {
    /// Hides `names` in one of F1's own folders. Returns those that git will not see.
    pub fn hide_in_folder<'a>(&mut self, folder: &Path, names: &[&'a str]) -> Result<Vec<&'a str>> {
        let git = Git::real_at(&self.root().join(folder));
        let asked = [names, &[OWN_LIST]].concat();
        let tracked = git.as_ref().and_then(|git| tracked(git, &asked)).unwrap_or_default();
        let untracked = names.iter().copied().filter(|name| !tracked.contains(name));
        // A file of the user's stays as visible as it is.
        let (theirs, ours): (Vec<_>, Vec<_>) =
            untracked.partition(|name| git.is_some() && self.user_has(&folder.join(name)));

        let list = folder.join(OWN_LIST);
        let list_is_users = tracked.contains(&OWN_LIST) || self.user_has(&list);
        let has_own_list = !(list_is_users && git.is_some())
            && self.optional(|this| this.list(&list, &ours, list_is_users))?;
        let Some(git) = git else { return Ok(names.to_vec()) };
        if has_own_list {
            return Ok([ours, ignored(&git, &theirs)].concat());
        }
        self.exclude(&git, folder, &ours);
        Ok(ignored(&git, &[ours, theirs].concat()))
    }

    /// Hides `names`, which F1 is about to make in the root. Returns those that git will not see.
    pub fn hide_in_root<'a>(&mut self, git: &Git, names: &[&'a str]) -> Vec<&'a str> {
        // A tracked file can be missing: the user deleted it, or the checkout is sparse.
        let Some(tracked) = tracked(git, names) else { return Vec::new() };
        let names: Vec<_> = names.iter().copied().filter(|name| !tracked.contains(name)).collect();
        self.exclude(git, Path::new(""), &names);
        ignored(git, &names)
    }

    /// Names each file rather than `*`, so that the user's `config.json` still shows.
    fn list(&mut self, list: &Path, names: &[&str], is_users: bool) -> Result<()> {
        let full = self.root().join(list);
        ensure!(!full.is_symlink(), safe::refuse(&full, "is a link"));
        let temp = format!("*{TEMP_SUFFIX}");
        let names = names.iter().copied().chain([&*temp]).chain((!is_users).then_some(OWN_LIST));
        let patterns: Vec<_> = names.map(|name| format!("/{name}")).collect();
        self.add_lines(list, |text| placement::ignore(text, &patterns))
    }

    /// Adds `names` to the private list. A failure shows when git is asked, so it is not an error.
    fn exclude(&mut self, git: &Git, folder: &Path, names: &[&str]) {
        let Ok(git_dir) = dunce::canonicalize(git.common_dir()) else { return };
        let folder = self.root().join(folder);
        let Ok(from_top) = folder.strip_prefix(git.top()) else { return };
        let others = other_work_trees(git, &git_dir);
        // All work trees share the list, and it must not hide a file of the user's in another.
        let is_free = |path: &PathBuf| !others.iter().any(|top| is_users_file(&top.join(path)));
        let mut patterns: Vec<_> =
            names.iter().map(|name| from_top.join(name)).filter(is_free).map(|path| pattern(&path)).collect();
        patterns.retain(|pattern| !self.journal.excludes(pattern));
        if !patterns.is_empty() {
            let _ = retrying(|| self.add_exclusion(&git_dir, &patterns));
        }
    }

    fn add_exclusion(&mut self, git_dir: &Path, patterns: &[String]) -> Result<()> {
        let list = git_dir.join(PRIVATE_LIST);
        let info = list.parent().unwrap_or(git_dir);
        ensure!(safe::resolve(git_dir, PRIVATE_LIST.as_ref())? == Path::new(PRIVATE_LIST), "a link");
        let _turn = self.turn.store.for_shared_file(&list).turn()?;
        let pristine = safe::read_text(&list, MAX_TEXT_BYTES)?;
        if pristine.is_some() {
            safe::check_changeable(git_dir, &list)?;
        }
        let before = pristine.as_deref().unwrap_or_default();
        let lines = wording::exclusion(self.journal.token(), patterns);
        let (addition, after) = Addition::insert(before, lines, &[before.len()]).context("no place")?;

        let (made_file, made_folder) = (pristine.is_none(), !safe::is_present(info));
        self.record(&list, Kind::Exclusion { addition, made_file, made_folder })?;
        if made_folder {
            disk::create_folder(info)?;
        }
        if made_file {
            disk::options(Access::Usual).create_new(true).open(&list)?;
        }
        self.rewrite(&list, before, &after).inspect_err(|error| {
            if error.is::<Overtaken>() {
                self.journal.changes.pop();
            }
        })
    }

    /// Takes `addition` out of the private list `list`. Returns whether it was there.
    pub fn undo_exclusion(&self, list: &Path, addition: &Addition, made: [bool; 2]) -> Result<bool> {
        let [made_file, made_folder] = made;
        let _turn = self.turn.store.for_shared_file(list).turn()?;
        let current = safe::read(list, MAX_TEXT_BYTES).unwrap_or_default();
        let rest = current.as_ref().and_then(|current| addition.strip(current));
        if made_file && rest.as_ref().or(current.as_ref()).is_some_and(Vec::is_empty) {
            disk::remove_file(list).with_context(|| cannot_write(list))?;
        } else if let (Some(current), Some(rest)) = (&current, &rest) {
            self.rewrite(list, current, rest)?;
        }
        if let Some(info) = list.parent().filter(|_| made_folder) {
            disk::remove_empty_folder(info).with_context(|| cannot_write(info))?;
        }
        Ok(rest.is_some())
    }
}

/// Those of `names` that are in git's index. `None` if git can't say.
pub fn tracked<'a>(git: &Git, names: &[&'a str]) -> Option<Vec<&'a str>> {
    if names.is_empty() {
        return Some(Vec::new());
    }
    // Where case doesn't count, `agents.md` in the index is the same file.
    let specs = names.iter().map(|name| format!(":(literal,icase){name}"));
    let call = git.call(["ls-files", "-z", "--"].map(String::from).into_iter().chain(specs));
    Some(among(names, &call.within(GIT_TIME_LIMIT).run(&Cancel::default()).ok()?))
}

/// Those of `names` that an ignore rule covers. Git needs no index for this, so it is quick.
fn ignored<'a>(git: &Git, names: &[&'a str]) -> Vec<&'a str> {
    if names.is_empty() {
        return Vec::new();
    }
    let input = names.join("\0");
    let call = git.call(["check-ignore", "--no-index", "-z", "--stdin"]).input(input.as_bytes());
    among(names, &call.within(GIT_TIME_LIMIT).run(&Cancel::default()).unwrap_or_default())
}

fn among<'a>(names: &[&'a str], listed: &[u8]) -> Vec<&'a str> {
    let is_listed =
        |name: &&str| listed.split(|&byte| byte == 0).any(|path| path.eq_ignore_ascii_case(name.as_bytes()));
    names.iter().copied().filter(is_listed).collect()
}

/// The pattern for `path` alone. A byte that can't stand in a line of text becomes a wildcard.
fn pattern(path: &Path) -> String {
    let mut pattern = String::new();
    for part in path {
        pattern.push('/');
        for chunk in part.as_encoded_bytes().utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '*' | '?' | '[' | '\\' => pattern.extend(['\\', character]),
                    _ if character.is_ascii_control() => pattern.push('?'),
                    _ => pattern.push(character),
                }
            }
            pattern.extend(chunk.invalid().iter().map(|_| '?'));
        }
    }
    pattern
}

/// The top folders of the repository's other work trees.
fn other_work_trees(git: &Git, git_dir: &Path) -> Vec<PathBuf> {
    let linked = git_dir.join("worktrees").read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        let line = safe::read(&entry.path().join("gitdir"), 4096).ok()??;
        Some(entry.path().join(paths::from_bytes(line.trim_ascii())))
    });
    let main = git_dir.ends_with(".git").then(|| git_dir.to_owned());
    let tops = linked.chain(main).filter_map(|dot_git| dunce::canonicalize(dot_git.parent()?).ok());
    tops.filter(|top| top != git.top()).collect()
}

/// Whether there is a file that git might commit, and that no launch in its work tree has made.
fn is_users_file(path: &Path) -> bool {
    let has_mark = |text: Vec<u8>| memmem::find(&text, wording::MARK.as_bytes()).is_some();
    safe::is_present(path) && !safe::read(path, MAX_TEXT_BYTES).ok().flatten().is_some_and(has_mark)
}
