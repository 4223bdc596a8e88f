//! F1's lines where no journal expects them: staged in git's index, or brought back after cleanup by
//! `git stash pop` or an editor's undo.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use memchr::memmem;

use super::addition::{Addition, Insertion};
use super::artifacts::{FOLDER, MAP};
use super::hiding::{self, GIT_TIME_LIMIT};
use super::rewrite::retrying;
use super::store::{Store, cannot_write};
use super::transaction::Transaction;
use super::undo::{Cleanup, is_blank};
use super::wording::{self, MARK};
use crate::base::git::Git;
use crate::base::safe::{self, MAX_TEXT_BYTES};
use crate::base::task::Cancel;
use crate::base::{disk, notice};

/// An editor's git plugin may hold the index's lock for a moment.
const LOCK_ATTEMPTS: usize = 10;
const LOCK_RETRY: Duration = Duration::from_millis(50);

/// Takes F1's own wording out of the files `names` in `root`, where no launch has put it. Lines that
/// are committed go only if `committed_too`, since git would show that as a change.
pub fn sweep(state_dir: &Path, root: &Path, names: &[String], committed_too: bool) -> Cleanup {
    let sweep = || {
        let root = dunce::canonicalize(root)?;
        let mut cleanup = Cleanup { root: root.clone(), ..Cleanup::default() };
        let paths = names.iter().filter_map(|name| safe::resolve(&root, name.as_ref()).ok());
        let suspects: Vec<_> =
            paths.filter(|path| committed_too || read_marked(&root.join(path)).is_some()).collect();
        if suspects.is_empty() {
            return Ok(cleanup);
        }

        let mut transaction = Transaction::open(&Store::of(state_dir, &root), &root)?;
        // Lines that point at a map of the user's are the user's.
        if !transaction.user_has(&Path::new(FOLDER).join(MAP)) {
            for path in suspects {
                let mut changed = false;
                transaction.optional(|this| {
                    changed = retrying(|| this.sweep_file(&path, committed_too))?;
                    Ok(())
                })?;
                cleanup.paths.extend(changed.then(|| root.join(&path)));
            }
        }
        cleanup.notices = transaction.notices;
        anyhow::Ok(cleanup)
    };
    sweep().unwrap_or_else(|error| Cleanup::failed(root, &error))
}

impl Transaction {
    /// Returns whether there was anything to take out.
    fn sweep_file(&mut self, path: &Path, committed_too: bool) -> Result<bool> {
        let full = self.root().join(path);
        let git = Git::real_at(self.root());
        let committed = git.as_ref().and_then(|git| in_last_commit(git, path));
        let is_committed = committed.as_ref().is_some_and(|text| without_f1s_wording(text).is_some());
        if self.change_at(path).is_some() || (is_committed && !committed_too) {
            return Ok(false);
        }

        let is_new = committed.is_none();
        let unstaged =
            git.as_ref().map_or(Ok(false), |git| unstage(git, path, is_new, without_f1s_wording))?;
        let Some(text) = read_marked(&full) else { return Ok(unstaged) };
        let Some(rest) = without_f1s_wording(&text) else { return Ok(unstaged) };
        safe::check_changeable(self.root(), &full)?;
        if is_new && is_blank(&rest) && !is_tracked(self.root(), path) {
            disk::remove_file(&full).with_context(|| cannot_write(&full))?;
        } else {
            self.rewrite(path, &text, &rest)?;
        }
        Ok(true)
    }

    /// Takes the lines of this journal out of git's index. A failure is a notice.
    pub fn unstage_all(&mut self) {
        let Some(git) = Git::real_at(self.root()) else { return };
        let is_instructions = |insertion: &Insertion| !insertion.path.ends_with(hiding::OWN_LIST);
        for insertion in self.journal.insertions().into_iter().filter(is_instructions) {
            let Ok(path) = insertion.path.strip_prefix(self.root()) else { continue };
            if let Err(error) = unstage(&git, path, insertion.created, |text| insertion.strip(text)) {
                self.notices.push(notice::printable(&format!("{error:#}; :F1 clean tries again.")));
            }
        }
    }
}

/// Whether git has `path` in its index. No answer counts as no.
pub fn is_tracked(root: &Path, path: &Path) -> bool {
    let tracked = Git::real_at(root)
        .and_then(|git| hiding::tracked(&git, &[&spelled_for_git(path)]).map(|found| found.len()));
    tracked.is_some_and(|count| count > 0)
}

fn spelled_for_git(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn read_marked(path: &Path) -> Option<Vec<u8>> {
    safe::read(path, MAX_TEXT_BYTES).ok()?.filter(|text| memmem::find(text, MARK.as_bytes()).is_some())
}

fn in_last_commit(git: &Git, path: &Path) -> Option<Vec<u8>> {
    let call = git.call(["cat-file", "blob", &format!("HEAD:./{}", spelled_for_git(path))]);
    call.within(GIT_TIME_LIMIT).run(&Cancel::default()).ok()
}

/// `text` without each whole block and import of F1's, or `None` if it has none.
fn without_f1s_wording(text: &[u8]) -> Option<Vec<u8>> {
    let imports = wording::imported_targets(text).into_iter().map(|target| wording::import(&target));
    let mut rest: Option<Vec<u8>> = None;
    for addition in imports.chain([wording::block()]).map(Addition::found) {
        while let Some(shorter) = addition.strip_whole(rest.as_deref().unwrap_or(text)) {
            rest = Some(shorter);
        }
    }
    rest
}

/// Gives the index what `strip` leaves of its version of `path`, so that the rest stays staged. If that
/// is blank and the file `is_new`, the entry goes. Returns whether the index changed.
fn unstage(git: &Git, path: &Path, is_new: bool, strip: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Result<bool> {
    let run = |arguments: &[&str], input: &[u8]| {
        git.call(arguments).input(input).within(GIT_TIME_LIMIT).run(&Cancel::default())
    };
    let name = spelled_for_git(path);
    let listed = run(&["--literal-pathspecs", "ls-files", "--stage", "--full-name", "-z", "--", &name], b"")
        .unwrap_or_default();
    // An entry is "MODE ID STAGE\tPATH\0". A file with conflicts has others than stage 0.
    let Some(tab) = listed.iter().position(|&byte| byte == b'\t') else { return Ok(false) };
    let (fields, full_name) = (String::from_utf8_lossy(&listed[..tab]), &listed[tab..]);
    let [mode @ ("100644" | "100755"), id, "0"] = fields.split(' ').collect::<Vec<_>>()[..] else {
        return Ok(false);
    };
    let Some(rest) = strip(&run(&["cat-file", "blob", id], b"").unwrap_or_default()) else {
        return Ok(false);
    };

    let update = || {
        let entry = if is_new && is_blank(&rest) {
            format!("0 {id}")
        } else {
            let id = run(&["hash-object", "-w", "--no-filters", "--stdin"], &rest)?;
            format!("{mode} {}", String::from_utf8_lossy(&id).trim())
        };
        run(&["update-index", "-z", "--index-info"], &[entry.as_bytes(), full_name].concat())
    };
    let mut updated = update();
    for _ in 1..LOCK_ATTEMPTS {
        if updated.is_ok() || !safe::is_present(&git.own_dir().join("index.lock")) {
            break;
        }
        std::thread::sleep(LOCK_RETRY);
        updated = update();
    }
    updated.map(|_| true).with_context(|| format!("F1's lines in {} are still staged", path.display()))
}
