//! Sets of step numbers, as bit sets.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of the step numbers `1..=64 * W`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepSet<const W: usize>([u64; W]);

impl<const W: usize> StepSet<W> {
    pub const EMPTY: Self = Self([0; W]);
    pub const ODD: Self = Self([u64::MAX / 3; W]);

    pub fn single(step: i64) -> Self {
        let (mut words, index) = ([0; W], step as usize - 1);
        words[index / 64] = 1 << (index % 64);
        Self(words)
    }

    /// The steps up to `max`, which may be any integer.
    pub fn up_to(max: i64) -> Self {
        Self(std::array::from_fn(|index| match max.saturating_sub(64 * index as i64) {
            ..=0 => 0,
            count @ 1..64 => (1 << count) - 1,
            64.. => u64::MAX,
        }))
    }

    pub fn contains(self, step: i64) -> bool {
        let index = step as usize - 1;
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn min(self) -> Option<i64> {
        let index = self.0.iter().position(|&word| word != 0)?;
        Some(64 * index as i64 + i64::from(self.0[index].trailing_zeros()) + 1)
    }

    pub fn max(self) -> Option<i64> {
        let index = self.0.iter().rposition(|&word| word != 0)?;
        Some(64 * index as i64 + i64::from(self.0[index].bit_width()))
    }

    /// The members in ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = i64> {
        std::iter::from_fn(move || {
            let step = self.min()?;
            let word = &mut self.0[(step as usize - 1) / 64];
            *word &= *word - 1;
            Some(step)
        })
    }

    /// Adds 1 to each member.
    pub fn increment(self) -> Self {
        let get_carry = |index: usize| if index == 0 { 0 } else { self.0[index - 1] >> 63 };
        Self(std::array::from_fn(|index| self.0[index] << 1 | get_carry(index)))
    }

    /// Subtracts 1 from each member.
    pub fn decrement(self) -> Self {
        let get_borrow = |index: usize| self.0.get(index + 1).map_or(0, |word| word << 63);
        Self(std::array::from_fn(|index| self.0[index] >> 1 | get_borrow(index)))
    }
}

impl<const W: usize> FromIterator<i64> for StepSet<W> {
    fn from_iter<I: IntoIterator<Item = i64>>(steps: I) -> Self {
        steps.into_iter().map(Self::single).fold(Self::EMPTY, Self::bitor)
    }
}

impl<const W: usize> BitAnd for StepSet<W> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl<const W: usize> BitOr for StepSet<W> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<const W: usize> BitOrAssign for StepSet<W> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const W: usize> Sub for StepSet<W> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }
}
