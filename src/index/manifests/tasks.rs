//! Makefiles and justfiles.

use super::manifest::{Manifest, Source};
use crate::index::syntax::{QUOTES, lists};

const MAKE_DIRECTIVES: &str = "vpath include -include sinclude export unexport override private undefine ifeq ifneq \
    ifdef ifndef else endif";

pub fn makefile(source: &Source) -> Option<Manifest> {
    let text = source.text.replace("\\\r\n", " ").replace("\\\n", " ");
    let rules: Vec<_> = rules(&text).collect();
    let phony = rules.iter().filter(|(head, _)| head.trim() == ".PHONY");
    let phony: rustc_hash::FxHashSet<_> = phony.flat_map(|(_, names)| names.split_whitespace()).collect();
    // A target with a dot or a slash is a file that the build makes, unless it is declared to be none.
    let is_target =
        |name: &&str| is_command(name) || phony.contains(name) && is_command(&name.replace(['.', '/'], ""));
    let targets = rules.iter().flat_map(|(head, _)| head.split_whitespace());
    Some(Manifest::running("make", targets.filter(is_target)))
}

/// What comes before and after the colon of each rule.
fn rules(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut in_define = false;
    text.lines().filter(|line| !line.starts_with('\t')).filter_map(move |line| {
        let mut words = line.split_whitespace();
        let first = words.next()?;
        let is_directive = lists(MAKE_DIRECTIVES, first);
        in_define |= first == "define" || is_directive && words.next() == Some("define");
        in_define &= first != "endef";
        let (head, rest) = line.split_once(':')?;
        let is_rule = !is_directive && !line.starts_with(' ') && !head.contains(['=', '#', '(', '"']);
        (is_rule && !in_define && !rest.trim_start_matches(':').starts_with('=')).then_some((head, rest))
    })
}

pub fn justfile(source: &Source) -> Option<Manifest> {
    let (mut is_private, mut in_string) = (false, false);
    let recipes = source.text.lines().filter_map(|line| {
        let was_in_string = in_string;
        if was_in_string || !line.starts_with([' ', '\t', '#']) {
            in_string ^= ["'''", "\"\"\"", "```"].iter().any(|mark| line.matches(mark).count() % 2 == 1);
        }
        if was_in_string || line.starts_with('#') {
            return None;
        } else if line.starts_with('[') {
            is_private |= line.split(['[', ']', ',']).any(|attribute| attribute.trim() == "private");
            return None;
        }
        let is_hidden = std::mem::take(&mut is_private);
        recipe(line).filter(|_| !is_hidden)
    });
    Some(Manifest::running("just", recipes))
}

/// The name in a line that has a colon outside its strings and comments, which is not that of `:=`.
fn recipe(line: &str) -> Option<&str> {
    let mut quote = None;
    let at = line.find(|c| {
        quote = if quote == Some(c) { None } else { quote.or(QUOTES.contains(&c).then_some(c)) };
        quote.is_none() && matches!(c, ':' | '#')
    })?;
    let name = line[..at].trim_start_matches('@').split([' ', '\t']).next()?;
    (line[at..].starts_with(':') && !line[at..].starts_with(":=") && is_command(name)).then_some(name)
}

fn is_command(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}
