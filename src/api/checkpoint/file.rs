//! The checkpoint file: its format, its checksum, and updates under a lock.
//!
//! Version 2 adds `checksum`, and for each instance `proof`, `finished` and `counts`. A file of version 1 reads as if no
//! instance had a `proof`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::count::StoredCount;
use crate::model::{ModelSnapshot, Solution};
use crate::search::{FinishedIndices, hash_json};
use crate::util::error::{Error, Result, Span};
use crate::util::{files, limits};

const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct CheckpointFile {
    queenside_checkpoint: u32,
    /// The lines of the model's file and of its bases.
    sources: Vec<Vec<String>>,
    rules: Vec<String>,
    instances: Vec<Entry>,
    /// The hash of the three fields above.
    checksum: Option<String>,
}

/// The state of one instance. `objective` and `bound` are in the model's own sense.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub params: BTreeMap<String, i64>,
    pub objective: Option<i64>,
    pub bound: i64,
    pub best: Option<Solution>,
    pub proof: Option<Provenance>,
    /// The subproblems that hold nothing better than `best`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub finished: FinishedIndices,
    /// Each count by a key of its query, its shard and the version of the program.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub counts: BTreeMap<String, StoredCount>,
}

/// Who proved a bound.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// `None` for the trivial bound, and for a bound from a file of version 1.
    pub engine: Option<String>,
    /// The version of the program. `None` for a bound from a file of version 1.
    pub version: Option<String>,
    /// The latest other version whose search failed to refute the bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audited_by: Option<String>,
}

impl CheckpointFile {
    fn compute_checksum(&self) -> String {
        hash_json(&(&self.sources, &self.rules, &self.instances))
    }
}

pub fn create_refusal(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("{} {cause}", path.display()))
        .help("give another file; this one is left as it is")
}

/// Lets `update` change the entries, and writes them back atomically if it did. Other processes are
/// locked out meanwhile, so that none loses its results.
pub fn update_entries<T>(
    path: &Path,
    model: &ModelSnapshot,
    mut update: impl FnMut(&mut Vec<Entry>) -> Result<T>,
) -> Result<T> {
    let write_error = |error| files::create_io_error("write", path, error);
    if path.symlink_metadata().is_err() {
        let mut entries = Vec::new();
        let value = update(&mut entries)?;
        match create_exclusively(path, &serialize(model, entries)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => return result.map(|()| value).map_err(write_error),
        }
    }
    let locked_file = open_locked(path).map_err(write_error)?;
    let stored_entries = read_entries(&locked_file, path, model)?;
    let mut entries = stored_entries.clone();
    let value = update(&mut entries)?;
    if entries != stored_entries {
        files::write(path, serialize(model, entries))?;
    }
    Ok(value)
}

fn serialize(model: &ModelSnapshot, instances: Vec<Entry>) -> String {
    let mut file = CheckpointFile {
        queenside_checkpoint: FORMAT_VERSION,
        sources: model.sources.clone(),
        rules: model.rules.clone(),
        instances,
        checksum: None,
    };
    file.checksum = Some(file.compute_checksum());
    serde_json::to_string(&file).expect("a checkpoint is plain data") + "\n"
}

/// Creates a complete file, unless another process has just created it.
fn create_exclusively(path: &Path, text: &str) -> io::Result<()> {
    let directory = std::path::absolute(path)?.parent().map(Path::to_path_buf).unwrap_or_default();
    let mut temp_file = tempfile::Builder::new()
        .prefix(".queenside-")
        .make_in(directory, |path| File::create_new(path))?;
    temp_file.write_all(text.as_bytes())?;
    temp_file.persist_noclobber(path).map(drop).map_err(|error| error.error)
}

fn open_locked(path: &Path) -> io::Result<File> {
    loop {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        // The previous holder of the lock may have renamed a new file into place.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            if file.metadata()?.ino() != path.metadata()?.ino() {
                continue;
            }
        }
        return Ok(file);
    }
}

fn read_entries(locked_file: &File, path: &Path, model: &ModelSnapshot) -> Result<Vec<Entry>> {
    let byte_count = locked_file.metadata().map_or(0, |metadata| metadata.len());
    if byte_count == 0 {
        return Ok(Vec::new());
    }
    files::check_size(&path.display().to_string(), byte_count, limits::SOLUTION_BYTES)?;
    let malformed = |error: &dyn std::fmt::Display| {
        create_refusal(path, format_args!("is not a checkpoint: {error}"))
    };
    let text =
        io::read_to_string(locked_file.take(byte_count)).map_err(|error| malformed(&error))?;
    let file: CheckpointFile = serde_json::from_str(Span::from_text("", &text).text())
        .map_err(|error| malformed(&error))?;
    let is_intact = match file.queenside_checkpoint {
        1 => {
            file.checksum.is_none()
                && file.instances.iter().all(|entry| {
                    entry.proof.is_none() && entry.finished.is_empty() && entry.counts.is_empty()
                })
        }
        FORMAT_VERSION => file.checksum == Some(file.compute_checksum()),
        _ => return Err(create_refusal(path, "was written by a newer queenside")),
    };
    if !is_intact {
        return Err(create_refusal(path, "is damaged or was edited: its checksum does not match"));
    }
    let stored_model = ModelSnapshot { sources: file.sources, rules: file.rules, ..model.clone() };
    if stored_model != *model && stored_model.semantic_key().ok() != Some(model.semantic_key()?) {
        return Err(create_refusal(path, "is a checkpoint of another model, or of other rules"));
    }
    Ok(file.instances)
}
