//! The symmetries of a puzzle, and canonical forms of its solutions.

mod canonical;
mod detection;
mod element;
mod mapping;
mod restriction;
#[cfg(test)]
mod restriction_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod wording_tests;

pub use canonical::{
    find_smaller_image, get_canonical_image, get_orbit_size, get_stabilizer, is_orbit_minimum,
};
pub use detection::{Symmetries, preserves_geometry};
pub use element::GroupElement;
pub use restriction::{Restrictor, restrict_to_fixed};
