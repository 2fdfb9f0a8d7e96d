//! The best assignment of a run.

use super::state::State;

#[derive(Clone)]
pub struct BestAssignment {
    pub input_values: Vec<bool>,
    /// `None` until `input_values` is a solution.
    pub objective: Option<i64>,
}

impl BestAssignment {
    /// Keeps the inputs of `state`, which is a solution, if `objective` is an improvement.
    #[inline]
    pub fn record(&mut self, state: &mut State, objective: i64) {
        if Some(objective) > self.objective {
            self.objective = Some(objective);
            self.input_values.copy_from_slice(state.get_input_values());
            state.tick_count += self.input_values.len() as u64 / 64;
        }
    }
}
