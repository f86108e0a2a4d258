//! Spreads work over the cores.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Enough for a tree at the nesting limit, in a debug build too.
pub const STACK_BYTES: usize = 32 << 20;

/// Asking reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// What `work` gives for each index below `count`, in order. Each thread has its own clone of
/// `state`, which for a database is a snapshot. A panic, or salsa's cancellation, is passed on.
pub fn in_parallel<S: Clone + Send, T: Send>(
    state: &S,
    count: usize,
    work: impl Fn(&S, usize) -> T + Sync,
) -> Vec<T> {
    let threads = if count > 1 { count.min(*CORES) } else { 1 };
    let batch = (count / (threads * 32)).max(1);
    let next = AtomicUsize::new(0);
    let drain = |state: &S| -> Vec<(usize, T)> {
        let starts = std::iter::repeat_with(|| next.fetch_add(batch, Ordering::Relaxed));
        (starts.take_while(|&start| start < count))
            .flat_map(|start| start..count.min(start + batch))
            .map(|index| (index, work(state, index)))
            .collect()
    };
    let mut results = std::thread::scope(|scope| {
        // If no thread can be had, this one does all the work.
        let spawn = |_| {
            let (state, drain) = (state.clone(), &drain);
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || drain(&state))
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = drain(state);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
