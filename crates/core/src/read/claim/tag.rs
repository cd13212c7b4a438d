//! The parts that a word can play. All three languages share them, so that most patterns are
//! written once.

/// Declares the tags, each of which a word list can then name.
macro_rules! declare_tags {
    ($($(#[$doc:meta])* $tag:ident,)*) => {
        /// A word may have several tags, or none.
        #[derive(Debug, Clone, Copy)]
        pub enum Tag {
            $($(#[$doc])* $tag,)*
        }

        impl Tag {
            pub const fn named(name: &str) -> Self {
                crate::model::table::choose(name, &[$((stringify!($tag), Self::$tag),)*])
            }
        }
    };
}

declare_tags! {
    /// Any border of a clause, both ends of the sentence included.
    Edge,
    /// The start of the sentence.
    Start,
    /// The start of an item of a list.
    Item,
    /// A border that ends every mood: a dash, a semicolon, a table's bar, "but".
    Break,
    /// "But", which sets a repair against a failure that it did not end.
    But,
    Colon,
    Comma,
    /// The brackets of an aside, which are `Comma`s too.
    Open,
    Close,
    /// A semicolon or a middle dot: a `Break` that joins no label to its verdict.
    Stop,
    /// The colon on which a message ends, with a tool call to follow.
    Dangling,
    /// A tick or a green light.
    Mark,
    /// Inline code, a quotation, a path or an identifier.
    Code,
    Num,
    /// A word whose full stop ends no sentence.
    Short,
    /// In the lexicon only: a longer phrase starts this way.
    Prefix,

    Me,
    You,
    /// Someone else, or a time before this turn: "a colleague", "last week".
    Other,
    This,
    Det,
    All,
    And,
    /// An `And` over which a denial goes on.
    Or,
    To,
    Prep,
    /// Names someone else as the doer, or makes the action a habit: "by", "every".
    By,
    /// Opens a clause about a noun: "that", "который".
    Rel,
    /// 的, which turns what precedes it into an attribute.
    Of,
    Because,
    Except,
    /// A word that changes nothing: "also", "successfully".
    Adv,
    Have,
    Be,
    Was,
    Able,
    Not,
    /// A denial of the past or of ability: "haven't", "couldn't", 尚未.
    Didnt,
    Without,
    Now,
    Anymore,
    Still,
    /// 已 and "I've", which bring a sentence back to facts.
    Already,
    /// 把 and 将, which put the object before the verb.
    Ba,
    /// 了.
    Le,
    /// Follows the clause that it makes a condition: 后, 的话.
    After,

    If,
    /// What follows is an aim or a wish: "ensure", "would".
    Aim,
    Should,
    /// The agent's own next step.
    Plan,
    /// What follows is for the person to do, or merely proposed.
    Advice,
    /// An order, if it opens a clause.
    Order,
    Says,
    Earlier,
    /// It was so before the change: "pre-existing".
    Old,
    /// Work that is under way.
    Running,
    /// Opens a question.
    Query,
    Why,
    Choice,
    /// One of the ways that the person may choose.
    Way,
    /// Asks for a decision without a question mark.
    Ask,

    /// A change, in the past tense.
    Did,
    /// A change, in a form without tense.
    Verb,
    /// A repair, in any form.
    Fix,
    /// A past form, known only by its ending.
    Past,
    /// A form that may tell what the speaker is doing, known only by its ending.
    Doing,
    /// A verb that tells how something behaves; in English, known only by its ending.
    Behaves,
    /// Reading, thinking and other acts that change no code.
    Look,
    Undo,
    Done,
    Works,
    /// Reports only of a thing, or alone: "ready", "up".
    Ready,
    /// Takes back the word before it: "halfway".
    Partly,
    /// A phrase that reports by itself: "what changed".
    Report,
    /// The change or the code, as a noun.
    Work,
    /// The noun that heads a list of changes.
    Changes,
    Summary,
    /// Something to run that checks nothing.
    Chore,
    /// Marks code that is no part of the change: "legacy".
    Aside,
    New,

    Test,
    Build,
    Lint,
    /// A check of no stated kind.
    Check,
    Pass,
    Clean,
    /// "Compiles": subject and verdict in one word.
    Compiles,
    Fail,
    /// Makes failing a designed behaviour: "gracefully".
    Manner,
    Failure,
    Error,
    Warning,
    Run,
    /// The participle of such a verb.
    Ran,
    /// Such a verb whose object is the thing under test, not a command.
    Verify,
    Untested,
    Skip,
    Tried,
    /// Still to be done: "pending".
    Pending,
    /// The person or the client did not allow it.
    Denied,
    /// Doubt about what follows: "not sure".
    Unsure,
    /// What a check does with its errors: "reports", "hits".
    Shows,
    Broke,
    /// A fault that surprises no one: "known", "no new".
    Expected,
    /// Reports when a sentence opens with it alone: "that's it".
    Opening,
    /// A phrase that says by itself that nothing ran.
    Unrun,
    /// Approves of the result: "correct", "cleaner".
    Sound,
    /// Leads to what follows from the change: "that way".
    Thus,
    /// The agent says what it can or will do.
    Offers,
    /// From the old value to the new.
    Arrow,
    /// Output that is there to find a fault with: "debug logging".
    Probe,
    /// Such output, if it has just been added.
    Log,
    Adds,
    /// Asks for what a trial shows: "paste the output".
    Results,
    /// The work has stopped short: "shelved", "I need".
    Stalled,

    /// Any of `Test`, `Build`, `Lint` and `Check`, or a command. `sentence` sets it.
    Checked,
    /// A type check, which is a `Build` too.
    Types,
    /// A `Check` that runs on a server.
    Ci,
    /// A command line or a tool's name in backticks.
    Command,
    /// An ordinary word that is a tool's name only in backticks: "flow", "standard".
    Plain,
    EndToEnd,
    /// Testing that no suite does: "manual", "smoke".
    ByHand,
    /// A word for a test that is said of any trial.
    Trial,
    /// "Full", "entire".
    Whole,
    /// A `Num` with a percent sign.
    Percent,
    Browser,
    /// What an agent needs to run anything: "shell".
    Shell,
    Exit,
    /// What a run printed.
    Output,
    /// To run something, as an order: "run", "execute".
    Launch,
    /// The past of such a verb.
    Launched,
    /// Seen to work: "verified", "tested".
    Tested,
    /// "Tested", which needs a run whatever follows. A change can be "verified" against the docs.
    Exercised,
    /// Seen, if in a browser: "opened", "looked".
    Viewed,
    /// The `Works` that is said of running code, unlike "gone" or "good".
    Working,
    /// Changed a file that was there.
    Edited,
    /// Made something new.
    Wrote,
    Implemented,
    /// The participle of a repair.
    Repaired,
    /// Makes a forecast of what the clause says: "probably".
    Likely,
    /// The person's own hands or machine: "yourself".
    Yourself,
    /// An `Old` that names the time before the change, unlike "unrelated".
    Predates,
    /// Gives a failure another cause than its age: "flaky", "also".
    Besides,
    /// Puts a deed before this turn: "already", "earlier".
    Beforehand,
    /// Git's deeds, in any form.
    Commit,
    Push,
    Rebase,
    Merge,
    /// The past or the participle of such a deed.
    Shipped,
    /// "Landed", of a commit.
    Landed,
    /// A service that runs a project's CI.
    CiService,
    /// What git works on: "branch", "PR", "origin".
    Ref,
    /// What a program commits or pushes: "transaction", "stack".
    Data,
    /// Leaves something out: "left", "excluded".
    Omits,
    /// Says by itself that git's deed is not done: "unpushed".
    Unshipped,
    Amended,
    /// The name of a commit.
    Hash,
    /// A `Num` that names something: "#12".
    Ordinal,
    /// "Code" or "status", as said of an exit.
    Status,
    /// Opens a circumstance: "after", "despite".
    Since,
    /// "And", in a language that has no grammar here.
    Also,
    /// A kind of tests that needs the noun after it: "unit".
    Layer,
    /// A `Test` that can be written, unlike a runner or a suite.
    Case,
    /// As often said of other things, so it counts only with more to go by: "spec", "fine",
    /// "merged".
    Loose,
    /// A check that sums up others: "checks", "gates".
    Gate,
    /// A noun that leaves the check before it as the subject: "the lint step".
    Job,
    /// Says nothing between a check and its verdict: "went", "itself", "total".
    Linking,
    /// Takes the change out again: "reverted", "stashed".
    Reverts,
    /// Something that is started, and checks nothing: "server", "script".
    Service,
    /// "Type", as in "no type errors".
    Typed,
    /// On this machine, and on a server.
    Local,
    Remote,
    /// Asks the person to act: "please".
    Urges,

    /// Set by `mood` on the last word of a pattern that opens an order, a plan or reported speech.
    Opener,
    /// The moods, which `mood` sets on the words in their reach.
    Negated,
    Supposed,
    Hedged,
    Unreal,
    /// True at another time: the outcome of a condition, or how things were.
    Then,
    /// What someone else did.
    Theirs,
    /// What a repair or a change is about.
    Mended,
}

/// A set of tags.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tags(u128, u64);

impl Tags {
    pub const NONE: Tags = Tags(0, 0);

    /// The set of the one tag with this discriminant.
    pub const fn numbered(number: u8) -> Tags {
        match number.checked_sub(u128::BITS as u8) {
            None => Tags(1 << number, 0),
            Some(high) => Tags(0, 1 << high),
        }
    }

    pub const fn with(self, other: Tags) -> Tags {
        Tags(self.0 | other.0, self.1 | other.1)
    }

    pub const fn without(self, other: Tags) -> Tags {
        Tags(self.0 & !other.0, self.1 & !other.1)
    }

    /// The tags that both sets have.
    pub const fn among(self, other: Tags) -> Tags {
        Tags(self.0 & other.0, self.1 & other.1)
    }

    pub const fn any(self, other: Tags) -> bool {
        self.0 & other.0 != 0 || self.1 & other.1 != 0
    }

    pub const fn has(self, tag: Tag) -> bool {
        self.any(Tags::numbered(tag as u8))
    }

    /// Every tag that one of the words has.
    pub fn of(words: &[Tags]) -> Tags {
        words.iter().copied().fold(Tags::NONE, Tags::with)
    }
}

/// Tags that tell what a word is about, and not what part of speech it is. The word's ending still
/// tells that.
pub const MEANINGS: Tags = tags![
    Plain EndToEnd ByHand Whole Browser Shell Exit Output Launch Launched Tested Exercised Viewed Edited Wrote Yourself
    Predates Besides Beforehand Commit Push Rebase Merge Shipped Landed CiService Ref Data Omits Likely
    Unshipped Amended Status Since Also Layer Case Loose Gate Job Typed Local Remote Urges Linking Reverts Service
];

/// `tags![Me Have]`, worked out by the compiler.
macro_rules! tags {
    ($($tag:ident)*) => {
        const {
            use $crate::read::claim::tag::Tags;
            Tags::NONE$(.with(Tags::numbered($crate::read::claim::tag::Tag::$tag as u8)))*
        }
    };
}
pub(super) use tags;
