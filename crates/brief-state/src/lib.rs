//! What is kept between processes: a task's run and its audit log, and a host's sessions and their journals.
//!
//! All of it is private to the user, and none of it is inside the project.

mod disk;
mod files;
mod folder;
mod host;
mod journal;
mod log;
mod prune;
mod run;
mod session;

pub use disk::make_private_folder;
pub use files::Files;
pub use folder::{ProjectState, chosen_home, home, key, user_settings_file};
pub use host::Host;
pub use journal::{FileTime, Journal};
pub use log::{Attempt, Log, Session, Trace};
pub use prune::{logs_older_than, prune_daily, sessions_older_than};
pub use run::{SharedRun, new_id};
pub use session::{Delivery, LockedSession, SessionFolder, SessionState, Totals};
