//! Committed files, which a checkpoint refers to instead of copying them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::git::Git;
use crate::base::task::Cancel;

#[derive(Clone)]
pub struct Blob {
    pub git: Arc<Git>,
    /// In hexadecimal.
    pub id: String,
    pub size: u64,
}

impl Blob {
    /// Always false in a SHA-256 repository, which only costs a copy.
    pub fn holds(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && {
            let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
            hash.update(bytes);
            hash.digest().to_string() == self.id
        }
    }
}

/// The bytes of blobs, by id.
pub type Fetched = HashMap<String, Vec<u8>>;

/// Leaves out the blobs that git no longer has.
pub fn fetch<'a>(blobs: impl Iterator<Item = &'a Blob>, cancel: &Cancel) -> Fetched {
    let mut by_repository: HashMap<&Git, HashMap<&str, &Blob>> = HashMap::new();
    for blob in blobs {
        by_repository.entry(&blob.git).or_default().insert(&blob.id, blob);
    }
    let groups = by_repository.into_values().map(|blobs| blobs.into_values().collect::<Vec<_>>());
    let printed = groups.flat_map(|group| {
        // One missing blob fails the whole command.
        let one_by_one =
            || group.iter().filter_map(|&blob| print_together(&[blob], cancel)).flatten().collect();
        print_together(&group, cancel).unwrap_or_else(one_by_one)
    });
    printed.collect()
}

/// `git show` prints blobs back to back, and their sizes tell them apart.
fn print_together(blobs: &[&Blob], cancel: &Cancel) -> Option<Fetched> {
    cancel.check().ok()?;
    let mut arguments = vec!["show", "--no-textconv", "--no-ext-diff"];
    arguments.extend(blobs.iter().map(|blob| blob.id.as_str()).chain(["--"]));
    let output = blobs.first()?.git.run(&arguments, cancel).ok()?;
    let mut rest = &output[..];
    let split =
        blobs.iter().map(|blob| Some((blob.id.clone(), rest.split_off(..blob.size as usize)?.to_vec())));
    split.collect::<Option<_>>().filter(|_| rest.is_empty())
}
