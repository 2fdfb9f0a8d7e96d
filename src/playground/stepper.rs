//! Advances a backtracking search on command, and emits frames for the page.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::protocol::JobCommand;
use crate::api::{Step, Trace};
use crate::board::Square;
use crate::model::{Placement, Puzzle};
use crate::search::Options;
use crate::symmetry::get_canonical_image;
use crate::util::error::Result;

/// The number of frames per [`JobCommand::Steps`].
const BATCH_SIZE: usize = 512;
/// The number of steps between clock reads.
const CLOCK_CHECK_INTERVAL: usize = 256;
/// A fast-forward batch ends after this time, or after solutions with this many squares. The page
/// requests each batch when it has shown the last, so no backlog builds up that would delay Stop.
const MAX_BATCH_DURATION: Duration = Duration::from_millis(50);
const MAX_BATCH_SQUARES: usize = 20_000;

#[derive(Serialize)]
pub struct Frame {
    moves: u64,
    #[serde(flatten)]
    pub event: FrameEvent,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum FrameEvent {
    Place {
        square: Square,
        kind: usize,
    },
    Conflict {
        square: Square,
        with: Vec<Square>,
    },
    Remove {
        square: Square,
    },
    /// `distinct` is set on the first solution of each symmetry class.
    Solution {
        placement: Placement,
        distinct: bool,
        objective: Option<i64>,
    },
    /// The board, after steps that were not sent.
    Snapshot {
        placement: Placement,
    },
    /// The current command has completed.
    Pause,
    End,
}

pub struct Stepper<'a> {
    puzzle: &'a Puzzle,
    kind_names: Vec<String>,
    trace: Trace,
    /// The hash of the canonical image of each solution so far.
    class_hashes: HashSet<u64>,
}

impl<'a> Stepper<'a> {
    pub fn new(puzzle: &'a Puzzle, options: &Options) -> Result<Self> {
        let trace = puzzle.trace(options)?;
        Ok(Self { puzzle, kind_names: puzzle.kind_names(), trace, class_hashes: HashSet::new() })
    }

    pub fn step(&mut self) -> Result<Frame> {
        let event = match self.trace.next().transpose()? {
            None => FrameEvent::End,
            Some(Step::Place { square, piece }) => {
                let kind = self.kind_names.iter().position(|name| Some(name) == piece.as_ref());
                let kind = kind.unwrap_or(0);
                FrameEvent::Place { square, kind }
            }
            Some(Step::Conflict { square, with }) => FrameEvent::Conflict { square, with },
            Some(Step::Remove { square }) => FrameEvent::Remove { square },
            Some(Step::Solution { solution }) => {
                let placement = self.puzzle.to_placement(&solution)?;
                // With an objective, each solution improves on the last, so all are distinct.
                let distinct = self.puzzle.has_objective() || self.insert_class(&placement);
                let objective = match self.puzzle.has_objective() {
                    true => self.puzzle.check_placement(&placement)?.objective,
                    false => None,
                };
                FrameEvent::Solution { placement, distinct, objective }
            }
        };
        Ok(self.make_frame(event))
    }

    /// Executes commands until the search ends or is halted.
    pub fn run_commands(
        mut self,
        commands: &Receiver<JobCommand>,
        send: &impl Fn(&Frame) -> Result<()>,
    ) -> Result<()> {
        for command in commands {
            let has_more_steps = match command {
                JobCommand::Steps => self.send_batch(send)?,
                JobCommand::Next | JobCommand::All => self.fast_forward(command, send)?,
                JobCommand::Halt => break,
            };
            if !has_more_steps {
                return send(&self.make_frame(FrameEvent::End));
            }
            send(&self.make_frame(FrameEvent::Pause))?;
        }
        Ok(())
    }

    /// Sends a batch of steps. Returns false at the end of the search.
    fn send_batch(&mut self, send: &impl Fn(&Frame) -> Result<()>) -> Result<bool> {
        for _ in 0..BATCH_SIZE {
            match self.step()? {
                Frame { event: FrameEvent::End, .. } => return Ok(false),
                frame => send(&frame)?,
            }
        }
        Ok(true)
    }

    /// Sends only the solutions of one batch, and then a snapshot. Returns false at the end of the
    /// search.
    fn fast_forward(
        &mut self,
        command: JobCommand,
        send: &impl Fn(&Frame) -> Result<()>,
    ) -> Result<bool> {
        let (start_time, mut square_count) = (Instant::now(), 0);
        while start_time.elapsed() < MAX_BATCH_DURATION && square_count < MAX_BATCH_SQUARES {
            if !self.trace.skip_ahead(CLOCK_CHECK_INTERVAL)? {
                continue;
            }
            let frame = self.step()?;
            let FrameEvent::Solution { placement, .. } = &frame.event else { return Ok(false) };
            square_count += placement.iter().map(Vec::len).sum::<usize>();
            send(&frame)?;
            if command == JobCommand::Next {
                break;
            }
        }
        send(&self.take_snapshot()).map(|()| true)
    }

    /// Records the symmetry class of `placement`, and returns whether it is new.
    fn insert_class(&mut self, placement: &Placement) -> bool {
        let canonical = get_canonical_image(self.puzzle, placement);
        let hash = self.class_hashes.hasher().hash_one(canonical);
        self.class_hashes.insert(hash)
    }

    fn take_snapshot(&self) -> Frame {
        let mut placement = vec![Vec::new(); self.puzzle.kind_count()];
        for &(square, kind) in self.trace.get_placed_pieces().iter() {
            placement[kind].push(square);
        }
        self.make_frame(FrameEvent::Snapshot { placement })
    }

    fn make_frame(&self, event: FrameEvent) -> Frame {
        Frame { moves: self.trace.moves(), event }
    }
}
