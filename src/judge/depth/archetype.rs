//! The second axis of depth: kinds of code in which a few lines can do much harm.

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::model::path;
use crate::model::settings::CustomArchetype;
use crate::read::change::FileChange;

/// Markers are matched in any case, as whole words or whole parts of a name: `price` in `unitPrice`, not in `caprice`.
struct Archetype {
    label: &'static str,
    /// Not sought inside strings, where they would be a message's words.
    code: &'static [&'static str],
    /// Sought inside strings too.
    sql: &'static [&'static str],
    folders: &'static [&'static str],
}

#[rustfmt::skip]
const ARCHETYPES: &[Archetype] = &[
    Archetype {
        label: "transaction",
        code: &["begin_transaction", "begintransaction", "begintx", "db.begin(", "conn.begin(", "session.begin(", ".transaction(", "$transaction(",
                "transaction.atomic", "@transactional", "transactionscope", ".commit()", ".rollback("],
        sql: &["begin transaction", "start transaction", "begin immediate", "begin;", "commit;", "rollback;", "(\"begin\")", "('begin')", "savepoint"],
        folders: &[],
    },
    Archetype {
        label: "migration",
        code: &["add_column", "drop_column", "remove_column", "alter_column", "create_table", "drop_table", "addcolumn(", "dropcolumn("],
        sql: &["alter table", "create table", "drop table", "truncate table", "create index", "drop index"],
        folders: &["migrations", "migrate", "alembic"],
    },
    Archetype {
        label: "auth",
        code: &["auth", "authenticate", "authenticated", "authentication", "authorize", "authorized", "authorization", "login_required",
                "is_admin", "isadmin", "is_superuser", "has_role", "hasrole", "permission", "permissions", "password", "jwt", "oauth", "csrf", "setuid"],
        sql: &["grant select", "grant all", "revoke all"],
        folders: &[],
    },
    Archetype {
        label: "concurrency",
        code: &["mutex", "rwlock", "semaphore", "condvar", "threading", "multiprocessing", "thread::spawn", "tokio::spawn", "new thread(", "std::thread",
                "go func", "make(chan", "waitgroup", "synchronized", "reentrantlock", "executorservice", "pthread", "threadpool", "atomics.", "sync::atomic",
                "atomic.", "asyncio.gather", "asyncio.lock", "create_task(", "concurrent.futures", "new worker(", ".lock()"],
        sql: &[],
        folders: &[],
    },
    Archetype {
        label: "unsafe",
        code: &["unsafe {", "unsafe fn", "unsafe impl", "unsafe.pointer", "transmute", "ctypes.", "reinterpret_cast", "strcpy(", "memcpy(", " eval(",
                "pickle.load", "pickle.loads", "dangerouslysetinnerhtml"],
        sql: &[],
        folders: &[],
    },
    Archetype {
        label: "crypto",
        code: &["crypto", "cryptography", "hashlib", "hmac", "bcrypt", "scrypt", "argon2", "pbkdf2", "encrypt", "decrypt", "cipher", "sha256", "md5",
                "aes", "rsa", "ed25519", "messagedigest", "secrets.token"],
        sql: &[],
        folders: &[],
    },
    Archetype {
        label: "command",
        code: &["subprocess", "os.system(", "os.exec", "popen(", "shell_exec(", "command::new(", "exec.command", "execsync(", "spawnsync(", "execfile(",
                "processbuilder", "getruntime().exec(", "process.start("],
        sql: &["child_process"],
        folders: &[],
    },
    Archetype {
        label: "money",
        code: &["money", "price", "prices", "payment", "payments", "payout", "refund", "invoice", "billing", "currency", "cents", "tax", "discount",
                "balance", "stripe", "bigdecimal"],
        sql: &[],
        folders: &[],
    },
];

/// Names of errors that only contain a marker.
const HARMLESS: [&str; 2] = ["permissionerror", "permissiondenied"];

/// Styles, markup and lists of dependencies name risky things without doing them.
const INERT_EXTENSIONS: [&str; 11] =
    ["css", "htm", "html", "json", "less", "mod", "scss", "toml", "txt", "yaml", "yml"];

/// The labels that the changed lines, added or removed, or their paths show. Comments are not read.
pub fn find(changes: &[&FileChange], custom: &[CustomArchetype]) -> Vec<String> {
    let changed_code = |change: &FileChange| {
        let lines = change.code_diff().added().chain(change.code_diff().removed());
        lines.fold(String::new(), |text, (_, line)| text + " " + line + "\n")
    };
    let active =
        changes.iter().filter(|change| !INERT_EXTENSIONS.contains(&path::extension(&change.path).as_str()));
    let mut marked = marked(&active.map(|change| changed_code(change)).collect::<String>());
    let in_folder = |folder: &&str| {
        changes
            .iter()
            .any(|change| path::parent(&change.path).split('/').any(|part| part.eq_ignore_ascii_case(folder)))
    };
    marked.extend(
        ARCHETYPES
            .iter()
            .filter(|archetype| archetype.folders.iter().any(in_folder))
            .map(|archetype| archetype.label),
    );
    let built_in = ARCHETYPES.iter().map(|archetype| archetype.label).filter(|label| marked.contains(label));
    let mut labels: Vec<String> = built_in.map(str::to_owned).collect();
    if !custom.is_empty() {
        let text = changes
            .iter()
            .map(|change| format!("{}\n{}", change.path, changed_code(change)))
            .collect::<String>()
            .to_lowercase();
        for archetype in custom {
            if archetype.markers.iter().any(|marker| text.contains(&marker.to_lowercase()))
                && !labels.contains(&archetype.name)
            {
                labels.push(archetype.name.clone());
            }
        }
    }
    labels
}

fn marked(text: &str) -> Vec<&'static str> {
    let of = |archetype: &'static Archetype| {
        let tagged = move |markers: &'static [&'static str], in_strings| {
            markers.iter().map(move |marker| (*marker, archetype.label, in_strings))
        };
        tagged(archetype.code, false).chain(tagged(archetype.sql, true))
    };
    let markers: Vec<(&str, &str, bool)> =
        ARCHETYPES.iter().flat_map(of).filter(|_| !text.is_empty()).collect();
    // The plainest automaton is the quickest to build, and it is built for one search.
    let mut builder = AhoCorasick::builder();
    builder
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .prefilter(false)
        .dense_depth(0);
    let Ok(automaton) = builder.build(markers.iter().map(|(marker, ..)| marker)) else { return Vec::new() };
    let mut labels = Vec::new();
    for found in automaton.find_overlapping_iter(text) {
        let (_, label, in_strings) = markers[found.pattern()];
        let harmless = |name: &&str| {
            text.get(found.start()..found.start() + name.len())
                .is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        if !labels.contains(&label)
            && is_border(text, found.start())
            && is_border(text, found.end())
            && (in_strings || !is_quoted(&text[..found.start()]))
            && !HARMLESS.iter().any(harmless)
        {
            labels.push(label);
        }
    }
    labels
}

fn is_border(text: &str, at: usize) -> bool {
    match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(left), Some(right)) => {
            !left.is_alphanumeric()
                || !right.is_alphanumeric()
                || (!left.is_uppercase() && right.is_uppercase())
        }
        _ => true,
    }
}

/// Whether a quote is open at the end of the text's last line.
fn is_quoted(before: &str) -> bool {
    let line = before.bytes().rev().take(300).take_while(|byte| *byte != b'\n');
    let (double, single) = line
        .fold((false, false), |(double, single), byte| (double ^ (byte == b'"'), single ^ (byte == b'\'')));
    double || single
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: &str, code: &str, expected: &[&str]) {
        assert_eq!(find(&[&FileChange::between(file, "", code)], &[]), expected);
        assert_eq!(find(&[&FileChange::between(file, code, "")], &[]), expected);
    }

    #[test]
    fn each_kind_is_found() {
        check("a.py", "db.execute('begin TRANSACTION')", &["transaction"]);
        check("a.sql", "ALTER TABLE a ADD b int;", &["migration"]);
        check("db/migrations/1.py", "x = 1", &["migration"]);
        check("a.ts", "if (user.hasPermission(x)) {}", &["auth"]);
        check("a.go", "var mu sync.Mutex", &["concurrency"]);
        check("a.rs", "unsafe { f() }", &["unsafe"]);
        check("a.py", "hashlib.sha1(x)", &["crypto"]);
        check("a.py", "subprocess.run(x)", &["command"]);
        check("a.js", "total += unitPrice", &["money"]);
    }

    #[test]
    fn comments_messages_and_longer_words_are_not() {
        check("a.py", "x = 1  # BEGIN TRANSACTION is not needed", &[]);
        check("a.py", "print('Enter your password')", &[]);
        check("a.py", "author = syntax + caprice + model.eval()", &[]);
        check("a.py", "except PermissionError: pass", &[]);
        check("a.css", ".price { color: red }", &[]);
    }

    #[test]
    fn the_users_own_match_code_or_path() {
        let own = |marker: &str| CustomArchetype {
            name: "ledger".into(),
            markers: vec![marker.into()],
            ..CustomArchetype::default()
        };
        let change = FileChange::between("books/a.py", "", "PostEntry(1)  # reverse\n");
        assert_eq!(find(&[&change], &[own("postentry"), own("books/")]), ["ledger"]);
        assert!(find(&[&change], &[own("reverse")]).is_empty());
    }
}
