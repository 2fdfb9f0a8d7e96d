//! The encoding of a tour's state: a mate array and other bit fields in a few words.
//!
//! Each frontier square has a slot with two parts. If the square is an end of a path fragment, the
//! low part is its mate: the slot of the fragment's other end, or [`TERMINAL`]. Otherwise the low
//! part is 0 or 1, which without rules means the degree 0 or 2. The high part tells further classes
//! of the square apart.

/// The low part of a slot.
pub type Mate = u64;

/// The other end of the fragment is an endpoint of the tour.
pub const TERMINAL: Mate = 2;
/// The slots are numbered from this value upward.
pub const FIRST_SLOT: Mate = 3;
pub const MAX_SLOT_COUNT: usize = 64 - FIRST_SLOT as usize;
pub const MAX_WORD_COUNT: usize = 8;

/// The flags are a bit for each endpoint that has been placed, and this one for a finished tour.
pub const COMPLETE: u64 = 4;
pub const FLAG_BITS: u32 = 3;

/// The number of classes that share one value of the high part.
const CLASSES_PER_VALUE: usize = TERMINAL as usize + 1;

/// A set of bits of a state.
pub type BitMask = [u64; MAX_WORD_COUNT];

/// Replaces each word of `state` by a function of its index and its value.
#[inline(always)]
pub fn update_words<const WORDS: usize>(
    state: &mut [u64; WORDS],
    update: impl Fn(usize, u64) -> u64,
) {
    for (index, word) in state.iter_mut().enumerate() {
        *word = update(index, *word);
    }
}

#[inline(always)]
pub fn has_all_bits<const WORDS: usize>(state: &[u64; WORDS], mask: &BitMask) -> bool {
    let mut missing_bits = 0;
    for index in 0..WORDS {
        missing_bits |= mask[index] & !state[index];
    }
    missing_bits == 0
}

/// The number of the class with this index among those that are ends of a fragment.
pub fn get_end_class(index: usize) -> usize {
    CLASSES_PER_VALUE * index + TERMINAL as usize
}

/// The number of the class with this index among those that are not ends.
pub fn get_other_class(index: usize) -> usize {
    CLASSES_PER_VALUE * (index / 2) + index % 2
}

pub fn is_end_class(class: usize) -> bool {
    class % CLASSES_PER_VALUE == TERMINAL as usize
}

/// The number of bits that distinguish `value_count` values.
pub fn count_bits(value_count: usize) -> u32 {
    value_count.next_power_of_two().ilog2()
}

/// A range of bits within one word. The default has no bits, and reads as 0.
#[derive(Clone, Copy, Default)]
pub struct Field {
    word: u8,
    shift: u8,
    mask: u32,
}

impl Field {
    pub fn new(offset: u32, width: u32) -> Self {
        Self { word: (offset / 64) as u8, shift: (offset % 64) as u8, mask: (1 << width) - 1 }
    }

    #[inline(always)]
    pub fn read<const WORDS: usize>(self, state: &[u64; WORDS]) -> u64 {
        state[usize::from(self.word).min(WORDS - 1)] >> self.shift & u64::from(self.mask)
    }

    /// Flips the bits of `value`. Every word is written, which keeps the state in registers.
    #[inline(always)]
    pub fn flip<const WORDS: usize>(self, state: &mut [u64; WORDS], value: u64) {
        update_words(state, |index, word| {
            let is_selected = WORDS == 1 || index == usize::from(self.word);
            word ^ if is_selected { value << self.shift } else { 0 }
        });
    }

    #[inline(always)]
    pub fn write<const WORDS: usize>(self, state: &mut [u64; WORDS], value: u64) {
        self.flip(state, self.read(state) ^ value);
    }
}

/// The division of every slot into its two parts.
#[derive(Clone, Copy)]
pub struct SlotFormat {
    pub mate_bits: u32,
    pub class_bits: u32,
}

impl SlotFormat {
    pub fn new(slot_count: usize, max_class: usize) -> Self {
        let mate_bits = count_bits(FIRST_SLOT as usize + slot_count);
        Self { mate_bits, class_bits: count_bits(max_class / CLASSES_PER_VALUE + 1) }
    }

    #[inline(always)]
    pub fn get_mate(self, value: u64) -> Mate {
        value & ((1 << self.mate_bits) - 1)
    }

    #[inline(always)]
    pub fn get_class(self, value: u64) -> usize {
        CLASSES_PER_VALUE * (value >> self.mate_bits) as usize
            + self.get_mate(value).min(TERMINAL) as usize
    }

    /// The value of a slot in `class`, with 0 in place of a mate.
    pub fn encode_class(self, class: usize) -> u64 {
        let (high, low) = (class / CLASSES_PER_VALUE, class % CLASSES_PER_VALUE);
        (high as u64) << self.mate_bits | if is_end_class(class) { 0 } else { low as u64 }
    }
}
