//! The modules that one contract sees, and which of them to ask about a name.

use std::sync::Arc;

use brief_db::File;
use ordermap::OrderMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::types::Module;

/// To ask each of so few is quicker than to index them.
const FEW: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Modules {
    all: OrderMap<File, Arc<Module>, FxBuildHasher>,
    /// The places in `all` of those that have a type or a variant of that name.
    by_name: Option<FxHashMap<SmolStr, Vec<usize>>>,
    pub(super) is_any_broken: bool,
}

impl Modules {
    pub(super) fn new(all: impl Iterator<Item = (File, Arc<Module>)>) -> Modules {
        let all: OrderMap<_, _, _> = all.collect();
        let by_name = (all.len() > FEW).then(|| {
            let mut by_name = FxHashMap::<SmolStr, Vec<usize>>::default();
            for (place, module) in all.values().enumerate() {
                let types = module.types.keys().chain(module.undefined_types.keys());
                for name in types.chain(module.variants.keys()) {
                    let places = by_name.entry(name.clone()).or_default();
                    places.extend((places.last() != Some(&place)).then_some(place));
                }
            }
            by_name
        });
        Modules { is_any_broken: all.values().any(|it| it.is_broken), all, by_name }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (File, &Module)> {
        self.all.iter().map(|(file, module)| (*file, &**module))
    }

    pub(super) fn of(&self, file: File) -> Option<(File, &Module)> {
        Some((file, self.all.get(&file)?))
    }

    /// At least those that have a type or a variant called `name`, in order.
    pub(super) fn that_may_have(&self, name: &str) -> impl Iterator<Item = (File, &Module)> {
        let every = if self.by_name.is_none() { 0..self.all.len() } else { 0..0 };
        let listed = self.by_name.as_ref().and_then(|index| index.get(name));
        (every.chain(listed.into_iter().flatten().copied()))
            .filter_map(|place| self.all.get_index(place))
            .map(|(file, module)| (*file, &**module))
    }
}
