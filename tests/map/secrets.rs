//! Credentials and imports stay out of the map, and the redactor leaves ordinary code alone.

use f1_core::index::secrets::{Style, redact};
use proptest::prelude::*;

use crate::project::{Project, assert_has, assert_lacks};

#[track_caller]
fn assert_hidden(style: Style, lines: &[&str]) {
    for line in lines {
        assert_eq!(redact(line, style), line.replace("hunter22", "***"));
    }
}

#[test]
fn a_value_is_known_by_its_name_in_code() {
    let lines = [
        "def connect(user='bob', password=\"hunter22\"):",
        "def connect(api_key: Optional[str] = 'hunter22', retries=3):",
        "const DB_PASSWORD: &'static str = \"hunter22\";",
        "var authToken string = \"hunter22\"",
        "{ \"clientSecret\": \"hunter22\", \"name\": \"shop\" }",
        "'secret_key_base' => 'hunter22',",
        "config[\"SECRET_KEY\"] = b'hunter22'",
        "const key = process.env.JWT_SECRET || 'hunter22'",
        "os.getenv(\"API_TOKEN\", \"hunter22\")",
        "db.setPassword(\"hunter22\");",
        "get(\"https://a.example/x?access_token=hunter22\")",
        "open(\"Server=db;Password=hunter22;\")",
        "headers = { Authorization: 'Bearer hunter22' }",
        "url = 'postgres://bob:hunter22@db/shop'",
        "// The default password is hunter22",
    ];
    assert_hidden(Style::Code, &lines);
}

#[test]
fn a_value_needs_no_quotes_in_config_and_scripts() {
    let lines = [
        "  password: hunter22",
        "spring.datasource.password = hunter22",
        "export PGPASSWORD=hunter22",
        "STRIPE_KEY=hunter22 node pay.js",
        "deploy --token hunter22 --env prod",
        "deploy --api-key=hunter22",
        "mysql -u root -phunter22 shop",
        "docker login -u bob -p hunter22",
        "curl -H \"Authorization: Bearer hunter22\" a.example",
        "<password>hunter22</password>",
        "//registry.example/:_authToken=hunter22",
        "REDIS=redis://:hunter22@cache:6379",
    ];
    assert_hidden(Style::Plain, &lines);
    assert_hidden(Style::Command, &["NODE_ENV=production STRIPE=hunter22 node pay.js"]);
    assert_lacks(&redact("PASSWORD=${PASSWORD:-hunter22}", Style::Plain), &["hunter22"]);
}

#[test]
fn a_token_is_known_by_its_shape() {
    let tail = "a1B2c3D4e5F6g7H8";
    for start in ["ghp_", "sk-ant-api03-", "xoxb-", "AKIA", "eyJhbGciOiJIUzI1NiJ9.", "Zq8vK2mX0pLr"] {
        assert_eq!(redact(&format!("f(\"{start}{tail}\")"), Style::Code), "f(\"***\")");
    }
    let [head, foot] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    let key = format!("{head}\r\n{}\r\nAB==\r\n{foot}\r\nnext", "A".repeat(64));
    assert_eq!(redact(&key, Style::Code), format!("{head}\r\n***\r\n***\r\n{foot}\r\nnext"));
}

#[test]
fn ordinary_code_is_left_as_it_is() {
    let code = [
        "let token = lexer.next_token();",
        "login(user=user, password=password)",
        "interface Login { password: string; token?: Token }",
        "if token == \"end\" || kind == Token::Name {",
        "token_type = 'bearer'; password_field = 'pw'; key = 'name'",
        "const FIELDS = ['password', 'email']",
        "secret = os.environ['SECRET']",
        "{ password: 'Enter your password' }",
        "url = f'postgres://{user}:{password}@db' + 'http://localhost:8080/@me'",
        "convertUtf8ToUtf16StringWithBase64Encoding(sk_buffer_allocation_size)",
        "rev = \"4f8cdc2a9d6bf66e516c3b42899d8b2508721787\" # café",
    ];
    assert_hidden(Style::Code, &code);
    let plain = ["TOKEN=$TOKEN", "token: ${{ secrets.TOKEN }}", "mkdir -p out", "login --password-stdin < x"];
    assert_hidden(Style::Plain, &plain);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn any_text_keeps_its_lines(text in "(password|TOKEN|-p|mysql|://|-----BEGIN PRIVATE KEY-----|[=:@é\"'\\\\ \n<>(a1]){0,40}") {
        for style in [Style::Code, Style::Plain, Style::Command] {
            prop_assert_eq!(redact(&text, style).matches('\n').count(), text.matches('\n').count());
        }
    }
}

#[test]
fn the_map_holds_no_credential() {
    let package = r#"{ "name": "shop", "description": "A till at https://bob:SECRET@shop.example", "scripts": {
        "dev": "DATABASE_URL=postgres://u:SECRET@db/shop node .", "test": "STRIPE=SECRET jest --token SECRET" } }"#;
    let python = "\"\"\"Logs in with password: SECRET always.\"\"\"\n\n\
                  def login(user, password=\"SECRET\", other='SECRET', sep=','):\n    \"\"\"Sends API_KEY=SECRET along.\"\"\"\n";
    let text = Project::new(&[("package.json", package), ("a.py", python)]).text();
    assert_lacks(&text, &["SECRET"]);
    assert_has(&text, &["DATABASE_URL=*** node .", "login(user, password=\"***\", other='***', sep=',')"]);
}

#[test]
fn no_word_of_the_map_is_an_import_to_an_agent() {
    let package = r#"{ "description": "See @../notes.txt and *this*@notes or \\\\@x, bob@example.com",
        "dependencies": { "@scope/a": "1" }, "scripts": { "test": "echo ` @.env" } }"#;
    let text = Project::new(&[("package.json", package), ("@types/a.ts", ""), ("src/@b.ts", "")]).text();
    let expected = [
        r"See \@../notes.txt and *this*\@notes or \\\@x, bob@example.com",
        r"\@scope/a",
        r"\@types/",
        r"\@b.ts",
    ];
    assert_has(&text, &expected);
    assert_lacks(&text, &[" @", "\n@"]);
}
