//! A set of small integers with constant-time insertion, removal and random access.

const ABSENT: u32 = u32::MAX;

pub struct SparseSet {
    members: Vec<u32>,
    /// For each integer, its index in `members`.
    indices: Vec<u32>,
}

impl SparseSet {
    /// An empty set of integers below `capacity`.
    pub fn new(capacity: usize) -> Self {
        Self { members: Vec::new(), indices: vec![ABSENT; capacity] }
    }

    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.members
    }

    #[inline]
    pub fn set_membership(&mut self, value: u32, is_member: bool) {
        let index = self.indices[value as usize];
        if is_member && index == ABSENT {
            self.indices[value as usize] = self.members.len() as u32;
            self.members.push(value);
        } else if !is_member && index != ABSENT {
            self.members.swap_remove(index as usize);
            if let Some(&moved) = self.members.get(index as usize) {
                self.indices[moved as usize] = index;
            }
            self.indices[value as usize] = ABSENT;
        }
    }
}
