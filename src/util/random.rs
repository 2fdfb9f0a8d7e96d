//! Random integers of any size.

use fastrand::Rng;
use num_bigint::BigUint;

/// A uniform integer below `bound`, which must be positive.
pub fn draw_below(bound: &BigUint, rng: &mut Rng) -> BigUint {
    let mut bytes = vec![0; bound.bits().div_ceil(8) as usize];
    loop {
        rng.fill(&mut bytes);
        let number = BigUint::from_bytes_le(&bytes) >> (8 * bytes.len() as u64 - bound.bits());
        if number < *bound {
            return number;
        }
    }
}
