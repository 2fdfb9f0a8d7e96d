//! Merges the proven terms of a sweep into an OEIS b-file.

mod document;

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::document::Document;
use super::report::Report;
use crate::util::error::{Error, ErrorKind, Result};
use crate::util::files;

/// How long to wait for another process's update. An unrelated program may hold the lock longer.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A file with a line `n a(n)` for each term, into which proven terms are merged.
///
/// Existing terms and comments are kept. A term that contradicts the file, or that would leave a
/// gap in the indices, is an error and is not written.
#[derive(Debug)]
pub struct BFile {
    path: PathBuf,
    indexing: Indexing,
    /// Proven terms that are not written yet, by index.
    pending_terms: BTreeMap<i64, String>,
    /// The number of reports added so far.
    report_count: usize,
    has_stopped_instance: bool,
    /// Set by a contradiction, after which nothing is written.
    contradiction: Option<Error>,
}

/// How the terms get their indices.
#[derive(Debug)]
enum Indexing {
    /// The value of this parameter.
    Parameter(String),
    /// Consecutively. After a report without terms, the index of later ones is unknown.
    Triangle { first_index: i64, next_index: i64, has_gap: bool, has_lost_terms: bool },
}

impl BFile {
    /// A b-file indexed by `parameter`. Nothing is written until there is a new term.
    pub fn new(path: &Path, parameter: &str) -> Self {
        Self::with_indexing(path, Indexing::Parameter(parameter.into()))
    }

    /// A b-file of a triangle read by rows: the terms of successive reports get consecutive indices.
    pub fn new_triangle(path: &Path, first_index: i64) -> Self {
        let (next_index, has_gap, has_lost_terms) = (first_index, false, false);
        let indexing = Indexing::Triangle { first_index, next_index, has_gap, has_lost_terms };
        Self::with_indexing(path, indexing)
    }

    fn with_indexing(path: &Path, indexing: Indexing) -> Self {
        Self {
            path: path.into(),
            indexing,
            pending_terms: BTreeMap::new(),
            report_count: 0,
            has_stopped_instance: false,
            contradiction: None,
        }
    }

    /// Fails if the file is no b-file, or if terms for `indices` would leave a gap in it.
    /// Call this before computing them.
    pub fn check_range(&self, indices: &RangeInclusive<i64>) -> Result<()> {
        let document = Document::read(&self.path)?;
        self.check_first_index(&document)?;
        let (first, last) = (*indices.start(), *indices.end());
        let mut adjacent_terms = document.terms.range(first.saturating_sub(1)..);
        if document.terms.is_empty()
            || adjacent_terms.next().is_some_and(|(&index, _)| index <= last.saturating_add(1))
        {
            return Ok(());
        }
        Err(self.create_gap_error(&document, first, last, ErrorKind::Input))
    }

    /// Merges the terms of [`Report::list_terms`].
    ///
    /// Terms below the file's last index are held back until the sweep has confirmed that last
    /// term or calls [`Self::finish`], so that a different sequence changes nothing.
    pub fn add(&mut self, report: &Report) -> Result<()> {
        if let Some(error) = &self.contradiction {
            return Err(error.clone());
        }
        let terms = report.list_terms()?;
        let indices = self.assign_indices(report, terms.len())?;
        self.report_count += 1;
        self.has_stopped_instance |= !report.status.is_final();
        let Some(indices) = indices else { return Ok(()) };
        let (first, last) = (*indices.start(), *indices.end());

        let _lock = lock_directory(&self.path);
        let document = Document::read(&self.path)?;
        self.check_first_index(&document)?;
        let last_stored = document.terms.keys().next_back().copied();
        if self.report_count == 1
            && last_stored.is_some_and(|index| index.saturating_add(1) < first)
        {
            return Err(self.create_gap_error(&document, first, last, ErrorKind::Input));
        }
        self.pending_terms.extend(indices.zip(terms));
        self.verify_pending_terms(&document)?;
        if last_stored.is_some_and(|index| last < index) {
            return Ok(());
        }
        self.write_contiguous_terms(&document)
    }

    /// Writes the terms that were held back. Fails if a proven term would leave a gap: with
    /// [`ErrorKind::Stopped`] if an instance was stopped, and otherwise with [`ErrorKind::Input`].
    pub fn finish(mut self) -> Result<()> {
        let kind = if self.has_stopped_instance { ErrorKind::Stopped } else { ErrorKind::Input };
        if !self.pending_terms.is_empty() {
            self.write_held_terms(kind)?;
        }
        if let Indexing::Triangle { next_index, has_lost_terms: true, .. } = self.indexing {
            let path = self.path.display();
            let message = format!("a({next_index}) is not proven, so {path} lacks the later terms");
            return Err(self.contradiction.unwrap_or(Error::new(kind, message)));
        }
        self.contradiction.map_or(Ok(()), Err)
    }

    /// Fails with an error of this `kind` if one of them would leave a gap.
    fn write_held_terms(&mut self, kind: ErrorKind) -> Result<()> {
        let _lock = lock_directory(&self.path);
        let document = Document::read(&self.path)?;
        self.verify_pending_terms(&document)?;
        self.write_contiguous_terms(&document)?;
        let Some(&index) = self.pending_terms.keys().next() else { return Ok(()) };
        Err(self.create_gap_error(&Document::read(&self.path)?, index, index, kind))
    }

    /// Records an instance that failed, and so has no report.
    pub fn skip_instance(&mut self) {
        if let Indexing::Triangle { has_gap, .. } = &mut self.indexing {
            *has_gap = true;
        }
    }

    /// The indices of the `term_count` terms of `report`, unless it has none or they are unknown.
    fn assign_indices(
        &mut self,
        report: &Report,
        term_count: usize,
    ) -> Result<Option<RangeInclusive<i64>>> {
        match &mut self.indexing {
            Indexing::Parameter(name) => match report.params.get(name) {
                Some(_) if report.by.is_some() => {
                    Err(Error::input("a count by a number needs the b-file of a triangle"))
                }
                Some(&index) => Ok((term_count > 0).then_some(index..=index)),
                None => Err(Error::input(format!("{} has no parameter `{name}`", report.model))),
            },
            Indexing::Triangle { next_index, has_gap, has_lost_terms, .. } => {
                *has_gap |= term_count == 0;
                if *has_gap {
                    *has_lost_terms |= term_count > 0;
                    return Ok(None);
                }
                let first = *next_index;
                *next_index = first.checked_add(term_count as i64).ok_or_else(|| {
                    Error::input(format!("the indices from {first} on overflow 64 bits"))
                })?;
                Ok(Some(first..=*next_index - 1))
            }
        }
    }

    /// A triangle's indices are known only if it is computed from its first row.
    fn check_first_index(&self, document: &Document) -> Result<()> {
        match (&self.indexing, document.terms.keys().next()) {
            (Indexing::Triangle { first_index, .. }, Some(stored)) if stored != first_index => {
                let path = self.path.display();
                Err(Error::input(format!(
                    "{path} starts at the index {stored}, but this triangle at {first_index}"
                ))
                .help("sweep a triangle from its first row, or give another b-file"))
            }
            _ => Ok(()),
        }
    }

    /// Drops the pending terms that the file already has. Fails if one of them differs.
    fn verify_pending_terms(&mut self, document: &Document) -> Result<()> {
        for (index, value) in &self.pending_terms {
            if let Some(term) = document.terms.get(index)
                && term.value != *value
            {
                let error = Error::input(format!(
                    "{}:{}: the computed a({index}) = {value} contradicts the stored a({index}) = {}",
                    self.path.display(),
                    term.line_index + 1,
                    term.value
                ))
                .help("the file is unchanged; if it holds another sequence, give another b-file");
                self.pending_terms.clear();
                self.contradiction = Some(error.clone());
                return Err(error);
            }
        }
        self.pending_terms.retain(|index, _| !document.terms.contains_key(index));
        Ok(())
    }

    /// Writes each run of consecutive pending terms that is adjacent to a stored term. An empty
    /// file takes the first run.
    fn write_contiguous_terms(&mut self, document: &Document) -> Result<()> {
        let indices: Vec<i64> = self.pending_terms.keys().copied().collect();
        let is_stored = |index: Option<i64>| index.is_some_and(|n| document.terms.contains_key(&n));
        let mut new_terms = BTreeMap::new();
        for run in indices.chunk_by(|index, next| index + 1 == *next) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let starts_file = document.terms.is_empty() && new_terms.is_empty();
            if starts_file || is_stored(first.checked_sub(1)) || is_stored(last.checked_add(1)) {
                new_terms.extend(self.pending_terms.extract_if(first..=last, |_, _| true));
            }
        }
        if new_terms.is_empty() {
            return Ok(());
        }
        files::write(&self.path, document.serialize_with(&new_terms))
    }

    /// The error for terms `first..=last` that are not adjacent to any stored term.
    fn create_gap_error(
        &self,
        document: &Document,
        first: i64,
        last: i64,
        kind: ErrorKind,
    ) -> Error {
        let missing_index = match document.terms.range(..first).next_back() {
            Some((&stored, _)) => stored.saturating_add(1),
            None => {
                let next_stored = document.terms.range(last..).next();
                next_stored.map_or(last, |(&stored, _)| stored).saturating_sub(1)
            }
        };
        let path = self.path.display();
        let parameter = match &self.indexing {
            Indexing::Parameter(name) => name,
            Indexing::Triangle { .. } => "index",
        };
        let message = format!(
            "the term for {parameter}={first} would leave a gap in {path}, \
             which has no term for {parameter}={missing_index}"
        );
        Error::new(kind, message).help("compute the missing terms first, or give another b-file")
    }
}

/// Serializes concurrent updates until the result is dropped, where the system allows it.
/// The file itself cannot carry the lock, because each update replaces it.
fn lock_directory(path: &Path) -> Option<File> {
    let directory = File::open(files::get_parent_directory(&files::follow_symlinks(path))).ok()?;
    let start = Instant::now();
    while matches!(directory.try_lock(), Err(TryLockError::WouldBlock))
        && start.elapsed() < LOCK_TIMEOUT
    {
        std::thread::sleep(LOCK_POLL_INTERVAL);
    }
    Some(directory)
}
