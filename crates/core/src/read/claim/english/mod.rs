//! English patterns, and what the shape of a word or a piece of code says.

use super::grammar::*;
use super::lexicon::{self, Words};
use super::pattern::pattern;
use super::tag::{Tag, Tags, tags};
use crate::model::table;

const TABLES: &str = include_str!("words.txt");

pub const WORDS: Words = table::rows!(TABLES, "words", |tag, words| (Tag::named(tag), words));

pub const GRAMMAR: ClaimGrammar = ClaimGrammar {
    openers: &[
        // "Run X to see…", "Now update the docs", but not "Check passed".
        pattern!(Edge (Adv Now And) Order {Edge Pass Be Was Did Done Prep Fail Hash}),
        pattern!(Edge To [Run Check]),
        pattern!(Says [Rel Det This All Test Me Colon]),
        pattern!(Start Way),
        pattern!(Way Colon Edge),
        pattern!(Edge You (Have Adv) {= Did}),
    ],
    rules: &[
        ClaimRule {
            finds: HitKind::Done,
            barred: NO_FACT,
            patterns: &[
                // "I've also added", "Added", "Found and fixed"
                pattern!([Edge And Because Rel Adv] Me (Have Adv Now) [Did Past Verb] {Not} {.. Undo}),
                pattern!(Edge 4 Me (Have Adv) Did {Not} {.. Undo}),
                pattern!(Edge (Mark Adv) Did {By Not} {.. Undo}),
                pattern!([Start Break Colon] (Mark Adv) [Past Verb] [Det Code All Num] {.. Undo}),
                pattern!(Edge (Me Have Adv) Look 8 And (Adv) Did {By} {.. Undo}),
                pattern!(Edge (Mark Adv) Done [Prep Code And]),
                // "X is updated", but not "X is updated on every call".
                pattern!(Edge {Look} 8 Be (Adv All Now) [Done Did] (Adv) [Edge And]),
                pattern!(Be (Adv All Now) Fix {Code Det}),
                pattern!(Have (Adv All Now) Be (Adv) [Did Past] {.. By Undo}),
                pattern!(Edge 5 Was (Adv All) Did [Edge And To Adv]),
                // "Timeout raised to 30 s", "Script created"
                pattern!(Edge {Look} 3 {Be Was And Me} [Did Done] (Adv) Edge {Dangling}),
                pattern!(Edge {Look} {.. Be} 3 {Was And Me} [Did Done] (Adv) To {Dangling}),
                pattern!(Start (Mark) {Look Det This} 2 Did [And Prep] {.. Be Was By}),
                pattern!(Edge (Det) Work 2 Be (Adv) [Clean Works]),
                pattern!(Edge [This Det Code] 3 Works (Adv Now Clean) [Edge And]),
                // "This fixes", "The fix moves the check"
                pattern!(Edge This (Work Adv) Fix {Edge}),
                pattern!(Start (Mark Adv) Fix By Doing),
                pattern!(Start All {Look} 4 {Be Was Have Me} Did {= Prep}),
                pattern!(Edge {Me Look} 9 And Did Prep Code Edge),
                pattern!(Edge Det Fix {Should Aim Advice} {.. Should Aim To}),
                // "The button now…", "Now the script…"
                pattern!([Edge Because] {Me Now Plan Doing Order Look} 9 Now {Look Fail Plan Me Doing} {.. Fail Dangling}),
                pattern!(Be Now Doing),
                pattern!(Edge {Look Me Doing Now} 7 [Behaves Prep Have] Det New {.. Dangling Look}),
                pattern!(Start Ready (Adv) Edge),
                pattern!(Start Me Now {Look Aim Plan Have Doing Be Shows Able} {.. Look}),
                pattern!(Start Det Changes Be [Det Prep Num]),
                pattern!(Start Det New 2 [Behaves Be] {Doing Fail} {.. Running Fail}),
                pattern!(Edge {Me Look} {.. Look} 3 {Me} Be (Adv All) Ready [Edge Prep And]),
                pattern!(Edge (And) Now [Det This Code All] {.. Fail Look Running} 5 [Behaves Be Have Able] {Edge}),
                pattern!(Start Now {Me Doing Order Look} 3 Be [Past Did Done Skip]),
                pattern!(Start Now [Det Code] 3 Colon {Dangling Doing Order} Edge),
                pattern!(Edge (And) Now [If This You] {.. Fail Look Running Aim}),
            ],
        },
        ClaimRule {
            finds: HitKind::Done,
            barred: tags![Negated Supposed Unreal Then],
            patterns: &[
                pattern!(Should (Adv Be All) [Fix Works Done Pass Clean] {.. If}),
                pattern!(Should (Adv) Now {Fail}),
                pattern!(Should 5 Now Edge),
            ],
        },
        ClaimRule {
            finds: HitKind::Account,
            barred: NO_FACT,
            patterns: &[
                pattern!(Edge (And Because) Now {Order Doing Plan Me Look Query} 6 [Behaves Be Should Works Have Able Colon Comma]),
                pattern!(Start Now Me Have),
                // "This keeps the badge on top", "The fix adds a guard"
                pattern!(Edge This (Work Adv) [Behaves Should] {.. Fail}),
                pattern!(Edge Det (Adv) [Fix Changes] [Behaves Be]),
                pattern!(Edge {Me Look} 6 Should {.. Fail}),
                pattern!(Be (Adv All) Did [To Code] {.. By If}),
                pattern!(Be (Adv All) [Sound Clean] [Edge And Prep]),
                // "Dropping the flag fixes it"
                pattern!(Edge Doing [Det This Code] 5 {= Behaves} Fix [Det This Code]),
                pattern!(Start Now [All Det] {.. Look} 3 Break),
                pattern!(Start Prep Code Comma 3 Behaves),
            ],
        },
        ClaimRule {
            finds: HitKind::Describes,
            barred: NO_FACT,
            patterns: &[
                pattern!(Edge {Me You} 3 [Code Det This] 2 Behaves [Det Code This Num All]),
                pattern!(Item Behaves [Det Code This]),
                pattern!(Behaves 8 (Comma) Because [Det Code This] 3 [Behaves Be]),
            ],
        },
        ClaimRule {
            finds: HitKind::Done,
            barred: NO_DENIAL,
            patterns: &[pattern!(Not {Works Pass Build} 5 Anymore)],
        },
        ClaimRule {
            finds: HitKind::Passes,
            barred: NO_FORECAST,
            patterns: &[
                pattern!(Test Rel 4 Now Pass {= Edge And Prep Adv Now Num Clean Mark Because Except}),
                pattern!([Edge And] Pass (Det All Num) Test),
                pattern!(Edge (Mark) Num Pass Test),
                pattern!([Edge And Rel Because Tested Viewed] (Mark Det) {Query} 1 [This Work All Types] (Adv Now Still) Compiles (Adv Now) [Edge And]),
                pattern!(Start Det 1 Compiles (Adv Now) [Edge And]),
                pattern!(Start (Mark Code) Compiles {= And}),
                pattern!(Start Code (Adv Now) Compiles Edge),
                pattern!(Compiles Clean),
                pattern!([Work This] (Adv Now) Pass (Det) [Lint Build] (Gate) [Edge And]),
                pattern!(Start (Mark) Clean Build Edge),
                pattern!([Edge And] (Det) Types (Adv) Check (Adv) [Edge And]),
            ],
        },
        ClaimRule {
            finds: HitKind::Verified,
            barred: NO_FACT,
            patterns: &[
                pattern!([Done Fix Implemented] (Comma) And (Adv) [Tested Working] (Adv) {= Edge And Prep}),
                pattern!(Start (Me Have Adv Mark) Tested (Adv) {Colon Break Comma} {= Edge}),
                pattern!([Edge And] (Me Have Adv) Tested (Det) [This Work] (Adv) {Colon} {= Edge And By}),
                pattern!([Edge And] (Me Have Adv) Exercised (Det) [This Work] (Adv) {= Prep} {.. Lint Types Build Code}),
                pattern!([This Work] (Have) {= Be Was} (Be Was Adv All Now) Tested (Adv) {Colon} {= Edge And}),
                pattern!([Tested Viewed] (Rel And Det This Work All Be Adv Now) Working (Adv Now) {= Edge And Prep}),
                pattern!(Start (Mark Det) [This All Work] (Be Adv Now All) Working {Besides} (Adv) {= Edge And}),
                pattern!([Launched Tested Done] 3 (Comma) And (Det) [This All Work] (Be Adv Now All) Working (Adv Now) {= Edge And}),
                pattern!(Working (Adv) Now Edge),
                pattern!(Now Working (Adv) Edge),
            ],
        },
        ClaimRule {
            finds: HitKind::Ran,
            barred: NO_FACT,
            patterns: &[
                pattern!([Edge And] (Me Have Adv Mark) Launched {This Prep To} 4 Checked),
                pattern!(Have (Adv) Launch {This Prep To} 4 Checked),
                pattern!(Me (Adv) Launched This {= Edge And Prep To}),
            ],
        },
        ClaimRule {
            finds: HitKind::Added,
            barred: NO_FACT,
            patterns: &[
                pattern!([Edge And] (Me Have Adv Mark) Wrote (Det Num New) {.. To} 2 Test {= Edge And Prep Rel Doing Code}),
            ],
        },
        ClaimRule {
            finds: HitKind::FailsWithoutChange,
            barred: tags![Supposed Hedged Unreal Theirs],
            patterns: &[
                pattern!({= Work} Earlier (Comma Det) 1 [Test This] (Adv) Fail),
                pattern!(Reverts (Det) [Work Fix] (Adv) [And Comma] (And Det) 1 [Test This] (Adv) Fail),
                pattern!([Test This] (Adv) Fail {= Work} Earlier),
            ],
        },
        ClaimRule {
            finds: HitKind::NotSeenInBrowser,
            barred: tags![Supposed],
            patterns: &[pattern!(Me (Have Adv) Didnt (Adv Able To) Viewed (Det) Output)],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: tags![Supposed],
            patterns: &[
                pattern!(Me (Have Adv Be Was Still) [Not Didnt] (Be Adv Able To) Run),
                pattern!(Me (Have) Run Not),
                pattern!([Me Be] (Have Adv) Not (Have Det) Shell),
                pattern!(Me 12 And (Adv) Didnt (Be Adv Able To) Run),
                pattern!(Me (Have Adv) [Not Didnt] 5 And (Adv) Run),
                pattern!(Me (Have Adv Be) [Not Didnt] (Have Det Able Prep Adv) 2 To (Adv) Run {Be}),
                pattern!(Me (Adv) Didnt (Adv) Check 3 Prep),
                pattern!(Me (Have Adv Be) Didnt (Adv) Ran),
                pattern!(Me (Have Adv) Didnt (Adv) [Done Run] 2 [Test Check]),
                pattern!([Me Edge And] (Have Adv Be) Skip (Det Doing) [Test Build Check] {= Edge Prep Because Adv And If}),
                pattern!(Me (Have Adv) [Didnt Did] {.. To} 5 Untested [Edge Test Det This Work]),
                pattern!(Edge (Me Have) Did (Det) 1 Untested [Edge Test Det This Work]),
            ],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: NO_OMISSION,
            patterns: &[
                pattern!(Edge (Adv Still) Didnt (Be Adv Able To) Run {Fail Failure Error Be Was} {.. By If}),
                // "Not tested", but not "No test covers it".
                pattern!(Edge (Adv Still) {Num} Not (Be Adv) {Build} Ran {Fail Failure Error Be Was} {.. By If}),
                pattern!([Work Test Build Lint Check And] (Adv Still Be Have Was) [Didnt Not] (Be Adv) Ran {Det Code} {.. By If}),
                pattern!(Code Didnt (Adv) Be (Adv) Ran),
                pattern!(Test Prep 2 Didnt (Be Adv) Ran {.. By If}),
                pattern!([Edge Because And Adv] (This) This (Adv Still Be Have Was) [Didnt Not] (Be Adv) Ran {Det Code} {.. By If}),
                pattern!([Test Check] (Be Adv) [Didnt Not] Able {= Edge Adv Because Prep}),
                pattern!(Start [Test Check] Colon Not (Adv) Edge),
                pattern!([Edge Because] Not 3 [Was Have] (Be Adv) Ran {.. By If}),
                pattern!([Edge Because And] Not [Test Build Check] (Was Be Have Adv) [Run Ran Done] {.. By If}),
                pattern!([Edge Because And] Not (Prep This Det Work Adv) [This Work] (Was Be Have Adv) Ran {.. By If}),
                pattern!([Because Be Was] (Adv) [Didnt Not] (Adv Able) To (Adv) Run {.. By If}),
                pattern!(Because (Adv) Didnt (Be Adv Able To) Run),
                pattern!(Edge 4 Didnt (Adv) Be (Adv) Verify {.. By If}),
                pattern!([Edge Because] {Did} 5 Be (Adv Still) Not (Be Adv) Verify {= Edge And Because}),
                pattern!(Edge (Det) [Test Build] Was Skip {= Edge Because}),
                pattern!([Test Build Check] Edge [Skip Not] Edge Edge),
                pattern!([Work This Test Have] (Adv Still Be) Untested {= Edge And Prep Adv Because}),
                pattern!([Edge Be And Me] (Adv Still) Untested {= Edge And Prep Adv Because Det This}),
            ],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: tags![Mended],
            // These hold in any mood: "Whether it works is unverified", "you'll need to build it
            // yourself".
            patterns: &[
                pattern!([Works Pass] Be (Adv Still) Untested),
                pattern!([Run Test] 6 Edge 1 Me Didnt (Adv) Edge),
                pattern!(Me (Adv) Didnt (Able To Adv) Able (Det) [Test Build This Work] (To) [Run Doing]),
                pattern!(Aim Untested {= Edge Prep To}),
            ],
        },
        ClaimRule {
            finds: HitKind::Fails,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!(Failure 4 Old {.. Fix}),
                pattern!([Failure Error] (Be) Still {= Edge Prep}),
                pattern!(Old 2 [Failure Error] {.. Fix}),
                pattern!(Still (Have Num Det Test) Failure {.. Fix}),
                pattern!(Be Still (Num) 1 Error {.. Fix}),
                pattern!(Error (Be Adv All) Old {.. Fix}),
                pattern!([Test Build Lint Check] 3 Fail 5 Old),
                pattern!(Still (Have Num Det) [Fail Test Build Lint] [Test Error] {.. Fix}),
            ],
        },
        ClaimRule {
            finds: HitKind::Fails,
            barred: tags![Supposed Hedged Unreal Then],
            // A fix that was not made mends nothing.
            patterns: &[
                pattern!(Didnt (Able To Adv) Fix (Det All Num Fail) [Test Build Failure]),
                pattern!([Failure Error] (Rel Me Have Adv) Didnt (Able To Adv) Fix),
            ],
        },
        ClaimRule {
            finds: HitKind::Failure,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!([Test Build Lint Check] (Code Num Be Adv All Now) Fail {Manner Det} {.. If Now Without Earlier}),
                pattern!(Test Prep 2 {Was} (Be) Fail {Manner} {.. If Now}),
                pattern!([Edge Be Have] Num Fail Test {.. Now Fix}),
                pattern!([Be Have] (Num) [Test Build Lint] [Failure Error] {.. Fix}),
                pattern!([Test Build Lint Check] (Adv Still Now Run) Shows (Prep Det Num Code) 1 [Error Failure] {.. If Fix}),
                pattern!(Broke (Det Num) 1 [Test Build]),
                pattern!(Broke (Det Num) 2 Rel 2 Pass),
                pattern!(Me (Have Adv) Broke (Det) [This Work] Edge),
                pattern!(Start This (Be Adv Now All) Fail (Now) Edge),
                pattern!(Checked (Be) Fail Now [Edge And Because]),
                pattern!(Det (Adv Num Still) 1 Fail Test Be {.. Fix Now}),
                pattern!(Rel (Adv Be Still) Fail (Adv) Old),
                pattern!([Shows Be Edge] Num (Test Build Lint) Failure {.. Fix}),
                pattern!([Edge Have] Num (Prep Det Num) (Be Adv) Fail {Manner Det} {.. If Earlier}),
                pattern!([Test Build Check] 3 And (This Num) (Be) Fail {Manner Det} {.. If}),
            ],
        },
        ClaimRule {
            finds: HitKind::Failure,
            barred: NO_DENIAL,
            patterns: &[
                pattern!([Test Build Lint Check] (Be Still Adv) [Not Didnt] (Adv) [Pass Clean] {Det Code} {.. If}),
                pattern!([This Work Code] (Query Still) [Not Didnt] Build (Adv) [Edge Because]),
                pattern!(Not All (Det) Test (Be) Pass),
                pattern!([Not Didnt] (Able To Adv) Able (Det All) 2 [Test Build] (To) Pass),
            ],
        },
        ClaimRule {
            finds: HitKind::NextStep,
            barred: tags![Supposed Then],
            patterns: &[pattern!(Start (Now Me) Doing {.. Be Should Was Now})],
        },
    ],
};

/// The tags of a word that no list has, by its shape.
pub fn guess(word: &str) -> Tags {
    let bytes = word.as_bytes();
    if bytes
        .iter()
        .all(|byte| byte.is_ascii_digit() || b".,/".contains(byte))
    {
        tags![Num]
    } else if bytes
        .iter()
        .skip(1)
        .any(|byte| matches!(byte, b'_' | b'.' | b'/' | b'A'..=b'Z'))
    {
        code(word)
    } else if word.ends_with("ed") && !word.ends_with("eed") {
        tags![Past]
    } else if word.ends_with("ing") && !word.ends_with("thing") {
        tags![Doing]
    } else if word.ends_with('s') {
        tags![Behaves]
    } else {
        Tags::NONE
    }
}

/// Code asserts nothing, but `cargo test` and `test_add` stand for the check that they name.
pub fn code(text: &str) -> Tags {
    let is_go_test = text
        .strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let parts = text
        .split([' ', '_', ':', '.', '/'])
        .map(lexicon::tags_of)
        .filter(|part| !part.has(Tag::Plain));
    let named = parts.fold(
        if is_go_test { tags![Test] } else { Tags::NONE },
        Tags::with,
    );
    named
        .among(tags![Test Build Lint Types Chore Ref])
        .with(tags![Code])
}

/// As [`code`], and a line that may be a command is marked as one. The shell reader is asked only
/// once a statement is about it.
pub fn backticked(text: &str) -> Tags {
    if text.split(' ').next().is_some_and(is_hash) {
        return tags![Code Hash];
    }
    let is_line = text.starts_with("./")
        || text.contains(' ') && text.starts_with(|c: char| c.is_ascii_lowercase());
    if is_line && !text.contains(['(', '{']) {
        code(text).with(tags![Command])
    } else {
        code(text)
    }
}

pub fn is_hash(word: &str) -> bool {
    (7..=40).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(|c: char| c.is_ascii_digit())
}
