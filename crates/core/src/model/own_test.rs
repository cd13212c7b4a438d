//! A test file that could show a fault in one source file.

/// A test file that is named after a source file or imports it. In Go and Rust, any test file of
/// its package.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnTest {
    pub tie: TestTie,
    /// From the project's root.
    pub path: String,
    pub package: TestPackage,
    /// The file whose own test it is.
    pub source: String,
}

/// What makes a test file a source file's own, the closest tie first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestTie {
    /// The file itself holds the tests.
    #[default]
    Itself,
    Name,
    Import,
    /// In Go and Rust: a test mentions something that the file declares, or something that does so
    /// in turn.
    Use,
    /// In Go and Rust: nothing but the package.
    Package,
}

/// What a changed file's own tests have to do with the change itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestRelevance {
    /// A test names a function that changed.
    NamesTheChange,
    Unknown,
    /// No test names what changed in a program's entry file. That is mostly wiring, which no unit
    /// test reaches.
    OnlyBeside,
}

impl OwnTest {
    /// Whether the test is about its source file, and not merely beside it. No other is worth a
    /// block.
    pub fn is_close(&self) -> bool {
        self.tie != TestTie::Package
    }
}

/// The nearest folder above a file that has a manifest of the file's language, or else the
/// project's root.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestPackage {
    pub folder: String,
    /// As the manifest gives it, for `cargo test -p` and `pnpm --filter`. Empty if it gives none.
    pub name: String,
}
