//! Which subsolvers work on a query, and how they share the threads.

mod scheduler;
mod selection;
mod shares;
mod supervisor;
#[cfg(test)]
mod tests;
mod workers;

pub use scheduler::Scheduler;
pub use selection::{find_specialized_engines, select_candidates, suggest_alternative};
pub use supervisor::Portfolio;
pub use workers::{Conclusion, PortfolioEvent};
