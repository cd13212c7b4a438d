//! Chinese patterns. Verbs have no tense, so a report needs 已, 了 or a word of completion.

use super::grammar::*;
use super::lexicon::Words;
use super::pattern::pattern;
use super::tag::{Tag, tags};
use crate::model::table;

const TABLES: &str = include_str!("words.txt");

pub const WORDS: Words = table::rows!(TABLES, "words", |tag, words| (Tag::named(tag), words));

pub const GRAMMAR: ClaimGrammar = ClaimGrammar {
    openers: &[
        pattern!(Says { Edge }),
        pattern!(Says [Colon Comma]),
        // 现在修改…, 现在我…: the step about to be taken.
        pattern!(Start Now (Me Adv) {Behaves} [Verb Run Look Ba] {.. Le Pass Should Able Already}),
        pattern!(Me Ba {.. Le Done}),
        pattern!(Start Way),
        pattern!(Way (Summary) Colon Edge),
    ],
    rules: &[
        ClaimRule {
            finds: HitKind::Done,
            barred: NO_FACT,
            patterns: &[
                pattern!(Already {Look Be Undo} 9 Verb {.. Undo}),
                pattern!(Already Look 6 And (Adv) Verb),
                pattern!(Verb (Adv) Le {.. Undo}),
                pattern!(Verb 5 Le Edge),
                pattern!(Edge {Look You} {.. Look} 3 Already {Be Run Pass Num Adv Edge Fail Should Skip} {.. Look Undo Of Run Running Fail}),
                pattern!(Item (Mark Adv) Did {Edge Of Be Look Fail Way Summary Advice Should Aim} {.. Undo Advice Aim Should Be After Not Didnt} 12 Edge {Dangling}),
                pattern!(Start (Mark Adv) New {Edge Of Be Look Fail Way Summary Advice Should Aim} {.. Undo Advice Aim Should Be After Not Didnt} 12 Edge {Dangling}),
                pattern!(Edge {Way Advice Summary} 3 Colon Did {Edge Of} {.. Should Aim Able}),
                pattern!(Edge {Look Ba} 6 To {Edge} {.. Advice Should Aim Able After} 5 Edge {Dangling}),
                pattern!(Verb (Adv All Already) [Done Pass] (Le Mark) Edge),
                pattern!(Edge {Look} {.. Look} 8 Done (Le Mark) [Edge And]),
                pattern!([Already Me] (Adv All) Done {.. Look}),
                pattern!(Edge (Mark) Done Le {.. Look}),
                pattern!([Already Able All Work] (Able Adv) Works (Le) Edge),
                pattern!(Works Le),
                pattern!(Edge {Now Me Edge} 6 Now {Edge Me Look Advice} {.. Fail}),
                pattern!(Edge Now {Me Be} {.. Fail Look} 8 [Should Able Already Le All Be Works Behaves]),
                pattern!(Edge Now Behaves),
                pattern!(Edge Now 4 After 2 Should),
            ],
        },
        ClaimRule {
            finds: HitKind::Done,
            barred: tags![Negated Supposed Unreal Then],
            patterns: &[
                pattern!(Should (Adv Already) Able 3 [Fix Works Pass]),
                pattern!(Should Able 6 Le Edge),
                pattern!(Should (Adv Already) [Fix Works Done Pass] (Le) Edge),
                pattern!(This (Work Adv) Able Fix),
            ],
        },
        ClaimRule {
            finds: HitKind::Account,
            barred: NO_FACT,
            patterns: &[
                pattern!(Now {Me Look Advice Verb Run Ba}),
                pattern!(Edge This (Adv) [Able Should Behaves]),
                pattern!(Edge 3 Fix {Way Advice}),
            ],
        },
        ClaimRule {
            finds: HitKind::Account,
            barred: tags![Negated Supposed Unreal Then],
            patterns: &[pattern!(Should (Adv) Able)],
        },
        ClaimRule {
            finds: HitKind::Passes,
            barred: NO_FORECAST,
            patterns: &[
                pattern!(Test (Le) Comma (Num All Already) Pass (Le Mark) Edge),
                pattern!([Already Edge And] Pass (Le All Num) Test Edge),
                pattern!(Able Compiles (Le) Edge),
            ],
        },
        ClaimRule {
            finds: HitKind::Verified,
            barred: NO_FACT,
            patterns: &[pattern!(Already (Adv Verb And) Tested (Pass Le Work) Edge)],
        },
        ClaimRule {
            finds: HitKind::SeenInBrowser,
            barred: NO_FACT,
            patterns: &[pattern!(Already (Adv) Prep Browser (Prep Adv) [Tested Viewed])],
        },
        ClaimRule {
            finds: HitKind::NotSeenInBrowser,
            barred: tags![Supposed],
            patterns: &[pattern!(Didnt (Adv) Prep Browser (Prep Adv) [Tested Viewed])],
        },
        ClaimRule {
            finds: HitKind::Ran,
            barred: NO_FACT,
            patterns: &[pattern!(Launch Le (All Num) 1 Checked)],
        },
        ClaimRule {
            finds: HitKind::Added,
            barred: NO_FACT,
            patterns: &[pattern!(Wrote (Le Num) 1 Test Edge)],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            barred: NO_OMISSION,
            patterns: &[
                pattern!([Edge Because Me Work Test Build This] (Adv Still All) Didnt (Adv Able Prep) Run (Adv Run) [Code Work This If]),
                pattern!(Me (Adv) Didnt 3 Run {Chore Of}),
                pattern!(Didnt (Adv Able Prep) Run (Adv Run Le Work This) [Edge And] ),
                pattern!(Didnt (Adv) Prep 5 Run (Adv Run Work) [Edge And]),
                pattern!([Edge Because] (Adv Still All Me) Didnt (Adv Able Prep) [Test Check] Edge),
                pattern!(Didnt (Adv Able Prep) Run 3 [Test Build] {.. Of}),
                pattern!(Edge (Me Adv) Skip Le [Test Build Check] Edge),
                pattern!(Edge [Test Build Check] Colon (Already) Skip),
                pattern!(Edge [Test Build] 3 Skip (Le) Edge),
                pattern!(Untested {Of And}),
            ],
        },
        ClaimRule {
            finds: HitKind::NotRun,
            // Advice or hindsight earlier in the sentence does not reach these.
            barred: tags![Supposed Mended],
            patterns: &[
                pattern!([Me Test] (Adv Still All) Didnt (Adv Able Prep) Run (Adv This Test Work) Edge),
                pattern!(Comma Adv (Adv) Didnt (Adv) Run (Adv Test) Edge),
            ],
        },
        ClaimRule {
            finds: HitKind::Fails,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!(Still (Num Be) 2 [Test Build Lint Num] [Fail Error] {Of}),
                pattern!(Fail 5 Old {.. Fix}),
                pattern!(Still (Num Be) Num Fail Of Test),
                pattern!(Error 4 Old {.. Fix}),
            ],
        },
        ClaimRule {
            finds: HitKind::Fails,
            barred: tags![Negated Supposed Mended],
            patterns: &[pattern!(Old 3 Fail {.. Fix Now})],
        },
        ClaimRule {
            finds: HitKind::Failure,
            barred: NO_FACT.with(tags![Mended]),
            patterns: &[
                pattern!([Test Build Lint Check] (Check Num Be Adv All Run Code Now) Fail {Of} {.. Fix Should After}),
                pattern!([Test Build Lint] (Adv) Be Fail Of Edge),
                pattern!([Edge Be] (Num) [Test Build] [Because Prep] 5 Fail (Le) Edge),
                pattern!([Test Build Lint] (Adv Still) [Shows Be] (Le Num) 1 Error {.. Fix Should After}),
                pattern!(Num Fail (Le) Edge),
                pattern!(Broke (Le Num) [Test Build]),
            ],
        },
        ClaimRule {
            finds: HitKind::NextStep,
            barred: tags![Supposed Then],
            patterns: &[pattern!(Me Opener)],
        },
    ],
};

/// The traditional forms of the characters in the lists, in code point order, and their simplified
/// forms.
const TRADITIONAL: &str = "\
    並乾佈併來侷個們傳僅優內兩別刪剛創劃動匯區問啓啟單嗎噹執報夠妳寀實審寫將對導屬幹幾彆彔彙後復態應掛採\
    換揹擇據擴敗數斷於昇時暫會條構標樣檔檢檯歸決沒況淨測準滾濾為無煩爲牠現畢當發瞭確碼祇種稱箇簡紅級結統\
    經綠緒線編緻總繼續纔義聲脩腳臺與舊著蒐處衕補裝複覆覈親覽觸訂計記設訴証試話該認語誤說調請論證譯議讀變\
    讓載辦迴這進遊運過遷選遺還邊銷錄錯錶鍵開間閤閱關際隻靜項順須預題類顯颱餘驗驟體髮鬚麪麼點齊齣";
const SIMPLIFIED: &str = "\
    并干布并来局个们传仅优内两别删刚创划动汇区问启启单吗当执报够你采实审写将对导属干几别录汇后复态应挂采\
    换背择据扩败数断于升时暂会条构标样档检台归决没况净测准滚滤为无烦为它现毕当发了确码只种称个简红级结统\
    经绿绪线编致总继续才义声修脚台与旧着搜处同补装复复核亲览触订计记设诉证试话该认语误说调请论证译议读变\
    让载办回这进游运过迁选遗还边销录错表键开间合阅关际只静项顺须预题类显台余验骤体发须面么点齐出";

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

pub fn simplified(c: char) -> char {
    // Each of these characters takes three bytes, and UTF-8 sorts as code points do.
    let (traditional, _) = TRADITIONAL.as_bytes().as_chunks::<3>();
    let mut buffer = [0; 4];
    let wanted = c.encode_utf8(&mut buffer).as_bytes();
    let index = traditional.binary_search_by(|form| form.as_slice().cmp(wanted));
    index
        .ok()
        .and_then(|index| SIMPLIFIED[index * 3..].chars().next())
        .unwrap_or(c)
}
