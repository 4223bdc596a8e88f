//! The README's own words on what the project is, for when no manifest describes it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::map::project::Project;

/// Shorter paragraphs are rows of badges or links.
const MIN_WORDS: usize = 4;
/// A description comes early or not at all.
const MAX_PARAGRAPHS: usize = 8;

pub fn description(project: &Project) -> Option<String> {
    let names =
        ["README.md", "readme.md", "Readme.md", "README.markdown", "README.rst", "README.txt", "README"];
    let readme = names.iter().find_map(|name| project.find(name))?;
    let text = project.entries[readme].file.read(&project.root)?;

    let (mut paragraph, mut own_words) = (String::new(), 0);
    let (mut images, mut links, mut paragraphs) = (0, 0, 0);
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Paragraph) => (paragraph, own_words) = (String::new(), 0),
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Start(Tag::Link { .. }) => links += 1,
            Event::End(TagEnd::Link) => links -= 1,
            Event::Text(text) | Event::Code(text) if images == 0 => {
                let words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
                own_words += if links == 0 { words.count() } else { 0 };
                paragraph += &text;
            }
            Event::SoftBreak | Event::HardBreak => paragraph.push(' '),
            // `..` starts a directive of reStructuredText, and `[!` an alert.
            Event::End(TagEnd::Paragraph)
                if own_words >= MIN_WORDS && !paragraph.starts_with(['.', '[', '|']) =>
            {
                return Some(paragraph);
            }
            Event::End(TagEnd::Paragraph) if paragraphs == MAX_PARAGRAPHS => break,
            Event::End(TagEnd::Paragraph) => paragraphs += 1,
            _ => {}
        }
    }
    None
}
