//! A file at one time, by the hash of its content.

use std::path::{Path, PathBuf};

use bstr::{BStr, BString, ByteSlice};
use serde::{Deserialize, Serialize};

use crate::base::paths;
use crate::workspace::FileMode;

/// A path from the project's root, with `/` between its parts. It need not be UTF-8.
pub type Name = BString;

pub fn name_of(path: &Path) -> Name {
    let bytes = path.as_os_str().as_encoded_bytes();
    if cfg!(windows) { bytes.replace("\\", "/").into() } else { bytes.into() }
}

pub fn path_of(name: &[u8]) -> PathBuf {
    paths::from_bytes(name)
}

/// The name of `name` in `folder`, which is empty for the root.
pub fn within(folder: &[u8], name: &[u8]) -> Name {
    if folder.is_empty() { name.into() } else { [folder, name].join(&b'/').into() }
}

/// The folders that hold `name`, innermost first.
pub fn folders_of(name: &[u8]) -> impl Iterator<Item = &BStr> {
    memchr::memrchr_iter(b'/', name).map(|slash| name[..slash].as_bstr())
}

/// The hash that git gives a blob, so that a committed file has an id without being read.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Id([u8; 20]);

impl Id {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
        hash.update(bytes);
        Self(hash.digest().bytes())
    }

    /// `None` for the longer ids of a SHA-256 repository, whose files are therefore copied.
    pub fn parse(hexadecimal: &str) -> Option<Self> {
        hexadecimal.parse::<sha1_smol::Digest>().ok().map(|digest| Self(digest.bytes()))
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Where the bytes can be had again.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Source {
    Copy,
    Blob,
    /// Git checked this blob out with CRLF, as it does with most files on Windows.
    BlobWithCrlf(Id),
    /// The file was too large or unreadable. Its id then stands for its size and times.
    Nowhere,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Version {
    pub id: Id,
    pub size: u64,
    pub source: Source,
    pub mode: FileMode,
}

impl Version {
    pub fn is_link(&self) -> bool {
        self.mode == FileMode::Link
    }

    pub fn blob(&self) -> Option<Id> {
        match self.source {
            Source::Blob => Some(self.id),
            Source::BlobWithCrlf(id) => Some(id),
            Source::Copy | Source::Nowhere => None,
        }
    }
}

/// Whether a review sees no difference. `None` is a file that isn't there.
pub fn same(one: Option<Version>, other: Option<Version>) -> bool {
    let seen = |version: Version| (version.id, version.mode);
    one.map(seen) == other.map(seen)
}
