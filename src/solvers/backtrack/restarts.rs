//! Searches for one numbered tour. The complete search alternates with short randomized ones, whose
//! lengths follow the sequence of Luby, Sinclair and Zuckerman (1993), under each streamliner in turn.

use std::collections::VecDeque;

use fastrand::Rng;

use super::dfs::{DfsEvent, DfsIterator};
use super::step_tree::StepTree;
use super::streamlining::Streamliner;
use crate::model::Placement;
use crate::search::SearchContext;
use crate::util::error::Result;

/// The number of search events in the shortest run.
const EVENTS_PER_UNIT: u64 = 512;

/// The cost of applying a streamliner, in search events.
const EVENTS_PER_RESTART: u64 = 16;

enum RunResult {
    Solved(Placement),
    Exhausted,
    Suspended,
}

/// A solution of `root`, or `None` if there is none. `event_work` is the cost of one search event.
pub fn find_solution<const W: usize>(
    context: &SearchContext,
    root: &StepTree<W>,
    event_work: u64,
) -> Result<Option<Placement>> {
    let run_search = |dfs: &mut DfsIterator<StepTree<W>>, event_count: u64| -> Result<RunResult> {
        for _ in 0..event_count {
            context.stop.poll(event_work)?;
            match dfs.next() {
                Some(DfsEvent::Solution(placement)) => return Ok(RunResult::Solved(placement)),
                Some(_) => {}
                None => return Ok(RunResult::Exhausted),
            }
        }
        Ok(RunResult::Suspended)
    };
    let mut complete_search = DfsIterator::new(root.clone());
    let mut rng = Rng::with_seed(context.config.seed);
    let mut streamliners = VecDeque::from(Streamliner::list_all(root, &context.puzzle().board));
    for round in 1.. {
        let event_count = EVENTS_PER_UNIT * get_luby_term(round);
        match run_search(&mut complete_search, event_count)? {
            RunResult::Solved(placement) => return Ok(Some(placement)),
            RunResult::Exhausted => break,
            RunResult::Suspended => {}
        }
        while let Some(streamliner) = streamliners.pop_front() {
            context.stop.poll(EVENTS_PER_RESTART * event_work)?;
            let Some(mut tree) = streamliner.restrict_tree(root) else { continue };
            tree.rng = Some(rng.fork());
            match run_search(&mut DfsIterator::new(tree), event_count)? {
                RunResult::Solved(placement) => return Ok(Some(placement)),
                RunResult::Exhausted => continue,
                RunResult::Suspended => streamliners.push_back(streamliner),
            }
            break;
        }
    }
    Ok(None)
}

/// Term `index` of 1, 1, 2, 1, 1, 2, 4, ..., counted from 1.
fn get_luby_term(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}
