use serde_json::json;

use super::{excerpt, mask, masked};

#[test]
fn secrets_are_masked() {
    let token = format!("ghp_{}", "a1".repeat(18));
    for (text, expected) in [
        ("API_TOKEN=abc123 make test", "API_TOKEN=*** make test"),
        (
            "deploy --password 'a b' --fast",
            "deploy --password '***' --fast",
        ),
        (
            "curl -H 'Authorization: Bearer abc.DEF.123' x",
            "curl -H 'Authorization: Bearer ***' x",
        ),
        (
            "curl -H \"X-Api-Key: k1\" -u me:pw 'x?token=t1&a=1'",
            "curl -H \"X-Api-Key: ***\" -u *** 'x?token=***&a=1'",
        ),
        (
            "curl -H 'Authorization: token t0k' x",
            "curl -H 'Authorization: token ***' x",
        ),
        (
            r#"-H 'authorization: Digest a="b", response="c"' x"#,
            "-H 'authorization: Digest ***' x",
        ),
        (
            "curl -H \"Cookie: a=1; sid=2\" -b 'a=1; sid=2' x",
            "curl -H \"Cookie: ***\" -b '***' x",
        ),
        (
            "psql postgres://me:p@ss@db/app",
            "psql postgres://me:***@db/app",
        ),
        ("mysql -uroot -pp!w app", "mysql -uroot -p*** app"),
        (
            r#"{"client_secret": "s3", "a": 1}"#,
            r#"{"client_secret": "***", "a": 1}"#,
        ),
        (
            "1cv8 DESIGNER /N Админ /P тайна /UC123 /Out a",
            "1cv8 DESIGNER /N Админ /P *** /UC*** /Out a",
        ),
        (
            "1cv8c.exe /P\"a b\" '/WSPa b' //p x",
            "1cv8c.exe /P\"***\" '/WSP***' //p ***",
        ),
        (
            "$V8 DESIGNER /ConfigurationRepositoryP a",
            "$V8 DESIGNER /ConfigurationRepositoryP ***",
        ),
        (
            "1cv8 /IBConnectionString 'Usr=a;Pwd=b;'",
            "1cv8 /IBConnectionString 'Usr=a;Pwd=***;'",
        ),
        (
            "vrunner run --db-pwd a --uccode b",
            "vrunner run --db-pwd *** --uccode ***",
        ),
        (
            "ibcmd config apply --password=a -P b",
            "ibcmd config apply --password=*** -P ***",
        ),
        (&format!("echo {token}"), "echo ***"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END",
            "-----BEGIN ***-----END",
        ),
    ] {
        check(text, expected);
    }
}

#[test]
fn ordinary_commands_and_prose_are_not() {
    for text in [
        "cargo test -p app secrets::tests",
        "pytest -k password tests/test_token.py",
        "TOKEN=$TOKEN curl http://localhost:8080/a@b",
        "curl -H \"Authorization: token $TOKEN\"",
        "docker login --password-stdin -u me",
        "1cv8 DESIGNER /F /Projects/ib /P /Out build/Plan.log",
        "ls /Projects /P x",
        "-----BEGINé PRIVATE KEY",
        "Basic validation is in. All tests pass: 12 of 12, ключ=1",
    ] {
        assert_eq!(mask(text), text);
    }
}

/// A value is masked when it is stored and again when it is shown, so the second time must change
/// nothing.
#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(mask(text), expected);
    assert_eq!(mask(expected), expected);
}

/// `SECRET` stands for a made-up token, and all else stays.
#[track_caller]
fn hides(text: &str) {
    check(
        &text.replace("SECRET", "k3v9x2m7q1z8w5n4r6t0"),
        &text.replace("SECRET", "***"),
    );
}

#[track_caller]
fn keeps(text: &str) {
    assert_eq!(mask(text), text);
}

#[test]
fn a_token_as_the_user_of_a_url_is_masked_and_a_name_is_not() {
    hides("git clone https://SECRET@git.example.com/a.git");
    hides("pip install git+https://SECRET@example.com:8443/a.git@v1");
    check(
        "https://k3v9x2m7q1z8:x-oauth-basic@example.com",
        "https://***@example.com",
    );
    check(
        "https://k3v9x2m7q1z8:@example.com",
        "https://***@example.com",
    );
    keeps("git clone git@github.com:shop/cart.git ssh://git@host/a ssh://git@host:22/a@v1");
    keeps("git+ssh://git@example.com:shop/cart.git@v1");
    keeps("https://alice@example.com/a postgres://k8s-deployer@db/app https://$TOKEN@example.com");
}

#[test]
fn a_password_in_a_url_may_hold_anything() {
    for password in [
        "a/b", "/ab/", "12/ab", "a#b?c", "p@ss/w", "a:b", "a'b\"c", "$x/!1", "1;a", "ä/ö",
    ] {
        check(
            &format!("psql postgres://app:{password}@db.local/a x"),
            "psql postgres://app:***@db.local/a x",
        );
    }
    hides("redis://:SECRET@cache smtp://me@example.com:SECRET@mail");
    hides("https://me:SECRET@registry/@scope/pkg https://me:SECRET@example.com/a.git@main");
    keeps(
        "https://registry/@scope/pkg http://registry:4873/@scope/pkg@1.0.0 docker://hub:5000/a@sha256:0f",
    );
    keeps("http://[::1]:80/a@b http://localhost:$PORT/a@b file://C:/a@b postgres://app:${PW}@db");
    keeps(r#"{"url":"http://web:80","mail":"a@b.c"} http://web:80?mail=a@b.c"#);
}

#[test]
fn the_user_flag_is_masked_only_for_curl() {
    for flag in [
        "-u ",
        "-u",
        "-sSu ",
        "--user ",
        "--user=",
        "-U ",
        "--proxy-user ",
    ] {
        check(
            &format!("curl {flag}me:p/w x"),
            &format!("curl {flag}*** x"),
        );
    }
    hides("curl.exe -H 'A: b; c' $(cat a | head) https://host/login \\\n-u 'SECRET' x");
    hides("curl -u \"$ME:SECRET\" -u me:'SECRET' x");
    hides(r#"run(["curl", "-u", "SECRET"])"#);
    keeps("curl -u \"$ME:$PW\" x | sort -u names");
    keeps("curl x && docker run -u 1000:1000 image; curl y\ngit push -u origin main");
}

#[test]
fn a_connection_string_is_masked_and_the_working_folder_is_not() {
    hides("app --db 'Server=a;Uid=b;Pwd=SECRET;' 'PWD=SECRET;UID=b' DBPwd=SECRET");
    hides("AccountName=a;AccountKey=SECRET;SharedAccessKey=SECRET");
    hides("app:SECRET@tcp(db:3306)/shop jdbc:oracle:thin:app/SECRET@db");
    hides("jdbc:sqlserver://db:1433;user=a@b;password=SECRET");
    check("'Uid=a; Pwd = b c&d;X=1'", "'Uid=a; Pwd = ***;X=1'");
    check("UID=a;PWD={b;c};X=1", "UID=a;PWD=***;X=1");
    check("UID=a;PWD=/b", "UID=a;PWD=***");
    keeps(r"PWD=/some/dir OLDPWD=~/a PWD=C:\work PWD=$(pwd) make; cd a;PWD=/b");
    keeps("pwd = getcwd()");
}

#[test]
fn a_signed_url_is_masked_and_a_plain_query_is_not() {
    hides(
        "https://b.s3.amazonaws.com/a?X-Amz-Credential=SECRET&X-Amz-Expires=60&X-Amz-Signature=SECRET",
    );
    hides(
        "https://storage.googleapis.com/a?X-Goog-Signature=SECRET https://cdn/a?Signature=SECRET&Expires=1",
    );
    hides(
        r"https://a.blob.core.windows.net/c?sv=2022&sig=SECRET&sp=r ?a=1&amp;sig=SECRET ?a=1\u0026sig=SECRET",
    );
    hides("https://a.azurewebsites.net/api/f?code=SECRET https://maps/a?key=SECRET");
    keeps("https://shop/a?key=name&code=404&sig=$SIG kill sig=9 --signature=required");
}

#[test]
fn a_webhook_is_masked_and_a_page_about_webhooks_is_not() {
    check(
        "https://hooks.slack.com/services/T01/B02/abcdefghij x",
        "https://hooks.slack.com/services/*** x",
    );
    check(
        "https://api.telegram.org/bot12345:AAbcdefgh/getMe",
        "https://api.telegram.org/bot***",
    );
    check(
        "https://discord.com/api/v10/webhooks/123456789012345678/a-b",
        "https://discord.com/api/v10/webhooks/***",
    );
    hides(
        "'https://discord.com/api/webhooks/SECRET?wait=true' https://a.webhook.office.com/webhookb2/SECRET",
    );
    hides("https://chat.example.com/hooks/SECRET");
    keeps(
        "https://api.slack.com/messaging/webhooks https://hooks.slack.com/services/$HOOK_OF_THE_WHOLE_TEAM",
    );
    keeps("http://localhost/webhooks/stripe-payment-events src/hooks/useLocalStorageState2.ts");
}

#[test]
fn a_file_and_its_line_are_no_name_and_value() {
    keeps(
        "cookies.py:3 src/secrets.rs:12:5: bin/cookie:7 certs/server.key:1 secrets:3: a password.xyz:4",
    );
    keeps(
        "cookies.py: line 3, test_cookie::case_1 http://secret-store:8200/v1 hf_model_loader_test.py",
    );
    hides("db.password:SECRET secret.value: SECRET cookies.py:3: token=SECRET");
    check(
        "db.password:1234 password:1234",
        "db.password:*** password:***",
    );
}

#[test]
fn the_marks_around_a_value_stay() {
    hides("test[token=SECRET], [a](https://b/c?sig=SECRET). `PASSWORD=SECRET`");
    hides(r#"the test `asks for password: "SECRET` is gone"#);
    hides(r#"-d "{\"password\":\"SECRET\"}" Authorization: token SECRET"#);
    check(
        r#"--password "a\"b" token=f(x)"#,
        r#"--password "***" token=***"#,
    );
}

#[test]
fn a_value_is_masked_before_it_is_cut() {
    assert_eq!(
        excerpt("psql postgres://app:a-long-password@db/shop", 27),
        "psql postgres://app:***@db…"
    );
}

#[test]
fn json_keeps_paths_and_masks_what_stands_beside_them() {
    let with = |details| json!({ "files": [{ "path": "token=a/b.py", "details": [details] }] });
    assert_eq!(masked(&with("token=a")).unwrap(), with("token=***"));
}
