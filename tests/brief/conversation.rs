//! The brief that goes with a prompt: the editor, keeping quiet, and not repeating.

use std::sync::Arc;

use f1_core::brief::{Editor, Request, Seen};

use crate::project::{Project, assert_has, assert_lacks};
use crate::shop::{asked, cursor, prompt, shop};

#[test]
fn a_question_about_this_gets_the_function_at_the_cursor_and_its_diagnostics() {
    let shop = shop();
    let diagnostics = vec![(2, "undefined name\n'RATES'".into()), (7, "far away".into())];
    let editor = Editor { diagnostics, ..cursor("shop/tax.py", 2) };
    for query in
        ["Why does this fail?", "explain this function", "what's wrong here", "これはなぜ失敗しますか"]
    {
        let brief = shop.try_find(&Request { editor: editor.clone(), ..prompt(query) }).expect(query);
        assert_eq!(brief.hits[0].name, "vat_for", "{query}");
        assert_has(&brief.text, &["1\tdef vat_for", "shop/tax.py:2 undefined name 'RATES'\n"]);
        assert_lacks(&brief.text, &["far away"]);
    }
    assert_eq!(shop.first(&Request { editor, ..prompt("send_receipt hangs") }), "shop/mail.py send_receipt");
}

#[test]
fn a_selection_gets_all_that_it_touches() {
    let editor = Editor { selection: Some((8, 11)), ..cursor("shop/cart.py", 17) };
    let brief = shop().try_find(&Request { editor, ..prompt("simplify this") }).unwrap();
    assert_has(&brief.text, &["def add_item", "def total_price"]);
}

#[test]
fn buffers_and_the_branch_decide_between_equals() {
    let code = "def export_report():\n    pass\n";
    let project = Project::new(&[("a.py", code), ("b.py", code), ("c.py", code)]);
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    let request = asked("exporting a report");
    let editor = Editor { buffers: vec!["c.py".into()], ..Editor::default() };
    assert_eq!(project.first(&request), "a.py export_report");
    assert_eq!(project.first(&Request { editor, ..request.clone() }), "c.py export_report");

    let _held = project.index();
    project.git(&["switch", "--create", "topic"]);
    project.write("b.py", code.replace("pass", "None"));
    assert_eq!(project.first(&request), "b.py export_report");
    project.commit();
    let cancel = Default::default();
    let deadline = f1_core::index::deadline::Deadline::new(None, &cancel);
    project.find("report");
    assert_eq!(project.index().changed(&deadline), ["b.py"]);
}

#[test]
fn talk_gets_no_brief_even_with_the_cursor_in_code() {
    let shop = shop();
    for query in [
        "yes",
        "Thanks!",
        "commit that",
        "commit this",
        "/compact cart",
        "!cat shop/cart.py",
        "",
        "what is the capital of Peru?",
    ] {
        let request = Request { editor: cursor("shop/cart.py", 8), ..prompt(query) };
        assert!(shop.try_find(&request).is_none(), "{query}");
    }
    for query in ["thanks, now round the cents up", "/srv/shop/tax.py:2 crashed", "the discount is wrong"] {
        assert!(shop.try_find(&prompt(query)).is_some(), "{query}");
    }
}

#[test]
fn code_is_given_again_only_when_it_has_changed() {
    let (shop, seen) = (shop(), Arc::new(Seen::default()));
    let request = Request { seen: Some(seen.clone()), ..prompt("vat_for and round_cents") };
    assert!(shop.try_find(&request).is_some(), "a brief that was not delivered doesn't count");
    seen.add(&shop.try_find(&request).unwrap().quoted);
    assert!(shop.try_find(&request).is_none());

    let tax = std::fs::read_to_string(shop.root.join("shop/tax.py")).unwrap();
    shop.write("shop/tax.py", tax.replace("RATES[country])", "\n        LEVIES[country])"));
    let text = shop.try_find(&request).unwrap().text;
    assert_has(&text, &["1\tdef vat_for", "LEVIES", "shop/tax.py:7-8 round_cents", "given earlier"]);
    assert_lacks(&text, &["def round_cents"]);
}
