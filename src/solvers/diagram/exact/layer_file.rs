//! Keeps the last finished layer of a count in a file.
//!
//! The file is a sequence of records, each preceded by its length: a JSON [`Header`], then a
//! descriptor and the words of each chunk, and last the SHA-256 digest of all of these.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::time::{Duration, Instant};

use bytemuck::{cast_slice, pod_collect_to_vec};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::format::Format;
use super::kernel::Kernel;
use super::layer::{Chunk, Layer, LayerSize, Partition};
use super::planning::MAX_BUCKET_COUNT;
use crate::search::{LayerFile, SearchContext, hash_json};
use crate::util::cancellation::Work;
use crate::util::error::Result;
use crate::util::files::{create_io_error, write_atomically};
use crate::util::memory;

/// The time between two writes is at least this, and at least [`WRITE_TIME_FACTOR`] times the
/// duration of the last write.
const MIN_WRITE_INTERVAL: Duration = Duration::from_millis(100);
const WRITE_TIME_FACTOR: u32 = 4;
/// A longer record means that the file is damaged.
const MAX_RECORD_BYTES: u64 = 1 << 28;

#[derive(Serialize, Deserialize)]
struct Header {
    fingerprint: String,
    step: usize,
    partition: Partition,
    size: LayerSize,
    chunk_count: usize,
    split_hashes: Vec<String>,
}

pub struct LayerCheckpoint<'a> {
    file: &'a LayerFile,
    /// Identifies the count, the automaton and the byte order.
    fingerprint: String,
    base_format: Format,
    next_write_time: Instant,
}

impl<'a> LayerCheckpoint<'a> {
    pub fn new(file: &'a LayerFile, kernel: &dyn Kernel, base_format: Format) -> Self {
        let identity = (&file.key, 1u16.to_ne_bytes(), kernel.get_step_count(), trace_path(kernel));
        let next_write_time = Instant::now() + MIN_WRITE_INTERVAL;
        Self { file, fingerprint: hash_json(&identity), base_format, next_write_time }
    }

    pub fn write_layer_if_due(&mut self, layer: &Layer, context: &SearchContext) -> Result<()> {
        let start_time = Instant::now();
        if start_time < self.next_write_time {
            return Ok(());
        }
        write_atomically(&self.file.path, |writer| self.write_layer(layer, writer, context))?;
        self.next_write_time =
            Instant::now() + MIN_WRITE_INTERVAL.max(WRITE_TIME_FACTOR * start_time.elapsed());
        Ok(())
    }

    fn write_layer(
        &self,
        layer: &Layer,
        writer: &mut dyn Write,
        context: &SearchContext,
    ) -> Result<()> {
        let header = Header {
            fingerprint: self.fingerprint.clone(),
            step: layer.step,
            partition: layer.partition.clone(),
            size: layer.size.clone(),
            chunk_count: layer.buckets.iter().map(Vec::len).sum(),
            split_hashes: context.counters.get_split_hashes(),
        };
        let mut write_record = |bytes: &[u8], digest: &mut Sha256| {
            digest.update(bytes);
            let length = (bytes.len() as u64).to_le_bytes();
            let result = writer.write_all(&length).and_then(|()| writer.write_all(bytes));
            result.map_err(|error| create_io_error("write", &self.file.path, error))
        };
        let mut digest = Sha256::new();
        write_record(&serde_json::to_vec(&header).expect("the header is plain data"), &mut digest)?;
        for (bucket, chunks) in layer.buckets.iter().enumerate() {
            for Chunk { format, words } in chunks {
                let descriptor = [bucket, format.coefficient_count, format.limb_count];
                write_record(cast_slice(&descriptor), &mut digest)?;
                write_record(cast_slice(words), &mut digest)?;
                context.stop.poll(size_of_val(&words[..]) as Work)?;
            }
        }
        write_record(&digest.clone().finalize(), &mut digest)
    }

    /// Returns the stored layer and records its split, unless the file is missing, damaged or of
    /// another count.
    pub fn read_layer(&self, context: &SearchContext) -> Result<Option<Layer>> {
        let Ok(file) = File::open(&self.file.path) else { return Ok(None) };
        let byte_count = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        let mut reader = RecordReader { file: BufReader::new(file), digest: Sha256::new() };
        let Some(header) = self.read_header(&mut reader) else { return Ok(None) };
        memory::check_available(byte_count)?;
        let Header { step, partition, size, chunk_count, split_hashes, .. } = header;
        let mut buckets: Vec<Vec<Chunk>> =
            (0..partition.bucket_count).map(|_| Vec::new()).collect();
        for _ in 0..chunk_count {
            let Some(word_count) = self.read_chunk(&mut reader, &mut buckets) else {
                return Ok(None);
            };
            context.stop.poll((word_count * size_of::<u64>()) as Work)?;
        }
        let expected_digest = reader.digest.clone().finalize().to_vec();
        if reader.read_record() != Some(expected_digest) {
            return Ok(None);
        }
        for hash in split_hashes {
            context.counters.record_split(hash);
        }
        Ok(Some(Layer { step, partition, size, buckets }))
    }

    fn read_header(&self, reader: &mut RecordReader) -> Option<Header> {
        let header: Header = serde_json::from_slice(&reader.read_record()?).ok()?;
        let is_valid = header.fingerprint == self.fingerprint
            && header.partition.bucket_count <= MAX_BUCKET_COUNT;
        is_valid.then_some(header)
    }

    /// Appends the next chunk to its bucket, and returns its number of words.
    fn read_chunk(&self, reader: &mut RecordReader, buckets: &mut [Vec<Chunk>]) -> Option<usize> {
        let descriptor: Vec<usize> = pod_collect_to_vec(&reader.read_record()?);
        let [bucket, coefficient_count, limb_count] = descriptor[..] else { return None };
        let format = Format { coefficient_count, limb_count, ..self.base_format };
        let words = pod_collect_to_vec(&reader.read_record()?);
        Some(buckets.get_mut(bucket)?.push_mut(Chunk { format, words }).words.len())
    }
}

struct RecordReader {
    file: BufReader<File>,
    /// The digest of the records so far.
    digest: Sha256,
}

impl RecordReader {
    fn read_record(&mut self) -> Option<Vec<u8>> {
        let mut length = [0; 8];
        self.file.read_exact(&mut length).ok()?;
        let length =
            Some(u64::from_le_bytes(length)).filter(|&length| length <= MAX_RECORD_BYTES)?;
        let mut bytes = vec![0; length as usize];
        self.file.read_exact(&mut bytes).ok()?;
        self.digest.update(&bytes);
        Some(bytes)
    }
}

/// Returns the states along one path, which distinguish the encodings of different automata.
fn trace_path(kernel: &dyn Kernel) -> Vec<Vec<u64>> {
    let mut states = vec![vec![0; kernel.get_state_length()]];
    for step in 0..kernel.get_step_count() {
        let mut successor = None;
        kernel.for_each_transition(step, &states[step], &mut |transition| {
            successor = Some(transition.target.to_vec());
        });
        let Some(successor) = successor else { break };
        states.push(successor);
    }
    states
}
