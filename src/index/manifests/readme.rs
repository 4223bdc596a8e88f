//! The README's own words on what the project is, for when no manifest describes it.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::index::entry::{self, Entry};

const NAMES: [&str; 7] =
    ["README.md", "readme.md", "Readme.md", "README.markdown", "README.rst", "README.txt", "README"];
/// With fewer words outside its links, a paragraph is a row of badges.
const MIN_WORDS: usize = 4;
/// A description comes early or not at all.
const MAX_PARAGRAPHS: usize = 12;
const MAX_HEADINGS: usize = 2;

/// The first paragraph that reads like a definition of `name`, or else the one under the title.
pub fn description(root: &Path, entries: &[Entry], name: &str) -> Option<String> {
    let readme = NAMES.iter().find_map(|name| entry::find(entries, name))?;
    let paragraphs = paragraphs(&entries[readme].file.read(root)?);
    let name = name.to_lowercase();
    let defines = |text: &str| {
        let start = text.split_whitespace().take(6).collect::<Vec<_>>().join(" ").to_lowercase();
        ["a ", "an ", &format!("{name} is ")].iter().any(|it| start.starts_with(it))
            || [" is a ", " is an "].iter().any(|it| start.contains(it))
    };
    let defining = paragraphs.iter().find(|(headings, text)| *headings <= MAX_HEADINGS && defines(text));
    let (_, text) = defining.or(paragraphs.first().filter(|(headings, _)| *headings <= 1))?;
    // A last sentence with a colon leads to something that the map lacks.
    Some(match text.strip_suffix(':') {
        Some(text) => format!("{}.", text.rsplit_once(". ").map_or(text, |(before, _)| before)),
        None => text.clone(),
    })
}

/// The first paragraphs of prose, each with the number of headings above it.
fn paragraphs(markdown: &str) -> Vec<(usize, String)> {
    let (mut paragraphs, mut text) = (Vec::new(), String::new());
    let (mut headings, mut images, mut links, mut items, mut own_words) = (0, 0, 0, 0, 0);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Paragraph) => (text, own_words) = (String::new(), 0),
            // A first heading of a lower level starts a section, below a title that is written in HTML.
            Event::Start(Tag::Heading { level, .. }) => {
                headings = (headings + 1).max((level as usize).min(2))
            }
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Start(Tag::Link { .. }) => links += 1,
            Event::End(TagEnd::Link) => links -= 1,
            Event::Start(Tag::Item) => items += 1,
            Event::End(TagEnd::Item) => items -= 1,
            Event::Text(piece) | Event::Code(piece) if images == 0 => {
                let words = piece.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
                own_words += if links == 0 && items == 0 { words.count() } else { 0 };
                text += &piece;
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            // `..` starts a directive of reStructuredText, `[!` an alert and `|` a table.
            Event::End(TagEnd::Paragraph) if own_words >= MIN_WORDS && !text.starts_with(['.', '[', '|']) => {
                paragraphs.push((headings, text.trim().to_owned()));
            }
            _ if paragraphs.len() == MAX_PARAGRAPHS => break,
            _ => {}
        }
    }
    paragraphs
}
