//! The messages between the page and a worker. `page/types.d.ts` mirrors them.
//!
//! The first input line is a [`JobRequest`], and each later one is a [`JobCommand`]. The output is
//! either any number of `progress` lines and a `result`, or the frames of a search. An `error` line
//! ends both.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::Clue;
use crate::format::Format;
use crate::model::{Model, Placement};
use crate::search::Strategy;
use crate::util::error::{Error, Result};

/// By design, no field can name a file or an external command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobRequest {
    pub name: String,
    pub text: String,
    /// The values that replace the model's defaults. They are the user's input, so any JSON value.
    #[serde(default)]
    params: BTreeMap<String, Value>,
    pub query: JobQuery,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobQuery {
    Scene,
    /// The model's text, with the request's parameters as its defaults.
    Source,
    Search(Option<Strategy>),
    Construct,
    /// The image of what `Construct` gives, which may be too large to send in a request.
    ConstructImage,
    Solve,
    Count,
    Crosscheck,
    Check(Placement),
    Complete(Placement),
    Image(Placement),
    Generate {
        seed: u64,
        clues: Vec<Clue>,
    },
    Export {
        format: Format,
        bound: Option<i64>,
    },
}

/// A command from the page to a running job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobCommand {
    /// Send the next batch of steps.
    Steps,
    /// Fast-forward for one batch, or to the next solution if that comes first.
    Next,
    /// Fast-forward for one batch.
    All,
    /// End a solver, which then sends its result.
    Halt,
}

impl JobRequest {
    /// The parameters that `model` declares. The page keeps the others, which an edit removed.
    pub fn select_params(&self, model: &Model) -> Result<BTreeMap<String, i64>> {
        let declared = self.params.iter().filter(|(name, _)| model.clone().set(name, 0).is_ok());
        declared
            .map(|(name, value)| {
                let message =
                    format!("the parameter `{name}` must be a whole number of at most 18 digits");
                Ok((name.clone(), value.as_i64().ok_or_else(|| Error::input(message))?))
            })
            .collect()
    }
}

impl JobQuery {
    /// Whether the page needs the result to respond to an edit or a click, and runs no search for it.
    pub fn is_interactive(&self) -> bool {
        matches!(self, Self::Scene | Self::Source | Self::Check(_) | Self::Image(_))
    }
}

/// A thread-safe writer of JSON lines.
#[derive(Clone)]
pub struct MessageWriter(Arc<Mutex<dyn Write + Send>>);

impl MessageWriter {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(output)))
    }

    pub fn send(&self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message).expect("messages are plain data") + "\n";
        let mut output = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        output
            .write_all(line.as_bytes())
            .and_then(|()| output.flush())
            .map_err(|_| Error::stopped())
    }

    /// Sends `error`, with its range in UTF-16 code units if it is located in `text`.
    pub fn send_error(&self, error: &Error, text: &str) -> Result<()> {
        let mut message = error.message().to_string();
        let mut utf16_range = None;
        match error.span() {
            Some(span) if span.source.text == text => {
                let [start, end] = [span.range.start, span.range.end].map(|end| &text[..end]);
                message = format!("line {}: {message}", start.matches('\n').count() + 1);
                utf16_range = Some([start, end].map(|prefix| prefix.encode_utf16().count()));
            }
            Some(span) if !span.text().is_empty() => message += &format!(", at `{}`", span.text()),
            _ => {}
        }
        // A hint that names a command-line option is of no use on the page.
        if let Some(help) = error.get_help().filter(|help| !help.contains("--")) {
            message += &format!(" ({help})");
        }
        self.send(&json!({ "error": { "message": message, "range": utf16_range } }))
    }
}
