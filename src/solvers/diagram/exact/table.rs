//! A hash table with linear probing, which merges the nodes of one bucket.

use super::format::{Degrees, Format, Node};
use crate::solvers::diagram::automaton::hash_words;

const EMPTY_SLOT: u32 = u32::MAX;

/// Every call between two resets must pass the same format.
#[derive(Default)]
pub struct NodeTable {
    /// The nodes, in the order of their first insertion.
    pub words: Vec<u64>,
    /// Offsets in `words`. At most half of them are in use, and their number is a power of two.
    slots: Vec<u32>,
    node_count: usize,
}

impl NodeTable {
    /// Empties the table, and makes room for `capacity` nodes.
    pub fn reset(&mut self, capacity: usize) {
        self.words.clear();
        self.node_count = 0;
        self.clear_slots((2 * capacity).next_power_of_two());
    }

    fn clear_slots(&mut self, slot_count: usize) {
        self.slots.clear();
        self.slots.resize(slot_count, EMPTY_SLOT);
    }

    pub fn node_count(&self) -> usize {
        self.node_count
    }

    #[inline(always)]
    pub fn insert(&mut self, format: Format, node: Node) {
        let slot = self.find_slot(format, node);
        let offset = self.slots[slot];
        if offset != EMPTY_SLOT {
            format.add_node(node, &mut self.words[offset as usize..]);
            return;
        }
        self.slots[slot] = u32::try_from(self.words.len()).expect("a bucket is below 32 GiB");
        format.append_node(node, &mut self.words);
        self.node_count += 1;
        if 2 * self.node_count > self.slots.len() {
            self.grow(format);
        }
    }

    /// Returns the slot of the key of `node`, or the empty slot in which it belongs.
    #[inline(always)]
    fn find_slot(&self, format: Format, node: Node) -> usize {
        let (is_sparse, mask) = (format.degrees == Degrees::Sparse, self.slots.len() - 1);
        let mut hash = hash_words(node.state);
        if is_sparse {
            hash = hash_words(&[hash, node.degree as u64]);
        }
        let mut slot = (hash >> 16) as usize & mask;
        while self.slots[slot] != EMPTY_SLOT {
            let other = format.read_node(&self.words[self.slots[slot] as usize..]);
            if other.state == node.state && (!is_sparse || other.degree == node.degree) {
                break;
            }
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self, format: Format) {
        self.clear_slots(4 * self.slots.len());
        for offset in (0..self.words.len()).step_by(format.node_length()) {
            let slot = self.find_slot(format, format.read_node(&self.words[offset..]));
            self.slots[slot] = offset as u32;
        }
    }

    /// Keeps the nodes whose states satisfy `predicate`. A reset must precede the next insertion.
    pub fn retain(&mut self, format: Format, mut predicate: impl FnMut(&[u64]) -> bool) {
        let length = format.node_length();
        self.node_count = 0;
        for offset in (0..self.words.len()).step_by(length) {
            if predicate(format.read_node(&self.words[offset..]).state) {
                self.words.copy_within(offset..offset + length, self.node_count * length);
                self.node_count += 1;
            }
        }
        self.words.truncate(self.node_count * length);
    }
}
