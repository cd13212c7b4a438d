//! Holds output of any length until it can be printed: in memory at first, then in a nameless
//! temporary file.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

const MEMORY_BYTES: usize = 16 << 20;
const PAGE_BYTES: usize = 64 << 10;

pub struct Spool(BufWriter<SpooledTempFile>);

impl Default for Spool {
    fn default() -> Self {
        Self(BufWriter::new(SpooledTempFile::new(MEMORY_BYTES)))
    }
}

impl Spool {
    pub fn push(&mut self, text: &str) -> io::Result<()> {
        self.0.write_all(text.as_bytes())
    }

    /// Gives `print` the text in pages of whole lines. No page but the last ends in a blank line.
    pub fn drain(self, mut print: impl FnMut(&str)) -> io::Result<()> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        let mut reader = BufReader::new(file);
        let mut page = String::new();
        while reader.read_line(&mut page)? > 0 {
            if page.len() >= PAGE_BYTES && !page.ends_with("\n\n") {
                print(&std::mem::take(&mut page));
            }
        }
        if !page.is_empty() {
            print(&page);
        }
        Ok(())
    }
}
