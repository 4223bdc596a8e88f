//! A checkout of a session's own: making it, bringing its changes home, and removing it.
//!
//! ```text
//! <state>/worktrees/<project>-<hash>/    owner-only
//!     <name>/                  the checkout, a linked git worktree; `+` stands for a `/` in the name
//!     .bases/<name>/lock       locked by whoever makes, applies or removes it
//!     .bases/<name>/base-1     a `Base`, as postcard writes it. The number is the format.
//!     .bases/<name>/<id>       a text file of the base that git doesn't have
//! ```
//!
//! Files are copied and compared as they are on the disk, so no filter or hook of the repository's
//! runs, and a file that LFS or git-crypt has decoded stays so. The base is what the worktree held when
//! it was made or last applied. It is saved last, and a worktree counts as there only once it is.

mod apply;
mod checkout;
mod making;
mod merge;
mod removal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::apply::{Applied, Conflict};
use self::checkout::{Checkout, State};
pub use self::removal::Removal;
use super::version::Name;
use crate::base::disk::{self, Access, Staged};
use crate::base::git::Git;
use crate::base::lock::Lock;
use crate::base::task::Cancel;
use crate::base::workers::{self, Priority};
use crate::base::{notice, safe};

/// One apply holds the files that it changes in memory, and refuses more than this.
pub const MAX_APPLIED_BYTES: u64 = 512 << 20;

const BASE: &str = "base-1";
const MAX_NAME_BYTES: usize = 100;

#[derive(Default, Deserialize, Serialize)]
struct Base {
    name: String,
    /// Differs from the name only if the worktree was made again while its old branch had commits.
    branch: String,
    /// The commit that the branch began at, unless the repository had none.
    start: Option<String>,
    /// False while the worktree is being made or removed. It then holds nobody's work.
    is_whole: bool,
    had_conflicts: bool,
    files: BTreeMap<Name, State>,
}

/// The sole right to one worktree's base, until dropped.
pub struct Worktree {
    state_dir: PathBuf,
    name: String,
    home: Checkout,
    git: Git,
    root: PathBuf,
    store: PathBuf,
    _lock: Lock,
}

impl Worktree {
    /// Runs `work` on the worktree `name` of the checkout `home`. It blocks, and its errors are finished sentences.
    pub fn with<T: Send>(
        state_dir: &Path,
        home: &Path,
        name: &str,
        cancel: &Cancel,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let run = || work(&Self::lock(state_dir, home, name, cancel)?);
        workers::run(Priority::Normal, run).flatten().map_err(notice::finish)
    }

    fn lock(state_dir: &Path, home: &Path, name: &str, cancel: &Cancel) -> Result<Self> {
        let home = Checkout::new(state_dir, home)?;
        let git = Git::at(home.root()).filter(|git| git.top() == home.root());
        let git = git.with_context(|| {
            format!("A worktree needs git, and {} is no repository", home.root().display())
        })?;
        let checked = git.call(["check-ref-format", "--branch", name]).output(cancel)?.stdout;
        let is_valid = checked.trim_ascii() == name.as_bytes() && (1..=MAX_NAME_BYTES).contains(&name.len());
        ensure!(is_valid, "A worktree needs a name that a branch can have, which `{name}` is not");

        let hash = xxhash_rust::xxh3::xxh3_64(home.root().as_os_str().as_encoded_bytes()) as u32;
        let title = home.root().file_name().unwrap_or_default().to_string_lossy();
        let project = state_dir.join("worktrees").join(format!("{title:.40}-{hash:08x}"));
        let folder = name.replace('/', "+");
        let store = project.join(".bases").join(&folder);
        Ok(Self {
            _lock: super::store::own(&store, cancel)?,
            root: dunce::canonicalize(&project)?.join(folder),
            state_dir: state_dir.to_owned(),
            name: name.to_owned(),
            home,
            git,
            store,
        })
    }

    fn load(&self) -> Result<Option<Base>> {
        let path = self.store.join(BASE);
        let Some(bytes) = safe::read(&path, u32::MAX.into())? else { return Ok(None) };
        let base: Base =
            postcard::from_bytes(&bytes).with_context(|| format!("{} is damaged", path.display()))?;
        ensure!(base.name == self.name, "The worktree {} already has that folder", base.name);
        Ok(Some(base))
    }

    /// The base and the files of a worktree that is there.
    fn existing(&self) -> Result<(Base, Checkout)> {
        let base = self.load()?.filter(|base| base.is_whole && self.root.is_dir());
        let base = base.with_context(|| format!("There is no worktree named {}", self.name))?;
        Ok((base, Checkout::new(&self.state_dir, &self.root)?))
    }

    /// When this returns, the base outlasts a power cut.
    fn save(&self, base: &Base) -> Result<()> {
        let (path, bytes) = (self.store.join(BASE), postcard::to_stdvec(base)?);
        Staged::new(&self.store.join("temp"), &bytes, Access::OwnerOnly, SystemTime::now())
            .and_then(|staged| staged.rename(&path))
            .and_then(|()| disk::sync_folder(&self.store))
            .with_context(|| format!("F1 cannot write {}", path.display()))
    }

    /// Saves the bytes of a file of the base, if a later merge could need them.
    fn keep(&self, state: &State, bytes: Option<&[u8]>) -> Result<()> {
        let path = self.store.join(state.id.to_string());
        match bytes.filter(|bytes| merge::is_text(bytes, state.mode) && !safe::is_present(&path)) {
            Some(bytes) => disk::write_private(&path, bytes)
                .with_context(|| format!("F1 cannot write {}", path.display())),
            None => Ok(()),
        }
    }
}

impl Drop for Worktree {
    /// A store with no base goes.
    fn drop(&mut self) {
        if !safe::is_present(&self.store.join(BASE)) {
            let _ = std::fs::remove_dir_all(&self.store);
            for folder in self.store.ancestors().skip(1).take(2) {
                let _ = disk::remove_empty_folder(folder);
            }
        }
    }
}

/// The commit that `revision` names, if it names one.
fn commit(git: &Git, revision: &str, cancel: &Cancel) -> Result<Option<String>> {
    let output = git.call(["rev-parse", "--quiet", "--verify", revision]).output(cancel)?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(output.stdout.trim_ascii()).into_owned()))
}
