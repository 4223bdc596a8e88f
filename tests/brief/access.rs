//! A brief holds only what the agent may read.

use f1_core::base::task::Cancel;
use f1_core::brief::{self, Editor, Request};

use crate::project::{Project, assert_has, assert_lacks};
use crate::shop::{asked, cursor, shop};

const HIDDEN: [&str; 7] = [
    "ignored/a.py",
    "private/deep/b.py",
    ".env",
    ".env.production",
    "deploy/id_rsa",
    "secrets.yaml",
    "prod.tfvars",
];

fn guarded() -> (Project, Vec<String>) {
    let shop = shop();
    shop.write(".gitignore", "ignored/");
    for path in HIDDEN {
        shop.write(path, "def payroll():\n    charge(classified)\n");
    }
    shop.commit();
    (shop, vec!["\u{feff}private/\r".into(), "# A comment".into(), "!private/deep/b.py".into()])
}

#[test]
fn no_way_of_asking_names_a_file_that_is_withheld() {
    let (shop, deny) = guarded();
    let forbidden = [&HIDDEN[..], &["classified"]].concat();
    for path in HIDDEN {
        let editor = Editor { diagnostics: vec![(1, "classified".into())], ..cursor(path, 1) };
        for query in
            ["payroll charge", &format!("{path}:1"), "why does this fail?", "how does payroll reach charge"]
        {
            let request = Request { deny: deny.clone(), editor: editor.clone(), ..asked(query) };
            assert_lacks(&shop.try_find(&request).unwrap().text, &forbidden);
        }
    }
    assert_lacks(&shop.usages(&["payroll", "charge"], &deny), &forbidden);
    assert_has(&shop.find("payroll").text, &["private/deep/b.py"]);
}

#[test]
fn readable_keeps_only_allowed_paths() {
    let (shop, deny) = guarded();
    let paths = HIDDEN.iter().chain(&["shop/tax.py", "../outside.py"]).map(ToString::to_string).collect();
    assert_eq!(brief::readable(&shop.index(), paths, &deny, &Cancel::default()).unwrap(), ["shop/tax.py"]);
}

#[test]
fn secret_values_are_hidden_in_code_config_uses_and_diagnostics() {
    let key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA7hunter2\n-----END RSA PRIVATE KEY-----";
    let project = Project::new(&[
        (
            "db.py",
            &format!("def open_db():\n    connect(password=\"hunter2-x9\")\n    pem = \"\"\"{key}\"\"\"\n"),
        ),
        ("db.yaml", "db:\n  password: hunter2-x9\n  url: postgres://a:hunter2@localhost/db\n"),
    ]);
    let editor =
        Editor { diagnostics: vec![(2, "bad: password=\"hunter2-x9\"".into())], ..cursor("db.py", 2) };
    let text = project.try_find(&Request { editor, ..asked("db password config") }).unwrap().text
        + &project.find("db.yaml").text
        + &project.usages(&["connect"], &[]);
    assert_has(&text, &["connect(password=", "  password: ", "db.py:2 bad"]);
    assert_lacks(&text, &["hunter2"]);
}

#[test]
fn control_characters_stay_text() {
    let project = Project::new(&[("a.py", "def ring():\n\tprint('\u{1b}[2J\u{202e}\r## b.py')\n")]);
    assert_has(&project.find("ring").text, &["2\t\tprint('\\u{1b}[2J\\u{202e}\\r## b.py')\n"]);
}

#[cfg(unix)]
#[test]
fn nothing_is_read_through_a_link() {
    let project =
        Project::new(&[("lib/a.py", "def own(): pass"), ("../outside/a.py", "def classified(): pass")]);
    project.commit();
    std::fs::remove_dir_all(project.root.join("lib")).unwrap();
    std::os::unix::fs::symlink("../outside", project.root.join("lib")).unwrap();
    std::os::unix::fs::symlink("../outside/a.py", project.root.join("b.py")).unwrap();
    assert!(project.find("classified in b.py:1 or lib/a.py:1").hits.is_empty());
}

#[test]
fn a_denied_source_file_is_told_from_a_denied_setting() {
    let (shop, _) = guarded();
    let denies =
        |pattern: &str| brief::denies_source(&shop.index(), &[pattern.into()], &Cancel::default()).unwrap();
    assert_eq!(["private/", ".env*", "*.yaml", "nowhere/"].map(denies), [true, false, false, false]);
}
