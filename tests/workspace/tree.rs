//! A throw-away project, and what "exactly as it was" means for it. The crate's own fault tests
//! use this file too, so it depends on nothing of F1's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

/// One line for each entry, so that a failed comparison shows what differs.
pub type Snapshot = BTreeMap<PathBuf, String>;

pub struct Tree {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub state: PathBuf,
    /// Beside the project, for links to lead to.
    pub outside: PathBuf,
}

impl Tree {
    pub fn new() -> Self {
        Self::named("project")
    }

    pub fn named(name: impl AsRef<Path>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let (root, state, outside) = (base.join(name), base.join("state"), base.join("outside"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&outside).unwrap();
        Self { _folder: folder, root, state, outside }
    }

    /// The files get an old time with nanoseconds, which no accident reproduces.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let tree = Self::new();
        for (name, content) in files {
            tree.write(name, content);
            let file = fs::File::options().write(true).open(tree.path(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::new(1_500_000_000, 123_456_700)).unwrap();
        }
        tree
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(String) -> String) {
        self.write(name, change(self.read(name)));
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    #[cfg(unix)]
    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    }

    #[cfg(unix)]
    pub fn fifo(&self, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        assert!(Command::new("mkfifo").arg(self.path(name)).status().unwrap().success());
    }

    pub fn snapshot(&self) -> Snapshot {
        snapshot(&self.root)
    }

    /// Runs git in the project, unaffected by the machine's configuration. Words split at spaces.
    pub fn git(&self, words: &str) -> String {
        let output = Command::new("git")
            .args([
                "-c",
                "user.name=Test",
                "-c",
                "user.email=test@example.com",
                "-c",
                "maintenance.auto=false",
            ])
            .args(words.split(' '))
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_OPTIONAL_LOCKS", "0")])
            .env("GIT_CONFIG_GLOBAL", self.outside.join("no-config"))
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Makes the project a repository, if it isn't one, and commits all that git doesn't ignore.
    pub fn commit(&self) {
        if !self.has(".git") {
            self.git("init -q -b main");
        }
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    /// The names of the files in the state folder.
    pub fn state_files(&self) -> Vec<String> {
        let files = snapshot(&self.state).into_keys().filter(|path| self.state.join(path).is_file());
        files.map(|path| path.file_name().unwrap().to_string_lossy().into_owned()).collect()
    }
}

pub fn snapshot(root: &Path) -> Snapshot {
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter().flatten();
    entries
        .map(|entry| (entry.path().strip_prefix(root).unwrap().to_owned(), describe(entry.path())))
        .collect()
}

fn describe(path: &Path) -> String {
    let metadata = path.symlink_metadata().unwrap();
    let mut facts = format!("{:?}", metadata.permissions());
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        facts += &format!(" owner {}:{} inode {}", metadata.uid(), metadata.gid(), metadata.ino());
        facts += &format!(" links {}", metadata.nlink());
    }
    if metadata.is_symlink() {
        facts += &format!(" -> {:?}", fs::read_link(path).unwrap());
    } else if metadata.is_file() {
        let bytes = fs::read(path).unwrap_or_default();
        facts += &format!(" {:?} {}", metadata.modified().unwrap(), bytes.escape_ascii());
    }
    facts
}
