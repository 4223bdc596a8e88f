//! Chooses the files and names to show, by worth per byte, until the room is used.
//!
//! The sizes here mirror the format in `listing`, and may overstate it but never understate it.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{FOLDER_SIZE, Listed, Name, mark};
use super::text::Text;
use crate::index::deadline::{Deadline, Step};
use crate::index::prose::inert;
use crate::index::role::Role;
use crate::index::symbols::{Kind, describe};

/// The `- `, colon and line break of a file's own line, less the space that it took among the others.
const LINE_SIZE: usize = 3;
/// Less room than this holds no detail worth reading a file for.
const MIN_DETAIL: usize = 60;

/// A file, or the name at a place in it.
type Item = (usize, Option<usize>);

struct Packer<'f, 'a> {
    files: &'f mut [Listed<'a>],
    room: usize,
    /// How much of the room may still go to paths.
    path_room: usize,
    folders: FxHashSet<&'a str>,
    /// The files that have a line of their own, and the names that have braces.
    opened: FxHashSet<Item>,
    /// For each file, how many of its names are not chosen, and how many of those are its exported functions.
    hidden: Vec<(usize, usize)>,
}

/// `files` come best first.
pub fn pack(files: &mut [Listed], room: usize, root: &Path, deadline: &Deadline) {
    let items = by_density(files);
    // A huge project would fill the map with paths alone. They get more only if the names don't use it.
    let path_room = room * 3 / 5;
    let hidden =
        files.iter().map(|it| (it.hidden(), it.names.iter().filter(|it| is_export(it)).count())).collect();
    let (folders, opened) = Default::default();
    let mut packer = Packer { files, room, path_room, folders, opened, hidden };
    let choose_all = |packer: &mut Packer, role: Role, keep: usize| {
        for &item in &items {
            if packer.files[item.0].entry.role <= role {
                packer.choose(item, keep);
            }
        }
    };
    choose_all(&mut packer, Role::Aside, 0);
    packer.path_room = room;
    choose_all(&mut packer, Role::Aside, 0);
    // Of the spare room, a little names the other files; signatures and docs get the rest.
    let keep = packer.room * 4 / 5;
    choose_all(&mut packer, Role::Other, keep);
    packer.add_details(root, deadline);
    choose_all(&mut packer, Role::Test, 0);
}

/// About the room that all the code's files and names would take.
pub fn full_size(files: &[Listed]) -> usize {
    let names = |file: &Listed| file.names.iter().map(|name| size(name.text)).sum::<usize>();
    let code = files.iter().filter(|file| file.entry.is_code());
    code.map(|file| size(file.path()) + LINE_SIZE + names(file)).sum()
}

fn is_export(name: &Name) -> bool {
    name.is_public && name.kind == Kind::Function && name.owner.is_none()
}

/// A file's helpers are shown only once all its exported functions are.
fn is_helper(name: &Name) -> bool {
    !name.is_public && name.kind == Kind::Function && name.owner.is_none()
}

/// A word and the space before it.
fn size(word: &str) -> usize {
    inert(word).len() + 1
}

/// Every file and name, by worth per byte. A file is as dense as it can be with its best names, and
/// no name comes before its file.
fn by_density(files: &[Listed]) -> Vec<Item> {
    let mut folder_worth: FxHashMap<&str, f32> = FxHashMap::default();
    for file in files {
        *folder_worth.entry(file.heading).or_default() += file.worth;
    }
    let mut items = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let share_of_heading =
            (file.heading.len() + FOLDER_SIZE) as f32 * file.worth / folder_worth[file.heading];
        let bare = (file.worth, size(file.path()) as f32 + share_of_heading);
        let densities = densities(&file.names);
        let sizes = file.names.iter().map(|name| size(name.text) as f32);
        let parts = densities.iter().zip(sizes).map(|(density, size)| (density * size, size));
        let best = best_density((bare.0, bare.1 + LINE_SIZE as f32), parts.collect());

        items.push((best.max(bare.0 / bare.1), (index, None)));
        let mut names: Vec<_> = densities.into_iter().enumerate().filter(|(_, it)| *it > 0.0).collect();
        names.sort_by_key(|(place, _)| is_helper(&file.names[*place]));
        items.extend(names.into_iter().map(|(place, density)| (density.min(best), (index, Some(place)))));
    }
    items.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    items.into_iter().map(|(_, item)| item).collect()
}

/// The worth per byte of each name. A member brings its owner along, so the best one pays for that.
fn densities(names: &[Name]) -> Vec<f32> {
    let mut densities: Vec<_> = names.iter().map(|name| name.worth / size(name.text) as f32).collect();
    let mut groups: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (place, name) in names.iter().enumerate() {
        name.owner.into_iter().for_each(|owner| groups.entry(owner).or_default().push(place));
    }
    for (owner, members) in groups {
        let parts = members.iter().map(|&place| (names[place].worth, size(names[place].text) as f32));
        let best = best_density((names[owner].worth, size(names[owner].text) as f32 + 1.0), parts.collect());
        members.into_iter().for_each(|place| densities[place] = densities[place].min(best));
    }
    // The exports that are worth least must come along with any helper, so they and the best helpers
    // share one density.
    let part = |place: usize| (names[place].worth, size(names[place].text) as f32);
    let places = |is: fn(&Name) -> bool| (0..names.len()).filter(move |&place| is(&names[place]));
    let mut exports: Vec<_> = places(is_export).collect();
    exports.sort_by(|&a, &b| densities[a].total_cmp(&densities[b]));
    let (Some(&least), helpers) = (exports.first(), places(is_helper).map(part).collect::<Vec<_>>()) else {
        return densities;
    };
    let (mut pooled, mut shared) = ((0.0, 0.0), densities[least]);
    for &export in &exports {
        if densities[export] > shared {
            break;
        }
        pooled = (pooled.0 + part(export).0, pooled.1 + part(export).1);
        shared = best_density(pooled, helpers.clone());
    }
    places(is_export).for_each(|place| densities[place] = densities[place].max(shared));
    places(is_helper).for_each(|place| densities[place] = densities[place].min(shared));
    densities
}

/// The most worth per byte that `base` reaches with any of `parts`. Each is a worth and a size.
fn best_density(base: (f32, f32), mut parts: Vec<(f32, f32)>) -> f32 {
    let density = |(worth, size): (f32, f32)| worth / size;
    parts.sort_by(|a, b| density(*b).total_cmp(&density(*a)));
    let grow = |all: (f32, f32), part| {
        if density(part) > density(all) { (all.0 + part.0, all.1 + part.1) } else { all }
    };
    density(parts.into_iter().fold(base, grow))
}

/// A comment that heads several files is the project's banner, and says what none of them is for.
fn unshared(docs: &[(usize, String)]) -> impl Iterator<Item = (usize, &str)> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for (_, doc) in docs {
        *counts.entry(doc).or_default() += 1;
    }
    docs.iter().map(|(index, doc)| (*index, doc.as_str())).filter(move |(_, doc)| counts[doc] == 1)
}

impl Packer<'_, '_> {
    /// Takes `bytes` of the room, if that leaves `keep`.
    fn spend(&mut self, bytes: usize, keep: usize) -> bool {
        let fits = bytes + keep <= self.room;
        self.room -= if fits { bytes } else { 0 };
        fits
    }

    fn cost_to_open(&self, item: Item, cost: usize) -> usize {
        if self.opened.contains(&item) { 0 } else { cost }
    }

    fn choose(&mut self, (index, place): Item, keep: usize) {
        let file = &self.files[index];
        match place {
            None if !file.is_chosen => {
                let folder = file.heading;
                let heading =
                    if self.folders.contains(folder) { 0 } else { inert(folder).len().max(1) + FOLDER_SIZE };
                let bytes = heading + size(file.path());
                if bytes <= self.path_room && self.spend(bytes, keep) {
                    self.path_room -= bytes;
                    self.folders.insert(folder);
                    self.files[index].is_chosen = true;
                }
            }
            Some(place) if file.is_chosen && !file.names[place].is_chosen => {
                self.choose_name(index, place, keep)
            }
            _ => {}
        }
    }

    fn choose_name(&mut self, index: usize, place: usize, keep: usize) {
        let (names, (hidden, exports)) = (&self.files[index].names, self.hidden[index]);
        if exports > 0 && is_helper(&names[place]) {
            return;
        }
        let owner = names[place].owner;
        let new = || {
            [Some(place), owner].into_iter().flatten().filter(|&it| !names[it].is_chosen).map(|it| &names[it])
        };
        let left = (
            hidden - new().filter(|it| it.is_defined).count(),
            exports - new().filter(|it| is_export(it)).count(),
        );
        let braces = owner.map_or(0, |_| self.cost_to_open((index, owner), 1));
        let bytes = new().map(|it| size(it.text)).sum::<usize>() + braces + self.cost_of_line(index);
        // The mark shrinks as names are added, and goes with the last.
        if self.spend(bytes.saturating_sub(mark(hidden).len() - mark(left.0).len()), keep) {
            self.opened.extend([(index, None), (index, owner)]);
            self.hidden[index] = left;
            for it in [Some(place), owner].into_iter().flatten() {
                self.files[index].names[it].is_chosen = true;
            }
        }
    }

    fn cost_of_line(&self, index: usize) -> usize {
        self.cost_to_open((index, None), LINE_SIZE + mark(self.hidden[index].0).len())
    }

    /// First what each file is for, then the names that are worth most.
    fn add_details(&mut self, root: &Path, deadline: &Deadline) {
        let (mut docs, mut details) = (Vec::new(), Vec::new());
        for (index, file) in
            self.files.iter().enumerate().filter(|(_, it)| it.is_chosen && it.entry.is_code())
        {
            if self.room < MIN_DETAIL || deadline.passed(Step::Details) {
                break;
            }
            let text = file.entry.file.read(root).unwrap_or_default();
            let lines: Vec<_> = text.lines().collect();
            docs.extend(describe::file(&lines).map(|doc| (index, doc)));
            for (place, name) in file.names.iter().enumerate().filter(|(_, it)| it.is_chosen && it.is_defined)
            {
                let detail = file
                    .detail(name, describe::definition(&lines, name.line as usize - 1, name.comment.clone()));
                details.extend(detail.map(|detail| (name.worth, ((index, Some(place)), detail))));
            }
        }
        details.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let docs = unshared(&docs).map(|(index, doc)| ((index, None), Text::of("  ").and(doc).end_line()));
        for ((index, place), text) in docs.chain(details.into_iter().map(|(_, detail)| detail)) {
            if self.spend(text.size() + self.cost_of_line(index), 0) {
                self.opened.insert((index, None));
                let file = &mut self.files[index];
                *place.map_or(&mut file.doc, |place| &mut file.names[place].detail) = Some(text);
            }
        }
    }
}
