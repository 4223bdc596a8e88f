//! Sentences for the user. Names and causes come from untrusted files, so they are made harmless.

/// One finished sentence on one line, with no control characters.
pub type Notice = String;

/// Collects notices, and tells each only once.
#[derive(Default)]
pub struct Outbox {
    notices: Vec<Notice>,
    told: usize,
}

impl Outbox {
    pub fn add(&mut self, notices: Vec<Notice>) {
        for notice in notices {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
    }

    pub fn take_untold(&mut self) -> Vec<Notice> {
        let told = std::mem::replace(&mut self.told, self.notices.len());
        self.notices[told..].to_vec()
    }
}

/// Spells out the characters that could steer a terminal, break the line or reorder it.
pub fn printable(text: &str) -> Notice {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// An error and its causes as one sentence.
pub fn sentence(error: &anyhow::Error) -> Notice {
    printable(&format!("{error:#}."))
}

/// For errors that leave through the API.
pub fn finish(error: anyhow::Error) -> anyhow::Error {
    anyhow::Error::msg(sentence(&error))
}
