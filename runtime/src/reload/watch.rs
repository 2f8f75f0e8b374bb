//! Follows a file of rules.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::vec::Vec;

use super::Error;
use super::load::{Compiled, Shared};

/// Some file systems keep times this coarsely, so a file this new may change and keep its time.
const COARSE: Duration = Duration::from_secs(2);

/// The latest good rules of a file: what `NameRules::watch` returns.
///
/// It starts no thread. Call [`poll`](Self::poll) where a change may take effect, such as once a
/// frame. It goes by the path, so it follows an editor that saves by renaming another file.
#[derive(Debug)]
pub struct Watcher<R> {
    compiled: Compiled,
    wrap: fn(Shared) -> R,
    path: PathBuf,
    rules: R,
    error: Option<Error>,
    /// The file's time and length when it was last read, once those can be trusted.
    stamp: Option<(SystemTime, u64)>,
    /// What was last read.
    contents: Option<Vec<u8>>,
}

impl<R> Watcher<R> {
    pub(super) fn new(compiled: Compiled, path: &Path, wrap: fn(Shared) -> R) -> Self {
        let rules = wrap(compiled.original());
        let mut watcher = Self {
            compiled,
            wrap,
            path: path.into(),
            rules,
            error: None,
            stamp: None,
            contents: None,
        };
        watcher.poll();
        watcher
    }

    /// Reads the file again if it has changed, and returns whether the rules or the error did.
    /// A file that is missing, half written or wrong leaves the rules as they were.
    pub fn poll(&mut self) -> bool {
        let metadata = self.path.metadata().ok();
        let stamp = metadata
            .as_ref()
            .and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        if stamp.is_some() && stamp == self.stamp {
            return false;
        }
        self.stamp = stamp.filter(|(time, _)| time.elapsed().is_ok_and(|age| age > COARSE));
        let fits = metadata.is_some_and(|metadata| {
            metadata.is_file() && metadata.len() <= tickstate_compiler::limits::FILE_BYTES as u64
        });
        let contents = fits.then(|| std::fs::read(&self.path).ok()).flatten();
        if contents.is_some() && contents == self.contents {
            return false;
        }
        let loaded = match &contents {
            Some(bytes) => self.compiled.parse(bytes, &self.path.to_string_lossy()),
            // This says why it cannot be read.
            None => self.compiled.load(&self.path),
        };
        // A read can fail for a while, as when an editor has the file locked, with no change to its stamp.
        self.stamp = self.stamp.filter(|_| contents.is_some());
        self.contents = contents;
        match loaded {
            Ok(rules) => {
                (self.rules, self.error) = ((self.wrap)(rules), None);
                true
            }
            Err(error) => self.error.replace(error) != self.error,
        }
    }

    /// The rules of the last good version of the file.
    #[must_use]
    pub fn rules(&self) -> &R {
        &self.rules
    }

    /// What is wrong with the file as it was last read, if anything.
    #[must_use]
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
