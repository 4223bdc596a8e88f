//! Committed files, which a snapshot refers to instead of copying them. Git only lists and prints here.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::version::{Id, Name, within};
use crate::base::git::Git;
use crate::base::task::Cancel;

/// A filter may change a file without changing its size, and git would run it to compare the file.
const UNCONVERTED: &str = ":(attr:!filter !working-tree-encoding).";

/// A file's blob in the current commit. Unlike one that is only staged, the reflog keeps it alive.
pub struct Blob {
    pub id: Id,
    pub size: u64,
    pub git_mode: u32,
    /// Git finds the file unchanged, but for line ends, which would show in its size.
    pub is_clean: bool,
}

/// The blobs under the folder of `git`, whose name in the project is `prefix`. Where git fails, as it
/// does before the first commit, there are none.
pub fn committed(git: &Git, prefix: &[u8], cancel: &Cancel) -> FxHashMap<Name, Blob> {
    let ask = |words: &str, pathspec: &str| git.call(words.split(' ').chain(["--", pathspec])).run(cancel);
    let compare = "-c core.trustctime=true -c core.checkStat=default \
                   diff-files -z --name-only --relative --ignore-submodules=all";
    let (commit, (index, dirty)) = rayon::join(
        || ask("ls-tree -z -r --long HEAD", ".").unwrap_or_default(),
        || (ask("ls-files -z --stage -v", UNCONVERTED), ask(compare, UNCONVERTED)),
    );
    let (index, dirty) = index.ok().zip(dirty.ok()).unwrap_or_default();
    let dirty: FxHashSet<&[u8]> = dirty.split_str("\0").collect();
    // `tag mode id stage`. Any other tag than H marks a file that git has been told not to look at.
    let staged = records(&index).filter(|(fields, name)| fields[0] == "H" && !dirty.contains(name));
    let clean: FxHashMap<&[u8], &str> = staged.map(|(fields, name)| (name, fields[2])).collect();

    // A submodule, or a blob that a partial clone lacks, has no size.
    let blobs = records(&commit).filter_map(|([mode, _, id, size], name)| {
        let blob = Blob {
            id: Id::parse(id)?,
            size: size.parse().ok()?,
            git_mode: u32::from_str_radix(mode, 8).ok()?,
            is_clean: clean.get(name) == Some(&id),
        };
        Some((within(prefix, name), blob))
    });
    blobs.collect()
}

/// Reads `four fields<tab>name<nul>`.
fn records(output: &[u8]) -> impl Iterator<Item = ([&str; 4], &[u8])> {
    output.split_str("\0").filter_map(|record| {
        let (fields, name) = record.split_once_str("\t")?;
        let mut fields = str::from_utf8(fields).ok()?.split_ascii_whitespace();
        Some(([fields.next()?, fields.next()?, fields.next()?, fields.next()?], name))
    })
}

/// The bytes of those of `ids` that git still has.
pub fn fetch(git: &Git, ids: &FxHashSet<Id>, cancel: &Cancel) -> FxHashMap<Id, Vec<u8>> {
    let input: String = ids.iter().map(|id| format!("{id}\n")).collect();
    let output = git.call(["cat-file", "--batch"]).input(input.as_bytes()).output(cancel);
    let output = output.map(|output| output.stdout).unwrap_or_default();
    let (mut rest, mut fetched) = (&output[..], FxHashMap::default());
    // Each is `id type size<lf>bytes<lf>`, or `id missing<lf>`.
    while let Some((header, body)) = rest.split_once_str("\n") {
        let fields: Vec<_> = str::from_utf8(header).unwrap_or_default().split(' ').collect();
        let bytes = fields.get(2).and_then(|size| body.get(..size.parse().ok()?));
        fetched.extend(Id::parse(fields[0]).zip(bytes.map(<[u8]>::to_vec)));
        rest = bytes.map_or(body, |bytes| body.get(bytes.len() + 1..).unwrap_or_default());
    }
    fetched
}
