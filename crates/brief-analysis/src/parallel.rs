//! Spreads work over the cores, each with its own snapshot of the database.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use brief_db::Database;

/// Enough for a tree at the nesting limit, in a debug build too.
pub const STACK_BYTES: usize = 32 << 20;

/// Asking reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Calls `work` with each index below `count`. A panic, or salsa's cancellation, is passed on.
pub(crate) fn for_each_index(db: &Database, count: usize, work: impl Fn(&Database, usize) + Sync) {
    let threads = if count > 1 { count.min(*CORES) } else { 1 };
    let batch = (count / (threads * 32)).max(1);
    let next = AtomicUsize::new(0);
    let drain = |db: &Database| {
        loop {
            let start = next.fetch_add(batch, Ordering::Relaxed);
            if start >= count {
                break;
            }
            (start..count.min(start + batch)).for_each(|index| work(db, index));
        }
    };
    std::thread::scope(|scope| {
        // If no thread can be had, this one does all the work.
        let spawn = |_| {
            let (db, drain) = (db.clone(), &drain);
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || drain(&db))
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        drain(db);
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}
