//! How long work tells of itself.

/// Told of the work as it goes, from any thread.
pub trait Progress: Sync {
    /// A stage begins, of so many steps; 0 if they cannot be counted.
    fn stage(&self, name: &str, steps: usize);
    fn step(&self);
}

/// For work that nobody watches.
impl Progress for () {
    fn stage(&self, _: &str, _: usize) {}
    fn step(&self) {}
}
