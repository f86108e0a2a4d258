//! Spreads work over the cores.

use std::panic::resume_unwind;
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
    if count < 2 || *CORES < 2 {
        return (0..count).map(|index| work(state, index)).collect();
    }
    let threads = count.min(*CORES);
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
        let spawn = |_| {
            let (state, drain) = (state.clone(), &drain);
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || drain(&state))
                .ok()
        };
        // This thread only waits. Were it to work too, Linux might queue a new one behind it for
        // milliseconds while another core is idle.
        let workers: Vec<_> = (0..threads).filter_map(spawn).collect();
        let done =
            workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
        done.flatten().collect::<Vec<_>>()
    });
    // All is left if no thread could be had.
    results.extend(drain(state));
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// What `work` gives for each item, in order. A thread takes `batch` items at a time.
pub fn map_in_parallel<I: Sync, T: Send>(
    items: &[I],
    batch: usize,
    work: impl Fn(&I) -> T + Sync,
) -> impl Iterator<Item = T> {
    let batches: Vec<&[I]> = items.chunks(batch).collect();
    let each = |(): &(), index: usize| batches[index].iter().map(&work).collect::<Vec<T>>();
    in_parallel(&(), batches.len(), each).into_iter().flatten()
}
