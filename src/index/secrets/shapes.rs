//! Credentials that are known by how they look.

use std::ops::Range;

use super::{is_placeholder, runs};

/// How the tokens of well-known services start.
const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp- xoxr- xoxs- xapp- sk- sk_live_ \
    sk_test_ rk_live_ rk_test_ whsec_ AKIA ASIA AIza GOCSPX- ya29. npm_ pypi- hf_ eyJ SG. dop_v1_ shpat_ gsk_ hvs.";
/// No token is shorter.
const MIN_TOKEN: usize = 16;
/// A word with no prefix is judged only from this length.
const MIN_RANDOM: usize = 24;

pub fn tokens(line: &str) -> impl Iterator<Item = Range<usize>> {
    let words = runs(line, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let known = words.filter(|word| word.len() >= MIN_TOKEN && has_prefix(&line[word.clone()]));
    let words = runs(line, |byte| byte.is_ascii_alphanumeric() || b"_-+/".contains(&byte));
    known.chain(words.filter(|word| word.len() >= MIN_RANDOM && is_random(&line[word.clone()])))
}

fn has_prefix(word: &str) -> bool {
    let is_noise = |part: &str| {
        let has_digit = part.contains(|c: char| c.is_ascii_digit());
        part.len() >= MIN_TOKEN || part.len() >= 10 && has_digit
    };
    let mut rests = PREFIXES.split_ascii_whitespace().filter_map(|prefix| word.strip_prefix(prefix));
    rests.any(|rest| rest.split(['_', '-', '.']).any(is_noise))
}

/// Random text moves between capitals, small letters and digits at three characters in five, and a name
/// far less often. Hexadecimal text has no capitals, so the hash of a commit passes.
fn is_random(word: &str) -> bool {
    let class = |byte: &u8| [byte.is_ascii_uppercase(), byte.is_ascii_lowercase(), byte.is_ascii_digit()];
    let has_all = (0..3).all(|which| word.as_bytes().iter().any(|byte| class(byte)[which]));
    // A capital that starts a word is no sign of noise.
    let is_jump = |pair: &&[u8]| {
        let starts_word = pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
        pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1]) && !starts_word
    };
    has_all && word.as_bytes().windows(2).filter(is_jump).count() * 3 > word.len()
}

/// The password in `scheme://user:password@host`, or a user's name so long that it is a token.
pub fn url_passwords(line: &str) -> impl Iterator<Item = Range<usize>> {
    const MAX_LOGIN: usize = 300;
    line.match_indices("://").filter_map(|(at, _)| {
        let start = at + "://".len();
        let url = line[start..].bytes().take(MAX_LOGIN).take_while(|byte| !b" \t\"'`".contains(byte)).count();
        let login = &line[start..start + memchr::memrchr(b'@', &line.as_bytes()[start..start + url])?];
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // In `host:8080/@name` the `@` is part of the path.
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        let secret = if password.is_empty() && user.len() >= MIN_TOKEN { login } else { password };
        let end = start + login.len();
        (!user.contains('/') && !is_port && !is_placeholder(secret)).then_some(end - secret.len()..end)
    })
}

/// The part of `line` that belongs to a private key. `in_key` carries over from line to line.
pub fn private_key(line: &str, in_key: &mut bool) -> Option<Range<usize>> {
    const HEAD_END: &str = "PRIVATE KEY-----";
    let head = line.find("-----BEGIN").and_then(|_| line.find(HEAD_END).or(line.find("KEY BLOCK-----")));
    if head.is_none() && !*in_key {
        return None;
    }
    let start = head.map_or(0, |at| at + line[at..].find("-----").unwrap_or_default() + "-----".len());
    let foot = line[start..].find("-----END").map(|at| start + at);
    let body = &line[start..foot.unwrap_or(line.len())];
    let words = runs(body, |byte| byte.is_ascii_alphanumeric() || b"+/=\\".contains(&byte));
    let mut words =
        words.filter(|word| word.len() >= MIN_TOKEN || *in_key && word.len() == body.trim().len());
    let hidden = words.next().map(|first| start + first.start..start + words.last().unwrap_or(first).end);
    // Code that only mentions the header goes on with lines that are no key.
    *in_key =
        foot.is_none() && (head.is_some() || hidden.is_some() || body.is_empty() || body.contains(": "));
    hidden
}
