//! The bytes that git doesn't have, one after another in a file with no name. Nobody else can open
//! such a file, and it cannot outlive the process.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub struct Copies {
    file: Mutex<File>,
    size: u64,
}

impl Copies {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = tempfile::tempfile_in(folder)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(Self { file: Mutex::new(file), size: 0 })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn add(&mut self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let start = self.size;
        self.at(start, |file| file.write_all(bytes))?;
        self.size += bytes.len() as u64;
        Ok(start..self.size)
    }

    pub fn read(&self, span: &Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (span.end - span.start) as usize];
        self.at(span.start, |file| file.read_exact(&mut bytes))?;
        Ok(bytes)
    }

    fn at(&self, offset: u64, work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        work(&mut file)
    }
}
