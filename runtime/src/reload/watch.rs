//! Follows a file, and those that it uses.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::vec::Vec;

use super::Error;
use super::load::{Read, Source, compiled};

/// Some file systems keep times this coarsely, so a file this new may change and keep its time.
const COARSE: Duration = Duration::from_secs(2);

/// The latest good version of a file: what `NameRules::watch` and `NameChart::watch` return.
///
/// It starts no thread. Call [`poll`](Self::poll) where a change may take effect, such as once a
/// frame. It goes by the path, so it follows an editor that saves by renaming another file.
#[derive(Debug)]
pub struct Watcher<R> {
    read: fn(Source<'_>) -> Read<R>,
    /// The file itself, and then those that it uses.
    files: Vec<Followed>,
    good: R,
    error: Option<Error>,
}

/// One file, as it was last seen.
#[derive(Debug)]
struct Followed {
    path: PathBuf,
    /// Its time and length, once those can be trusted.
    stamp: Option<(SystemTime, u64)>,
    contents: Option<Vec<u8>>,
}

impl Followed {
    fn new(path: PathBuf) -> Self {
        Self {
            path,
            stamp: None,
            contents: None,
        }
    }

    /// Whether it is another than it was. One that cannot be read may always be.
    fn has_changed(&mut self) -> bool {
        let metadata = self.path.metadata().ok();
        let stamp = metadata
            .as_ref()
            .and_then(|it| Some((it.modified().ok()?, it.len())));
        if stamp.is_some() && stamp == self.stamp {
            return false;
        }
        let is_huge: bool =
            stamp.is_some_and(|it| it.1 > tickstate_compiler::limits::FILE_BYTES as u64);
        let fits: bool = !is_huge && metadata.is_some_and(|it| it.is_file());
        let contents: Option<Vec<u8>> = fits.then(|| std::fs::read(&self.path).ok()).flatten();
        // A read can fail for a while, as when an editor has the file locked, with no change to its stamp.
        let is_trusted = |(time, _): &(SystemTime, u64)| {
            (contents.is_some() || is_huge) && time.elapsed().is_ok_and(|age| age > COARSE)
        };
        self.stamp = stamp.filter(is_trusted);
        let is_same: bool = contents.is_some() && contents == self.contents;
        self.contents = contents;
        !is_same
    }
}

/// A watcher that reads the file at `path` with `read`.
pub fn watch<R>(path: &Path, read: fn(Source<'_>) -> Read<R>) -> Watcher<R> {
    let files: Vec<Followed> = std::vec![Followed::new(path.into())];
    let mut watcher = Watcher {
        read,
        files,
        good: compiled(read),
        error: None,
    };
    watcher.poll();
    watcher
}

impl<R> Watcher<R> {
    /// Reads the file again if it has changed, and returns whether the good version or the error did.
    /// A file that is missing, half written or wrong leaves the good version as it was.
    pub fn poll(&mut self) -> bool {
        let changed: usize = self
            .files
            .iter_mut()
            .map(|it| usize::from(it.has_changed()))
            .sum();
        if changed == 0 {
            return false;
        }
        let mut read: Read<R> = (self.read)(Source::File(&self.files[0].path));
        if self.follow(&read.used) {
            // A new file may have been saved between its reading and our first look at it.
            read = (self.read)(Source::File(&self.files[0].path));
        }
        match read.result {
            Ok(good) => {
                self.good = good;
                self.error = None;
                true
            }
            Err(error) => self.error.replace(error) != self.error,
        }
    }

    /// Follows `used` from now on, and tells whether any of them is new.
    fn follow(&mut self, used: &[PathBuf]) -> bool {
        let mut known: Vec<Followed> = self.files.split_off(1);
        known.retain(|it| used.contains(&it.path));
        let before: usize = known.len();
        for path in used {
            if known.iter().all(|it| it.path != *path) {
                let mut file: Followed = Followed::new(path.clone());
                file.has_changed();
                known.push(file);
            }
        }
        let has_new: bool = known.len() > before;
        self.files.append(&mut known);
        has_new
    }

    /// The rules of the last good version of the file.
    #[must_use]
    pub fn rules(&self) -> &R {
        &self.good
    }

    /// The same, under the name that suits a live machine.
    #[must_use]
    pub fn chart(&self) -> &R {
        &self.good
    }

    /// What is wrong with the file as it was last read, if anything.
    #[must_use]
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}
