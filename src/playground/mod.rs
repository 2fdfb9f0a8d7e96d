//! The playground: watch, play and pose in a browser. `docs/playground.md` is the manual.
//!
//! The [`Server`] serves the page and has no puzzle logic. Each query from the page is a job: a
//! child process that runs [`work`], and whose JSON lines are streamed back as the response.
//! The page only renders them. [`save_replay`] writes the page's player to a standalone file.

mod assets;
mod completion;
mod givens;
mod http;
mod jobs;
mod partial_check;
mod protocol;
mod replay;
mod reporter;
mod scene;
mod server;
mod source;
mod stepper;
mod worker;

pub use jobs::Workers;
pub use replay::save_replay;
pub use server::Server;
pub use worker::work;
