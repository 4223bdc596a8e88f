//! The cache never changes a map.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use f1_core::map::{Map, Request};

use crate::project::{Project, assert_has, build};

fn cold(project: &Project) -> Map {
    let cache = tempfile::tempdir().unwrap();
    build(&Request { cache_dir: cache.path().into(), ..project.request() })
}

fn segments(project: &Project) -> Vec<PathBuf> {
    fs::read_dir(project.request().cache_dir.join("maps"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

/// Writes a file with a time stamp old enough for the cache to trust.
fn write_old(project: &Project, path: &str, text: &str, seconds: u64) {
    project.write(path, text);
    let file = File::options().write(true).open(project.root.join(path)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

#[test]
fn edits_additions_removals_and_commits_give_what_a_cold_build_gives() {
    let project = Project::generated(30);
    let steps: [&dyn Fn(); 5] = [
        &|| project.commit(),
        &|| project.write("app/part1/unit1.py", "def edited(): pass"),
        &|| project.write("app/new.py", "from app.part1 import unit1"),
        &|| fs::remove_file(project.root.join("app/part2/unit2.py")).unwrap(),
        &|| project.commit(),
    ];
    for step in steps {
        project.map();
        step();
        assert_eq!(project.map(), cold(&project));
    }
}

#[test]
fn an_edit_of_the_same_size_is_seen_in_a_fresh_file_and_in_an_old_one() {
    let project = Project::new(&[("a.py", "def aaa(): pass")]);
    write_old(&project, "b.py", "def bbb(): pass", 1000);
    project.map();
    project.write("a.py", "def ccc(): pass");
    write_old(&project, "b.py", "def ddd(): pass", 1001);
    assert_has(&project.text(), &["a.py: ccc", "b.py: ddd"]);
}

#[test]
fn an_unchanged_project_is_not_parsed_again() {
    let project = Project::new(&[]);
    write_old(&project, "a.py", "def one(): pass", 1000);
    let before = (project.map(), segments(&project));
    assert_eq!((project.map(), segments(&project)), before);
}

#[test]
fn edits_don_t_pile_up() {
    let project = Project::generated(100);
    for round in 0..40 {
        project.write("b.py", format!("def round{round}(): pass"));
        build(&Request { patience: Some(Duration::from_secs(600)), ..project.request() });
    }
    assert!(segments(&project).len() <= 18);
}

#[test]
fn a_corrupt_cache_is_rebuilt() {
    let project = Project::generated(10);
    let expected = project.map();
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |bytes| bytes.truncate(50), |bytes| bytes[70] ^= 1];
    for damage in damages {
        let damaged = segments(&project);
        for segment in &damaged {
            let mut bytes = fs::read(segment).unwrap();
            damage(&mut bytes);
            fs::write(segment, bytes).unwrap();
        }
        assert_eq!(project.map(), expected);
        assert!(damaged.iter().all(|segment| !segment.exists()));
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_nothing() {
    let project = Project::generated(10);
    fs::write(project.request().cache_dir, "a file, not a folder").unwrap();
    assert_eq!(project.map(), cold(&project));
}

#[test]
fn the_oldest_segments_go_when_the_cache_is_full() {
    let project = Project::generated(10);
    project.map();
    let old = project.request().cache_dir.join("maps/of-another-project.map");
    let file = File::create(&old).unwrap();
    file.set_len(256 << 20).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    drop(file);
    project.write("new.py", "def new(): pass");
    project.map();
    assert!(!old.exists());
    assert!(!segments(&project).is_empty());
}

#[test]
fn builds_side_by_side_agree() {
    let project = Project::generated(100);
    let expected = cold(&project);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| (0..3).for_each(|_| assert_eq!(project.map(), expected)));
        }
    });
}

#[test]
fn a_second_worktree_parses_nothing() {
    let project = Project::generated(50);
    project.commit();
    project.git(&["worktree", "add", "../tree"]);
    let size = || segments(&project).iter().map(|it| it.metadata().unwrap().len()).sum::<u64>();
    let (first, before) = (project.map(), size());
    let second = build(&Request { root: project.scratch.path().join("tree"), ..project.request() });
    assert_eq!(second.links, first.links);
    // Only each file's stamp is new: a key and the key of its content.
    assert!(size() - before <= 50 * 20 + 8, "{before} bytes became {}", size());
}

#[test]
fn a_held_index_gives_what_a_cold_build_gives() {
    let project = Project::generated(30);
    let request = project.request();
    let _held = f1_core::index::Index::of(&request.root, &request.cache_dir, &[]).unwrap();
    let steps: [&dyn Fn(); 6] = [
        &|| project.commit(),
        &|| project.write("app/part1/unit1.py", "def edited(): pass"),
        &|| project.write(".gitattributes", "app/part3/** linguist-vendored"),
        &|| project.git(&["mv", "app/part2/unit2.py", "app/moved.py"]),
        &|| project.commit(),
        &|| project.git(&["reset", "--hard", "HEAD~"]),
    ];
    for step in steps {
        project.map();
        step();
        assert_eq!(project.map(), cold(&project));
    }
}
